"""A finished run as files, and as the lines that repeat it. No file is made until someone asks for it."""

from functools import partial

import streamlit as st

from slgat_core.data import catalogue
from slgat_core.exports import bundle, repeat
from slgat_core.jobs import downloads
from slgat_core.runs.background import NEEDED
from slgat_core.runs.record import Run
from slgat_ui import visitor, waiting
from slgat_ui.text import plain
from slgat_ui.widgets import button, control

ABOUT = {
    "report": "**Report**: one page with the figures, which opens offline",
    "predictions": "**Predictions** and confidence, for every node",
    "attention": "**Attention** on every edge",
    "embeddings": "**Embeddings** of every node",
    "metrics": "**Metrics** of every iteration",
    "graph": "**The graph** with its results, for Gephi",
}
KINDS = {"csv": "CSV", "xlsx": "Excel", "graphml": "GraphML", "html": "HTML"}
ALWAYS_QUICK = ("predictions.csv", "metrics.csv", "metrics.xlsx")
QUICK_NODES, QUICK_EDGES = 4_000, 12_000  # beyond these a file takes seconds, so a worker makes it


def panel(run: Run) -> None:
    """Draws the downloads of a finished `run`, and the lines that repeat it."""
    assert run.summary is not None
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Files", anchor=False)
        for what, about in ABOUT.items():
            if names := [name for name in bundle.available(run) if name.startswith(what)]:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.markdown(about, width="stretch")
                    for name in names:
                        _offer(run, name)
        st.caption(
            plain(f"{run.title} at its best validation iteration, under the graph’s own ids.")
            + " A spreadsheet reads an id such as 007 in a CSV file as 7; the Excel files keep it."
        )
    with right:
        _how_to_repeat(run)
        st.subheader("Figures", anchor=False)
        control(
            st.segmented_control,
            "The camera in every chart’s toolbar saves it as",
            st.session_state.get("picture format", "SVG"),
            lambda kind: st.session_state.update({"picture format": kind}),
            key="picture format control",  # a widget's own state ends with its page
            options=["SVG", "PNG"],
            required=True,
        )


def _offer(run: Run, name: str) -> None:
    graph, label, key = run.dataset.graph, KINDS[name.partition(".")[2]], name.replace(".", "-")
    download = partial(
        st.download_button,
        label,
        file_name=f"{run.spec.model}-{run.id[:6]}-{name}",
        key=f"download-{key}",
        on_click="ignore",
        icon=":material/download:",
    )
    if name in ALWAYS_QUICK or (graph.node_count <= QUICK_NODES and len(graph.edges) <= QUICK_EDGES):
        download(partial(bundle.as_bytes, run, name))
        return
    store = visitor.store()
    others = store.runs() if name == "report.html" else []
    beside = [other.id for other in others if other.summary and other.spec.graph == run.spec.graph]
    call = downloads.export.call(run, name, beside)
    if call.is_done():
        download(call.answer, type="primary")
    elif (status := store.status(call)).busy or status.failed:
        if status.busy:
            st.button(label, key=f"making-{key}", icon="spinner", disabled=True)
        with waiting.until_ready():
            downloads.export.if_ready(run, name, beside)
    else:
        hint = "This graph is large, so the file is made first."
        button(label, call.submit, store, NEEDED, key=f"make-{key}", icon=":material/settings:", help=hint)


def _how_to_repeat(run: Run) -> None:
    st.subheader("Repeat this run", anchor=False)
    st.code(repeat.command(run.trained_spec), "bash", wrap_lines=True)
    st.code(repeat.python(run.trained_spec), "python", wrap_lines=True)
    if run.spec.graph not in catalogue.GRAPHS:
        st.caption(repeat.OWN_GRAPH)

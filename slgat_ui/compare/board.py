"""One experiment on the page: the offer to train, the picture as it fills in, and its tables."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from slgat_core.data import catalogue
from slgat_core.experiments.experiment import Experiment, ResultTable
from slgat_core.experiments.reading import reading
from slgat_core.experiments.results import VALIDATION, Results, collect
from slgat_core.exports import results as exports
from slgat_core.figures.compare import experiment_figure
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec, settings_of
from slgat_ui import url_state, visitor, waiting, widgets
from slgat_ui.text import finding, plain

MOST_AT_ONCE = 200  # runs; the command line is the place for thousands
PAGES = {
    "Pseudo-labels": "pages/pseudo_labels.py",
    "Attention": "pages/attention.py",
    "Embeddings": "pages/embeddings.py",
}


def fetch(experiment: Experiment) -> Results:
    """What the store has. Offers to train the rest, and looks again whenever a run ends."""
    store, graph = visitor.store(), experiment.design.graph
    results = collect(store, experiment.arms)
    if not catalogue.is_ready(graph):
        waiting.graph_is_ready(graph)
        return results

    to_run, queued = results.to_run(), results.waiting
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if to_run:
            count = (
                f"{MOST_AT_ONCE} of the {len(to_run):,}"
                if len(to_run) > MOST_AT_ONCE
                else f"the {len(to_run)}"
            )
            label = f"Train {count} missing run{'s' * (len(to_run) > 1)}"
            submit = partial(visitor.submit, to_run[:MOST_AT_ONCE], record=False)
            widgets.button(label, submit, type="primary", key="train missing")
        total = results.finished + len(queued) + len(to_run)
        done = f"{results.finished:,} of {total:,} runs finished"
        if queued:
            st.progress(results.finished / total, done)
            if own := [
                run for run in queued if store.queue.get(run.id) is None
            ]:  # the job list has the others
                widgets.button("Stop", _stop, own, key="stop runs")
        else:
            st.caption(f"{done}.")
    for failure in results.failures():
        st.error(plain(failure))
    if queued:
        waiting.rerun_when(lambda: any(_has_ended(run) for run in queued), every=1.0)
    return results


def picture(experiment: Experiment, results: Results) -> None:
    runs = {run.id: run for outcome in results.values() for run in outcome.runs.values()}
    opened = runs.get(st.session_state.get("dot", ""))

    def open_dot(run_ids: list[str]) -> None:
        if run := runs.get(run_ids[0]):
            st.session_state["dot"] = run.id
            url_state.open_run(run)

    if sentence := reading(experiment, results):
        finding(sentence)
    widgets.chart(
        experiment_figure(experiment, results, opened.id if opened else None), "comparison", open_dot
    )
    if opened:
        _opened(opened, experiment.measure)
    elif runs:
        st.caption(plain(f"{experiment.method} Click a dot to open its run."))


def tables(shown: Sequence[ResultTable], results: Results, name: str = "compare") -> None:
    st.markdown(exports.as_markdown(shown), anchors=False)
    with st.container(horizontal=True):
        for label, file, make in [
            ("Markdown", f"{name}.md", partial(exports.as_markdown, shown)),
            ("CSV", f"{name}.csv", partial(exports.as_csv, shown)),
            ("LaTeX", f"{name}.tex", partial(exports.as_latex, shown)),
            ("Every run, as CSV", f"{name}-runs.csv", partial(exports.runs_as_csv, results)),
        ]:
            st.download_button(label, make, file, icon=":material/download:", on_click="ignore")


def open_page(label: str, page: str, specs: Sequence[RunSpec], run: Run, node: str | None = None) -> None:
    """A button. A run in a comparison keeps no checkpoints, so it is trained again, to the same numbers."""
    if st.button(label, key=f"open {page}", icon=":material/open_in_new:"):
        visitor.submit([spec for spec in specs if settings_of(spec.model)])
        url_state.open_run(run, node)
        st.switch_page(page)


def _opened(run: Run, measure: str) -> None:
    assert run.summary is not None
    what = " · ".join([run.spec.title, *run.spec.changed(seed=0).data_words, f"seed {run.spec.seed}"])
    part = "validation" if measure == VALIDATION else "test"
    nodes = run.summary.validation_nodes if measure == VALIDATION else run.summary.test_nodes
    scored = f"{what}: {getattr(run.summary, measure):.1%} of {nodes:,} {part} nodes."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(scored))
        if settings_of(run.spec.model):
            for label, page in PAGES.items():
                open_page(label, page, [run.spec], run)
        else:
            st.caption("A baseline has no attention and no pseudo-labels to show.")


def _stop(runs: Sequence[Run]) -> None:
    for run in runs:
        visitor.store().cancel(run.id)


def _has_ended(run: Run) -> bool:
    job = visitor.store().job_of(run)
    return job is None or job.state == "failed"

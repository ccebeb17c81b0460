"""One stage of the forward pass: its idea, its arithmetic, its picture, and all its numbers."""

from collections.abc import Sequence

import streamlit as st

from slgat_core.analysis import steps
from slgat_core.analysis.nodes import facts
from slgat_core.analysis.steps_parts import Flow, Table, Working
from slgat_core.analysis.steps_walk import Walk
from slgat_core.figures.steps import picture
from slgat_ui import node_views, url_state, visitor, waiting, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import finding, plain

# Inline mathematics, unlike st.latex, breaks a long sum at its plus signs.
STYLE = """<style>
.st-key-workings { gap: 0.25rem; }
.st-key-workings :is([data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"]) { margin: 0; }
.st-key-workings p { margin: 0; padding-left: 2.2rem; text-indent: -1.7rem; }
.st-key-workings p * { text-indent: 0; }
.st-key-workings p:has(strong) { background: #F2F4F8; border-radius: 0.3rem; padding-block: 0.15rem; }
.st-key-workings strong { font-size: 0.9rem; margin-right: 0.6rem; }
.st-key-workings .katex { font-size: 1.1em; }
</style>"""
EQUALS = r" \allowbreak{{}={}} "  # a line may break before it, never after
MOST_LISTED = 6


def show(selection: Selection, walk: Walk, stage: str) -> None:
    spec = selection.run.spec
    controls = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with controls:
        node, *about = facts(
            selection.run.dataset, selection.run.predictions(selection.checkpoint), selection.node
        )
        st.caption(
            f"$i$ is **{plain(node)}** at iteration {selection.checkpoint}: {plain('; '.join(about))}."
        )
        layer = widgets.pick_layer(steps.layer_count(spec, stage))
    step = waiting.computed(selection.graph, steps.work_out, walk, stage, layer)
    with controls:
        choice = step.choice
        if choice and (len(choice.worked) < len(choice.names) or isinstance(step.picture, Flow)):
            widgets.control(
                st.selectbox,
                f"The {choice.kind} to follow",
                choice.chosen,
                lambda k: st.query_params.update({choice.kind: str(k + 1)}),
                options=range(len(choice.names)),
                format_func=lambda k: f"Follow {choice.kind} {choice.names[k]}",
                label_visibility="collapsed",
                width=250,
                key=f"follow {choice.kind} {selection.run.id}",
            )
        _next(selection, stage, layer)
    st.markdown(step.idea)

    arithmetic, drawn = st.columns([13, 11])
    with arithmetic:
        _workings(step.workings)
        if stage == "features":
            _neighbourhood(selection, walk)
    with drawn:
        if step.picture:
            widgets.chart(picture(step.picture), "stage")
        if step.finding:
            finding(step.finding)
    if step.tables:
        _tables(step.tables)


def in_url(name: str) -> int | None:
    """Links count from one, as the page does."""
    given = st.query_params.get(name, "")
    return int(given) - 1 if given.isascii() and given.isdigit() and len(given) < 9 else None


def open_pencil() -> None:
    """At its last iteration: with three validation nodes, its best comes before it has learned much."""
    [run] = visitor.submit([steps.PENCIL])
    url_state.open_run(run)
    url_state.move(at="last", node="3", find=None)


def offer_slgat(selection: Selection) -> None:
    spec = selection.run.spec.changed(model="slgat")
    trained = any(run.spec == spec for run in selection.beside)
    widgets.button(
        "Step through SLGAT on the same data" if trained else "Train SLGAT on the same data",
        lambda: url_state.open_run(visitor.submit([spec])[0], selection.graph.node_id(selection.node)),
        type="primary",
    )


def _next(selection: Selection, stage: str, layer: int) -> None:
    """Goes where the model goes, which after a layer's last stage is back to the next layer's first."""
    view, its_layer = steps.following(selection.run.spec, stage, layer) or ("what-if", 0)
    widgets.button(
        "Next",
        st.query_params.update,
        {"view": view, "layer": str(its_layer + 1)},
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
        key="next stage",
    )


def _workings(workings: Sequence[Working]) -> None:
    st.html(STYLE)
    with st.container(key="workings"):
        for working in workings:
            lines = [f"**{working.caption}** ${working.equation}$", *(f"${line}$" for line in working.lines)]
            st.markdown("\n\n".join(lines).replace(" = ", EQUALS))
            if working.note:
                st.caption(working.note)


def _neighbourhood(selection: Selection, walk: Walk) -> None:
    shown = walk.around[:MOST_LISTED]
    some = f", the first {len(shown)} of {len(walk.around):,}" if len(shown) < len(walk.around) else ""
    st.caption(f"Its neighbourhood $N(i)${some}. Each of them goes through the same stages.")
    if selection.graph.images is None:
        node_views.listing(selection, shown, "neighbourhood")
    else:
        node_views.gallery(selection, shown.tolist())


def _tables(tables: Sequence[Table]) -> None:
    with st.expander("All the numbers of this stage", key="all numbers", on_change="rerun") as folded:
        for table in tables if folded.open else []:
            st.caption(plain(table.title))
            five_decimals = dict.fromkeys(table.columns, st.column_config.NumberColumn(format="%.5f"))
            st.dataframe({" ": table.rows, **table.columns}, hide_index=True, column_config=five_decimals)

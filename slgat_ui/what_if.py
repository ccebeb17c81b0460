"""The what-ifs of Step through. The kind is `what-if=` in the URL, and its class or node is `to=`."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from slgat_core.analysis import steps, what_if
from slgat_core.analysis.nodes import node_with_id, search
from slgat_core.analysis.what_if import Change, Outcome
from slgat_core.errors import InputError
from slgat_core.figures.what_if import before_and_after, rankings
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_ui import visitor, waiting, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import finding, plain

MOST_OFFERED = 200  # of a hub's neighbours
IDEAS = {
    "label": "The paper says that a node’s label guides whom it listens to. Here are its neighbours, "
    "heaviest first, before and after it is given another label. Lines **cross** where they change places.",
    "true-labels": "This is cheating: every known class, the test nodes’ too, replaces its soft label. It "
    "shows how much this attention can make of perfect labels.",
    "uniform": "Every edge gets the same score, in every layer. The model is not trained again, so this "
    "shows how much it leans on its attention.",
    "cut": "The edge is removed, in both directions, and the weights at both its ends are shared out anew.",
    "add": "The node gets one more neighbour, which it has never heard from in training.",
    "blank": "The neighbour keeps its edges, but all its features become zero.",
}


def show(selection: Selection) -> None:
    kind = st.query_params.get("what-if", "")
    if kind not in what_if.KINDS:
        kind = next(iter(what_if.KINDS))
    controls = st.container(horizontal=True, vertical_alignment="bottom", wrap=False)
    with controls:
        widgets.control(
            st.selectbox,
            "What if",
            kind,
            _choose_kind,
            options=list(what_if.KINDS),
            format_func=what_if.KINDS.__getitem__,
            width=320,
        )
        try:
            change = _pick_target(selection, _suggest(selection, kind))
        except InputError as error:
            st.info(plain(str(error)))
            return
    result = _outcome(selection.run, selection.checkpoint, change)
    with controls:
        layer = widgets.pick_layer(len(result.before.shares))
        st.caption(
            plain(f"Node {selection.graph.node_title(selection.node)}, iteration {selection.checkpoint}.")
        )
    st.markdown(IDEAS[kind])
    if kind == "label":
        _another_label(selection, change, layer)
    else:
        widgets.chart(before_and_after(selection.graph, result, layer), "what-if")
        finding(what_if.describe(selection.run, result, layer))


def questions(selection: Selection, view: str) -> None:
    """Each is asked before the stage that gives its answer away."""
    run, checkpoint, node = selection.run, selection.checkpoint, selection.node
    about = f"{run.id} {checkpoint} {node}"

    def reorders() -> tuple[int, str]:
        change = waiting.computed(selection.graph, what_if.suggest, run, checkpoint, "label", node)
        result = _outcome(run, checkpoint, change)
        given = selection.graph.class_name(change.target or 0)
        return int(not result.reordered(0)), f"We gave it {given}. {what_if.describe_order(run, result)}"

    def needs_attention() -> tuple[int, str]:
        result = _outcome(run, checkpoint, Change("uniform", node))
        return what_if.effect(result), what_if.describe(run, result)

    stops = list(steps.STAGES[run.spec.model])
    if view in stops[: stops.index("score")]:
        widgets.question(
            "If this node had another soft label, would its neighbours change places in the first layer?",
            ["Yes, it would prefer others", "No, they would keep their order"],
            reorders,
            about,
        )
    elif view != "what-if":
        widgets.question(
            "If every edge had the same score, what would happen to this node’s prediction?",
            ["Nothing much", "The same class, more or less surely", "Another class"],
            needs_attention,
            about,
        )


def _outcome(run: Run, checkpoint: int, change: Change) -> Outcome:
    return waiting.computed(run.dataset.graph, what_if.outcome, run, checkpoint, change)


def _counterpart(selection: Selection) -> tuple[RunSpec, Run | None]:
    """SLGAT+ for SLGAT, and the reverse; and its run, if that has something to show."""
    spec = selection.run.spec.changed(model="slgat-plus" if selection.run.spec.model == "slgat" else "slgat")
    return spec, next((run for run in selection.beside if run.spec == spec), None)


def _suggest(selection: Selection, kind: str) -> Change:
    """Only SLGAT+ can be reordered by a label, so it picks the label if it is there."""
    plus = _counterpart(selection)[1] if kind == "label" and selection.run.spec.model == "slgat" else None
    run = plus or selection.run
    return waiting.computed(
        selection.graph, what_if.suggest, run, run.checkpoint_at(selection.at), kind, selection.node
    )


def _choose_kind(kind: str) -> None:
    st.query_params["what-if"] = kind
    st.query_params.pop("to", None)


def _pick_target(selection: Selection, suggested: Change) -> Change:
    """A target in the URL that does not fit this node gives way to the suggested one."""
    graph, change, asked = selection.graph, suggested, st.query_params.get("to", "")
    if suggested.target is None:
        return suggested
    with suppress(InputError, ValueError):
        target = graph.class_names.index(asked) if change.kind == "label" else node_with_id(graph, asked)
        what_if.check(graph, replace(change, target=target))
        change = replace(change, target=target)
    assert change.target is not None

    def choose(target: int) -> None:
        what_if.check(graph, replace(change, target=target))
        st.query_params["to"] = graph.class_name(target) if change.kind == "label" else graph.node_id(target)

    def described(node: int) -> str:
        return f"node {graph.node_title(node)}, {graph.class_name(graph.labels[node])}"

    look = {"width": 240, "key": f"{change.kind} {selection.run.id} {selection.node}"}
    if change.kind == "add":
        label, shown = "To node (id or name)", graph.node_id(change.target)
        widgets.control(st.text_input, label, shown, lambda words: choose(search(graph, words)), **look)
    elif change.kind == "label":
        classes = {"options": range(graph.class_count), "format_func": graph.class_name}
        widgets.control(st.selectbox, "Make it sure of", change.target, choose, **look, **classes)
    else:
        heaviest = waiting.computed(
            graph, what_if.listened_to, selection.run, selection.checkpoint, selection.node
        )
        nodes = {
            "options": list(dict.fromkeys([*heaviest[:MOST_OFFERED], change.target])),
            "format_func": described,
        }
        widgets.control(st.selectbox, "Neighbour", change.target, choose, **look, **nodes)
    return change


def _another_label(selection: Selection, change: Change, layer: int) -> None:
    """The paper's model on the left, and this project's repair on the right."""
    other_spec, other = _counterpart(selection)
    stops = [(selection.run, selection.checkpoint, layer)]
    if other:
        stops.append((other, other.checkpoint_at(selection.at), 0))
    stops.sort(key=lambda stop: stop[0].spec.model)
    results = [_outcome(run, checkpoint, change) for run, checkpoint, _ in stops]

    panels = [(_title(run, at), result, k) for (run, at, k), result in zip(stops, results, strict=True)]
    across = st.container()
    columns = st.columns(2)
    if len(results[0].nodes) > 1:
        with across if other else columns[0]:
            widgets.chart(rankings(selection.graph, panels), "what-if")
    for column, (run, _, its_layer), result in zip(columns, stops, results, strict=False):
        with column:
            finding(f"{NETWORKS[run.spec.model].title}: {what_if.describe(run, result, its_layer)}")
    if not other:
        with columns[1]:
            if visitor.store().is_training(visitor.store().find(other_spec)):
                st.info(f"{other_spec.title} will appear here when it has trained.")
            else:
                widgets.button(
                    f"Train {other_spec.title} beside it", visitor.submit, [other_spec], type="primary"
                )
            st.caption(
                "SLGAT+ is this project’s repair, not the paper’s model: it multiplies two soft labels."
            )


def _title(run: Run, checkpoint: int) -> str:
    spec = run.spec
    whose = "not the paper’s" if spec.model == "slgat-plus" else "the paper’s"
    if spec.attention != "label-guided":
        whose = "an ablation"
    return f"{NETWORKS[spec.model].title} ({whose}), iteration {checkpoint}"

"""The what-ifs of Step through. The kind is `what-if=` in the URL, and its class or node is `to=`."""

from functools import partial

import streamlit as st

from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.errors import InputError
from slgat_core.runs.record import Run
from slgat_core.views import what_if
from slgat_ui import linked, visitor, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain

MOST_OFFERED = 200  # of a hub's neighbours


def show(selection: Selection) -> None:
    """Draws the controls and the view of the what-if that the URL names."""
    run, kinds = selection.run, what_if.kinds(selection.run.spec)
    kind = asked if (asked := st.query_params.get("what-if", "")) in kinds else next(iter(kinds))
    readers = what_if.label_readers(run.spec) if kind == "label" else []
    runs = [*(other for other in selection.beside if other.spec in readers), run]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = {"options": list(kinds), "format_func": kinds.__getitem__, "width": 320}
        widgets.control(st.selectbox, "What if", kind, _choose_kind, **options)
        try:
            to = _pick_cuts(selection) if kind == "cut" else _pick_target(selection, runs, kind)
        except InputError as error:
            st.info(plain(str(error)))
            return
        layer = linked.layer(run.layer_count if run.has_edge_weights() else 0)
    view = what_if.what_if(runs, selection.node, kind, to, layer, selection.at, widgets.is_narrow())
    widgets.show(view, "what-if")

    store = visitor.store()
    with st.container(horizontal=True):
        for spec in readers:
            if any(shown.spec == spec for shown in runs):
                continue
            if store.status(store.find(spec)).busy:
                st.info(plain(f"{spec.title} will appear here when it has trained."))
            else:
                widgets.button(plain(f"Train {spec.title} beside it"), visitor.submit, [spec])


def _choose_kind(kind: str) -> None:
    st.query_params["what-if"] = kind
    st.query_params.pop("to", None)


def _pick_cuts(selection: Selection) -> list[str | int]:
    """Gives the ids of the neighbours whose edges are cut. By default, the one with the most weight."""
    run, graph, node = selection.run, selection.graph, selection.node
    likeliest = what_if.chosen_change([run], node, "cut", at=selection.at).others
    asked = linked.get_several("to")
    titles = {
        graph.node_id(other): _described(graph, other)
        for rank, other in enumerate(what_if.listened_to(run, selection.checkpoint, node))
        if rank < MOST_OFFERED or graph.node_id(other) in asked
    }
    look = {"width": 460, "key": f"cut {run.id} {node}"}
    if chosen := linked.choices(
        st.multiselect, "Edges to", "to", titles, [*map(graph.node_id, likeliest)], **look
    ):
        return [*chosen]
    raise InputError("Choose one or more neighbours.")


def _described(graph: Graph, node: int) -> str:
    known = "" if graph.labels[node] == UNKNOWN else f", {graph.class_name(graph.labels[node])}"
    return f"node {graph.node_title(node)}{known}"


def _pick_target(selection: Selection, runs: list[Run], kind: str) -> str | None:
    """Gives the chosen class's name or node's id. One in the URL that does not fit this node is replaced."""
    graph, node = selection.graph, selection.node

    def target_of(to: str | None) -> int | None:
        return what_if.chosen_change(runs, node, kind, to, selection.at).target

    try:
        target = target_of(st.query_params.get("to"))
    except InputError:
        target = target_of(None)
    if target is None:
        return None
    written = graph.class_name if kind == "label" else graph.node_id

    def choose(chosen: int) -> None:
        st.query_params["to"] = written(chosen)

    look = {"width": 240, "key": f"{kind} {selection.run.id} {node}"}
    if kind == "add":
        label = "To node (id or name)"
        widgets.control(st.text_input, label, written(target), lambda to: choose(target_of(to) or 0), **look)
    elif kind == "label":
        classes = {"options": range(graph.class_count), "format_func": graph.class_name}
        widgets.control(st.selectbox, "Make it sure of", target, choose, **look, **classes)
    else:
        heaviest = what_if.listened_to(selection.run, selection.checkpoint, node)[:MOST_OFFERED]
        nodes = {
            "options": list(dict.fromkeys([*heaviest, target])),
            "format_func": partial(_described, graph),
        }
        widgets.control(st.selectbox, "Neighbour", target, choose, **look, **nodes)
    return written(target)

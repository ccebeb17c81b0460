"""The what-ifs of Step through. The kind is `what-if=` in the URL, and its class or node is `to=`."""

import streamlit as st

from slgat_core.errors import InputError
from slgat_core.links import controls
from slgat_core.links.scene import Scene
from slgat_core.views import what_if
from slgat_ui import linked, visitor, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain


def show(selection: Selection) -> None:
    """Draws the controls and the view of the what-if that the URL names, for `selection`."""
    scene = selection.scene("step-through")
    kind = controls.change(scene)
    try:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = {"options": list(kind.titles), "format_func": kind.titles.__getitem__, "width": 320}
            widgets.control(st.selectbox, kind.label, kind.value, _choose_kind, **options)
            _pick_target(scene, kind.value)
            linked.menu(controls.layer(scene), width=120)
        widgets.show(scene.view("what-if"), "what-if")
    except InputError as error:
        st.info(plain(str(error)))
        return

    store, shown = visitor.store(), [run.spec for run in scene.runs]
    with st.container(horizontal=True):
        for spec in what_if.label_readers(scene.run.spec) if kind.value == "label" else []:
            if spec in shown:
                continue
            if store.status(store.find(spec)).busy:
                st.info(plain(f"{spec.title} will appear here when it has trained."))
            else:
                widgets.button(plain(f"Train {spec.title} beside it"), visitor.submit, [spec])


def _choose_kind(kind: str) -> None:
    linked.put({"what-if": kind, "to": None})


def _pick_target(scene: Scene, kind: str) -> None:
    key, target = f"{kind} {scene.run.id} {scene.node}", controls.target(scene)

    def add_edge(words: str) -> None:
        other = what_if.chosen_change(scene.runs, scene.node, kind, words, scene.at).others[0]
        linked.put({"to": scene.run.dataset.graph.node_id(other)})

    if kind == "cut":
        linked.choices(st.multiselect, "Edges to", "to", *controls.cut_edges(scene), width=460, key=key)
    elif kind == "add":
        widgets.control(st.text_input, "To node (id or name)", target.value, add_edge, width=240, key=key)
    else:
        linked.offer(st.selectbox, target, width=240, key=key)

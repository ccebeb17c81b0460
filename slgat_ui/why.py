"""Why this prediction? It is the first half of What if, and `view=why` in the URL."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from slgat_core.links.controls import joined
from slgat_core.views import explanation
from slgat_ui import linked, waiting, widgets
from slgat_ui.sidebar import Selection


def show(selection: Selection, controls: DeltaGenerator) -> None:
    """Explains the node of `selection`, and checks attention. The button that cuts goes among `controls`."""
    run, node, at, graph = selection.run, selection.node, selection.at, selection.graph
    scene = selection.scene("step-through")

    def pick(name: str, number: str) -> None:
        if number.isascii() and number.isdigit() and int(number) < graph.node_count:
            if name == "node":
                selection.go_to([number])
            else:
                _open_cut([graph.node_id(int(number))])

    is_explained = False
    with waiting.until_ready():
        widgets.show(scene.view("explanation"), "explanation", pick)
        if flip := explanation.flip_of(run, node, at):
            label = "Flip it: cut 1 edge" if len(flip) == 1 else f"Flip it: cut {len(flip)} edges"
            with controls:
                widgets.button(
                    label, _open_cut, flip, key="flip", type="primary", icon=":material/content_cut:"
                )
        is_explained = True
    if not is_explained:
        return

    st.subheader("Was attention the reason?", anchor=False)
    st.markdown("If it was, the edges with the most weight are also the edges that matter most when cut.")
    here, overall = st.columns(2, gap="large")
    with here, waiting.until_ready():
        st.markdown("**For this node**")
        widgets.show(scene.view("edge-effects"), "edge-effects", pick)
    with overall, waiting.until_ready():
        st.markdown("**For many nodes, model by model**")
        widgets.show(scene.view("attention-check"), "attention-check")


def _open_cut(node_ids: list[str]) -> None:
    linked.put({"view": "what-if", "what-if": "cut", "to": joined(node_ids)})

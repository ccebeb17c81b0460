"""The stages of Step through. In the URL, the block is `view=`, with its layer, class, entry and head."""

import streamlit as st

from slgat_core.links import controls, tabs
from slgat_core.views import step_through
from slgat_ui import linked, node_views, url_state, visitor, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain


def show(selection: Selection) -> None:
    """Draws the diagram for `selection`, open at the stage that the URL names, then its tables."""
    scene, run, node = selection.scene("step-through"), selection.run, selection.node

    def pick(name: str, value: str) -> None:
        changes = controls.picked(selection.graph, name, value)
        if "node" in changes:
            selection.go_to([value])
        else:
            linked.put(changes)

    widgets.show(scene.view("step"), "stage", pick)
    if controls.stage(scene).value == "features" and selection.graph.images is not None:
        node_views.gallery(selection, [node, *selection.graph.neighbours(node)[:7].tolist()])
    if asked := scene.question():
        widgets.question(asked, f"{run.id} {selection.checkpoint} {node}")
    with st.expander("All the numbers of this stage", key="all numbers", on_change="rerun") as folded:
        for table in step_through.tables(*tabs.step_arguments(scene)) if folded.open else []:
            st.caption(plain(table.title))
            five_decimals = dict.fromkeys(table.columns, st.column_config.NumberColumn(format="%.5f"))
            st.dataframe({" ": table.rows, **table.columns}, hide_index=True, column_config=five_decimals)


def open_stage(graph: str, name: str, value: str) -> None:
    """For the `on_pick` of a diagram on another page: opens Step through on `graph`, at the block `value`."""
    st.switch_page("pages/step_through.py", query_params={"graph": graph, **controls.picked_stage(value)})


def open_pencil() -> None:
    """Opens the pencil run at its last iteration: with so few validation nodes, its best comes very early."""
    [run] = visitor.submit([step_through.PENCIL])
    url_state.open_run(run)
    url_state.move(at="last", node=str(step_through.PENCIL_NODE), find=None)

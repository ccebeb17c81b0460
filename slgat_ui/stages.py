"""The stages of Step through. In the URL, the block is `view=`, with its layer, class, entry and head."""

import streamlit as st

from slgat_core.views import step_through
from slgat_ui import linked, node_views, url_state, visitor, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain

FOLLOWED = ("class", "entry", "head")


def show(selection: Selection) -> None:
    """Draws the diagram for `selection`, open at the stage that the URL names, then its tables."""
    run, node, at = selection.run, selection.node, selection.at
    stage = step_through.stage_named(run.spec, linked.get("view"))
    follow = {kind: k for kind in FOLLOWED if (k := _number(kind))}
    shown = run, node, stage, _number("layer") or 1, at, follow

    def pick(name: str, value: str) -> None:
        if name == "node" and value.isdecimal() and int(value) < selection.graph.node_count:
            selection.go_to([value])
        elif name == "view":
            linked.put(_stage_query(value))
        elif name in ("layer", *FOLLOWED):
            linked.put({name: value})

    widgets.show(step_through.step(*shown), "stage", pick)
    if stage == "features" and selection.graph.images is not None:
        node_views.gallery(selection, [node, *selection.graph.neighbours(node)[:7].tolist()])
    if asked := step_through.question(run, node, stage, at):
        widgets.question(asked, f"{run.id} {selection.checkpoint} {node}")
    with st.expander("All the numbers of this stage", key="all numbers", on_change="rerun") as folded:
        for table in step_through.tables(*shown) if folded.open else []:
            st.caption(plain(table.title))
            five_decimals = dict.fromkeys(table.columns, st.column_config.NumberColumn(format="%.5f"))
            st.dataframe({" ": table.rows, **table.columns}, hide_index=True, column_config=five_decimals)


def open_stage(name: str, value: str) -> None:
    """The `on_pick` of a diagram on another page: opens Step through at the block `value`."""
    st.switch_page("pages/step_through.py", query_params=_stage_query(value))


def open_pencil() -> None:
    """Opens the pencil run at its last iteration: with so few validation nodes, its best comes very early."""
    [run] = visitor.submit([step_through.PENCIL])
    url_state.open_run(run)
    url_state.move(at="last", node=str(step_through.PENCIL_NODE), find=None)


def _stage_query(value: str) -> dict[str, str]:
    """A block reports its name. Back and Next report a name and a layer, as in "score:2"."""
    stage, _, layer = value.partition(":")
    return {"view": stage} | ({"layer": layer} if layer else {})


def _number(name: str) -> int | None:
    given = linked.get(name)
    return int(given) if given.isascii() and given.isdigit() and len(given) < 9 else None

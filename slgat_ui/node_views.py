"""Nodes as what they are: an image, some words, a name; and lists of them to pick from."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from slgat_core.runs.record import Run
from slgat_core.views import nodes as views
from slgat_core.views.mistakes import wrong_nodes
from slgat_ui import actions, widgets
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain

MOST_LISTED = 1000


def card(selection: Selection) -> None:
    """One line about the node of `selection`, with its image if it has one."""
    name, facts, words = views.card(selection.run, selection.node, selection.at)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if selection.graph.images is not None:
            st.image(_picture(selection.graph.images[selection.node]), width=48)
        st.markdown(f"**{plain(name)}**: {plain(facts)}." + (f" *{plain(words)}*" if words else ""))


def gallery(selection: Selection, nodes: Sequence[int]) -> None:
    """`nodes` of the graph of `selection` as images, or else as a table if they have words or names."""
    graph = selection.graph
    if graph.images is not None:
        st.image(
            [_picture(graph.images[node]) for node in nodes],
            [plain(graph.node_id(node)) for node in nodes],
            width=56,
        )
    elif graph.feature_names or graph.names:
        listing(selection, np.array(nodes), "neighbours")


def mistakes(selection: Selection) -> None:
    """A table of the held-out nodes that the run of `selection` gets wrong, if there are any."""
    if len(nodes := wrong_nodes(selection.run, selection.at)):
        st.markdown("**The mistakes, the most confident first**")
        listing(selection, nodes, "mistakes", height=250 if len(nodes) > 6 else None)


def title_with_clear(title: str, clear: Callable[[], None]) -> None:
    """The `title` of a list of nodes, and a button that calls `clear` to take the list away."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(title)}**", width="content")
        widgets.button("Clear", clear)


def listing(
    selection: Selection, nodes: np.ndarray, key: str, height: int | None = None, runs: Sequence[Run] = ()
) -> None:
    """A table of `nodes`, with the predictions of `runs` or else of the run of `selection`.

    Ticking a row selects its node, and its button explains the prediction.
    `key` tells it from other tables, and `height` is in pixels.
    """
    shown = nodes[:MOST_LISTED]
    columns = views.table(runs or [selection.run], shown, selection.at)
    longest = max(map(len, columns["node"]), default=0)
    key = f"{key} {hash(shown.tobytes())}"  # another list starts with no row ticked

    def pick() -> None:
        if rows := st.session_state[key].selection.rows:
            selection.go_to([shown[rows[0]]])

    def explain() -> None:
        if click := st.session_state[f"{key} why"]:
            selection.explain(int(shown[click.row]))

    st.dataframe(
        {"why": ["Why?"] * len(shown), **columns},
        key=key,
        height=height or "auto",
        hide_index=True,
        on_select=actions.callback(pick),
        selection_mode="single-row",
        column_config={
            "why": st.column_config.ButtonColumn(
                "", width=64, pinned=True, on_click=actions.callback(explain), key=f"{key} why"
            ),
            "node": st.column_config.Column(width=min(200, max(60, 20 + 7 * longest))),
        },
    )
    if len(nodes) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(nodes):,}.")


def _picture(image: np.ndarray) -> np.ndarray:
    """Dark on light, with square pixels."""
    return (255 - image / max(image.max(), 1) * 255).astype(np.uint8).repeat(8, axis=0).repeat(8, axis=1)

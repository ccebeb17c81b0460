"""Nodes as what they are: an image, some words, a name; and lists of them to pick from."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from slgat_core.analysis.nodes import facts, words_of
from slgat_ui.sidebar import Selection
from slgat_ui.text import plain

MOST_LISTED = 1000


def card(selection: Selection) -> None:
    node = selection.node
    name, *more = facts(selection.run.dataset, selection.run.predictions(selection.checkpoint), node)
    words = words_of(selection.graph, node)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if selection.graph.images is not None:
            st.image(_picture(selection.graph.images[node]), width=48)
        st.markdown(
            f"**{plain(name)}**: {plain('; '.join(more))}."
            + (f" *{plain(', '.join(words))}*" if words else "")
        )


def gallery(selection: Selection, nodes: Sequence[int]) -> None:
    graph = selection.graph
    if graph.images is not None:
        st.image(
            [_picture(graph.images[node]) for node in nodes],
            [plain(graph.node_id(node)) for node in nodes],
            width=56,
        )
    elif graph.feature_names or graph.names:
        listing(selection, np.array(nodes), "neighbours")


def listing(selection: Selection, nodes: np.ndarray, key: str, height: int | None = None) -> None:
    """Ticking a row selects its node."""
    graph, predictions, shown = (
        selection.graph,
        selection.run.predictions(selection.checkpoint),
        nodes[:MOST_LISTED],
    )
    columns = {
        "node": [graph.node_title(node) for node in shown],
        "true class": [graph.class_name(label) for label in graph.labels[shown]],
        "predicted": [graph.class_name(label) for label in predictions.classes[shown]],
        "confidence": predictions.confidence[shown],
    }
    if len(shown) <= 30 and any(words := [", ".join(words_of(graph, node)) for node in shown]):
        columns["features"] = words
    longest = max((len(graph.node_title(node)) for node in shown), default=0)
    key = f"{key} {hash(shown.tobytes())}"  # another list starts with no row ticked

    def pick() -> None:
        if rows := st.session_state[key].selection.rows:
            selection.go_to([shown[rows[0]]])

    st.dataframe(
        columns,
        key=key,
        height=height or "auto",
        hide_index=True,
        on_select=pick,
        selection_mode="single-row",
        column_config={
            "confidence": st.column_config.NumberColumn(format="%.2f"),
            "node": st.column_config.Column(width=min(200, max(60, 20 + 7 * longest))),
        },
    )
    if len(nodes) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(nodes):,}.")


def _picture(image: np.ndarray) -> np.ndarray:
    """Dark on light, with square pixels."""
    return (255 - image / max(image.max(), 1) * 255).astype(np.uint8).repeat(8, axis=0).repeat(8, axis=1)

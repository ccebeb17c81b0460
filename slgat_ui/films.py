"""What a page does when a film is paused or clicked, and the choice of a graph's layout."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from slgat_core.data.dataset import Dataset
from slgat_core.views import data
from slgat_ui import linked, url_state
from slgat_ui.sidebar import Selection


def on_pick(selection: Selection) -> Callable[[str, str], None]:
    """An `on_pick` for a film of `selection`. It moves the page to the frame that the film has stopped at."""

    def picked(name: str, value: str) -> None:
        iteration, _, choice = value.partition(" ")
        if name == "at" or int(iteration) != selection.checkpoint:
            url_state.move(at=iteration)
        if name == "node":
            selection.go_to([choice])
        elif name == "fate":
            linked.put({"fate": choice})

    return picked


def choose_layout(dataset: Dataset) -> Any:
    """A control for how the nodes of `dataset` are placed. Returns a `data.Layout`."""
    titles = {"classes": "Place by true class", "edges": "Place by edges only"}
    look = {"label_visibility": "collapsed", "width": 185}
    return linked.choice(st.selectbox, "Layout", "layout", titles, data.usual_layout(dataset), **look)

from typing import Any

import numpy as np
import streamlit as st

from slgat_core.links import controls, tabs
from slgat_core.views import embeddings
from slgat_ui import films, linked, node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import heading

heading(
    "How do the classes come apart?",
    "An **embedding** is the list of numbers that a model’s hidden layer gives a node. Each point is one "
    "node. Are the colours mixed in the input, and apart in the embeddings?",
)
selection = sidebar.open_selection()
scene, run = selection.scene("embeddings"), selection.run
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = linked.tabs(tabs.titles("embeddings"))
lassos = st.session_state.setdefault("lassoed", {})  # the circled nodes, by graph
cleared = st.session_state.setdefault("lassos cleared", 0)


def picked(nodes: list[Any]) -> None:
    """A click selects a node; a lasso lists them."""
    if len(set(nodes)) == 1:
        selection.go_to(nodes)
    else:
        lassos[run.graph_fingerprint] = np.unique(nodes)


def clear() -> None:
    lassos.pop(run.graph_fingerprint, None)
    st.session_state["lassos cleared"] += 1  # a chart with a new key has nothing selected


def side_by_side() -> None:
    with bar:
        sidebar.side_by_side(selection)
        linked.menu(controls.colour(scene), width=220)
        hint = "Drag round some points to list them. With the lasso off, a click selects a node."
        linked.switch(st.toggle, "Lasso", "lasso", help=hint)
    runs = scene.runs
    widgets.show(scene.view("embeddings"), f"embeddings{cleared or ''}", picked, lasso=True)
    if (nodes := lassos.get(run.graph_fingerprint)) is not None:
        node_views.title_with_clear(f"{len(nodes):,} lassoed nodes, and what each model predicts", clear)
        node_views.listing(selection, nodes, "lassoed", height=250, runs=runs)
    sidebar.credit(runs)
    for other in runs:  # so that the scrubber finds its pictures waiting
        embeddings.prepare(other, visitor.store())


with waiting.until_ready():
    if view == "maps":
        side_by_side()
    else:
        widgets.show(scene.view("embeddings-film"), "film", films.on_pick(selection))

if question := scene.question():
    widgets.question(question, run.id)

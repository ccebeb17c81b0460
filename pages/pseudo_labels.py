from dataclasses import replace

import streamlit as st

from slgat_core.links import controls, tabs
from slgat_core.runs.record import FATES
from slgat_core.views import pseudo_labels
from slgat_core.views.three_labels import three_labels
from slgat_ui import films, linked, node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import heading

heading(
    "Is the model teaching itself the right answers?",
    "A **pseudo-label** is the model’s own prediction, used as a training target. "
    "Here it is checked with true labels that training never saw.",
)
selection = sidebar.open_selection()
scene, run, at = selection.scene("pseudo-labels"), selection.run, selection.at
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = linked.tabs(tabs.titles("pseudo-labels"))


def grown() -> sidebar.Selection:
    """The run as it is now, for what is drawn again while it trains."""
    return replace(selection, run=visitor.store().get(run.id) or run)


def film() -> None:
    with bar:
        linked.menu(controls.labels(scene), width=205)
        linked.menu(controls.layout(run.dataset, scene.asked), width=185)

    def draw() -> None:
        now = grown()
        widgets.show(replace(scene, run=now.run).view("film"), "film", films.on_pick(now))

    waiting.live(draw, running=not run.recorded)
    fate = linked.get("fate", "fixed" if linked.get("view") == "fates" else "")  # as an older link names it
    if fate in FATES:
        nodes, title = pseudo_labels.nodes_with_fate(run, fate, at)
        node_views.title_with_clear(title, lambda: linked.put({"fate": None, "view": None}))
        node_views.listing(selection, nodes, "fate", height=250)
    st.subheader("A soft label is not a pseudo-label", anchor=False)
    node_views.card(selection)
    with waiting.until_ready():
        widgets.show(three_labels(run, selection.node, at), "node-labels")


def one_node() -> None:
    node_views.card(selection)
    place = st.container()
    label = "Try another temperature τ. A small τ sharpens more, and τ = 1 changes nothing."
    linked.offer(st.select_slider, replace(controls.tau(scene), label=label))
    with place, waiting.until_ready():
        widgets.show(scene.view("node-labels"), "node-labels")
    widgets.show(scene.view("node-history"), "node-history")


def accuracy() -> None:
    widgets.show(replace(scene, run=grown().run).view("pseudo-labels"), "pseudo-labels")


if view == "film":
    film()
elif view == "node":
    one_node()
elif view == "accuracy":
    waiting.live(accuracy, running=not run.recorded)
elif view == "mistakes":
    widgets.show(scene.view("mistakes"), "confusion")
    node_views.mistakes(selection)
else:
    widgets.show(scene.view("confidence"), "calibration")

if question := scene.question():
    widgets.question(question, run.id)

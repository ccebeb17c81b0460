from typing import Any

import streamlit as st

from slgat_core.runs.record import FATES
from slgat_core.views import mistakes, pseudo_labels
from slgat_core.views.label_film import label_film
from slgat_core.views.three_labels import three_labels
from slgat_ui import films, linked, node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import heading

heading(
    "Is the model teaching itself the right answers?",
    "A **pseudo-label** is the model’s own prediction, used as a training target. "
    "Here it is checked with true labels that training never saw.",
)
selection = sidebar.open_selection()
run, node, at, narrow = selection.run, selection.node, selection.at, widgets.is_narrow()
controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    view = linked.tabs(
        {
            "film": "Film",
            "node": "Soft or pseudo?",
            "accuracy": "Accuracy",
            "mistakes": "Mistakes",
            "confidence": "Confidence",
        }
    )


def film() -> None:
    with controls:
        labels: Any = "pseudo"
        if run.spec.entry.has_soft_labels:
            kinds = {"pseudo": "Colour by pseudo-label", "soft": "Colour by soft label"}
            labels = linked.choice(
                st.selectbox, "Colour", "labels", kinds, label_visibility="collapsed", width=205
            )
        layout = films.choose_layout(run.dataset)

    def draw() -> None:
        growing = visitor.store().get(run.id) or run
        shown = label_film(growing, node, at, labels, layout, narrow)
        widgets.show(shown, "film", films.on_pick(sidebar.Selection(growing, at, node)))

    waiting.live(draw, running=not run.recorded)
    fate = linked.get("fate", "fixed" if linked.get("view") == "fates" else "")  # as an older link names it
    if fate in FATES:
        nodes, title = pseudo_labels.nodes_with_fate(run, fate, at)
        node_views.title_with_clear(title, lambda: linked.put({"fate": None, "view": None}))
        node_views.listing(selection, nodes, "fate", height=250)
    st.subheader("A soft label is not a pseudo-label", anchor=False)
    node_views.card(selection)
    with waiting.until_ready():
        widgets.show(three_labels(run, node, at), "node-labels")


def one_node() -> None:
    node_views.card(selection)
    place = st.container()
    temperatures = {f"{tau:g}": f"{tau:g}" for tau in sorted({0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, run.spec.tau})}
    label = "Try another temperature τ. A small τ sharpens more, and τ = 1 changes nothing."
    tau = linked.choice(st.select_slider, label, "try-tau", temperatures, f"{run.spec.tau:g}")
    with place, waiting.until_ready():
        widgets.show(
            three_labels(run, node, at, float(tau) if linked.get("try-tau") else None), "node-labels"
        )
    widgets.show(pseudo_labels.node_history(run, node, at), "node-history")


def accuracy() -> None:
    widgets.show(pseudo_labels.accuracy(visitor.store().get(run.id) or run, at, narrow), "pseudo-labels")


if view == "film":
    film()
elif view == "node":
    one_node()
elif view == "accuracy":
    waiting.live(accuracy, running=not run.recorded)
elif view == "mistakes":
    widgets.show(mistakes.confusion(run, at, narrow), "confusion")
    node_views.mistakes(selection)
else:
    widgets.show(mistakes.confidence(run, at, narrow), "calibration")

if question := pseudo_labels.sure_of_mistakes(run):
    widgets.question(question, run.id)

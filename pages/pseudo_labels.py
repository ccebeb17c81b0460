import streamlit as st

from slgat_core.runs.record import FATES
from slgat_core.views import mistakes, pseudo_labels
from slgat_ui import linked, node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import heading

heading(
    "Is the model teaching itself the right answers?",
    "Its pseudo-labels are scored here **with true labels that training never saw**.",
)
selection = sidebar.open_selection()
run, node, at, narrow = selection.run, selection.node, selection.at, widgets.is_narrow()
end = run.metrics.pre_training_end if run.metrics else None
view = linked.tabs(
    {
        "accuracy": "Accuracy",
        "fates": "Fixed or broken",
        "node": "One node",
        "mistakes": "Mistakes",
        "confidence": "Confidence",
    }
)


def choose_fate(fate: str) -> None:
    st.session_state["fate"] = fate


def draw_accuracy() -> None:
    widgets.show(pseudo_labels.accuracy(visitor.store().get(run.id) or run, at, narrow), "pseudo-labels")


if view == "accuracy":
    waiting.live(draw_accuracy, running=not run.recorded)
elif view == "fates" and end is None:
    st.info("Fates are counted from the end of pre-training, and this run has not gone past it.")
elif view == "fates":
    fate = st.session_state.get("fate", "fixed")
    widgets.show(pseudo_labels.fates(run, at), "fates", lambda fates: choose_fate(fates[0]))
    label = f"Nodes at iteration {selection.checkpoint}"
    widgets.control(st.selectbox, label, fate, choose_fate, options=FATES, key="fate list")
    node_views.listing(selection, pseudo_labels.nodes_by_fate(run, at)[fate], "fate", height=250)
elif view == "node":
    node_views.card(selection)
    tau = st.select_slider("τ", sorted({0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, run.spec.tau}), run.spec.tau)
    with waiting.until_ready():
        widgets.show(pseudo_labels.node_labels(run, node, at, tau), "node-labels")
    widgets.show(pseudo_labels.node_history(run, node, at), "node-history")
elif view == "mistakes":
    widgets.show(mistakes.confusion(run, at, narrow), "confusion")
else:
    widgets.show(mistakes.confidence(run, at, narrow), "calibration")

if question := pseudo_labels.sure_of_mistakes(run):
    widgets.question(question, run.id)

from dataclasses import replace

import streamlit as st

from slgat_core.analysis import pseudo_labels
from slgat_core.figures import curves, predictions
from slgat_core.runs.record import FATES
from slgat_ui import node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import finding, heading

heading(
    "Is the model teaching itself the right answers?",
    "Its pseudo-labels are scored here **with true labels that training never saw**.",
)
selection = sidebar.open_selection()
run, checkpoint, graph = selection.run, selection.checkpoint, selection.graph
end = run.metrics.pre_training_end if run.metrics else None
view = widgets.views(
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


if view == "accuracy":
    st.caption("Look at whether the blue line rises above the dashed one once self-training starts.")

    def draw_accuracy() -> None:
        growing = visitor.store().get(run.id) or run
        widgets.chart(
            curves.pseudo_label_curves(growing, checkpoint if run.recorded else None),
            "pseudo-labels",
        )
        finding(pseudo_labels.verdict(growing, checkpoint if selection.at else None))

    waiting.live(draw_accuracy, running=not run.recorded)

elif view == "fates" and end is None:
    st.info("Fates are counted from the end of pre-training, and this run has not gone past it.")

elif view == "fates" and end is not None:
    if selection.at is None and checkpoint <= end:  # the best came first, and nothing had happened yet
        selection = replace(selection, at="last")
        checkpoint = selection.checkpoint
    st.caption("What became of each held-out node since pre-training. Click a band to list its nodes.")
    by_fate = pseudo_labels.nodes_by_fate(run, checkpoint)
    fate = st.session_state.get("fate", "fixed")
    bands, listing = st.columns([3, 2])
    with bands:
        widgets.chart(curves.fate_bands(run, checkpoint), "fates", lambda fates: choose_fate(fates[0]))
    with listing:
        label = f"Nodes at iteration {checkpoint}"
        widgets.control(st.selectbox, label, fate, choose_fate, options=FATES, key="fate list")
        node_views.listing(selection, by_fate[fate], "fate", height=250)
    finding(
        f"{pseudo_labels.verdict(run, checkpoint)} {len(by_fate['stayed right']):,} stayed right and "
        f"{len(by_fate['stayed wrong']):,} stayed wrong."
    )

elif view == "node":
    node_views.card(selection)
    history, labels = st.columns(2)
    with history:
        widgets.chart(curves.node_history(run, selection.node, checkpoint), "node-history")
    with labels:
        temperatures = sorted({0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, run.spec.tau})
        used = run.spec.self_training and run.spec.targets == "soft"
        tau = st.select_slider(
            f"τ, at iteration {checkpoint} (this run trained with {f'{run.spec.tau:g}' if used else 'no τ'})",
            temperatures,
            run.spec.tau,
        )
        shares = waiting.computed(graph, pseudo_labels.node_labels, run, checkpoint, selection.node, tau)
        widgets.chart(predictions.node_labels(graph, shares), "node-labels")
    finding(
        f"{pseudo_labels.node_story(run, selection.node)} At iteration {checkpoint}, "
        f"τ = {tau:g} turns a confidence of "
        f"{shares['prediction'].max():.0%} into a target of {shares['pseudo-label'].max():.0%}, "
        "whether it is right or not."
    )

else:
    found = pseudo_labels.mistakes(run.dataset, run.predictions(checkpoint))
    if view == "mistakes":
        st.caption(
            f"Iteration {checkpoint}. Look off the diagonal, and for a class that swallows the others."
        )
        widgets.chart(predictions.confusion(graph, found), "confusion")
        finding(pseudo_labels.describe_classes(run.dataset, found))
    else:
        st.caption(
            f"Iteration {checkpoint}. Points above the dotted line are more often right than the model "
            "believes."
        )
        widgets.chart(predictions.calibration(found), "calibration")
        finding(pseudo_labels.describe_confidence(found))

if run.metrics and end is not None and run.spec.self_training:
    sureness = pseudo_labels.curves(run.metrics).confidence_when_wrong

    def sure_of_mistakes() -> tuple[int, str]:
        change = sureness[-1] - sureness[end]
        return 0 if change > 0.03 else 2 if change < -0.03 else 1, (
            f"Mean confidence in its wrong predictions is {sureness[end]:.0%} after pre-training and "
            f"{sureness[-1]:.0%} "
            "at the last iteration. Sharpening cannot tell a right prediction from a wrong one."
        )

    if (sureness[[end, -1]] > 0).all():
        widgets.question(
            "What does self-training do to the model’s confidence in its mistakes?",
            ["Raises it", "Little", "Lowers it"],
            sure_of_mistakes,
            run.id,
        )

from functools import partial

import streamlit as st

from slgat_core.experiments.lessons import FIRST_LESSON, usual_models
from slgat_core.runs.record import Run
from slgat_core.views import focus, label_effect, ladder, step_through
from slgat_core.views.view import View
from slgat_ui import stages, visitor, waiting, warm_up, widgets
from slgat_ui.text import heading

heading(
    "SLGAT Lab",
    "A graph network classifies a node by averaging its neighbours. **But which of them should it trust?**",
)
st.sidebar.caption(
    "SLGAT is from Wang, Zhang, Liu and Guo, *SLGAT: Soft Labels Guided Graph Attention Networks*, "
    "PAKDD 2020. It is shown beside GCN (Kipf and Welling, 2017), GAT (Veličković et al., 2018) and "
    "GATv2 (Brody et al., 2022). Everything here is trained on this machine, as you watch."
)
store, spec = visitor.store(), FIRST_LESSON[0]
dataset = store.dataset(spec)
node, at = focus.opening(spec, dataset)
lesson = {"graph": spec.graph}


def started() -> list[Run]:
    """GAT, GCN and SLGAT, once SLGAT has begun. The first paint does not wait for torch to load."""
    runs = [run for run in map(store.find, usual_models(spec)) if run and run.checkpoints]
    return runs[::-1] if runs and runs[0].spec == spec and warm_up.done.is_set() else []


def draw_picture() -> None:
    runs = started()
    widgets.show(ladder.at_a_glance(runs, node, at) if runs else ladder.plain_average(dataset, node), "idea")


idea, picture = st.columns([4, 7], gap="medium")
with idea:
    st.markdown(
        """
Is this film good? Is this restaurant? One **film critic** and several **food critics** have reviewed both.
An average follows the food critics. That is right for the restaurant, and wrong for the film.

**Attention** lets a node give some neighbours more weight than others.

SLGAT first lets a small GCN guess each node’s class. That guess is the **soft label**. It is often wrong
about good or bad, but it can tell a film from a restaurant. The soft label then guides attention, so the film
listens to the film critic.
"""
    )
    links = [
        ("attention", "From GCN to SLGAT, step by step", "view_column", lesson),
        ("attention", "What the label can and cannot do", "toggle_on", lesson | {"view": "label"}),
        ("pseudo_labels", "Watch labels spread over a graph", "school", {"graph": "self-training-lesson"}),
        ("attention", "Try Cora, where attention does little", "play_circle", {"graph": "cora"}),
    ]
    for page, label, icon, query in links:
        st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:", query_params=query)

run = store.find(spec)
busy = any(store.status(store.find(other)).busy for other in usual_models(spec))
with picture:
    waiting.live(draw_picture, running=busy)
    if not (busy or (run and run.recorded)):
        widgets.button("Train SLGAT on it", visitor.submit, FIRST_LESSON)

st.subheader("The whole model", anchor=False)
st.markdown("Follow the film through SLGAT, from left to right. Click a block to see its equation.")
trained = run if run and run.recorded and started() else None
diagram = step_through.diagram(trained, node, at=at) if trained else step_through.outline(spec)
widgets.show(View(diagram.figure, notes=[diagram.finding]), "diagram", partial(stages.open_stage, spec.graph))
if trained:
    widgets.question(label_effect.switched_off(trained, at), trained.id)
elif run and run.recorded:
    waiting.rerun_when(started)

import streamlit as st

from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.record import Run
from slgat_core.views import label_effect, ladder, step_through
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
node = ladder.first_node(dataset)
lesson = {"graph": spec.graph}


def lesson_run() -> Run | None:
    """The first paint does not wait for torch, which the server is loading meanwhile."""
    run = store.find(spec)
    return run if run and run.checkpoints and warm_up.done.is_set() else None


def draw_picture() -> None:
    run = lesson_run()
    view = ladder.label_on_and_off(run, node) if run else ladder.plain_average(dataset, node)
    widgets.show(view, "idea")


idea, picture = st.columns([5, 7], gap="large")
with idea:
    st.markdown(
        """
Is this film good? Is this restaurant? Each has reviews from one **film critic** and several **food critics**.
A plain average follows the food critics, which is right for a restaurant and wrong for a film.

SLGAT first lets a small GCN guess each node’s class. That guess is the **soft label**. It cannot tell good
from bad, but it knows a film from a restaurant. The soft label then guides **attention**: how much weight a
node gives each neighbour. So the film listens to the film critic.
"""
    )
    links = [
        ("attention", "Compare it with GCN and GAT", "view_column", lesson),
        ("attention", "What the label can do, and what it cannot", "toggle_on", lesson | {"view": "label"}),
        ("pseudo_labels", "Watch labels spread over the graph", "school", lesson),
        ("train", "Try Cora, where attention does little", "play_circle", {"graph": "cora"}),
    ]
    for page, label, icon, query in links:
        st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:", query_params=query)

run = store.find(spec)
with picture:
    waiting.live(draw_picture, running=store.status(run).busy)
    if not (store.status(run).busy or (run and run.recorded)):
        widgets.button("Train SLGAT on it", visitor.submit, FIRST_LESSON)

st.subheader("The whole model", anchor=False)
st.markdown(
    "The **soft label** comes from the GCN branch, and guides attention. The **pseudo-label** comes from the "
    "whole model, which then trains on it. Click a block to see its numbers."
)
trained = lesson_run() if run and run.recorded else None
diagram = step_through.diagram(trained, node) if trained else step_through.outline(spec)
widgets.show(View(diagram.figure, notes=[diagram.finding]), "diagram", stages.open_stage)
if trained:
    widgets.question(label_effect.switched_off(trained), trained.id)
elif run and run.recorded:
    waiting.rerun_when(lesson_run)

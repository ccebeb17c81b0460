import streamlit as st

from slgat_core.experiments import lessons
from slgat_core.links import controls, tabs
from slgat_core.runs.record import Run
from slgat_core.views import attention, class_matrix, focus, label_effect, ladder
from slgat_ui import linked, node_views, sidebar, url_state, visitor, waiting, widgets
from slgat_ui.text import listed, plain

LOOK_AT = {
    "ladder": "Two nodes have the **same neighbours**. Does a model let them choose differently? A wide "
    "purple edge is a neighbour with much weight.",
    "label": "In the paper’s score, the soft label is a switch: it makes the weights **equal or unequal**. "
    "It cannot change their order.",
    "node": "Look at how far the weights are from a **plain average**. A wide purple edge has much weight.",
    "graph": "Look at how far each line gets from the dashed one, which is a **plain average**.",
    "classes": "Does like link to like? SLGAT+ learns **which classes go beside which**.",
}
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Whom does a node listen to?", anchor=False)
    corner = st.container(horizontal=True, width="content")
look_at = st.container()
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = linked.tabs(tabs.titles("attention"))
look_at.markdown(LOOK_AT[view])
selection = sidebar.open_selection()
scene, run = selection.scene("attention"), selection.run


def pick_layer() -> None:
    with bar:
        linked.menu(controls.layer(scene), width=120)


def pick_rungs() -> None:
    titles = {name: other.title for name, other in tabs.offered_rungs(scene).items()}
    shown = [focus.panel_name(other) for other in scene.tab.side_by_side(scene)]
    with bar, st.popover("Models"):
        linked.choices(st.multiselect, "Columns", "rungs", titles, shown, max_selections=ladder.MOST_RUNGS)
        st.caption("Any run on the same data and seed can be a column, your own models too.")


def offer_to_train(shown: list[Run]) -> None:
    """Offers the rungs that nobody has asked for, and then more seeds of those that are shown."""
    store = visitor.store()
    asked = [other.spec for other in store.beside(run.spec)]
    seeds = [
        spec
        for other in shown
        if other.spec.entry.origin != "user"
        for spec in lessons.over_seeds(other.spec)
    ]
    found = [store.find(spec) for spec in seeds]
    with corner:
        if missing := [spec for spec in lessons.rungs(run.spec) if spec not in asked]:
            titles = listed([spec.title for spec in missing])
            widgets.button(
                "Train the other models", visitor.submit, missing, help=plain(titles), type="primary"
            )
        elif not all(other and (other.summary or store.status(other).busy) for other in found):
            widgets.button(f"Train {lessons.SEEDS} seeds of each", visitor.submit, seeds, False)
    if busy := [other.id for other in found if other and store.status(other).busy]:
        waiting.rerun_when(lambda: store.queue.wait(busy, seconds=0), every=2)


def from_gcn_to_slgat() -> None:
    pick_rungs()
    pick_layer()
    if len((label := controls.label(scene)).titles) > 1:
        with bar:
            linked.switch(st.toggle, "Use the soft label", label.name, True)
    offer_to_train(scene.runs)
    widgets.show(scene.view("ladder"), "ladder", lambda _, picked: selection.go_to([picked]))
    sidebar.credit(scene.runs)


def what_the_label_can_do() -> None:
    if not label_effect.has_label_term(run):
        st.info(plain(f"{run.title} does not use the paper’s score, tanh(label term + feature term)."))
        paper = lessons.as_in_the_paper(run.spec)
        widgets.button("Look at SLGAT on the same data", lambda: url_state.move(spec=paper, run=None))
        return
    pick_layer()
    with bar:
        linked.offer(st.select_slider, controls.push(scene), width=260)
    node_views.card(selection)
    widgets.show(scene.view("label-term"), "tanh", selection.go_to)


def one_node() -> None:
    with bar:
        sidebar.side_by_side(selection)
    pick_layer()
    with bar, st.popover("Hops and heads"):
        linked.offer(st.radio, controls.hops(scene), horizontal=True)
        linked.offer(st.selectbox, controls.head(scene))
    node_views.card(selection)
    widgets.show(drawn := scene.view("attention"), "ego", selection.go_to)
    sidebar.credit(scene.runs)
    if drawn.figure is None:
        return
    with st.expander("The exact numbers", key="exact", on_change="rerun") as exact:
        if exact.open:
            widgets.show(scene.view("attention-weights"), "weights", selection.go_to)
    layer = int(controls.layer(scene).value)
    node_views.gallery(selection, attention.neighbours_shown(scene.runs, scene.node, layer, scene.at))


def whole_graph() -> None:
    with bar:
        sidebar.side_by_side(selection)
    pick_layer()
    widgets.show(scene.view("attention-history"), "attention-history")
    sidebar.credit(scene.runs)


def class_by_class() -> None:
    if class_matrix.CLASS_MATRIX.is_met(run):
        widgets.show(scene.view("class-matrix"), "class-matrix")
        return
    other = class_matrix.that_learns_one(run.spec)
    st.info(plain(f"{run.title} learns no class-by-class matrix."))
    widgets.button(f"Look at {other.title} on the same data", lambda: url_state.move(spec=other, run=None))


{
    "ladder": from_gcn_to_slgat,
    "label": what_the_label_can_do,
    "node": one_node,
    "graph": whole_graph,
    "classes": class_by_class,
}[view]()
if question := scene.question():
    widgets.question(question, run.id)

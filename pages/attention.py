import streamlit as st

from slgat_core.experiments import lessons
from slgat_core.runs.record import Run
from slgat_core.views import attention, focus, label_effect, ladder
from slgat_ui import linked, node_views, sidebar, url_state, visitor, waiting, widgets
from slgat_ui.text import heading, listed, plain

LOOK_AT = {
    "ladder": "Two nodes have the **same neighbours**. Does a model let them choose differently? A wide "
    "purple edge is a neighbour with much weight.",
    "label": "The paper’s label can switch attention **on or off**. It cannot reorder the neighbours.",
    "node": "Look at how far the weights are from a **plain average**. A wide purple edge has much weight.",
    "graph": "Look at how far each line gets from the dashed one, which is a **plain average**.",
}
top = st.container()
controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    view = linked.tabs(
        {
            "ladder": "GCN to SLGAT",
            "label": "What the label can do",
            "node": "One node",
            "graph": "Whole graph",
        }
    )
with top:
    heading("Whom does a node listen to?", LOOK_AT[view])
selection = sidebar.open_selection()
run, node, at, narrow = selection.run, selection.node, selection.at, widgets.is_narrow()


def chosen_last(runs: list[Run]) -> list[Run]:
    """A view's sentence is about its last run."""
    return sorted(runs, key=lambda shown: shown == run)


def pick_layer(runs: list[Run]) -> int:
    count = len(attention.layers_and_heads(runs, at))
    with controls:
        return linked.layer(count)


def pick_rungs() -> list[Run]:
    """The runs of the ladder: its usual rungs and the selected run, unless the link names others."""
    runs = {focus.panel_name(other): other for other in sorted(selection.beside, key=attention.order_of)}
    usual = lessons.rungs(run.spec)
    default = [name for name, other in runs.items() if other.spec in usual or other == run]
    with controls, st.popover("Models"):
        titles = {name: other.title for name, other in runs.items()}
        names = linked.choices(
            st.multiselect, "Columns", "rungs", titles, default, max_selections=ladder.MOST_RUNGS
        )
        st.caption("Any run on the same data and seed can be a column, your own models too.")
    return [runs[name] for name in names] or [run]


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
    with controls:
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
    runs = pick_rungs()
    layer = pick_layer(runs)
    with controls:
        can_switch = any(map(label_effect.can_switch_off, runs))
        label = linked.switch(st.toggle, "Use the soft label", "label", True) if can_switch else True
    offer_to_train(runs)
    drawn = ladder.ladder(chosen_last(runs), node, layer, label, at)
    widgets.show(drawn, "ladder", lambda _, picked: selection.go_to([picked]))
    sidebar.credit(runs)
    if label_effect.can_switch_off(run):
        widgets.question(label_effect.switched_off(run, at), run.id)


def what_the_label_can_do() -> None:
    if not label_effect.has_label_term(run):
        st.info(plain(f"{run.title} does not use the paper’s score, tanh(label term + feature term)."))
        paper = lessons.as_in_the_paper(run.spec)
        widgets.button("Look at SLGAT on the same data", lambda: url_state.move(spec=paper, run=None))
        return
    layer = pick_layer([run])
    with controls:
        most = label_effect.MOST_PUSH
        push = linked.number(
            st.slider, "Push this node’s label term by", "push", 0.0, -most, most, step=0.5, width=260
        )
    node_views.card(selection)
    widgets.show(label_effect.label_term(run, node, layer, push, at, narrow), "tanh", selection.go_to)
    widgets.question(ladder.can_it_reorder(run, at), run.id)


def one_node() -> None:
    with controls:
        runs = chosen_last(sidebar.side_by_side(selection))
    layer = pick_layer(runs)
    heads = [*attention.layers_and_heads(runs, at), 1][layer - 1]
    with controls, st.popover("Hops and heads"):
        one_hop = linked.choice(st.radio, "Hops", "hops", {"1": "One", "2": "Two"}, horizontal=True) == "1"
        titles = {"mean": "Mean of the heads", **{str(k): f"Head {k}" for k in range(1, heads + 1)}}
        chosen = linked.choice(st.selectbox, "Head", "head", titles) if heads > 1 else "mean"
    head = None if chosen == "mean" else int(chosen)
    node_views.card(selection)
    drawn = attention.neighbourhood(runs, node, layer, 1 if one_hop else 2, head, at, narrow)
    widgets.show(drawn, "ego", selection.go_to)
    sidebar.credit(runs)
    if drawn.figure is None:
        return
    with st.expander("The exact numbers", key="exact", on_change="rerun") as exact:
        if exact.open:
            widgets.show(attention.exact_weights(runs, node, layer, head, at), "weights", selection.go_to)
    node_views.gallery(selection, attention.neighbours_shown(runs, node, layer, at))
    if run.has_edge_weights():
        widgets.question(attention.how_much_moves(run, at), run.id)


def whole_graph() -> None:
    with controls:
        runs = chosen_last(sidebar.side_by_side(selection))
    widgets.show(attention.whole_graph(runs, pick_layer(runs), at, narrow), "attention-history")
    sidebar.credit(runs)
    if run.has_edge_weights():
        widgets.question(attention.how_much_moves(run, at), run.id)


{"ladder": from_gcn_to_slgat, "label": what_the_label_can_do, "node": one_node, "graph": whole_graph}[view]()

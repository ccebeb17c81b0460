import numpy as np
import streamlit as st

from slgat_core.analysis import attention, ego
from slgat_core.figures import attention as figures
from slgat_core.figures.ego import Panel, ego_networks, weight_bars
from slgat_core.figures.theme import model_colours
from slgat_core.jobs.tasks import history_chore
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_ui import node_views, sidebar, url_state, waiting, widgets
from slgat_ui.text import finding, heading, plain

heading(
    "Whom does this node listen to?",
    "Look at how far the weights are from a **uniform average**. Purple edges get more, orange ones less.",
)
selection = sidebar.open_selection()
run, graph, dataset = selection.run, selection.graph, selection.run.dataset
controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    view = widgets.views({"node": "One node", "graph": "Whole graph", "label": "What the label does"})


def note_on_slgat_plus(runs: list[Run]) -> None:
    sidebar.credit(runs)
    for shown in runs:
        if attention.is_unused(shown, shown.checkpoint_at(selection.at)):
            st.warning(plain(f"Here {shown.title} chose to ignore the edges, so its weights play no part."))


def one_node() -> None:
    with controls:
        runs = sidebar.side_by_side(selection)
    all_weights = [
        waiting.computed(graph, attention.edge_weights, shown, shown.checkpoint_at(selection.at))
        for shown in runs
    ]
    with controls:
        layer = widgets.pick_layer(max(map(len, all_weights)))
        with st.popover("Hops and heads"):
            hops = int(widgets.linked(st.radio, "Hops", "hops", {"1": "One", "2": "Two"}, horizontal=True))
            heads = max(len(layers[min(layer, len(layers) - 1)]) for layers in all_weights)
            each = {str(k): f"Head {k}" for k in range(1, heads + 1)}
            titles = {"mean": "Mean of the heads", **each}
            head = widgets.linked(st.selectbox, "GAT head", "head", titles) if heads > 1 else "mean"
    weights = [
        attention.pick(layers, layer, None if head == "mean" else int(head) - 1) for layers in all_weights
    ]
    network = ego.ego_network(graph, selection.node, weights, hops)
    panels = []
    for shown, values, layers, colour in zip(
        runs, weights, all_weights, model_colours([shown.spec.model for shown in runs]), strict=True
    ):
        stop, many = shown.checkpoint_at(selection.at), len(layers[min(layer, len(layers) - 1)])
        subtitle = f"iteration {stop}"
        if many > 1:
            subtitle += f", mean of {many} heads" if head == "mean" or int(head) > many else f", head {head}"
        panels.append(
            Panel(shown.title, subtitle, ego.weigh(graph, network, values), shown.predictions(stop), colour)
        )

    node_views.card(selection)
    widgets.chart(ego_networks(dataset, network, panels), "ego", selection.go_to)
    own = panels[runs.index(run)] if run in runs else panels[-1]
    # A title that lists every setting would swamp the sentence, and one panel needs no telling apart.
    name = own.title if len(runs) > 1 else NETWORKS[runs[0].spec.model].title
    finding(ego.describe(graph, network, name, own.weighting))
    notes = [
        "Fill: true class. Ring: predicted class, with ✗ where wrong. Square: training node. Diamond: "
        "class unknown. Click a node to go to it."
    ]
    if network.left_out:
        notes.append(
            "Only the neighbours with the most weight are drawn: "
            f"{network.left_out:,} of {graph.degrees[selection.node]:,} are left out."
        )
    if hops == 2:
        notes.append(
            "The other edges are whom each neighbour listens to, in the same layer; two that listen to each "
            "other each have the nearer half."
        )
    if network.outer_left_out:
        notes.append(
            f"Only the {ego.MOST_OUTER} heaviest of each are drawn, so they lean to purple: "
            f"{network.outer_left_out:,} are left out."
        )
    notes += [
        f"{shown.title}’s weights here sum to {shown.weighting.total:.2f}, not to one; "
        "they are drawn as shares of that sum."
        for shown in panels
        if abs(shown.weighting.total - 1) > 0.005
    ]
    st.caption(plain(" ".join(notes)))
    note_on_slgat_plus(runs)
    with st.expander(
        "The exact numbers, and who the neighbours are", expanded=True, key="exact numbers", on_change="rerun"
    ) as exact:
        if exact.open:
            widgets.chart(weight_bars(dataset, network, panels), "weights", selection.go_to)
            node_views.gallery(selection, [link.neighbour for link in network.own_links])


def whole_graph() -> None:
    with controls:
        runs = [shown for shown in sidebar.side_by_side(selection) if shown.recorded]
    histories = [waiting.result(history_chore(shown), None) for shown in runs]
    ready = [(shown, history) for shown, history in zip(runs, histories, strict=True) if history]
    if not ready:
        st.info(
            "Measuring attention at every checkpoint, once training has ended.",
            icon=":material/hourglass_top:",
        )
        return
    with controls:
        layer = widgets.pick_layer(max(history["measures"].shape[1] for _, history in ready))
    st.caption("Look at how far each line gets from the dashed one. GAT’s are the mean over its heads.")
    widgets.chart(
        figures.attention_history(
            [shown for shown, _ in ready], [history for _, history in ready], layer, selection.checkpoint
        ),
        "attention-history",
    )
    for shown, history in sorted(ready, key=lambda pair: pair[0] != run):
        stop = shown.checkpoint_at(selection.at)
        ours, uniform = attention.measures_at(history, stop, layer)
        sentence = f"At iteration {stop}, {attention.verdict(shown.title, ours, uniform)}"
        finding(sentence) if shown == run else st.caption(plain(sentence))
    note_on_slgat_plus(runs)


def what_the_label_does() -> None:
    from slgat_core.analysis import label_effect  # brings in torch

    if run.spec.model != "slgat" or run.spec.attention != "label-guided":
        st.info(plain(f"{run.title} does not score its edges by tanh(label term + feature term)."))
        widgets.button(
            "Look at SLGAT on the same data",
            lambda: url_state.move(spec=run.spec.changed(model="slgat").changed(attention=None), run=None),
        )
        return
    with controls:
        layer = widgets.pick_layer(run.spec.layers)
        push = st.slider("Push the label term by", -3.0, 3.0, 0.0, 0.25, width=260)
    network, weightings, slide = waiting.computed(
        graph, label_effect.at_node, run, selection.checkpoint, layer, selection.node, push
    )
    node_views.card(selection)
    widgets.chart(figures.tanh_slide(graph, network, slide), "tanh")
    finding(f"Iteration {selection.checkpoint}. {label_effect.describe_slide(slide, push != 0)}")
    scores = ("score 0", "tanh(v)", "tanh(u + v), not pushed" if push else "tanh(u + v)")
    panels = [
        Panel(kind.capitalize(), score, weighting)
        for kind, score, weighting in zip(label_effect.KINDS, scores, weightings, strict=True)
    ]
    widgets.chart(ego_networks(dataset, network, panels), "three-scores", selection.go_to)
    finding(waiting.computed(graph, label_effect.describe_graph, run, selection.checkpoint, layer))


{"node": one_node, "graph": whole_graph, "label": what_the_label_does}[view]()


def prefers_own_class() -> tuple[int, str]:
    first_layer, plain_average = waiting.computed(
        graph, attention.first_layer_measures, run, selection.checkpoint
    )
    gain = np.nan_to_num(first_layer.same_class - plain_average.same_class)
    return int(np.digitize(gain, [attention.CLEAR_GAIN, 0.05])), attention.verdict(
        run.title, first_layer, plain_average
    )


widgets.question(
    "Over the whole graph, how much more weight do neighbours of a node’s own class get than in a uniform "
    "average?",
    ["Under 1 point more", "1 to 5 points", "Over 5 points"],
    prefers_own_class,
    run.id,
)

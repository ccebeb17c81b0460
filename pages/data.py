import streamlit as st

from slgat_core.analysis import outcome, overview, pseudo_labels
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset
from slgat_core.experiments.lessons import PRESETS, Preset, usual_models
from slgat_core.figures import curves
from slgat_core.figures import overview as figures
from slgat_core.jobs.tasks import picture_chore
from slgat_ui import choosers, sidebar, upload, url_state, visitor, waiting, widgets
from slgat_ui.text import finding, heading, plain

heading(
    "What is in this graph, and who is labelled?",
    "Look at whether edges join nodes of one colour, and at how few nodes are labelled squares.",
)
sidebar.pick_run()
store, spec = visitor.store(), url_state.current().spec
source = catalogue.GRAPHS.get(spec.graph)
with st.sidebar:
    choosers.graph(spec)
    st.caption(source.about if source else "Your own graph.")
view = widgets.views({"graph": "The graph", "break-it": "Break it", "own": "Bring your own"})


def picture(dataset: Dataset) -> None:
    if layout := waiting.result(picture_chore(spec.data, dataset.graph), "Laying out the graph."):
        widgets.chart(figures.graph_picture(dataset, layout), "graph")
        nodes, edges, total = len(layout["nodes"]), len(layout["edges"]), dataset.graph.node_count
        drawn = (
            "" if nodes == total else f" Drawn: {nodes:,} of {total:,} nodes, reached by seeded random walks."
        )
        drawn += (
            ""
            if edges == layout["edge_count"]
            else f" {edges:,} of their {layout['edge_count']:,} edges are shown."
        )
        st.caption(f"Squares are training nodes.{drawn}")


def the_graph(dataset: Dataset) -> None:
    graph, split, facts = dataset.graph, dataset.split, overview.overview(dataset.graph)
    with st.sidebar:
        choosers.split(spec, graph)
    st.markdown(
        f"**{facts['nodes']:,}** nodes · **{facts['edges']:,}** edges · **{facts['features']:,}** features · "
        f"**{graph.class_count}** classes · split into **{len(split.train):,}** training, "
        f"**{len(split.validation):,}** "
        f"validation and **{len(split.test):,}** test nodes · **{facts['unlabelled']:,}** of unknown class"
    )
    left, right = st.columns([3, 2])
    with left:
        picture(dataset)
    with right:
        widgets.chart(figures.class_balance(dataset), "classes")
    finding(overview.describe(dataset))
    widgets.chart(figures.neighbourhoods(dataset), "neighbourhoods")
    for note in graph.notes:
        st.caption(plain(note))

    def beside_a_label() -> tuple[int, str]:
        share = overview.share_beside_a_label(dataset)
        return (
            min(int(share * 3), 2),
            f"{share:.0%} of the {len(dataset.held_out):,} held-out nodes do. "
            "The rest must be reached over more hops, or by their features.",
        )

    widgets.question(
        "How many held-out nodes have a training node as a neighbour?",
        ["Under a third", "One to two thirds", "More"],
        beside_a_label,
        dataset.fingerprint,
    )


def use(preset: Preset) -> None:
    url_state.open_run(visitor.submit(preset.specs)[0])


def sliders(dataset: Dataset) -> None:
    graph = dataset.graph
    if source and source.knobs:
        homophily, signal, distractors = st.columns(3)
        choosers.slider(homophily, spec, "homophily", source.knobs["homophily"], highest=1.0)
        choosers.slider(signal, spec, "signal", source.knobs["signal"], highest=1.0)
        choosers.slider(distractors, spec, "distractors", source.knobs["distractors"], highest=0.5)
    labels, noise, wrong = st.columns(3)
    usual = graph.labels_per_class or max(
        1, len(store.dataset(spec.changed(labels_per_class=None)).split.train) // graph.class_count
    )
    choosers.slider(labels, spec, "labels_per_class", usual, highest=50, lowest=1, step=1)
    choosers.slider(noise, spec, "noise_edges", 0.0, highest=3.0, step=0.25)
    choosers.slider(wrong, spec, "wrong_labels", 0.0, highest=0.8)


def break_it(dataset: Dataset) -> None:
    with st.container(horizontal=True):
        for preset in PRESETS.values():
            widgets.button(preset.title, use, preset, type="primary" if preset.spec == spec else "secondary")
    with st.expander("Or change this graph yourself"):
        sliders(dataset)
    chosen = next((preset for preset in PRESETS.values() if preset.spec == spec), None)
    st.markdown(f"{chosen.about if chosen else ''} {overview.describe(dataset)}")

    run = store.find(spec)
    if run is None or not (run.recorded or store.is_training(run)):
        widgets.button(
            "Train on this graph",
            visitor.submit,
            chosen.specs if chosen else usual_models(spec),
            type="primary",
        )
        picture(dataset)
        return

    def progress() -> None:
        if (growing := store.get(run.id)) and growing.metrics:
            widgets.chart(curves.learning_curves(growing, store.beside(spec)), "preset")

    waiting.live(progress, running=any(map(store.is_training, store.beside(spec))))
    if run.recorded and (chosen is None or "self_training" in chosen.without):
        finding(pseudo_labels.verdict(run))
    elif run.recorded and chosen:
        if (yardstick := store.find(chosen.yardstick)) and yardstick.summary:
            finding(outcome.versus(run, yardstick))
        elif yardstick is None:
            widgets.button("Train it with uniform attention too", visitor.submit, [chosen.yardstick])


if view == "own":
    upload.panel()
elif waiting.graph_is_ready(spec.graph):
    (break_it if view == "break-it" else the_graph)(store.dataset(spec))

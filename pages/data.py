import streamlit as st

from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset
from slgat_core.experiments.lessons import PRESETS, Preset, usual_models
from slgat_core.views import data, pseudo_labels, training
from slgat_ui import choosers, linked, sidebar, upload, url_state, visitor, waiting, widgets
from slgat_ui.text import finding, heading, plain

heading(
    "What is in this graph, and who is labelled?",
    "Colours are the true classes. The model is told only the classes of the squares. Do the edges join "
    "nodes of the same colour?",
)
sidebar.pick_run()
store, spec = visitor.store(), url_state.current().spec
source = catalogue.GRAPHS.get(spec.graph)
with st.sidebar:
    choosers.graph(spec)
    st.caption(plain(data.about(spec)))
view = linked.tabs({"graph": "The graph", "break-it": "Break it", "own": "Bring your own"})


def picture(dataset: Dataset) -> None:
    with waiting.until_ready():
        widgets.show(data.graph_picture(dataset), "graph")


def the_graph(dataset: Dataset) -> None:
    with st.sidebar:
        choosers.split(spec, dataset.graph)
    st.markdown(" · ".join(f"**{count:,}** {what}" for what, count in data.counts(dataset).items()))
    picture(dataset)
    widgets.show(data.classes(dataset), "classes")
    widgets.show(data.neighbourhoods(dataset, widgets.is_narrow()), "neighbourhoods")
    widgets.question(data.beside_a_label(dataset), dataset.fingerprint)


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
    st.markdown(f"{chosen.about if chosen else ''} {data.describe(dataset)}")

    run = store.find(spec)
    if run is None or not (run.recorded or store.status(run).busy):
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
            widgets.show(training.curves([*store.beside(spec), growing], widgets.is_narrow()), "preset")

    waiting.live(progress, running=any(store.status(other).busy for other in store.beside(spec)))
    if run.recorded and (chosen is None or "self_training" in chosen.without):
        finding(pseudo_labels.verdict(run))
    elif run.recorded and chosen:
        if (yardstick := store.find(chosen.yardstick)) and yardstick.summary:
            finding(training.versus(run, yardstick))
        elif yardstick is None:
            widgets.button("Train it with uniform attention too", visitor.submit, [chosen.yardstick])


if view == "own":
    upload.panel()
elif waiting.graph_is_ready(spec.graph):
    (break_it if view == "break-it" else the_graph)(store.dataset(spec))

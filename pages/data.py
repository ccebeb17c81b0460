from dataclasses import replace

import streamlit as st

from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset
from slgat_core.experiments.lessons import PRESETS, usual_models
from slgat_core.links import controls, tabs
from slgat_core.views import break_it, data, training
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
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = linked.tabs(tabs.titles("data"))


def picture(dataset: Dataset) -> None:
    with bar:
        linked.menu(layout := controls.layout(dataset, st.query_params.to_dict()), width=185)
    with waiting.until_ready():
        widgets.show(data.graph_picture(dataset, layout.value, widgets.is_narrow()), "graph")


def the_graph(dataset: Dataset) -> None:
    with st.sidebar:
        choosers.split(spec, dataset.graph)
    st.markdown(" · ".join(f"**{count:,}** {what}" for what, count in data.counts(dataset).items()))
    picture(dataset)
    widgets.show(data.classes(dataset), "classes")
    widgets.show(data.neighbourhoods(dataset, widgets.is_narrow()), "neighbourhoods")
    widgets.question(data.beside_a_label(dataset), dataset.fingerprint)


def use(name: str) -> None:
    url_state.open_run(visitor.submit(PRESETS[name].specs)[0])
    linked.put({"preset": name})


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


def experiment(dataset: Dataset) -> None:
    with st.container(horizontal=True):
        for name, preset in PRESETS.items():
            widgets.button(preset.title, use, name, type="primary" if preset.spec == spec else "secondary")
    with st.expander("Or change this graph yourself"):
        sliders(dataset)
    tested, run = break_it.experiment(spec, linked.get("preset")), store.find(spec)
    second = [tested.yardstick] if break_it.needs_yardstick(tested) else []
    if run is None or not (run.recorded or store.status(run).busy):
        st.markdown(tested.about)
        specs = [spec, *second, *usual_models(spec)[1:]]
        widgets.button("Train on this graph", visitor.submit, specs, type="primary")
        picture(dataset)
        return
    st.markdown(f"{tested.about} {data.describe(dataset)}")
    yardstick = store.find(second[0]) if second else None
    if run.recorded and (result := break_it.result(tested, run, yardstick)):
        finding(result)
    if second and yardstick is None:
        widgets.button(f"Train {second[0].title} too", visitor.submit, second, key="yardstick")

    def progress() -> None:
        if (growing := store.get(run.id)) and growing.metrics:
            shown = training.curves([*store.beside(spec), growing], widgets.is_narrow())
            widgets.show(replace(shown, finding=""), "preset")

    waiting.live(progress, running=any(store.status(other).busy for other in store.beside(spec)))


if view == "own":
    upload.panel()
elif waiting.graph_is_ready(spec.graph):
    (experiment if view == "break-it" else the_graph)(store.dataset(spec))

"""The sidebar: graph, models, seeds and splits."""

import streamlit as st

from slgat_core.data import catalogue
from slgat_core.errors import InputError
from slgat_core.experiments.ablation import KINDS
from slgat_core.experiments.experiment import PAPER_GRAPHS
from slgat_core.experiments.sweep import SWEEPS
from slgat_core.runs.spec import METHODS
from slgat_ui import url_state
from slgat_ui.compare import choices
from slgat_ui.compare.choices import Choices
from slgat_ui.sidebar import graph_title, graph_titles
from slgat_ui.text import plain
from slgat_ui.widgets import button, control

TABLES = {
    "standard": "Standard split",
    "random-splits": "Random splits",
    "ablation": "Ablation",
    "soft-hard": "Soft or hard",
}
VARIANTS = (
    *(f"slgat:attention={kind}" for kind in KINDS[1:]),
    "slgat:self_training=false",
    "gcn:self_training=true",
    "gat:self_training=true",
)


def graph(chosen: Choices) -> None:
    titles = graph_titles()
    control(
        st.selectbox,
        "Graph",
        chosen.graph,
        lambda name: url_state.change_spec(graph=name),
        options=list(titles),
        format_func=titles.__getitem__,
        key="compare graph",
    )


def models(chosen: Choices) -> None:
    design, picked = chosen.design(), chosen.model_list
    by_title = {design.arm(name).title: name for name in [*METHODS, *VARIANTS, *picked]}
    titles = {name: title for title, name in by_title.items()}

    def change(names: list[str]) -> None:
        if not names:
            raise InputError("Keep at least one model.")
        choices.change(models=",".join(names))

    control(
        st.multiselect,
        "Models",
        [name for name in picked if name in titles],
        change,
        options=list(titles),
        format_func=lambda name: titles.get(name, name),
        accept_new_options=True,
        help="The first is set against each of the others. Type a variant of your own as `slgat:tau=0.5`.",
        key="compare models",
    )


def sweep(chosen: Choices) -> str:
    """Gives the setting. Only a generated graph has a homophily to set."""
    generated = chosen.graph in catalogue.GRAPHS and catalogue.GRAPHS[chosen.graph].knobs
    settings = [name for name in SWEEPS if name != "homophily" or generated]
    setting = chosen.sweep if chosen.sweep in settings else settings[0]
    control(
        st.selectbox,
        "Setting to sweep",
        setting,
        lambda name: choices.change(sweep=name),
        options=settings,
        format_func=lambda name: SWEEPS[name][0],
    )
    return setting


def paper(chosen: Choices) -> None:
    control(
        st.radio,
        "Benchmark",
        chosen.paper,
        lambda name: choices.change(paper=name),
        options=PAPER_GRAPHS,
        format_func=graph_title,
    )
    control(
        st.radio,
        "Experiment",
        chosen.table,
        lambda name: choices.change(table=name),
        options=list(TABLES),
        format_func=TABLES.__getitem__,
    )


def seeds(chosen: Choices) -> None:
    counts = sorted({1, 3, 5, 10, 20, 50, choices.MOST_SEEDS, chosen.seeds})
    control(st.select_slider, "Seeds", chosen.seeds, lambda n: choices.change(seeds=n), options=counts)


def splits(chosen: Choices) -> None:
    control(
        st.selectbox,
        "Splits",
        chosen.splits,
        lambda n: choices.change(splits=n),
        options=sorted({0, 3, 5, choices.MOST_SPLITS, chosen.splits}),
        format_func=lambda n: f"{n} random" if n else "One: the default",
        help="A split says which nodes are labelled. A verdict from one split holds for that split only.",
    )


def data(chosen: Choices) -> None:
    spec = chosen.design().arm("slgat").base
    with st.expander("Change the data", expanded=bool(chosen.settings)):
        _labels(spec.labels_per_class)
        control(
            st.select_slider,
            "Noise edges for each real one",
            spec.noise_edges,
            lambda ratio: choices.change_data(noise_edges=ratio or None),
            options=sorted({0, 0.25, 0.5, 1, 2, spec.noise_edges}),
            format_func="{:g}".format,
            key="compare noise",
        )
        if chosen.settings:
            st.caption(plain(", ".join(spec.data_words)))
            button("Use the plain graph", lambda: choices.change(data=choices.PLAIN))


def _labels(count: int | None) -> None:
    control(
        st.selectbox,
        "Labels per class",
        count or 0,
        lambda n: choices.change_data(labels_per_class=n or None),
        options=sorted({0, 1, 2, 5, 10, 20, 50, count or 0}),
        format_func=lambda n: str(n or "The graph's own"),
        key="compare labels",
    )


def about_models(names: list[str]) -> None:
    """A line for each, saying what it is."""
    for name in dict.fromkeys(name.split(":")[0] for name in names):
        st.caption(f"**{plain(METHODS[name].title)}**: {plain(METHODS[name].about)}")

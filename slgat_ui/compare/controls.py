"""The sidebar. Each function draws the control for one part of the `chosen` comparison."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from slgat_core.errors import InputError
from slgat_core.experiments.ablation import OTHER_KINDS
from slgat_core.experiments.design import Arm, published_split_count
from slgat_core.experiments.experiment import PAPER_GRAPHS
from slgat_core.links.comparison import MOST_SEEDS, MOST_SPLITS, PLAIN, Choices
from slgat_core.models import plugins
from slgat_core.runs.spec import METHODS, RunSpec, offered_networks
from slgat_ui import visitor
from slgat_ui.compare import choices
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
    *(f"slgat:attention={kind}" for kind in OTHER_KINDS),
    "slgat:self_training=false",
    "gcn:self_training=true",
    "gat:self_training=true",
)


def graph(chosen: Choices) -> None:
    """The graph, which the other pages then show too."""
    titles = graph_titles()
    looks = {"options": list(titles), "format_func": titles.__getitem__, "key": "compare graph"}
    control(st.selectbox, "Graph", chosen.graph, choices.change_graph, **looks)


def models(chosen: Choices) -> None:
    """The models. A person may also type a variant."""
    design, picked = chosen.design(), chosen.model_list
    own_scores = [f"slgat:attention={score}" for score in plugins.loaded("score")]
    offered = [*offered_networks(), *METHODS, *VARIANTS, *own_scores, *picked]
    by_title = {design.arm(name).title: name for name in offered}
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
        help="The first is compared with each of the others. Type a variant of your own as `slgat:tau=0.5`.",
        key="compare models",
    )


def sweep(chosen: Choices) -> None:
    """The setting to sweep."""
    _choose(st.selectbox, "Setting to sweep", "sweep", chosen.sweep, chosen.sweeps)


def measure(chosen: Choices) -> None:
    """What the models are compared by."""
    if titles := chosen.measures:
        about = (
            "Accuracy can hide a rare class. Macro-F1 counts all classes equally. Recall is for one class."
        )
        _choose(st.selectbox, "Compare by", "measure", chosen.measure, titles, help=about)


def paper(chosen: Choices) -> None:
    """Which of the paper's graphs and experiments."""
    _choose(st.radio, "Benchmark", "paper", chosen.paper, {name: graph_title(name) for name in PAPER_GRAPHS})
    _choose(st.radio, "Experiment", "table", chosen.table, TABLES)


def seeds(chosen: Choices) -> None:
    """The number of seeds on each split."""
    counts = sorted({1, 3, 5, 10, 20, 50, MOST_SEEDS, count := chosen.seed_count})
    _choose(st.select_slider, "Seeds", "seeds", count, {each: str(each) for each in counts})


def splits(chosen: Choices) -> None:
    """The number of splits and, if the graph came with several, their kind."""
    kind, published = "random", published_split_count(visitor.store(), chosen.graph)
    if published:
        kind = "random" if chosen.settings.get("split") == "random" else "published"
        control(
            st.selectbox,
            "Kind of split",
            kind,
            lambda new: choices.change_data(chosen, split=new, split_seed=None),
            options=["published", "random"],
        )
    counts = sorted({3, 5, MOST_SPLITS, chosen.splits} - {0})
    titles = {count: f"{count} {kind}" for count in counts if kind == "random" or count <= published}
    own = chosen.model_copy(update={"splits": 0}).design().splits
    titles = {0: f"All {own} published" if own else "One: the default", **titles}
    about = "A split says which nodes are labelled. A verdict from one split holds for that split only."
    _choose(st.selectbox, "Splits", "splits", chosen.splits, titles, help=about)


def data(chosen: Choices) -> None:
    """The training labels, the validation nodes and the noise edges."""
    spec = RunSpec.of(chosen.graph, **chosen.settings)
    with st.expander("Change the data", expanded=bool(chosen.settings)):
        for label, name, counts in (
            ("Labels per class", "labels_per_class", (1, 2, 5, 10, 20, 50)),
            ("Validation nodes", "validation_size", (10, 30, 100, 300, 1000)),
        ):
            control(
                st.selectbox,
                label,
                count := getattr(spec, name) or 0,
                lambda new, name=name: choices.change_data(chosen, **{name: new or None}),  # type: ignore[misc]
                options=sorted({0, *counts, count}),
                format_func=lambda option: str(option or "The graph's own"),
                key=f"compare {name}",
            )
        control(
            st.select_slider,
            "Noise edges for each real one",
            spec.noise_edges,
            lambda ratio: choices.change_data(chosen, noise_edges=ratio or None),
            options=sorted({0, 0.25, 0.5, 1, 2, spec.noise_edges}),
            format_func="{:g}".format,
            key="compare noise",
        )
        if chosen.settings:
            st.caption(plain(", ".join(spec.data_words)))
            button("Use the plain graph", lambda: choices.change(data=PLAIN))


def about_models(arms: Sequence[Arm]) -> None:
    """A line for each model among `arms`, saying what it is."""
    for entry in {arm.base.model: arm.base.entry for arm in arms}.values():
        st.caption(f"**{plain(entry.title)}**: {plain(entry.about)}")


def _choose(widget: Any, label: str, name: str, value: Any, titles: dict[Any, str], **more: Any) -> None:
    """A control for the choice `name`. It shows `value`, or the first of `titles` if it is not offered."""
    value = value if value in titles else next(iter(titles))
    looks = {"options": list(titles), "format_func": titles.__getitem__, **more}
    control(widget, label, value, lambda new: choices.change(**{name: new}), **looks)

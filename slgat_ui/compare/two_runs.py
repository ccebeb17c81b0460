"""Two runs, node by node."""

from functools import partial

import streamlit as st

from slgat_core.analysis.disagreement import (
    BOTH_RIGHT,
    BOTH_WRONG,
    ONLY_FIRST,
    ONLY_SECOND,
    Disagreement,
    disagreement,
)
from slgat_core.experiments.results import Results
from slgat_core.figures.compare_nodes import disagreement_figure
from slgat_core.runs.record import Run
from slgat_core.runs.spec import settings_of
from slgat_ui import url_state, widgets
from slgat_ui.compare import board, choices
from slgat_ui.text import finding, plain

MOST_LISTED = 100


def show(results: Results, pair: str) -> None:
    runs, titles = {}, {}
    for arm, outcome in results.items():
        several = len({repeat.split for repeat in arm.repeats}) > 1
        for repeat, run in outcome.runs.items():
            name = f"{arm.name}/{repeat.split}/{repeat.seed}"  # means the same on another machine
            runs[name] = run
            titles[name] = f"{arm.title} (seed {repeat.seed}{f', split {repeat.split}' * several})"
    if len(runs) < 2:
        st.info("This needs two finished runs.")
        return

    names = _pick_two(titles, pair)
    first, second = (runs[name] for name in names)
    first_title, second_title = shown = [titles[name] for name in names]
    found, graph = disagreement(first, second), first.dataset.graph
    counts = found.counts
    finding(
        f"Of {len(found.nodes):,} held-out nodes, both runs are right on {counts[BOTH_RIGHT]:,} "
        f"and both wrong on {counts[BOTH_WRONG]:,}. Only {first_title} is right on {counts[ONLY_FIRST]:,}, "
        f"and only {second_title} on {counts[ONLY_SECOND]:,}."
    )
    if len(found.disputed) == 0:
        return
    disputed = {graph.node_id(node): node for node in found.nodes[found.disputed].tolist()}
    node = disputed.get(url_state.current().node or "", next(iter(disputed.values())))
    widgets.chart(
        disagreement_figure(graph, found, shown, node),
        "disagreement",
        lambda nodes: url_state.move(node=graph.node_id(int(nodes[0])), find=None),
    )
    _one_node(first, second, shown, found, node)


def _pick_two(titles: dict[str, str], pair: str) -> list[str]:
    """By default the first run, and another model's run on its split and seed."""
    names = pair.split(",")
    if len(names) != 2 or not titles.keys() >= set(names):
        first, *others = titles
        partners = [name for name in others if name.split("/")[1:] == first.split("/")[1:]]
        names = [first, (partners or others)[0]]

    def change(k: int, name: str) -> None:
        choices.change(pair=",".join([*names[:k], name, *names[k + 1 :]]))

    for k, (label, column) in enumerate(zip(["First run", "Second run"], st.columns(2), strict=True)):
        with column:
            widgets.control(
                st.selectbox,
                label,
                names[k],
                partial(change, k),
                options=list(titles),
                format_func=titles.__getitem__,
                label_visibility="collapsed",
            )
    return names


def _one_node(first: Run, second: Run, titles: list[str], found: Disagreement, node: int) -> None:
    graph = first.dataset.graph
    listed = dict.fromkeys([*found.nodes[found.disputed[:MOST_LISTED]].tolist(), node])
    says = [
        f"{title} says {graph.class_name(run.predictions().classes[node])}"
        for title, run in zip(titles, (first, second), strict=True)
    ]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        widgets.control(
            st.selectbox,
            "Disputed node",
            graph.node_id(node),
            lambda node_id: url_state.move(node=node_id, find=None),
            options=[graph.node_id(each) for each in listed],
            format_func="Node {}".format,
            label_visibility="collapsed",
            width=150,
        )
        st.markdown(
            plain(f"Its class is {graph.class_name(graph.labels[node])}. {'; '.join(says)}."), width="stretch"
        )
        if networks := [run for run in (first, second) if settings_of(run.spec.model)]:
            specs = [run.spec for run in networks]
            board.open_page(
                "See its neighbours", board.PAGES["Attention"], specs, networks[0], graph.node_id(node)
            )

"""Two runs, node by node."""

from functools import partial

import streamlit as st

from slgat_core.experiments.results import Results
from slgat_core.links.comparison import Choices
from slgat_core.views import compare
from slgat_ui import url_state, widgets
from slgat_ui.compare import board, choices
from slgat_ui.sidebar import WHY_PAGE, WHY_QUERY
from slgat_ui.text import plain

MOST_LISTED = 100


def show(results: Results, chosen: Choices) -> None:
    """The `chosen` pair of runs from `results`, and one node on which they disagree."""
    runs, titles = {}, {}
    for arm, outcome in results.items():
        for repeat, run in outcome.runs.items():
            name = f"{arm.name}/{repeat.split}/{repeat.seed}"  # means the same on another machine
            runs[name], titles[name] = run, arm.run_title(repeat)
    if len(runs) < 2:
        st.info("This needs two finished runs.")
        return

    pair = [runs[name] for name in _pick_two(titles, chosen.pair)]
    graph = pair[0].dataset.graph
    disputed = {graph.node_id(node): node for node in compare.disputed_nodes(pair)}
    node = disputed.get(url_state.current().node or "", next(iter(disputed.values()), 0))

    def pick(node_id: str) -> None:
        url_state.move(node=node_id, find=None)

    view = compare.disagreement_view(pair, node, widgets.is_narrow())
    widgets.show(view, "disagreement", lambda nodes: pick(graph.node_id(int(nodes[0]))))
    if not disputed:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.control(
            st.selectbox,
            "Disputed node",
            graph.node_id(node),
            pick,
            options=list(dict.fromkeys([*list(disputed)[:MOST_LISTED], graph.node_id(node)])),
            format_func="Node {}".format,
            label_visibility="collapsed",
            width=150,
        )
        st.markdown(plain(compare.describe_node(pair, node)))
        if networks := [run for run in pair if board.can_open(run)]:
            board.open_page(
                "See its neighbours",
                board.PAGES["Attention"],
                networks,
                chosen,
                graph.node_id(node),
                {"view": "node"},
            )
            wrong_first = sorted(
                networks, key=lambda run: run.predictions().classes[node] == graph.labels[node]
            )
            board.open_page("Why?", WHY_PAGE, wrong_first, chosen, graph.node_id(node), WHY_QUERY)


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

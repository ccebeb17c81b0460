"""Nodes in words and tables, with what the models predict for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slgat_core.analysis.nodes import facts, words_of
from slgat_core.runs.record import Run
from slgat_core.views.view import At

MOST_WITH_FEATURES = 30  # a longer table leaves out the nodes' words


class Card(NamedTuple):
    name: str
    facts: str
    words: str


def card(run: Run, node: int, at: At = None) -> Card:
    """Who `node` is, and what `run` predicts for it at iteration `at`."""
    name, *more = facts(run.dataset, run.predictions(run.checkpoint_at(at)), node)
    return Card(name, "; ".join(more), ", ".join(words_of(run.dataset.graph, node)))


def table(runs: Sequence[Run], nodes: np.ndarray, at: At = None) -> dict[str, list[str]]:
    """A row for each of `nodes`, by columns: its class, and what each of `runs` predicts at `at`."""
    graph = runs[0].dataset.graph
    columns = {
        "node": [graph.node_title(node) for node in nodes],
        "true class": [graph.class_name(label) for label in graph.labels[nodes]],
    }
    for run in runs:
        predicted = run.predictions(checkpoint := run.checkpoint_at(at))
        title = f"{run.title}, iteration {checkpoint}"
        columns[f"{title} ({run.id[:6]})" if title in columns else title] = [
            f"{graph.class_name(predicted.classes[node])} ({predicted.confidence[node]:.0%})"
            for node in nodes
        ]
    if len(nodes) <= MOST_WITH_FEATURES and any(words := [", ".join(words_of(graph, n)) for n in nodes]):
        columns["features"] = words
    return columns

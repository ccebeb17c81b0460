"""Instructive nodes, each with its reason. Judged at the best iteration, so scrubbing keeps them."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from slgat_core.analysis import attention
from slgat_core.analysis.overview import node_homophily
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph
from slgat_core.memory import cached
from slgat_core.runs.record import Run

MOST_FOUND = 20
Compute = Callable[..., Any]  # calls a function with arguments, here or elsewhere
_homophily = cached(node_homophily)


@dataclass(frozen=True)
class Found:
    nodes: list[int]  # the clearest first
    reason: Callable[[int], str] = str
    why_none: str = "No held-out node of this run is of that kind."


@dataclass(frozen=True)
class Category:
    title: str
    find: Callable[[Run, Sequence[Run], Compute], Found]  # from a run, and the runs beside it


def find(category: str, run: Run, beside: Sequence[Run] = (), compute: Compute = operator.call) -> Found:
    """Whatever needs a forward pass goes through `compute`."""
    return CATEGORIES[category].find(run, beside, compute)


def one_of_each_model(run: Run, beside: Sequence[Run]) -> dict[str, Run]:
    """This run for its own model, and for each other the run that is nearest to its paper's settings."""
    chosen = {run.spec.model: run}
    for other in sorted(beside, key=lambda other: len(other.spec.differences)):
        chosen.setdefault(other.spec.model, other)
    return chosen


def first_node(dataset: Dataset) -> int:
    """A node worth seeing before any model is trained: about seven neighbours, four of them of its class."""
    graph = dataset.graph
    return _ranked(
        dataset, graph.degrees >= 0, -np.abs(_same_class_neighbours(graph) - 4) - np.abs(graph.degrees - 7)
    )[0]


@cached
def _same_class_neighbours(graph: Graph) -> np.ndarray:
    within = graph.edges[graph.labels[graph.edges[:, 0]] == graph.labels[graph.edges[:, 1]]]
    return np.bincount(within.ravel(), minlength=graph.node_count)


def _ranked(dataset: Dataset, qualifies: np.ndarray, score: np.ndarray) -> list[int]:
    """Those with a neighbourhood that is easy to read come first."""
    nodes = dataset.held_out[qualifies[dataset.held_out]]
    degrees = dataset.graph.degrees[nodes]
    readable = (degrees >= 3) & (degrees <= 12)
    return nodes[np.lexsort((-score[nodes], ~readable))][:MOST_FOUND].tolist()


def _changed_by_self_training(run: Run, now_right: bool) -> Found:
    end = run.metrics.pre_training_end if run.metrics else None
    if end is None or end not in run.checkpoints or not run.spec.self_training:
        return Found([], why_none="This run has had no self-training.")
    later = run.checkpoint_at() if run.checkpoint_at() > end else run.checkpoints[-1]
    graph, before, after = run.dataset.graph, run.predictions(end), run.predictions(later)
    changed = ((before.classes == graph.labels) != now_right) & ((after.classes == graph.labels) == now_right)
    return Found(
        _ranked(run.dataset, changed, after.confidence),
        lambda node: (
            f"Its class is {graph.class_name(graph.labels[node])}. Pre-training ended on "
            f"{graph.class_name(before.classes[node])}; by iteration {later}, self-training made it "
            f"{graph.class_name(after.classes[node])}."
        ),
    )


def _confidently_wrong(run: Run, *_: object) -> Found:
    graph, best = run.dataset.graph, run.predictions(run.checkpoint_at())
    return Found(
        _ranked(run.dataset, best.classes != graph.labels, best.confidence),
        lambda node: (
            f"Its class is {graph.class_name(graph.labels[node])}, but at iteration {run.checkpoint_at()} "
            f"the model is {best.confidence[node]:.0%} sure of {graph.class_name(best.classes[node])}."
        ),
    )


def _one_beats_other(run: Run, beside: Sequence[Run], *_: object, winner: str, loser: str) -> Found:
    by_model = one_of_each_model(run, beside)
    if winner not in by_model or loser not in by_model:
        return Found([], why_none="This needs both SLGAT and GAT, trained on the same data and seed.")
    graph, won, lost = run.dataset.graph, by_model[winner], by_model[loser]
    right, wrong = won.predictions(won.checkpoint_at()), lost.predictions(lost.checkpoint_at())
    differ = (right.classes == graph.labels) & (wrong.classes != graph.labels)
    return Found(
        _ranked(run.dataset, differ, right.confidence + wrong.confidence),
        lambda node: (
            f"At their best iterations, {won.title} rightly says {graph.class_name(right.classes[node])} "
            f"and {lost.title} says {graph.class_name(wrong.classes[node])}."
        ),
    )


@cached
def _moved_from_uniform(run: Run, checkpoint: int) -> np.ndarray:
    graph = run.dataset.graph
    return attention.moved(
        graph, attention.pick(attention.edge_weights(run, checkpoint), 0), attention.uniform(graph)
    )


def _uneven(run: Run, _: Sequence[Run], compute: Compute) -> Found:
    moved = compute(_moved_from_uniform, run, run.checkpoint_at())
    return Found(
        _ranked(run.dataset, moved > 1e-4, moved),
        lambda node: (
            f"In the first layer, {moved[node]:.0%} of its weight is not where a uniform average has it; "
            f"the mean over all nodes is {moved.mean():.0%}."
        ),
        "This run’s weights are uniform at every node.",
    )


def _mixed(run: Run, *_: object) -> Found:
    graph = run.dataset.graph
    share = _homophily(graph)
    return Found(
        _ranked(
            run.dataset, (share > 0) & (share < 1), -np.abs(share - 0.5) - np.abs(graph.degrees - 7) / 50
        ),
        lambda node: (
            f"Only {_same_class_neighbours(graph)[node]} of its {graph.degrees[node]} neighbours are known "
            "to share its class."
        ),
    )


CATEGORIES = {
    "fixed": Category("Fixed by self-training", lambda run, *_: _changed_by_self_training(run, True)),
    "broken": Category("Broken by self-training", lambda run, *_: _changed_by_self_training(run, False)),
    "confidently-wrong": Category("Confidently wrong", _confidently_wrong),
    "slgat-right": Category("SLGAT right, GAT wrong", partial(_one_beats_other, winner="slgat", loser="gat")),
    "gat-right": Category("GAT right, SLGAT wrong", partial(_one_beats_other, winner="gat", loser="slgat")),
    "uneven": Category("Attention furthest from uniform", _uneven),
    "mixed": Category("Mixed neighbourhood", _mixed),
}

"""Finds instructive nodes, and says why each is one. They do not depend on the iteration that is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from slgat_core.analysis import attention
from slgat_core.analysis.overview import node_homophily
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run

MOST_FOUND = 20
CLEARLY_MORE = 0.05  # of a node's weight
_homophily = cached(node_homophily)


@dataclass(frozen=True)
class Found:
    nodes: list[int]  # the clearest first, and at most MOST_FOUND
    reason: Callable[[int], str] = str  # why one of them is of this kind
    how_common: str = ""  # how many held-out nodes are of this kind, as a sentence
    iteration: int | None = None  # the one that the reasons speak of, if it is not the run's best
    why_none: str = "No held-out node of this run is of that kind."


@dataclass(frozen=True)
class Category:
    title: str
    find: Callable[[Run, Sequence[Run]], Found]  # from a run, and the runs beside it


def find(category: str, run: Run, beside: Sequence[Run] = ()) -> Found:
    """The held-out nodes of one of CATEGORIES in `run`. Some categories compare it with a run `beside` it."""
    return CATEGORIES[category].find(run, beside)


def one_of_each_model(run: Run, beside: Sequence[Run]) -> dict[str, Run]:
    """`run` for its own model, and for each other model the run `beside` it with the fewest changes."""
    chosen = {run.spec.model: run}
    for other in sorted(beside, key=lambda other: len(other.spec.differences)):
        chosen.setdefault(other.spec.model, other)
    return chosen


def first_node(dataset: Dataset) -> int:
    """A node worth seeing before any model is trained: about seven neighbours, four of them of its class."""
    graph = dataset.graph
    score = -np.abs(_same_class_neighbours(graph) - 4) - np.abs(graph.degrees - 7)
    return _ranked(dataset, graph.degrees >= 0, score)[0]


def _changed_by_self_training(run: Run, _: Sequence[Run], now_right: bool) -> Found:
    end = run.metrics.pre_training_end if run.metrics else None
    if end is None or end not in run.checkpoints or not run.spec.self_training:
        return Found([], why_none="This run has had no self-training.")
    later = run.checkpoint_at() if run.checkpoint_at() > end else run.checkpoints[-1]
    graph, before, after = run.dataset.graph, run.predictions(end), run.predictions(later)
    was_right, is_right = before.classes == graph.labels, after.classes == graph.labels
    fixed, broken = ~was_right & is_right, was_right & ~is_right
    return Found(
        _ranked(run.dataset, fixed if now_right else broken, after.confidence),
        lambda node: (
            f"Its class is {graph.class_name(graph.labels[node])}. After pre-training the model said "
            f"{graph.class_name(before.classes[node])}; at iteration {later} it says "
            f"{graph.class_name(after.classes[node])}."
        ),
        f"{_count(run, fixed)} were fixed, and {_number(run, broken):,} were broken.",
        None if later == run.checkpoint_at() else later,
    )


def _confidently_wrong(run: Run, _: Sequence[Run]) -> Found:
    graph, best = run.dataset.graph, run.predictions(run.checkpoint_at())
    wrong = best.classes != graph.labels
    return Found(
        _ranked(run.dataset, wrong, best.confidence),
        lambda node: (
            f"Its class is {graph.class_name(graph.labels[node])}, but at iteration {run.checkpoint_at()} "
            f"the model is {best.confidence[node]:.0%} sure of {graph.class_name(best.classes[node])}."
        ),
        f"{_count(run, wrong)} are wrong; the surest come first.",
    )


def _one_beats_other(run: Run, beside: Sequence[Run], winner: str, loser: str) -> Found:
    by_model = one_of_each_model(run, beside)
    if winner not in by_model or loser not in by_model:
        return Found([], why_none="This needs both SLGAT and GAT, trained on the same data and seed.")
    graph, won, lost = run.dataset.graph, by_model[winner], by_model[loser]
    right, wrong = won.predictions(won.checkpoint_at()), lost.predictions(lost.checkpoint_at())
    differ = _is_right(won) & ~_is_right(lost)
    return Found(
        _ranked(run.dataset, differ, right.confidence + wrong.confidence),
        lambda node: (
            f"At their best iterations, {won.title} rightly says {graph.class_name(right.classes[node])} "
            f"and {lost.title} says {graph.class_name(wrong.classes[node])}."
        ),
        f"{_count(run, differ)} are like this, and {_number(run, _is_right(lost) & ~_is_right(won)):,} are "
        "the other way round.",
    )


def _helped_by_attention(run: Run, beside: Sequence[Run]) -> Found:
    """Nodes that `run` gets right and a model with fixed weights gets wrong, where the weights show why."""
    fixed_weights = [other for other in beside if other.spec.weighting and not other.spec.weighting.learned]
    if not (run.spec.weighting and run.spec.weighting.learned and fixed_weights):
        why = "This needs a run with attention, and GCN trained on the same data and seed."
        return Found([], why_none=why)
    graph, other = run.dataset.graph, fixed_weights[0]
    ours, theirs = (_first_layer(shown, shown.checkpoint_at())["own class"] for shown in (run, other))
    helped = _is_right(run) & ~_is_right(other) & (ours > theirs + CLEARLY_MORE)
    said = other.predictions(other.checkpoint_at()).classes
    return Found(
        _ranked(run.dataset, helped, ours - theirs),
        lambda node: (
            f"{run.title} rightly says {graph.class_name(graph.labels[node])}, and {other.title} says "
            f"{graph.class_name(said[node])}. In the first layer, nodes of its own class get "
            f"{ours[node]:.0%} of its weight, against {theirs[node]:.0%}."
        ),
        f"{_count(run, helped)} are like this. For {_number(run, _is_right(other) & ~_is_right(run)):,}, "
        f"{other.title} is right and {run.title} is wrong.",
    )


def _uneven(run: Run, _: Sequence[Run]) -> Found:
    if not run.has_edge_weights():
        return Found([], why_none="This model puts no weights on edges.")
    moved = _first_layer(run, run.checkpoint_at())["moved"]
    return Found(
        _ranked(run.dataset, moved > 1e-4, moved + _is_right(run)),  # those that it gets right come first
        lambda node: f"In the first layer, {moved[node]:.0%} of its weight has moved from a uniform average.",
        f"Over all held-out nodes, the mean is {moved[run.dataset.held_out].mean():.0%}.",
        why_none="This run’s weights are uniform at every node.",
    )


def _mixed(run: Run, _: Sequence[Run]) -> Found:
    graph, share = run.dataset.graph, _homophily(run.dataset.graph)
    mixed = (share > 0) & (share < 1)
    return Found(
        _ranked(run.dataset, mixed, -np.abs(share - 0.5) - np.abs(graph.degrees - 7) / 50),
        lambda node: (
            f"Only {_same_class_neighbours(graph)[node]} of its {graph.degrees[node]} neighbours are known "
            "to share its class."
        ),
        f"{_count(run, mixed)} have neighbours of their own class and of another.",
    )


@background(small_in_place=True)
@cached
def _first_layer(run: Run, checkpoint: int) -> dict[str, np.ndarray]:
    """For each node, the share of its weight that has moved from uniform, and the share on its own class."""
    graph, weights = run.dataset.graph, attention.edge_weights(run, checkpoint)[0].mean(axis=0)
    is_own_class = graph.labels[attention.centres(graph)] == graph.labels[graph.looped.indices]
    return {
        "moved": attention.moved(graph, weights, attention.uniform(graph)),
        "own class": attention.by_centre(graph, attention.shares(graph, weights) * is_own_class),
    }


def _is_right(run: Run) -> np.ndarray:
    return run.predictions(run.checkpoint_at()).classes == run.dataset.graph.labels


@cached
def _same_class_neighbours(graph: Graph) -> np.ndarray:
    within = graph.edges[graph.labels[graph.edges[:, 0]] == graph.labels[graph.edges[:, 1]]]
    return np.bincount(within.ravel(), minlength=graph.node_count)


def _ranked(dataset: Dataset, qualifies: np.ndarray, score: np.ndarray) -> list[int]:
    """The held-out nodes that qualify. Those with a neighbourhood that is easy to read come first."""
    nodes = dataset.held_out[qualifies[dataset.held_out]]
    degrees = dataset.graph.degrees[nodes]
    readable = (degrees >= 3) & (degrees <= 12)
    return nodes[np.lexsort((-score[nodes], ~readable))][:MOST_FOUND].tolist()


def _number(run: Run, qualifies: np.ndarray) -> int:
    return int(qualifies[run.dataset.held_out].sum())


def _count(run: Run, qualifies: np.ndarray) -> str:
    return f"{_number(run, qualifies):,} of the {len(run.dataset.held_out):,} held-out nodes"


CATEGORIES = {
    "helped": Category("Helped by attention", _helped_by_attention),
    "uneven": Category("Attention furthest from uniform", _uneven),
    "fixed": Category("Fixed by self-training", partial(_changed_by_self_training, now_right=True)),
    "broken": Category("Broken by self-training", partial(_changed_by_self_training, now_right=False)),
    "confidently-wrong": Category("Confidently wrong", _confidently_wrong),
    "slgat-right": Category("SLGAT right, GAT wrong", partial(_one_beats_other, winner="slgat", loser="gat")),
    "gat-right": Category("GAT right, SLGAT wrong", partial(_one_beats_other, winner="gat", loser="slgat")),
    "mixed": Category("Mixed neighbourhood", _mixed),
}

"""Attention over the whole graph, always against the yardstick of a plain average."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slgat_core import files
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run


@cached
def centres(graph: Graph) -> np.ndarray:
    """The centre of each edge; `graph.looped.indices` are the neighbours."""
    return np.arange(graph.node_count).repeat(graph.degrees + 1)


def uniform(graph: Graph) -> np.ndarray:
    """The weights [E] of a plain average over each node and its neighbours."""
    return (1 / (graph.degrees + 1))[centres(graph)]


@background(small_in_place=True)
def edge_weights(run: Run, checkpoint: int) -> list[np.ndarray]:
    """For each layer, the weights [heads, E] that `run` used at `checkpoint`."""
    from slgat_core.analysis.traces import trace  # brings in torch

    return [weights.numpy() for weights in trace(run, checkpoint).edge_weights]


def pick(layers: Sequence[np.ndarray], layer: int, head: int | None = None) -> np.ndarray:
    """One layer's weights [E]: of one head, or the mean of all. A shallower model gives its last layer."""
    heads = layers[min(layer, len(layers) - 1)]
    return heads[head] if head is not None and head < len(heads) else heads.mean(axis=0)


def by_centre(graph: Graph, values: np.ndarray) -> np.ndarray:
    """Sums over each centre's edges. Every node has one at least: its self-loop."""
    return np.add.reduceat(values, graph.looped.indptr[:-1], axis=-1)


def shares(graph: Graph, weights: np.ndarray) -> np.ndarray:
    """Weights that sum to one at each centre, as attention's do and GCN's do not."""
    return weights / by_centre(graph, weights)[..., centres(graph)]


def moved(graph: Graph, weights: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each centre, the share of its weight that must move to turn one weighting into the other."""
    return by_centre(graph, np.abs(shares(graph, weights) - shares(graph, other))) / 2


def same_class_weight(graph: Graph, weights: np.ndarray) -> float:
    """A centre's share of weight on neighbours of its own class, without its self-loop and unknown nodes;
    the mean over the centres that have such neighbours (and over heads, given several)."""
    counts, same = _class_edges(graph)
    total = by_centre(graph, weights * counts)
    return _mean(by_centre(graph, weights * same)[total > 0] / total[total > 0])


def unknown_weight(graph: Graph, weights: np.ndarray) -> float:
    """The share of weight that centres of known class give to unknown nodes."""
    to_unknown = by_centre(graph, shares(graph, weights) * (graph.labels[graph.looped.indices] == UNKNOWN))
    return _mean(to_unknown[..., graph.labels != UNKNOWN])


def relative_entropy(graph: Graph, weights: np.ndarray) -> float:
    """Entropy as a share of a plain average's: 1 is uniform, 0 is all on one neighbour."""
    share, connected = shares(graph, weights), graph.degrees > 0
    entropy = by_centre(graph, -share * np.log(np.maximum(share, 1e-30)))
    return _mean(entropy[..., connected] / np.log(graph.degrees[connected] + 1))


@dataclass(frozen=True)
class Measures:
    same_class: float  # see `same_class_weight`
    entropy: float  # see `relative_entropy`
    moved: float  # the mean share of a centre's weight that is not where a plain average has it
    unknown: float  # see `unknown_weight`


def measure(graph: Graph, weights: np.ndarray) -> Measures:
    """Sums up `weights`, [E] or [heads, E], over the whole graph."""
    away = _mean(moved(graph, weights, uniform(graph))[..., graph.degrees > 0])
    return Measures(
        same_class_weight(graph, weights),
        relative_entropy(graph, weights),
        away,
        unknown_weight(graph, weights),
    )


@background(small_in_place=True)
@cached
def first_layer_measures(run: Run, checkpoint: int) -> tuple[Measures, Measures]:
    """The model's, and a plain average's."""
    graph = run.dataset.graph
    return measure(graph, edge_weights(run, checkpoint)[0]), measure(graph, uniform(graph))


@background("Following attention through training.")
def history(run: Run) -> files.Arrays:
    """A finished run's `Measures` at every checkpoint: [checkpoints, layers, 4], and a plain average's."""
    from slgat_core.analysis.traces import forward

    graph, rows, last = run.dataset.graph, [], None
    for checkpoint in run.checkpoints:
        layers = [weights.numpy() for weights in forward(run, checkpoint).edge_weights]
        if last is None or not all(map(np.array_equal, layers, last)):  # GCN's never change
            row = [list(vars(measure(graph, weights)).values()) for weights in layers]
        rows.append(row)
        last = layers
    plain = list(vars(measure(graph, uniform(graph))).values())
    return {"checkpoints": np.array(run.checkpoints), "measures": np.array(rows), "uniform": np.array(plain)}


def measures_at(history: files.Arrays, checkpoint: int, layer: int) -> tuple[Measures, Measures]:
    """The model's, and a plain average's."""
    layers = history["measures"][history["checkpoints"].searchsorted(checkpoint)]
    return Measures(*layers[min(layer, len(layers) - 1)]), Measures(*history["uniform"])


@cached
def _class_edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The edges that count towards same-class weight, and those of them that join one class."""
    centre, neighbour = graph.labels[centres(graph)], graph.labels[graph.looped.indices]
    counts = (centre != UNKNOWN) & (neighbour != UNKNOWN) & (centres(graph) != graph.looped.indices)
    return counts, counts & (centre == neighbour)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else float("nan")

"""Is the model teaching itself the right answers? All of this is scored on held-out nodes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph, Split
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import FATES, Metrics, Predictions, Run
from slgat_core.runs.scoring import fate_numbers

FARTHEST = 5  # distances from here on are pooled


@dataclass(frozen=True)
class Curves:
    """By iteration; NaN where there is nothing to average."""

    accuracy: np.ndarray  # [T]
    class_accuracy: np.ndarray  # [T, C]
    confidence: np.ndarray  # [T]
    class_confidence: np.ndarray  # [T, C]
    confidence_when_wrong: np.ndarray  # [T]


def curves(metrics: Metrics) -> Curves:
    """Accuracy and confidence through training, from a run's `metrics`."""
    counts, sums = metrics.counts, metrics.confidence_sums
    return Curves(
        metrics.held_out_accuracy,
        _ratio(counts[:, 1], counts.sum(axis=1)),
        _ratio(sums.sum(axis=(1, 2)), counts.sum(axis=(1, 2))),
        _ratio(sums.sum(axis=1), counts.sum(axis=1)),
        _ratio(sums[:, 0].sum(axis=1), counts[:, 0].sum(axis=1)),
    )


def nodes_by_fate(run: Run, checkpoint: int) -> dict[str, np.ndarray]:
    """The held-out nodes of `run`, by their fate from the end of pre-training to `checkpoint`.

    The most confident come first.
    """
    held_out, labels = run.dataset.held_out, run.dataset.graph.labels
    before, now = (
        run.predictions(min(checkpoint, run.checkpoint_at("pre-trained"))),
        run.predictions(checkpoint),
    )
    nodes = held_out[np.argsort(-now.confidence[held_out], kind="stable")]
    fates = fate_numbers(before.classes[nodes] == labels[nodes], now.classes[nodes] == labels[nodes])
    return {fate: nodes[fates == k] for k, fate in enumerate(FATES)}


def node_history(run: Run, node: int) -> Predictions:
    """The prediction and confidence of `run` for `node`, at each checkpoint."""
    stops = [run.predictions(checkpoint) for checkpoint in run.checkpoints]
    return Predictions(
        np.array([stop.classes[node] for stop in stops]), np.array([stop.confidence[node] for stop in stops])
    )


@background(small_in_place=True)
def node_labels(
    run: Run, checkpoint: int, node: int, tau: float | None = None
) -> tuple[np.ndarray | None, np.ndarray, np.ndarray]:
    """The soft label g (if `run` makes one), prediction p and pseudo-label q of `node`, at a `checkpoint`.

    q is made as in training, or else with the temperature `tau`.
    """
    from slgat_core.analysis.traces import trace  # brings in torch
    from slgat_core.training.losses import log_probabilities, pseudo_labels

    passed: Any = trace(run, checkpoint)
    log_p = log_probabilities(passed.logits[node : node + 1])
    q = pseudo_labels(log_p, run.spec.model_copy(update={"tau": tau, "targets": "soft"} if tau else {}))
    g = passed.soft_labels[node].numpy() if run.spec.entry.has_soft_labels else None
    return g, log_p.exp()[:, 0].numpy(), q[:, 0].numpy()


@background("Running the model at every saved iteration.")
def soft_labels(run: Run, checkpoints: list[int]) -> list[Predictions]:
    """The likeliest class in each node's soft label, and its share, at each of the `checkpoints` of `run`."""
    from slgat_core.analysis.traces import forward

    passes: Iterator[Any] = (forward(run, checkpoint) for checkpoint in checkpoints)
    shares = (passed.soft_labels.numpy() for passed in passes)
    return [Predictions(g.argmax(axis=1).astype(np.int16), g.max(axis=1)) for g in shares]


@dataclass(frozen=True)
class Mistakes:
    confusion: np.ndarray  # [true, predicted] counts
    bin_nodes: np.ndarray  # ten bins of confidence
    bin_confidence: np.ndarray
    bin_accuracy: np.ndarray
    distance_nodes: np.ndarray  # 1 .. FARTHEST hops from a training node, then unreachable
    distance_accuracy: np.ndarray


def mistakes(dataset: Dataset, predictions: Predictions) -> Mistakes:
    """Where the `predictions` for the held-out nodes of `dataset` go wrong."""
    nodes, classes = dataset.held_out, dataset.graph.class_count
    true, predicted, confidence = (
        dataset.graph.labels[nodes],
        predictions.classes[nodes],
        predictions.confidence[nodes],
    )
    bins = np.minimum(confidence * 10, 9).astype(int)
    hops = hops_from_a_label(dataset.graph, dataset.split)[nodes]
    far = np.where(np.isinf(hops), FARTHEST, np.minimum(hops, FARTHEST) - 1).astype(int)
    in_bin, at_distance = np.bincount(bins, minlength=10), np.bincount(far, minlength=FARTHEST + 1)
    return Mistakes(
        np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes),
        in_bin,
        _ratio(np.bincount(bins, confidence, 10), in_bin),
        _ratio(np.bincount(bins, true == predicted, 10), in_bin),
        at_distance,
        _ratio(np.bincount(far, true == predicted, FARTHEST + 1), at_distance),
    )


@cached
def hops_from_a_label(graph: Graph, split: Split) -> np.ndarray:
    """For each node of `graph`, the edges to the nearest training node of `split`; infinite with no path."""
    return csgraph.dijkstra(graph.adjacency, indices=split.train, unweighted=True, min_only=True)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)

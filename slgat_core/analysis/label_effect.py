"""What the soft label does in a trained model's attention. It is found by switching the label off."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from slgat_core.analysis import attention
from slgat_core.analysis.pairs import Pair
from slgat_core.analysis.statistics import mcnemar
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run

if TYPE_CHECKING:
    from slgat_core.models.slgat import AttentionTrace


def can_switch_off(run: Run) -> bool:
    """Whether `run` has a label in its score that can be set to zero. A user's score needs its code."""
    spec, weighting = run.spec, run.spec.weighting
    return bool(weighting and weighting.uses_labels and "label-off" in spec.entry.what_ifs and spec.has_code)


@dataclass(frozen=True)
class LabelEffect:
    """The same trained weights, with g′ W_t = 0 in every layer."""

    weights: list[np.ndarray]  # for each layer, [heads, E], with the label off
    classes: np.ndarray  # [N] predicted with the label off
    moved: list[float]  # for each layer, the mean share of a centre's weight that the label moves
    sizes: list[float]  # for each layer, the mean size of g′ W_t
    accuracy_on: float  # on the test nodes
    accuracy_off: float
    gain: int  # 1 if the label clearly helps those nodes, -1 if it clearly harms them, else 0


@background(small_in_place=True)
@cached
def label_effect(run: Run, checkpoint: int) -> LabelEffect:
    """What changes in `run`, at `checkpoint`, when the label is switched off."""
    from slgat_core.analysis.traces import forward, trace  # brings in torch
    from slgat_core.models.base import WhatIf

    graph, test = run.dataset.graph, run.dataset.split.test
    on, off = trace(run, checkpoint), forward(run, checkpoint, WhatIf(label_off=True))
    classes_on, classes_off = (passed.logits.argmax(dim=1).numpy() for passed in (on, off))
    right_on, right_off = (classes[test] == graph.labels[test] for classes in (classes_on, classes_off))
    weights = [layer.numpy() for layer in off.edge_weights]
    return LabelEffect(
        weights,
        classes_off,
        [
            float(attention.moved(graph, with_label.numpy(), without).mean())
            for with_label, without in zip(on.edge_weights, weights, strict=True)
        ],
        [float(layer.label_vectors.abs().mean()) for layer in _layers(run, checkpoint)],
        float(right_on.mean()),
        float(right_off.mean()),
        mcnemar(int((right_on & ~right_off).sum()), int((right_off & ~right_on).sum())),
    )


@dataclass(frozen=True)
class Terms:
    """The two terms of the paper's score, tanh(u_i + v_j), for the centres and neighbours of a pair."""

    label: np.ndarray  # u_i  [centres]
    feature: np.ndarray  # v_j  [K]

    def shares(self, label: np.ndarray) -> np.ndarray:
        """How a centre with each `label` term [U] would divide its weight among these neighbours: [U, K]."""
        weights = np.exp(np.tanh(label[:, None] + self.feature))
        return weights / weights.sum(axis=1, keepdims=True)


@background(small_in_place=True)
def terms(run: Run, checkpoint: int, layer: int, pair: Pair) -> Terms:
    """The terms of `pair` in `run` at `checkpoint`. `layer` counts from 0."""
    found = _layers(run, checkpoint)[layer]
    return Terms(found.centre.numpy()[pair.centres], found.neighbour.numpy()[pair.neighbours])


@background(small_in_place=True)
def soft_labels(run: Run, checkpoint: int, nodes: list[int]) -> np.ndarray:
    """The soft labels g of `nodes`, [nodes, C], in a `run` that has them, at `checkpoint`."""
    from slgat_core.analysis.traces import trace

    return trace(run, checkpoint).soft_labels.numpy()[nodes]  # type: ignore[attr-defined]


def _layers(run: Run, checkpoint: int) -> list["AttentionTrace"]:
    from slgat_core.analysis.traces import trace

    return trace(run, checkpoint).layers  # type: ignore[attr-defined]

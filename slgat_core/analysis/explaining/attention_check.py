"""Is attention an explanation? It is, as far as cutting a heavier edge changes the prediction more.

The question is that of Jain and Wallace (NAACL 2019), asked of edges in place of words.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from slgat_core.analysis.explaining import cuts
from slgat_core.analysis.explaining.explanation import MOST_NEIGHBOURS, rivals, weight_shares
from slgat_core.analysis.statistics import Estimate, Repeat, estimate
from slgat_core.runs.background import background
from slgat_core.runs.record import Run

SAMPLE = 50
FEWEST_NEIGHBOURS = 3  # two are always in the same order or the opposite one
EQUAL = 1.01  # values closer than this ratio have no order that a person could see


@dataclass(frozen=True)
class Agreement:
    """How a model's weights agree with the effects of cuts, in each node of a sample."""

    nodes: np.ndarray  # [S]
    correlations: np.ndarray  # [S]
    is_even: np.ndarray  # whether the node's weights are all equal  [S]
    top_found: float  # in how many nodes the heaviest edge is the one that matters most
    top_by_chance: float  # the same for an edge picked at random

    @property
    def mean(self) -> Estimate | None:
        """The mean correlation, with its 95% interval. None if the sample is empty."""
        return estimate({Repeat(0, k): float(value) for k, value in enumerate(self.correlations)})


def are_equal(values: np.ndarray) -> bool:
    """Whether these positive `values` are too close to have an order."""
    return bool(values.max() <= EQUAL * values.min())


def rank_correlation(weights: np.ndarray, effects: np.ndarray) -> float:
    """Spearman's, between `weights` and the sizes of `effects`. Zero if either are all equal."""
    from scipy.stats import spearmanr  # slow to import

    if are_equal(weights) or are_equal(np.abs(effects)):
        return 0.0
    return float(spearmanr(_tied(weights), np.abs(effects)).statistic)


@background("Cutting the edges of many nodes, one at a time.", runs_model=True)
def agreement(run: Run, checkpoint: int) -> Agreement:
    """For a model that weighs edges at this `checkpoint`. Every run on one graph gets the same sample."""
    from slgat_core.analysis.explaining.neighbourhood import neighbourhood  # brings in torch
    from slgat_core.training.machine import one_thread

    graph, rng = run.dataset.graph, np.random.default_rng(0)
    nodes = np.sort(rng.permutation(np.flatnonzero(graph.degrees >= FEWEST_NEIGHBOURS))[:SAMPLE])
    correlations, is_even, found, by_chance = [], [], 0.0, 0.0
    with one_thread():
        for node in nodes.tolist():
            part, neighbours = neighbourhood(run, checkpoint, node), rng.permutation(graph.neighbours(node))
            neighbours, logits = neighbours[:MOST_NEIGHBOURS], cache(part.logits)
            effects = cuts.effects(logits, neighbours.tolist(), *rivals(graph, node, logits(())))
            weights = weight_shares(run, checkpoint, part, neighbours)
            assert weights is not None
            correlations.append(rank_correlation(weights, effects))
            is_even.append(are_equal(weights))
            heaviest = is_even[-1] | (_tied(weights) == _tied(weights).max())
            found += heaviest[np.abs(effects).argmax()] / heaviest.sum()
            by_chance += 1 / len(neighbours)
    return Agreement(nodes, np.array(correlations), np.array(is_even, dtype=bool), found, by_chance)


def _tied(weights: np.ndarray) -> np.ndarray:
    """Weights that differ by rounding alone, as GCN's do for neighbours of one degree, become equal."""
    return (weights / weights.max()).round(5)

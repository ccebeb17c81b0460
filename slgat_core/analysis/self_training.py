"""Did self-training help? Accuracy jumps between iterations, so means are compared, never two points."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from slgat_core.analysis.statistics import mcnemar
from slgat_core.runs.record import Metrics

COLLAPSE = 0.10  # a fall in accuracy that deserves the word
WINDOW = 20  # iterations in a mean at the end of a phase, or a fifth of a short phase


@dataclass(frozen=True)
class Effect:
    """Accuracies are means, on the held-out nodes."""

    before: float  # at the end of pre-training
    during: float  # over the whole second phase
    at_the_end: float  # of the second phase
    lowest: float  # in the second phase, leaving out the most extreme tenth at each side
    highest: float
    outcome: Literal["helped", "made no clear difference", "did harm", "collapsed"]


def effect(metrics: Metrics) -> Effect | None:
    """What happened after pre-training, in a run with these `metrics`. None if it has not gone that far."""
    if (end := metrics.pre_training_end) is None:
        return None
    first, second = np.split(metrics.held_out_accuracy, [end + 1])
    before, during, at_the_end = _mean_at_the_end(first), float(second.mean()), _mean_at_the_end(second)
    nodes = metrics.fates[0].sum()
    changed = metrics.fates[end + 1 :, 1:3].sum(axis=1).mean()  # fixed or broken, at a usual iteration

    def lead(accuracy: float) -> int:
        gain = (accuracy - before) * nodes
        differ = max(changed, abs(gain))
        return mcnemar(round((differ + gain) / 2), round((differ - gain) / 2))

    lowest, highest = np.quantile(second, [0.1, 0.9]).tolist()
    outcomes = ("made no clear difference", "helped", "did harm")
    collapsed = lead(at_the_end) < 0 and at_the_end <= before - COLLAPSE
    outcome = "collapsed" if collapsed else outcomes[lead(during)]
    return Effect(before, during, at_the_end, lowest, highest, outcome)  # type: ignore[arg-type]


def _mean_at_the_end(accuracy: np.ndarray) -> float:
    return float(accuracy[-min(WINDOW, max(len(accuracy) // 5, 1)) :].mean())

"""Means and paired differences with 95% intervals.

Runs on one split are not independent, so with several splits each split counts once. Splits of one graph are
not independent either, since they score the same nodes again, so the interval counts the choice of nodes too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

CONFIDENCE = 0.95
NO_CLEAR_DIFFERENCE = "no clear difference"


class Repeat(NamedTuple):
    """Two runs make a pair if they have both of these in common."""

    split: int
    seed: int


Scores = Mapping[Repeat, float]
Terms = Sequence[tuple[float, Scores]]  # each model's weight in a sum, and its scores


@dataclass(frozen=True)
class NodeMean:
    """A run's score over some nodes, and what each of them adds to it."""

    value: float
    nodes: np.ndarray  # [K]
    influence: np.ndarray  # [K] about how far the value would rise if that node counted twice

    @classmethod
    def of(cls, nodes: np.ndarray, values: np.ndarray) -> "NodeMean":
        """The plain mean of `values`, one for each of `nodes`. For accuracy, 1 is right and 0 is wrong."""
        return cls(float(values.mean()), nodes, (values - values.mean()) / len(nodes))


class NodeScores(dict[Repeat, float]):
    """Scores that know their nodes. `by_node` may read files, and is called only with several splits."""

    def __init__(self, scores: Scores, by_node: Callable[[Repeat], NodeMean | None]) -> None:
        super().__init__(scores)
        self.by_node = by_node


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None  # half of the interval; None if there are too few runs for one
    std: float | None  # between runs
    runs: int  # pairs, in a difference
    splits: int

    @property
    def interval(self) -> tuple[float, float] | None:
        """The two ends of the 95% interval, if there is one."""
        return None if self.margin is None else (self.mean - self.margin, self.mean + self.margin)

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is on that side of zero, else 0."""
        return 0 if self.margin is None or abs(self.mean) <= self.margin else int(np.sign(self.mean))

    def in_points(self, signed: bool = False) -> str:
        """Such as "83.90 ± 0.21". With `signed`, a mean above zero has a plus sign."""
        mean = f"{100 * self.mean:{'+' if signed else ''}z.2f}"
        return mean if self.margin is None else f"{mean} ± {100 * self.margin:.2f}"


def estimate(scores: Scores) -> Estimate | None:
    """The mean of `scores` and its interval: over seeds on one split, over splits and nodes on several."""
    return _weighted_sum([(1, scores)])


def difference(first: Scores, second: Scores) -> Estimate | None:
    """`first` minus `second`, pair by pair. A run without a partner is left out."""
    return contrast([first], [second])


def contrast(firsts: Sequence[Scores], seconds: Sequence[Scores]) -> Estimate | None:
    """The average of the models in `firsts` minus that of `seconds`, on the repeats that all of them have."""
    added = [(1 / len(firsts), scores) for scores in firsts]
    return _weighted_sum(added + [(-1 / len(seconds), scores) for scores in seconds])


def _weighted_sum(terms: Terms) -> Estimate | None:
    repeats = sorted(set.intersection(*(set(scores) for _, scores in terms)))
    if not repeats:
        return None
    sums = {repeat: sum(weight * scores[repeat] for weight, scores in terms) for repeat in repeats}
    by_split = _by_split(sums)
    runs = np.array(list(sums.values()))
    units = runs if len(by_split) == 1 else np.array([np.mean(split) for split in by_split.values()])
    margin = None
    # Accuracies move in whole nodes, so two can agree by chance: that is no proof of zero spread.
    if len(units) > 2 or np.ptp(units) > 1e-12:
        from_runs = _t_quantile(len(units)) * units.std(ddof=1) / np.sqrt(len(units))
        margin = float(np.hypot(from_runs, _margin_from_nodes(terms, repeats)))
    std = float(runs.std(ddof=1)) if len(runs) > 1 else None
    return Estimate(round(float(units.mean()), 12), margin, std, len(runs), len(by_split))


def _margin_from_nodes(terms: Terms, repeats: Sequence[Repeat]) -> float:
    """The error that splits share because they score the same nodes: it comes from their mean covariance.

    The spread between splits cannot show this part of the error, and more splits do not reduce it.
    """
    seeds = Counter(repeat.split for repeat in repeats)
    if len(seeds) == 1:
        return 0
    entries = [
        (np.full(len(mean.nodes), repeat.split), mean.nodes, weight * mean.influence / seeds[repeat.split])
        for weight, scores in terms
        if isinstance(scores, NodeScores)
        for repeat in repeats
        if (mean := scores.by_node(repeat)) is not None
    ]
    if not entries:
        return 0
    splits, nodes, values = map(np.concatenate, zip(*entries, strict=True))
    influence = sparse.csr_array((values, (splits, nodes)))  # [splits, N]; entries in one place are added
    all_pairs, same_split = np.sum(influence.sum(axis=0) ** 2), np.sum(influence.data**2)
    covariance = max(all_pairs - same_split, 0) / (len(seeds) * (len(seeds) - 1))
    return float(_t_quantile(max(len(nodes) // len(entries), 2)) * np.sqrt(covariance))


def _t_quantile(sample_size: int) -> float:
    from scipy.special import stdtrit  # without the slow import of scipy.stats

    return float(stdtrit(sample_size - 1, (1 + CONFIDENCE) / 2))


def mcnemar(wins: int, losses: int) -> int:
    """The exact McNemar test of two models on the same nodes: 1 if the first is clearly ahead, -1 if it is
    clearly behind, else 0. Only the first is right on `wins` nodes, and only the second on `losses`."""
    from scipy.special import bdtr  # the binomial distribution function

    if wins == losses or 2 * bdtr(min(wins, losses), wins + losses, 0.5) > 1 - CONFIDENCE:
        return 0
    return 1 if wins > losses else -1


def deviations(scores: Scores) -> Scores:
    """How far each run is from the median of its split. Spreads can then be compared as means are.
    A run that is alone on its split says nothing of spread, and is left out."""
    medians = {split: np.median(runs) for split, runs in _by_split(scores).items() if len(runs) > 1}
    return {r: float(abs(score - medians[r.split])) for r, score in scores.items() if r.split in medians}


def _by_split(scores: Scores) -> dict[int, list[float]]:
    by_split = defaultdict(list)
    for repeat, score in scores.items():
        by_split[repeat.split].append(score)
    return by_split


def verdict(gap: Estimate | None, ahead: str, behind: str) -> str:
    """The words `ahead` if `gap` is clearly above zero, `behind` if clearly below."""
    if gap is None:
        return "no pair of runs yet"
    if gap.margin is None:
        return "too few runs to tell"
    words = {1: ahead, 0: NO_CLEAR_DIFFERENCE, -1: behind}[gap.sign]
    return f"{words} on this split" if gap.splits == 1 else f"{words} over {gap.splits} splits"

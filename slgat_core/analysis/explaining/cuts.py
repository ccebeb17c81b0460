"""What cutting a node's edges really does: one at a time, and the few that flip its prediction."""

from collections.abc import Callable, Sequence

import numpy as np

MOST_CUTS = 5  # a longer list is no longer a small change

Logits = Callable[[tuple[int, ...]], np.ndarray]  # a node's logits, without its edges to these neighbours


def margin(logits: np.ndarray, predicted: int, against: int) -> float:
    """How far the class `predicted` is ahead of the class `against`."""
    return float(logits[predicted] - logits[against])


def effects(logits: Logits, neighbours: Sequence[int], predicted: int, against: int) -> np.ndarray:
    """For each of `neighbours`, how much the margin falls when the edge to it is cut."""
    whole = margin(logits(()), predicted, against)
    return np.array([whole - margin(logits((other,)), predicted, against) for other in neighbours])


def smallest_flip(logits: Logits, neighbours: Sequence[int], predicted: int, against: int) -> tuple[int, ...]:
    """The fewest of `neighbours` found whose edges, when cut, change the predicted class. Empty if none.

    Edges are tried in the order of their effects, and one is kept if it lowers the margin further. A set that
    flips is then thinned, so that every edge in it is needed. A smaller set may exist.
    """

    def margin_without(cut: tuple[int, ...]) -> float:
        return margin(logits(cut), predicted, against)

    def flips(cut: tuple[int, ...]) -> bool:
        return int(logits(cut).argmax()) != predicted

    ranked = sorted(neighbours, key=lambda other: margin_without((other,)))
    if single := next(((other,) for other in ranked if flips((other,))), None):
        return single
    cut: tuple[int, ...] = ()
    for other in ranked[: MOST_CUTS + 2]:
        if flips(more := (*cut, other)) or margin_without(more) < margin_without(cut):
            cut = more
        if flips(cut) or len(cut) == MOST_CUTS:
            break
    if not flips(cut) and not flips(cut := tuple(ranked[:MOST_CUTS])):
        return ()
    while fewer := next((rest for rest in _one_fewer(cut) if flips(rest)), None):
        cut = fewer
    return cut


def _one_fewer(cut: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [cut[:k] + cut[k + 1 :] for k in reversed(range(len(cut)))]

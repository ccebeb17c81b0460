"""The measure on the validation nodes by which training makes its choices.

It is accuracy. In a balanced task it is balanced accuracy: the mean of the classes' recalls.
"""

import math

import numpy as np

from slgat_core.data.dataset import Task


def equal_class_shares(labels: np.ndarray) -> np.ndarray:
    """A share for each of `labels`. The shares sum to one, and every class that occurs has the same total."""
    counts = np.bincount(labels)
    return 1 / (counts[labels] * np.count_nonzero(counts))


class Measure:
    """The measure of `task`. Its methods take `right` [..., V]: whether each validation node is right."""

    def __init__(self, task: Task) -> None:
        self.nodes, self.labels, self.balanced = task.validation_nodes, task.validation_labels, task.balanced
        count = len(self.nodes)
        self.shares = equal_class_shares(self.labels) if task.balanced else np.full(count, 1 / count)

    def right(self, prediction: np.ndarray) -> np.ndarray:
        """Whether each validation node has its true class in `prediction` [N]."""
        return prediction[self.nodes] == self.labels

    def score(self, right: np.ndarray) -> np.ndarray:
        """The measure of `right`. Equal scores are equal to the last digit, so the first of them is kept."""
        return (right * self.shares).sum(axis=-1).round(12) if self.balanced else right.mean(axis=-1)

    def one_error_below(self, score: float) -> float:
        """A `score`, less its standard error."""
        return score - math.sqrt(max(score * (1 - score), 0) * np.square(self.shares).sum())

    def is_ahead(self, right: np.ndarray, other: np.ndarray, errors: float) -> bool:
        """Whether `right` scores above `other` by so many standard `errors`, paired node by node."""
        gains = self.shares * (right.astype(float) - other)
        return bool(gains.sum() > errors * math.sqrt(np.square(gains).sum()) + 1e-9)

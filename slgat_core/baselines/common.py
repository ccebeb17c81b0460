"""Small steps that several baselines take."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from slgat_core.data.dataset import Task


def validation_accuracy(task: Task, scores: np.ndarray) -> float:
    """The accuracy of class `scores` [N, C] on the validation nodes of `task`."""
    return float(np.mean(scores[task.validation_nodes].argmax(axis=1) == task.validation_labels))


def best_on_validation(task: Task, candidates: Iterable[np.ndarray]) -> np.ndarray:
    """The first of the `candidates`, each [N, C], with the best validation accuracy on `task`."""
    return max(candidates, key=lambda scores: validation_accuracy(task, scores))


def one_hot(labels: np.ndarray, class_count: int) -> np.ndarray:
    """`labels` as rows of `class_count` zeros with a single one."""
    return np.eye(class_count)[labels]


def as_probabilities(scores: np.ndarray) -> np.ndarray:
    """The positive part of each row of `scores`, scaled to sum to one. A row with none is uniform."""
    positive = np.maximum(scores, 0) + np.finfo(np.float32).tiny
    return positive / positive.sum(axis=1, keepdims=True)


def word_presence(features: sparse.csr_array) -> sparse.csr_array:
    """A bag of words as zeros and ones again, as the older methods took it. Signed features stay."""
    if features.min() < 0:
        return features
    presence = features.copy()
    presence.eliminate_zeros()
    presence.data /= np.repeat(presence.max(axis=1).toarray(), np.diff(presence.indptr))
    return presence


def normalised_adjacency(adjacency: sparse.csr_array) -> sparse.csr_array:
    """D^-1/2 A D^-1/2, where A is `adjacency`. The normalised Laplacian is I minus this."""
    scale = sparse.diags_array(np.maximum(adjacency.sum(axis=1), 1) ** -0.5)
    return sparse.csr_array(scale @ adjacency @ scale, dtype=np.float32)

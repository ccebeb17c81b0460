"""Which classes listen to which: the matrix that a model learned, and the one that the true labels give.

In both, a row is the centre's class and a column is a neighbour's, and each column sums to zero.
"""

from dataclasses import dataclass

import numpy as np

from slgat_core import files
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.memory import cached
from slgat_core.runs.record import Run


@dataclass(frozen=True)
class Learned:
    """A model's matrix at one checkpoint."""

    iteration: int
    matrix: np.ndarray  # [C, C]  of the last round of votes
    strength: float  # how much the votes count; 0 if the model does not use them


def has_class_matrix(run: Run) -> bool:
    """Whether the model of `run` learns a class-by-class matrix."""
    return run.spec.model_settings.get("compatibility", False)


@cached
def learned(run: Run, checkpoint: int) -> Learned:
    """The matrix of `run` at a `checkpoint`."""
    stored = files.read_arrays(run.folder.checkpoint(checkpoint), "weight.compatibility", "weight.strength")
    return Learned(checkpoint, stored["weight.compatibility"][-1].T, float(stored["weight.strength"]))


@cached
def true_matrix(graph: Graph) -> np.ndarray:
    """The logarithm of the share of each class's neighbours that have each class, among labelled nodes."""
    ends = graph.labels[graph.edges]
    ends, classes = ends[(ends != UNKNOWN).all(axis=1)], graph.class_count
    counts = np.bincount(ends[:, 0] * classes + ends[:, 1], minlength=classes**2).reshape(classes, classes)
    counts = counts + counts.T + 1.0  # so that a pair with no edge has a logarithm
    shares = np.log(counts / counts.sum(axis=1, keepdims=True))
    return shares - shares.mean(axis=0)


def correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Between the entries of two matrices whose columns sum to zero. It is 0 if either is all zeros."""
    lengths = np.linalg.norm(ours) * np.linalg.norm(theirs)
    return float((ours * theirs).sum() / lengths) if lengths else 0.0

"""Features that tell the class on their own, usually because they were made from it."""

import numpy as np
from scipy import sparse

from slgat_core.data.graph import UNKNOWN

ENOUGH = 5  # with fewer nodes on either side, agreement is too often chance
SLIPS = 0.02  # as a share of the nodes that guessing the largest class gets wrong


def tells_class(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each value, or each range of values, belongs to one class; or one value marks a class."""
    known = (labels != UNKNOWN) & ~np.isnan(values)
    labels = labels[known]
    sizes = np.bincount(labels, minlength=1)
    minority = len(labels) - sizes.max()
    if minority < ENOUGH:
        return False
    order = np.argsort(values[known])
    values, labels = values[known][order], labels[order]
    is_new, changes = values[1:] != values[:-1], labels[1:] != labels[:-1]
    count = 1 + np.count_nonzero(is_new)
    if count > max(2, minority / 2):
        return bool(np.count_nonzero(changes) < np.count_nonzero(sizes))
    groups = np.concatenate([[0], np.cumsum(is_new)])
    together = np.bincount(groups * len(sizes) + labels, minlength=count * len(sizes)).reshape(count, -1)
    if count == 2 and _marks(together, together.sum(axis=1, keepdims=True), sizes, len(labels)).any():
        return True
    return bool(len(labels) - together.max(axis=1).sum() <= SLIPS * minority)


def class_tellers(table: np.ndarray, labels: np.ndarray) -> list[int]:
    """The columns of `table` that tell the class in `labels`. Most are ruled out at once, by a sample."""
    known = np.flatnonzero(labels != UNKNOWN)
    minority = len(known) - np.bincount(labels[known], minlength=1).max()
    sample = known[:: 1 + len(known) // max(2000, int(minority) + 1)]
    order = np.argsort(table[sample], axis=0)
    values, classes = np.take_along_axis(table[sample], order, axis=0), labels[sample][order]
    is_new, changes = values[1:] > values[:-1], (classes[1:] != classes[:-1]) & ~np.isnan(values[1:])
    count = 1 + is_new.sum(axis=0)
    # A slip makes at most two changes of class among equal values.
    possible = (count <= 2) | ((changes & ~is_new).sum(axis=0) <= 2 * SLIPS * minority)
    possible &= (count <= max(2, minority / 2)) | (changes.sum(axis=0) <= labels.max())
    return [place for place in np.flatnonzero(possible).tolist() if tells_class(table[:, place], labels)]


def class_markers(words: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The words that all of one class have, and nobody else."""
    known = np.flatnonzero(labels != UNKNOWN)
    sizes = np.bincount(labels[known], minlength=1)
    members = sparse.csr_array((np.ones(len(known)), (known, labels[known])), shape=(len(labels), len(sizes)))
    together = sparse.coo_array((words != 0).T @ members)  # [words, classes]
    users = together.sum(axis=1)[together.row]
    return np.unique(together.row[_marks(together.data, users, sizes[together.col], len(known))])


def _marks(both: np.ndarray, users: np.ndarray, size: np.ndarray, total: int) -> np.ndarray:
    """Whether a value that `users` nodes have marks a class of `size`, if `both` nodes have the two."""
    smaller_side = np.minimum(size, total - size)
    return (smaller_side >= ENOUGH) & ((size - both) + (users - both) <= SLIPS * smaller_side)

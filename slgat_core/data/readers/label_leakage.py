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
    _, groups = np.unique(values[known], return_inverse=True)
    together = sparse.csr_array((np.ones(len(labels)), (groups, labels)))  # [values, classes]
    if together.shape[0] == 2 and len(_markers(together, sizes)):
        return True
    if len(labels) - together.max(axis=1).sum() > SLIPS * minority:
        return False
    ranges = 1 + np.count_nonzero(np.diff(labels[np.lexsort((labels, groups))]))
    return bool(together.shape[0] <= minority / 2 or ranges <= np.count_nonzero(sizes))


def class_markers(words: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The words that all of one class have, and nobody else."""
    known = np.flatnonzero(labels != UNKNOWN)
    sizes = np.bincount(labels[known], minlength=1)
    members = sparse.csr_array((np.ones(len(known)), (known, labels[known])), shape=(len(labels), len(sizes)))
    return _markers((words != 0).T @ members, sizes)


def _markers(together: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    cells = together.tocoo()
    size = sizes[cells.col]
    slips = (size - cells.data) + (together.sum(axis=1)[cells.row] - cells.data)
    smaller_side = np.minimum(size, sizes.sum() - size)
    return np.unique(cells.row[(smaller_side >= ENOUGH) & (slips <= SLIPS * smaller_side)])

"""Label propagation (Zhu, Ghahramani and Lafferty, 2003).

Spreading labels for ever, with the known ones clamped, ends at the harmonic function: every other node is
the mean of its neighbours. That is a linear system, so it is solved directly.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from slgat_core.baselines.common import as_probabilities, one_hot
from slgat_core.data.dataset import Task


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`. Nothing is random, so `seed` is not used."""
    adjacency = task.adjacency.astype(np.float64)
    degrees = adjacency.sum(axis=1)
    free = np.setdiff1d(np.arange(len(degrees)), task.train_nodes)
    scores = np.zeros((len(degrees), task.class_count))
    scores[task.train_nodes] = one_hot(task.train_labels, task.class_count)

    # (D_uu − A_uu) f_u = A_ul f_l. A component with no training node stays at zero, and so ends uniform.
    laplacian = sparse.diags_array(degrees[free]) - adjacency[free][:, free]
    jacobi = sparse.diags_array(1 / np.maximum(degrees[free], 1))
    for label, inflow in enumerate((adjacency @ scores)[free].T):
        scores[free, label], _ = cg(laplacian, inflow, rtol=1e-8, M=jacobi)
    return as_probabilities(scores)

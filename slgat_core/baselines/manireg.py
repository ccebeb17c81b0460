"""Manifold regularisation (Belkin, Niyogi and Sindhwani, 2006): Laplacian least squares, linear kernel.

With scores f = X W + b, it minimises  ‖f − Y‖² on the training nodes  +  γ_A ‖W‖²  +  γ_I tr(fᵀ L f).
"""

from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.preprocessing import normalize

from slgat_core.baselines.common import as_probabilities, best_on_validation, one_hot
from slgat_core.data.dataset import Task

AMBIENT = (0.1, 1.0, 10.0)  # γ_A
INTRINSIC = (0.001, 0.01, 0.1, 1.0)  # γ_I


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`. Nothing is random, so `seed` is not used."""
    candidates = (scores(task, *penalties) for penalties in product(AMBIENT, INTRINSIC))
    return as_probabilities(best_on_validation(task, candidates))


def scores(task: Task, ambient: float, intrinsic: float) -> np.ndarray:
    """Class scores [N, C] for `task`.

    `ambient` penalises the weights, and `intrinsic` differences on edges.
    """
    nodes, features = task.features.shape
    x = sparse.hstack([normalize(task.features), np.ones((nodes, 1))], format="csr")  # the last column is b's
    is_training = np.isin(np.arange(nodes), task.train_nodes).astype(float)
    on_scores = (sparse.diags_array(is_training) + intrinsic * csgraph.laplacian(task.adjacency)).tocsr()
    on_weights = np.append(np.full(features, ambient), 0)[:, None]
    targets = x[task.train_nodes].T @ one_hot(task.train_labels, task.class_count)  # [F + 1, C]

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        weights = flat.reshape(targets.shape)
        return (x.T @ (on_scores @ (x @ weights)) + on_weights * weights).ravel()

    # Conjugate gradients need only products, so no N × N or F × F matrix is ever made.
    system = LinearOperator((targets.size, targets.size), normal_equations, dtype=np.float64)
    weights, _ = cg(system, targets.ravel(), rtol=1e-4)
    return x @ weights.reshape(targets.shape)

"""Logistic regression that has a score for every class, even one with no training node."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from slgat_core.data.dataset import Task


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray  # [F, C]
    bias: np.ndarray  # [C]; −∞ for a class that was never seen

    def logits(self, inputs: np.ndarray | sparse.csr_array) -> np.ndarray:
        """The logits [N, C] for `inputs` [N, F]."""
        return inputs @ self.weights + self.bias


def logistic_regression(task: Task, inputs: np.ndarray | sparse.csr_array, penalty: float) -> Linear:
    """Fitted to the rows of `inputs` [N, F] of the training nodes of `task`, with an L2 `penalty`."""
    seen = np.unique(task.train_labels)
    weights, bias = np.zeros((inputs.shape[1], task.class_count)), np.full(task.class_count, -np.inf)
    bias[seen] = 0
    if len(seen) > 1:
        model = LogisticRegression(max_iter=1000)
        # scikit-learn 1.10 replaces C by its inverse, alpha. Python 3.11 has only older versions.
        model.set_params(**{"alpha": penalty} if hasattr(model, "alpha") else {"C": 1 / penalty})
        model.fit(inputs[task.train_nodes], task.train_labels)
        scored = seen[-len(model.coef_) :]  # of two classes, scikit-learn scores only the second
        weights[:, scored], bias[scored] = model.coef_.T, model.intercept_
    return Linear(weights, bias)

"""How SLGAT+ learns which classes listen to which: linear discriminant analysis on the training nodes."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

RIDGE = 0.1  # of the mean variance, added to each variance
LEAST_VARIANCE = 1e-5  # an untrained model's soft labels are all alike, and their differences mean nothing
PRIOR_NODES = 5  # a class's mean is drawn to the overall mean, as if it had so many more nodes there


def fit_compatibility(around: Tensor, labels: Tensor) -> Tensor:
    """The matrix M [C, C] for which `around` M is the log-likelihood of each class, up to a constant.

    Args:
        around: [L, C]  the mean soft label of each training node's neighbours; zeros if it has none.
        labels: [L]  those nodes' classes.
    """
    classes, has_neighbours = around.shape[1], around.any(dim=1)
    around, labels = around[has_neighbours], labels[has_neighbours]
    if not len(labels):
        return around.new_zeros(classes, classes)
    members = one_hot(labels, classes).to(around.dtype)  # [L, C]
    counts, centre = members.sum(dim=0), around.mean(dim=0)
    around = around - centre
    sums = around.T @ members  # [C, C]  a column for each class of the centre
    residuals = around - (sums / counts.clamp(min=1)).T[labels]
    ridge = RIDGE * around.square().mean() + LEAST_VARIANCE
    covariance = residuals.T @ residuals / len(labels) + ridge * torch.eye(classes, device=around.device)

    means = sums / (counts + PRIOR_NODES)
    slopes = torch.linalg.solve(covariance, means)
    # A row of `around` sums to one, so each class's intercept can be added to its whole column.
    matrix = slopes - centre @ slopes - (means * slopes).sum(dim=0) / 2
    return matrix - matrix.mean(dim=1, keepdim=True)  # a constant in a row changes no prediction

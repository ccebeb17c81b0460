"""The two losses. Classes run down and nodes across, [C, N], where a softmax is several times faster."""

import torch
from torch import Tensor

from slgat_core.models.kernels.dense import transpose
from slgat_core.models.settings import Settings


def log_probabilities(logits: Tensor) -> Tensor:
    """log p [C, N], from logits [N, C]."""
    return transpose(logits).log_softmax(dim=0)


def pseudo_labels(log_p: Tensor, settings: Settings) -> Tensor:
    """q = softmax(logits / τ), or all on the likeliest class.  [C, N]"""
    if settings.targets == "hard":
        return torch.zeros_like(log_p).scatter_(0, log_p.max(dim=0, keepdim=True).indices, 1.0)
    return (log_p / settings.tau).softmax(dim=0)


def cross_entropy(log_p: Tensor, nodes: Tensor, labels: Tensor, shares: Tensor | None = None) -> Tensor:
    """The mean of -log p_iy over some `nodes` i, whose classes y are `labels`, weighted by any `shares`."""
    losses = -log_p[labels, nodes]
    return losses.mean() if shares is None else losses @ shares


def with_class_totals(q: Tensor, shares: Tensor | float) -> Tensor:
    """q [C, N], with each class scaled so that its mean over the nodes is its entry of `shares` [C, 1]."""
    return q * (shares / q.mean(dim=1, keepdim=True).clamp(min=1e-6))


def soft_cross_entropy(log_p: Tensor, q: Tensor, chosen: Tensor) -> Tensor:
    """The mean of -Σ_c q_ic log p_ic over the nodes i that the mask `chosen` [N] marks."""
    share = chosen * (1 / int(chosen.sum()))
    return -torch.dot((q * share).flatten(), log_p.flatten())

"""The two losses. Classes run down and nodes across, [C, N], where a softmax is several times faster."""

import torch
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.models.kernels.dense import transpose
from slgat_core.models.settings import Settings


def log_probabilities(logits: Tensor) -> Tensor:  # [N, C] -> [C, N]
    return transpose(logits).log_softmax(dim=0)


def pseudo_labels(log_p: Tensor, settings: Settings) -> Tensor:
    """q = softmax(logits / τ), or all on the likeliest class.  [C, N]"""
    if settings.targets == "hard":
        return torch.zeros_like(log_p).scatter_(0, log_p.max(dim=0, keepdim=True).indices, 1.0)
    return (log_p / settings.tau).softmax(dim=0)


class Losses:
    def __init__(self, task: Task, device: str = "cpu") -> None:
        nodes = task.features.shape[0]
        self._train = torch.as_tensor(task.train_labels * nodes + task.train_nodes, device=device)
        self._validation = torch.as_tensor(
            task.validation_labels * nodes + task.validation_nodes, device=device
        )
        self._unlabelled_share = torch.full((nodes,), 1 / (nodes - len(task.train_nodes)), device=device)
        self._unlabelled_share[task.train_nodes] = 0

    def labelled(self, log_p: Tensor) -> Tensor:
        """The mean cross-entropy of the training nodes."""
        return -log_p.view(-1).index_select(0, self._train).mean()

    def unlabelled(self, log_p: Tensor, q: Tensor) -> Tensor:
        """The mean of -Σ_c q_ic log p_ic over every other node."""
        return -torch.dot((q * self._unlabelled_share).view(-1), log_p.view(-1))

    def validation(self, log_p: Tensor) -> Tensor:
        return -log_p.view(-1).index_select(0, self._validation).mean()

"""What the neural baselines share: one training loop, and the two-layer network that five of them are."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from slgat_core.data.dataset import Task
from slgat_core.models.base import Glorot
from slgat_core.models.kernels.dense_features import feature_matrix
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import project
from slgat_core.training.measure import Measure, equal_class_shares


@dataclass(frozen=True)
class Schedule:
    """The defaults are those of Kipf and Welling's GCN code, on which several of the methods were built."""

    learning_rate: float = 0.01
    weight_decay: float = 5e-4
    dropout: float = 0.5
    epochs: int = 200
    patience: int = 100  # epochs without a better validation score
    optimiser: Callable[..., torch.optim.Optimizer] = torch.optim.Adam


class Network(nn.Module):
    """Holds the graph, so a forward pass takes only the dropout, and gives logits [N, C]."""

    def __init__(self, task: Task, seed: int) -> None:
        super().__init__()
        self.task, self.rng, self.glorot = task, np.random.default_rng(seed), Glorot(seed)
        self.features = feature_matrix(task.features)

    def labelled_loss(self, logits: Tensor) -> Tensor:
        rows = logits.index_select(0, torch.tensor(self.task.train_nodes))
        labels = self.task.train_labels
        if not self.task.balanced:
            return cross_entropy(rows, torch.tensor(labels))
        shares = torch.tensor(equal_class_shares(labels), dtype=rows.dtype)
        return cross_entropy(rows, torch.tensor(labels), reduction="none") @ shares

    def loss(self, drop: Dropout) -> Tensor:
        return self.labelled_loss(self(drop))

    def decayed(self) -> list[nn.Parameter]:
        return list(self.parameters())


def train(network: Network, schedule: Schedule) -> np.ndarray:
    """Leaves the network at its best epoch on validation, and gives that epoch's probabilities."""
    task, decayed, measure = network.task, set(network.decayed()), Measure(network.task)
    groups = [
        {"params": [p for p in network.parameters() if p in decayed], "weight_decay": schedule.weight_decay},
        {"params": [p for p in network.parameters() if p not in decayed]},
    ]
    optimiser = schedule.optimiser(groups, lr=schedule.learning_rate, fused=True)
    drop = Dropout(schedule.dropout, int(network.rng.integers(2**31)))
    best_score, best_epoch, best_weights = (-1.0, 0.0), 0, network.state_dict()
    for epoch in range(schedule.epochs):
        optimiser.zero_grad()
        network.loss(drop).backward()
        optimiser.step()
        with torch.no_grad():
            logits = network(NO_DROPOUT)
        # The loss breaks ties, which are the rule when there are few validation nodes.
        loss = cross_entropy(logits[task.validation_nodes], torch.tensor(task.validation_labels))
        score = float(measure.score(measure.right(logits.numpy().argmax(axis=1)))), -loss.item()
        if score > best_score:
            best_score, best_epoch, best_weights = score, epoch, deepcopy(network.state_dict())
        elif epoch - best_epoch >= schedule.patience:
            break
    network.load_state_dict(best_weights)
    with torch.no_grad():
        return network(NO_DROPOUT).softmax(dim=1).numpy()


class TwoLayers(Network):
    """filter(relu(filter(X W₁)) W₂), where a filter mixes `terms` projections [N, out] into one."""

    def __init__(
        self, task: Task, seed: int, new_filter: Callable[[], nn.Module], terms: int = 1, hidden: int = 16
    ) -> None:
        super().__init__(task, seed)
        self.terms = terms
        features, classes = task.features.shape[1], task.class_count
        self.w_1 = self.glorot(features, terms * hidden, fans=features + hidden)
        self.w_2 = self.glorot(hidden, terms * classes, fans=hidden + classes)
        self.filter_1, self.filter_2 = new_filter(), new_filter()

    def forward(self, drop: Dropout) -> Tensor:
        h = self.filter_1(*project(drop(self.features), self.w_1).chunk(self.terms, dim=1)).relu()
        return self.filter_2(*project(drop(h), self.w_2).chunk(self.terms, dim=1))

    def decayed(self) -> list[nn.Parameter]:
        """The first layer only, as in the GCN code."""
        return [self.w_1]

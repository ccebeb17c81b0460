"""Semi-supervised embedding (Weston, Ratle and Collobert, 2008): an MLP with a loss on its hidden layer.

Neighbours pay their squared distance; other pairs pay the square of what their distance lacks of a margin.
"""

import numpy as np
import torch
from torch import Tensor

from slgat_core.baselines.neural import Network, Schedule, train
from slgat_core.data.dataset import Task
from slgat_core.models.kernels.dropout import Dropout

HIDDEN, MARGIN, WEIGHT = 16, 1.0, 1.0
SCHEDULE = Schedule()


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    return train(SemiEmb(task, seed), SCHEDULE)


class SemiEmb(Network):
    def __init__(self, task: Task, seed: int) -> None:
        super().__init__(task, seed)
        self.neighbours = torch.tensor(np.stack(task.adjacency.nonzero()), dtype=torch.long)  # [2, E]
        self.w_1 = self.glorot(task.features.shape[1], HIDDEN)
        self.w_2 = self.glorot(HIDDEN, task.class_count)

    def embed(self, drop: Dropout) -> Tensor:
        return (drop(self.features) @ self.w_1).relu()

    def forward(self, drop: Dropout) -> Tensor:
        return self.embed(drop) @ self.w_2

    def loss(self, drop: Dropout) -> Tensor:
        h = self.embed(drop)
        strangers = torch.from_numpy(self.rng.integers(len(h), size=self.neighbours.shape))
        return self.labelled_loss(drop(h) @ self.w_2) + WEIGHT * embedding_loss(h, self.neighbours, strangers)


def embedding_loss(h: Tensor, neighbours: Tensor, strangers: Tensor) -> Tensor:
    """Pulls pairs of `neighbours` together in the embedding `h`, and pushes pairs of `strangers` apart."""

    def distance(pairs: Tensor) -> Tensor:
        return (h.index_select(0, pairs[0]) - h.index_select(0, pairs[1])).norm(dim=1)

    pull, push = distance(neighbours).square(), (MARGIN - distance(strangers)).relu().square()
    return (pull + push).sum() / max(len(pull), 1)

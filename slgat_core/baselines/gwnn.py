"""The graph wavelet neural network (Xu, Shen, Cao, Qiu and Cheng, 2019).

A layer is ψ F ψ⁻¹ X W, where ψ⁻¹ leads into the wavelet domain, F is diagonal, and ψ leads out.
"""

import numpy as np
import torch
from torch import Tensor, nn

from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.baselines.spectral import gwnn_bases
from slgat_core.data.dataset import Task
from slgat_core.models.kernels.sparse import SparseMatrix

SCHEDULE = Schedule(weight_decay=5e-3, dropout=0.8, epochs=1000)


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    inward, outward = (SparseMatrix.of(basis.matrix(task.adjacency)) for basis in gwnn_bases(task.name))
    return train(TwoLayers(task, seed, lambda: WaveletFilter(inward, outward)), SCHEDULE)


class WaveletFilter(nn.Module):
    def __init__(self, inward: SparseMatrix, outward: SparseMatrix) -> None:
        super().__init__()
        self.inward, self.outward = inward, outward
        self.gains = nn.Parameter(torch.ones(inward.pattern.shape[0], 1))  # F: one for each node's wavelet

    def forward(self, h: Tensor) -> Tensor:
        return self.outward @ (self.gains * (self.inward @ h))

"""GraphHeat (Xu, Shen, Cao, Cen and Cheng, 2019).

A layer is X W₀ + e^(−sL) X W₁. A node's neighbourhood is wherever that kernel passes a threshold.
"""

import numpy as np
from scipy import sparse
from torch import Tensor, nn

from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.baselines.spectral import graphheat_kernel
from slgat_core.data.dataset import Task
from slgat_core.models.kernels.sparse import SparseMatrix


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    kernel = graphheat_kernel(task.name).matrix(task.adjacency)
    heat = SparseMatrix.of(
        kernel - sparse.diags_array(kernel.diagonal())
    )  # W₀ alone speaks for the node itself
    schedule = Schedule(dropout=0.8 if task.name == "cora" else 0.5, epochs=1000, patience=200)
    return train(TwoLayers(task, seed, lambda: HeatFilter(heat), terms=2), schedule)


class HeatFilter(nn.Module):
    def __init__(self, heat: SparseMatrix) -> None:
        super().__init__()
        self.heat = heat

    def forward(self, own: Tensor, diffused: Tensor) -> Tensor:
        return own + self.heat @ diffused

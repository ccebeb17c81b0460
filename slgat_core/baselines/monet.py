"""MoNet (Monti et al., 2017). A layer is the mean over neighbours j of Σ_k w_k(u_ij) x_j W_k.

Each w_k is a Gaussian kernel, and the pseudo-coordinates u_ij are a learned function of the two degrees.
"""

import numpy as np
import torch
from torch import Tensor, nn

from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.data.dataset import Task
from slgat_core.models.base import Glorot
from slgat_core.models.kernels.sparse import Edges

KERNELS, DIMENSIONS = 3, 2
SCHEDULE = Schedule()


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    graph, glorot = Edges.of(task.adjacency), Glorot(seed + 2**31)  # not the stream that makes W
    return train(TwoLayers(task, seed, lambda: GaussianFilter(graph, glorot), terms=KERNELS), SCHEDULE)


class GaussianFilter(nn.Module):
    def __init__(self, graph: Edges, glorot: Glorot) -> None:
        super().__init__()
        self.graph = graph
        degrees = graph.pattern.starts.diff()
        self.coordinates = degrees[torch.stack([graph.centre, graph.neighbour])].rsqrt()  # [2, E]
        self.w_u, self.b_u = glorot(DIMENSIONS, 2), nn.Parameter(torch.zeros(DIMENSIONS, 1))
        self.means = glorot(KERNELS, DIMENSIONS, 1)  # μ
        self.inverse_widths = nn.Parameter(torch.ones(KERNELS, DIMENSIONS, 1))  # 1 / σ

    def pseudo_coordinates(self) -> Tensor:
        return torch.tanh(self.w_u @ self.coordinates + self.b_u)  # u  [D, E]

    def forward(self, *terms: Tensor) -> Tensor:
        offsets = (self.pseudo_coordinates() - self.means) * self.inverse_widths  # [K, D, E]
        kernels = torch.exp(-0.5 * offsets.square().sum(dim=1)) * self.graph.uniform  # [K, E]
        mixed = [self.graph.weighted(kernel) @ term for kernel, term in zip(kernels, terms, strict=True)]
        return torch.stack(mixed).sum(dim=0)

"""ChebyNet (Defferrard, Bresson and Vandergheynst, 2016).

A layer is Σ_k T_k(L̃) X W_k, for the Chebyshev polynomials T_k of L̃ = 2L / λ_max − I.
"""

import numpy as np
from torch import Tensor, nn

from slgat_core.baselines.common import normalised_adjacency
from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.data.dataset import Task
from slgat_core.models.kernels.sparse import SparseMatrix

ORDER = 2
SCHEDULE = Schedule()


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    laplacian = SparseMatrix.of(-normalised_adjacency(task.adjacency))  # L̃, taking λ_max = 2
    network = TwoLayers(task, seed, lambda: ChebyshevFilter(laplacian), terms=ORDER + 1)
    return train(network, SCHEDULE)


class ChebyshevFilter(nn.Module):
    def __init__(self, laplacian: SparseMatrix) -> None:
        super().__init__()
        self.laplacian = laplacian

    def forward(self, *terms: Tensor) -> Tensor:
        """Σ_k T_k(L̃) terms[k] by Clenshaw's recurrence, which takes one sparse product for each order."""
        current, later = terms[-1], terms[-1].new_zeros(())
        for term in reversed(terms[1:-1]):
            current, later = term + 2 * (self.laplacian @ current) - later, current
        return terms[0] + self.laplacian @ current - later

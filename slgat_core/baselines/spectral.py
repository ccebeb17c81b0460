"""Thresholded functions of the normalised Laplacian, such as the heat kernel, with no eigendecomposition."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import sparse

from slgat_core.baselines.common import normalised_adjacency

BLOCK = 64  # columns that are dense at one time


@dataclass(frozen=True)
class Kernel:
    """U diag(response(λ)) Uᵀ for L = U diag(λ) Uᵀ, with every entry under the threshold set to zero."""

    response: Callable[[np.ndarray], np.ndarray]
    threshold: float

    def matrix(self, adjacency: sparse.csr_array) -> sparse.csr_array:
        """The whole kernel, on the graph of `adjacency`."""
        nodes, step = np.arange(adjacency.shape[0]), normalised_adjacency(adjacency)
        blocks = [self.rows(step, nodes[start : start + BLOCK]) for start in nodes[::BLOCK]]
        return sparse.vstack(blocks, format="csr")

    def rows(self, step: sparse.csr_array, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of `nodes`, as a Chebyshev series in `step` = I − L, whose eigenvalues lie in [−1, 1]."""
        full = Chebyshev.interpolate(lambda x: self.response(1 - x), deg=30)
        series = full.trim(self.threshold / 10).coef.astype(np.float32)
        current = np.zeros((step.shape[0], len(nodes)), dtype=np.float32)
        current[nodes, np.arange(len(nodes))] = 1
        previous, total, double_step = step @ current, series[0] * current, 2 * step  # T₋₁ = T₁
        for coefficient in series[1:]:
            previous, current = current, double_step @ current - previous
            total += coefficient * current
        return sparse.csr_array(np.where(total < self.threshold, 0, total).T)


def heat_kernel(scale: float, threshold: float) -> Kernel:
    """exp(−`scale` × L), without the entries under `threshold`."""
    return Kernel(lambda eigenvalues: np.exp(-scale * eigenvalues), threshold)


def graphheat_kernel(graph: str) -> Kernel:
    """The heat kernel with GraphHeat's settings for the `graph` of that name."""
    return heat_kernel(*{"citeseer": (4.5, 1e-5), "pubmed": (3.0, 1e-5)}.get(graph, (3.5, 1e-4)))


def gwnn_bases(graph: str) -> tuple[Kernel, Kernel]:
    """Into the wavelet domain, and back out of it.

    The way back is exp(s e^(−sL)), which the authors' code computes and the published figures come from.
    The true inverse, e^(sL), would make the untrained layer an MLP's.
    """
    scale, threshold = {"citeseer": (0.7, 1e-5), "pubmed": (0.5, 1e-7)}.get(graph, (1.0, 1e-4))
    inward = heat_kernel(scale, threshold)
    return inward, Kernel(lambda eigenvalues: np.exp(scale * inward.response(eigenvalues)), threshold)

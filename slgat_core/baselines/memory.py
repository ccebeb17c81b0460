"""How much memory each baseline needs, worked out without importing torch."""

from typing import NamedTuple

import numpy as np

from slgat_core.baselines.common import normalised_adjacency
from slgat_core.baselines.spectral import BLOCK, Kernel, graphheat_kernel, gwnn_bases
from slgat_core.data.dataset import Task


class Bytes(NamedTuple):
    """For each of these things. Rounded up from peaks measured on graphs that have much of one of them."""

    node: int
    edge: int  # each direction counts
    feature: int = 0
    class_weight: int = 0  # one feature for one class


COSTS = {
    "manireg": Bytes(200, 80, class_weight=80),
    "semiemb": Bytes(800, 800, 500),
    "lp": Bytes(200, 80),
    "deepwalk": Bytes(11_000, 40),
    "ica": Bytes(200, 60, class_weight=350),
    "planetoid": Bytes(7500, 40, 1200, class_weight=30),
    "chebynet": Bytes(1300, 60, 1200),
    "monet": Bytes(1500, 480, 1200),
    "gwnn": Bytes(1500, 40, 500),
    "spagan": Bytes(7500, 2500, 1500),
    "graphheat": Bytes(1500, 40, 1000),
    "mlp": Bytes(800, 0, 500),
}
FIXED = 64 * 2**20  # the dropout tape, and what the allocator keeps in hand
PER_FEATURE_VALUE, PER_LOGIT, PER_KERNEL_ENTRY, PER_PATH = 40, 60, 32, 90


def estimate(name: str, task: Task) -> int:
    """The peak bytes that the baseline `name` needs for `task`."""
    (nodes, features), cost = task.features.shape, COSTS[name]
    total = FIXED + cost.node * nodes + cost.edge * task.adjacency.nnz + cost.feature * features
    total += PER_FEATURE_VALUE * task.features.nnz + task.class_count * (
        PER_LOGIT * nodes + cost.class_weight * features
    )
    if name == "spagan":  # it lists every walk of two edges, and one hub can make that N²
        total += PER_PATH * int(np.square(np.diff(task.adjacency.indptr), dtype=np.int64).sum())
    kernels = {"gwnn": gwnn_bases(task.name), "graphheat": (graphheat_kernel(task.name),)}.get(name, ())
    return total + PER_KERNEL_ENTRY * sum(kernel_entries(kernel, task) for kernel in kernels)


def kernel_entries(kernel: Kernel, task: Task) -> int:
    """How many entries of `kernel` pass its threshold on the graph of `task`, from a sample of rows."""
    nodes = task.adjacency.shape[0]
    sample = np.random.default_rng(0).choice(nodes, min(nodes, BLOCK), replace=False)
    return kernel.rows(normalised_adjacency(task.adjacency), sample).nnz * nodes // len(sample)

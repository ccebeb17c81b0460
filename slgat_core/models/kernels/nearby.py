"""The part of a graph that the labelled nodes' logits depend on.

Pre-training needs no other logits, and with few labels that part is small. Its dropout masks are cut from
the whole graph's, so a step on the part gives the loss and the gradients of a step on the whole.
"""

from typing import cast

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dropout import Dropout, Matrix
from slgat_core.models.kernels.sparse import Edges, Pattern

MOST_EDGES = 0.6  # as a share of the graph's; on a larger part, cutting the masks costs what the part saves


def part_for_pre_training(
    model: Model, inputs: Inputs, task: Task, drop: Dropout
) -> tuple[Inputs, Tensor, Dropout]:
    """The inputs that `model` pre-trains on, the labelled nodes' numbers in them, and their dropout.

    These are the whole `task`'s `inputs` and `drop`, unless the model can use a part and the part is small.
    """
    device = inputs.features.values.device
    if model.pre_trains_on_a_part and (hops := model.reach()):
        nodes, looped = _within(inputs.graph.looped, task.train_nodes, hops)
        if looped.nnz < MOST_EDGES * inputs.graph.looped.nnz:
            part = Inputs(Edges(looped, device), inputs.features.of(task.features[nodes], device))
            labelled = torch.as_tensor(np.searchsorted(nodes, task.train_nodes), device=device)
            return part, labelled, _CutDropout(drop, inputs, part, torch.as_tensor(nodes, device=device))
    return inputs, torch.as_tensor(task.train_nodes, device=device), drop


def _within(looped: sparse.csr_array, start: np.ndarray, hops: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The nodes within `hops` of `start`, and their edges. The outermost only send, so they have none."""
    reached = np.isin(np.arange(looped.shape[0]), start)
    for _ in range(hops):
        receives, reached = reached, looped @ reached > 0
    nodes = np.flatnonzero(reached)
    part = looped[nodes][:, nodes]
    part.data *= np.repeat(receives[nodes], np.diff(part.indptr))
    part.eliminate_zeros()
    return nodes, part.sorted_indices()


class _CutDropout(Dropout):
    """Draws the masks that `drop` would give the `whole`, and keeps those of the `nodes` in the `part`."""

    def __init__(self, drop: Dropout, whole: Inputs, part: Inputs, nodes: Tensor) -> None:
        self.p, self.drop, self.graph, self.nodes = drop.p, drop, whole.graph, nodes
        self.entries = {part.features.pattern: _entries(whole.features.pattern, nodes, part.features.pattern)}

    def __call__(self, x: Matrix) -> Matrix:
        if self.p == 0:
            return x
        if isinstance(x, Tensor):  # a row for each node
            return cast(Matrix, x * self._cut(self.nodes, self.graph.pattern.shape[0], x.shape[1]))
        if x.pattern not in self.entries:  # weights on the edges, with a copy of the graph for each head
            heads = x.pattern.shape[0] // len(self.nodes)
            rows = (self.nodes[:, None] * heads + torch.arange(heads).to(self.nodes)).flatten()
            self.entries[x.pattern] = _entries(self.graph.with_heads(heads)[0].pattern, rows, x.pattern)
        return cast(Matrix, x.with_values(x.values * self._cut(*self.entries[x.pattern])))

    def _cut(self, kept: Tensor, *shape: int) -> Tensor:
        return self.drop.mask(torch.empty(shape, device="meta")).index_select(0, kept)


def _entries(whole: Pattern, rows: Tensor, part: Pattern) -> tuple[Tensor, int]:
    """Which entries of `whole` are in `part`, which has some of its `rows`, and how many it has in all."""
    shift = part.spread(whole.starts[rows] - part.starts[:-1])
    return shift + torch.arange(len(shift)).to(shift), int(whole.starts[-1])

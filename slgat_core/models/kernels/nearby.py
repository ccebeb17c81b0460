"""The part of a graph that the labelled nodes' logits depend on.

Pre-training needs no other logits, and with few labels that part is small. Its dropout masks are cut from
the whole graph's, so a step on the part gives the loss and the gradients of a step on the whole.
"""

from functools import cached_property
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
    device, looped = inputs.features.values.device, inputs.graph.looped
    if model.pre_trains_on_a_part and (hops := model.reach()):
        rings = _within(looped, task.train_nodes, hops)
        if looped[rings[-2]].nnz < MOST_EDGES * looped.nnz:
            nodes = torch.as_tensor(rings[-1], device=device)
            features = inputs.features.of(task.features[rings[-1]], device)
            cut = _CutDropout(drop, looped.shape[0], nodes)
            shift = features.pattern.spread(
                inputs.features.pattern.starts[nodes] - features.pattern.starts[:-1]
            )
            cut.entries[features.pattern] = (
                shift + torch.arange(len(shift)).to(shift),
                len(inputs.features.values),
            )
            part = Inputs(_Layer(inputs.graph, rings, cut), features)
            return part, torch.arange(len(task.train_nodes), device=device), cut
    return inputs, torch.as_tensor(task.train_nodes, device=device), drop


def _within(looped: sparse.csr_array, start: np.ndarray, hops: int) -> list[np.ndarray]:
    """The nodes within 0, 1, ... `hops` hops of `start`. Each list begins with the one before."""
    rings = [start]
    for _ in range(hops):
        rings.append(np.concatenate([rings[-1], np.setdiff1d(looped[rings[-1]].indices, rings[-1])]))
    return rings


class _CutDropout(Dropout):
    """Draws the masks that `drop` would give all `node_count` nodes, and keeps the part's."""

    def __init__(self, drop: Dropout, node_count: int, nodes: Tensor) -> None:
        self.p, self.drop, self.node_count, self.nodes = drop.p, drop, node_count, nodes
        # For each sparse matrix of the part: its entries' places in the whole matrix, and the size of that.
        self.entries: dict[Pattern, tuple[Tensor, int]] = {}

    def __call__(self, x: Matrix) -> Matrix:
        if self.p == 0:
            return x
        if isinstance(x, Tensor):  # a row for each of the first nodes
            return cast(Matrix, x * self._cut(self.nodes[: len(x)], self.node_count, x.shape[1]))
        return cast(Matrix, x.with_values(x.values * self._cut(*self.entries[x.pattern])))

    def _cut(self, kept: Tensor, *shape: int) -> Tensor:
        return self.drop.mask(torch.empty(shape, device="meta")).index_select(0, kept)


class _Layer(Edges):
    """The edges from the last of the `rings` to the one before, which is all that the next layer reads."""

    def __init__(self, whole: Edges, rings: list[np.ndarray], cut: _CutDropout) -> None:
        super().__init__(whole.looped[rings[-2]][:, rings[-1]].sorted_indices(), cut.nodes.device)
        self.whole, self.rings, self.cut = whole, rings, cut

    @cached_property
    def next_layer(self) -> Edges:
        return _Layer(self.whole, self.rings[:-1], self.cut)

    def with_heads(self, heads: int) -> tuple[Edges, Tensor]:
        copies, by_head = super().with_heads(heads)
        if copies.pattern not in self.cut.entries:
            whole = self.whole.with_heads(heads)[0]
            size = whole.pattern.shape[0]
            in_whole = (self.cut.nodes[:, None] * heads + torch.arange(heads).to(self.cut.nodes)).flatten()
            ours = in_whole[copies.centre] * size + in_whole[copies.neighbour]
            places = torch.searchsorted(whole.centre.long() * size + whole.neighbour, ours)
            self.cut.entries[copies.pattern] = places.int(), len(whole.neighbour)
        return copies, by_head

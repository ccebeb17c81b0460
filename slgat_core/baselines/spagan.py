"""SPAGAN (Yang, Wang, Song, Yuan and Tao, 2019): attention over shortest paths. K heads, each D wide.

A GAT is trained first, and its attention prices the edges. Then, in a new network, each node attends over
its paths of one edge, over its cheapest paths of two, and over those two summaries.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from slgat_core.baselines.neural import Network, Schedule, train
from slgat_core.data.dataset import Task
from slgat_core.models.base import Glorot
from slgat_core.models.kernels.dense import elu
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix, project

HEADS, WIDTH = 8, 8
PATHS_PER_EDGE = 0.5  # a node keeps this many two-edge paths for each edge that it has
FIRST_ORDER = Schedule(learning_rate=0.02, dropout=0.6, epochs=100)
EPOCHS = 500
RATE_AND_DECAY = {"citeseer": (0.0085, 2e-3), "pubmed": (0.01, 5e-4)}


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    rate, decay = RATE_AND_DECAY.get(task.name, (0.005, 5e-4))
    network = SPAGAN(task, seed, Paths.of(edge_costs(task, seed)))
    return train(network, Schedule(rate, decay, dropout=0.6, epochs=EPOCHS, patience=EPOCHS))


def edge_costs(task: Task, seed: int) -> sparse.csr_array:
    """Trains a GAT on `task` with `seed`. The edge that it attends to most costs 0, and one it ignores 1."""
    gat = SPAGAN(task, seed)
    train(gat, FIRST_ORDER)
    graph, (_, places) = gat.graph, gat.graph.with_heads(HEADS)
    with torch.no_grad():
        values = gat.values(NO_DROPOUT)
        attention = gat.near.weights(graph, values, values)[places].mean(dim=0)  # [E]
    most = (attention * (graph.centre != graph.neighbour)).max().clamp(min=1e-6)
    costs = (1 - attention / most).clamp(min=1e-6).numpy()  # a cost of zero would read as no edge
    return sparse.csr_array((costs, graph.looped.indices, graph.looped.indptr)) * task.adjacency


def cheapest_paths(costs: sparse.csr_array, per_edge: float) -> np.ndarray:
    """[3, P] the centre, middle and end of each node's cheapest paths of two edges.

    One counts only if no other path of one or two edges reaches its end for less.
    """
    edges, nodes = costs.tocoo(), costs.shape[0]
    onward = costs[edges.col].tocoo()  # row e: the edges that can follow edge e
    paths = np.stack([edges.row[onward.row], edges.col[onward.row], onward.col]).astype(np.int64)
    cost = edges.data[onward.row] + onward.data
    order = np.lexsort((cost, paths[0]))
    _, first = np.unique(paths[0, order] * nodes + paths[2, order], return_index=True)
    best = order[np.sort(first)]  # one for each centre and end, by centre and then by cost
    direct = costs[paths[0, best], paths[2, best]] if len(best) else np.zeros(0)
    paths = paths[:, best[(paths[0, best] != paths[2, best]) & ((direct == 0) | (cost[best] < direct))]]
    rank = np.arange(paths.shape[1]) - np.searchsorted(paths[0], paths[0])
    return paths[:, rank + 1 <= per_edge * np.diff(costs.indptr)[paths[0]]]


class Paths(NamedTuple):
    owners: Edges  # [N, P]
    middles: SparseMatrix  # [P, N]
    steps: SparseMatrix  # the end minus the middle  [P, N]

    @classmethod
    def of(cls, costs: sparse.csr_array) -> "Paths":
        nodes = costs.shape[0]
        staying = np.tile(np.arange(nodes), (3, 1))  # as with self-loops, every node owns a path
        paths = np.hstack([cheapest_paths(costs, PATHS_PER_EDGE), staying])
        centre, middle, end = (sparse.eye_array(nodes, format="csr")[place] for place in paths)
        return cls(Edges(centre.T.tocsr(), "cpu"), SparseMatrix.of(middle), SparseMatrix.of(end - middle))

    def features(self, values: Tensor) -> Tensor:
        """The greater of the middle's value and the end's: max(m, e) = m + relu(e − m)."""
        return self.middles @ values + (self.steps @ values).relu()


class Attention(nn.Module):
    """Each centre's weighted mean of the items that it owns: neighbours, paths or summaries."""

    def __init__(self, heads: int, width: int, glorot: Glorot) -> None:
        super().__init__()
        self.a_centre, self.a_item = (glorot(heads, width, fans=width + 1) for _ in range(2))

    def weights(self, owns: Edges, centres: Tensor, items: Tensor) -> Tensor:
        copies, _ = owns.with_heads(len(self.a_item))
        centre = project(centres, torch.block_diag(*self.a_centre).T).flatten()  # [N × K]
        item = project(items, torch.block_diag(*self.a_item).T).flatten()  # [items × K]
        return copies.softmax(leaky_relu(copies.at_centre(centre) + copies.at_neighbour(item), 0.2))

    def forward(self, owns: Edges, centres: Tensor, items: Tensor, drop: Dropout) -> Tensor:
        heads, width = self.a_item.shape
        copies, _ = owns.with_heads(heads)
        weights = drop(self.weights(owns, centres, items))
        return (copies.weighted(weights) @ items.view(-1, width)).view(centres.shape)


class SPAGAN(Network):
    """Without paths, it is a GAT."""

    def __init__(self, task: Task, seed: int, paths: Paths | None = None) -> None:
        super().__init__(task, seed)
        (nodes, features), classes = task.features.shape, task.class_count
        self.graph, self.paths = Edges.of(task.adjacency), paths
        self.summaries = Edges(sparse.hstack([sparse.eye_array(nodes)] * 2, format="csr"), "cpu")  # [N, 2N]
        self.w_1 = self.glorot(features, HEADS * WIDTH, fans=features + WIDTH)
        self.w_2 = self.glorot(HEADS * WIDTH, classes)
        self.b_1, self.b_2 = (nn.Parameter(torch.zeros(size)) for size in (HEADS * WIDTH, classes))
        self.near, self.far, self.lengths = (Attention(HEADS, WIDTH, self.glorot) for _ in range(3))
        self.last = Attention(1, classes, self.glorot)

    def values(self, drop: Dropout) -> Tensor:
        return drop(self.features) @ self.w_1 + self.b_1  # [N, K × D]

    def forward(self, drop: Dropout) -> Tensor:
        values = self.values(drop)
        h = self.near(self.graph, values, values, drop)
        if self.paths is not None:
            far = self.far(self.paths.owners, values, self.paths.features(values), drop)
            h = self.lengths(self.summaries, values, torch.cat([h, far]), NO_DROPOUT)
        values = project(drop(elu(h)), self.w_2) + self.b_2
        return elu(self.last(self.graph, values, values, drop))

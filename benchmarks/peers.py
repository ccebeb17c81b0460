"""SLGAT, GCN and GAT in stock PyTorch Geometric, to be timed against. SLGAT is `examples/slgat_pyg.py`.

*Plain* is written as PyG's examples are: dense features, and `F.dropout` on all of them.
*Hand-tuned* keeps the features sparse, drops only their values, and normalises the graph once.
Both take one training step and one evaluation pass an iteration, as the product does, and record nothing.
"""

import random
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.utils import add_self_loops, index_to_mask, to_undirected

from examples import slgat_pyg
from slgat_core.data.dataset import Dataset
from slgat_core.runs.spec import RunSpec


class GCN(nn.Module):
    def __init__(self, features: int, classes: int, tuned: bool) -> None:
        super().__init__()
        self.drop = slgat_pyg.Dropout(0.5)
        self.first = GCNConv(features, 16, cached=tuned, bias=False)
        self.last = GCNConv(16, classes, cached=tuned, bias=False)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        hidden = self.first(self.drop(x), edges).relu()
        return self.last(self.drop(hidden), edges)


class GAT(nn.Module):
    def __init__(self, features: int, classes: int, tuned: bool) -> None:
        super().__init__()
        self.drop = slgat_pyg.Dropout(0.6)
        self.first = GATConv(features, 8, heads=8, dropout=0.6, add_self_loops=not tuned)
        self.last = GATConv(64, classes, dropout=0.6, add_self_loops=not tuned)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        hidden = F.elu(self.first(self.drop(x), edges))
        return self.last(self.drop(hidden), edges)


class SLGAT(slgat_pyg.SLGAT):
    def __init__(self, features: int, classes: int, tuned: bool) -> None:
        super().__init__(features, classes)
        self.tuned = tuned
        self.normalised: tuple[Tensor, Tensor] | None = None

    def normalise(self, edge_index: Tensor, node_count: int) -> tuple[Tensor, Tensor]:
        if self.normalised is None or not self.tuned:
            self.normalised = super().normalise(edge_index, node_count)
        return self.normalised


def train(spec: RunSpec, dataset: Dataset, tuned: bool, model: nn.Module | None = None) -> Iterator[float]:
    """Trains the peer of `spec`, or another `model` with its settings. Yields each validation accuracy."""
    torch.manual_seed(spec.seed)
    random.seed(spec.seed)
    graph, split, sparse = dataset.graph, dataset.split, dataset.graph.features
    x = torch.sparse_csr_tensor(sparse.indptr, sparse.indices, sparse.data, sparse.shape)
    edges = to_undirected(torch.as_tensor(graph.edges.T))
    data = Data(
        x if tuned else x.to_dense(),
        add_self_loops(edges, num_nodes=graph.node_count)[0] if tuned else edges,
        y=torch.as_tensor(graph.labels),
        train_mask=index_to_mask(torch.as_tensor(split.train), graph.node_count),
    )
    if model is None:
        model = {"slgat": SLGAT, "gcn": GCN, "gat": GAT}[spec.model](x.shape[1], graph.class_count, tuned)
    assert spec.learning_rate is not None and spec.weight_decay is not None, "give search=False"
    optimiser = torch.optim.Adam(model.parameters(), spec.learning_rate, weight_decay=spec.weight_decay)
    for logits in slgat_pyg.train(model, data, optimiser, spec.epochs, spec.iterations, spec.tau):
        yield (logits[split.validation].argmax(dim=1) == data.y[split.validation]).float().mean().item()

"""Models and scores as a student would write them, outside the package."""

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric.nn import GATConv, GATv2Conv, MessagePassing, SAGEConv, TransformerConv
from torch_geometric.utils import add_self_loops, softmax

QUICK = {"epochs": 6}


class TwoLayers(nn.Module):
    def __init__(self, first, last):
        super().__init__()
        self.first, self.last = first, last

    def forward(self, x, edge_index):
        h = F.dropout(self.first(x, edge_index).relu(), 0.5, self.training)
        return self.last(h, edge_index)


class Gat(TwoLayers):
    def __init__(self, features, classes):
        super().__init__(GATConv(features, 4, heads=3, dropout=0.5), GATConv(12, classes))


class Gatv2(TwoLayers):
    def __init__(self, features, classes):
        super().__init__(GATv2Conv(-1, 4, heads=3), GATv2Conv(-1, classes))


class Transformer(TwoLayers):
    def __init__(self, features, classes):
        super().__init__(TransformerConv(features, 4, heads=3), TransformerConv(12, classes))


class Sage(TwoLayers):
    def __init__(self, features, classes):
        super().__init__(SAGEConv(features, 12), SAGEConv(12, classes))


class DotConv(MessagePassing):
    """A layer that keeps its attention weights to itself."""

    def __init__(self, width, out):
        super().__init__()
        self.linear = nn.Linear(width, out)

    def forward(self, x, edge_index):
        return self.propagate(add_self_loops(edge_index, num_nodes=len(x))[0], x=self.linear(x))

    def message(self, x_i, x_j, index):
        return softmax((x_i * x_j).sum(dim=1), index)[:, None] * x_j


class Dot(TwoLayers):
    def __init__(self, features, classes):
        super().__init__(DotConv(features, 12), DotConv(12, classes))


def agreement(label, centre, neighbour):
    return (label * neighbour).sum(dim=1)


class Bilinear(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.w, self.drop = nn.Linear(width, width), nn.Dropout(0.2)

    def forward(self, label, centre, neighbour):
        return torch.tanh(self.drop(self.w(label)) * neighbour).sum(dim=1)

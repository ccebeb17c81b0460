"""GAT (Veličković et al., ICLR 2018). K heads, each D wide."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, Trace, WhatIf
from slgat_core.models.kernels.dense import dot_by_head, elu, mean_of_heads
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix, project


@dataclass(frozen=True)
class HeadsTrace:
    values: Tensor  # h'          [N, K × D]
    centre: Tensor  # a · h'_i    [N, K]
    neighbour: Tensor  # a' · h'_j   [N, K]
    score: Tensor  # e_ij of every head  [E × K]
    weights: Tensor  # α_ij of every head  [E × K]
    by_head: Tensor  # the index in `score` and `weights` of each head's edges  [K, E]
    output: Tensor  # the heads side by side  [N, K × D]


@dataclass(frozen=True)
class GATTrace(Trace):
    layers: list[HeadsTrace]

    @property
    def edge_weights(self) -> list[Tensor]:
        return [layer.weights[layer.by_head] for layer in self.layers]


class GATLayer(nn.Module):
    def __init__(self, inputs: int, heads: int, width: int, glorot: Glorot) -> None:
        super().__init__()
        self.w = glorot(inputs, heads * width, fans=inputs + width)
        self.a_centre = glorot(heads, width, fans=width + 1)
        self.a_neighbour = glorot(heads, width, fans=width + 1)
        self.bias = nn.Parameter(torch.zeros(heads * width))

    def forward(self, graph: Edges, h: Tensor | SparseMatrix, drop: Dropout, uniform: bool) -> HeadsTrace:
        heads, width = self.a_centre.shape
        copies, by_head = graph.with_heads(heads)
        values = project(drop(h), self.w)  # h' = h W  [N, K × D]
        centre, neighbour = dot_by_head(values, self.a_centre, self.a_neighbour)  # a · h', a' · h'  [N, K]
        both = copies.at_centre(centre.flatten()) + copies.at_neighbour(neighbour.flatten())
        score = leaky_relu(both, 0.2)  # e_ij
        weights = copies.uniform if uniform else copies.softmax(score)  # α_ij
        output = drop(copies.weighted(weights)) @ drop(values).view(-1, width)  # Σ_j α_ij h'_j
        output = output.view(-1, heads * width) + self.bias
        return HeadsTrace(values, centre, neighbour, score, weights, by_head, output)


class GAT(Model):
    pre_trains_on_a_part = True

    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        heads, width = self.settings.heads, self.settings.hidden
        self.first = GATLayer(features, heads, width, glorot)
        self.last = GATLayer(heads * width, self.settings.output_heads, classes, glorot)

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> GATTrace:
        uniform = what_if.attention == "uniform"
        first = self.first(inputs.graph, inputs.features, drop, uniform)
        hidden = elu(first.output)
        last = self.last(inputs.graph.next_layer, hidden, drop, uniform)
        logits = mean_of_heads(last.output, self.settings.output_heads)
        return GATTrace(logits, [hidden], [first, last])

    def reach(self) -> int:
        return 2

"""SLGAT: Soft Labels Guided Graph Attention Networks (Wang, Zhang, Liu and Guo, PAKDD 2020).

N nodes, E edges (both directions, and self-loops), C classes, H hidden width, G label width.
"""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, one_hot

from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, Trace, WhatIf
from slgat_core.models.kernels.dense import softmax
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix, project
from slgat_core.models.settings import Attention


@dataclass(frozen=True)
class ConvolutionTrace:
    projected: Tensor  # f W_f    [N, H]
    output: Tensor  # Â f W_f  [N, H]  before any ReLU


@dataclass(frozen=True)
class AttentionTrace:
    labels: Tensor  # g'    [N, G]  label information around each node
    values: Tensor  # h'    [N, H]
    centre: Tensor  # u_i   [N]
    neighbour: Tensor  # v_j   [N]
    score: Tensor  # e_ij  [E]
    weights: Tensor  # α_ij  [E]
    output: Tensor  # h     [N, H]  before any ReLU


@dataclass(frozen=True)
class SLGATTrace(Trace):
    convolutions: list[ConvolutionTrace]  # the last one's output is z
    soft_labels: Tensor  # g  [N, C]
    layers: list[AttentionTrace]
    normalised: Tensor  # Â  [E]

    @property
    def edge_weights(self) -> list[Tensor]:
        if not self.layers:  # no attention branch: the GCN's weights are all there is
            return [self.normalised[None]] * len(self.convolutions)
        return [layer.weights[None] for layer in self.layers]


class AttentionLayer(nn.Module):
    def __init__(self, h_in: int, h_out: int, g_in: int, g_out: int, glorot: Glorot) -> None:
        super().__init__()
        self.w_g = glorot(g_in, g_out)
        self.w_h = glorot(h_in, h_out)
        self.w_t = glorot(g_out, h_out)
        self.a_label = glorot(h_out)
        self.a_feature = glorot(h_out)

    def forward(
        self, graph: Edges, h: Tensor | SparseMatrix, g: Tensor, kind: Attention, drop: Dropout
    ) -> AttentionTrace:
        values = project(drop(h), self.w_h)  # h' = h W_h
        neighbour = values @ self.a_feature  # v_j = a_feature · h'_j

        if kind == "label-guided":
            labels = graph.normalised @ project(drop(g), self.w_g)  # g' = Â g W_g
            centre = labels @ (self.w_t @ self.a_label)  # u_i = a_label · g'_i W_t
        else:  # the ablations use no labels: GAT's score asks the centre's features instead
            labels = g[:, :0]
            centre = values @ self.a_label if kind == "gat" else torch.zeros_like(neighbour)

        if kind == "uniform":
            score, weights = torch.zeros_like(graph.uniform), graph.uniform
        else:
            both = graph.add_ends(centre, neighbour)
            score = leaky_relu(both, 0.2) if kind == "gat" else torch.tanh(both)  # e_ij = tanh(u_i + v_j)
            weights = graph.softmax(score, bounded=kind != "gat")  # α_ij

        output = graph.weighted(drop(weights)) @ drop(values)  # h_i = Σ_j α_ij h'_j
        return AttentionTrace(labels, values, centre, neighbour, score, weights, output)


class SLGAT(Model):
    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        depth, hidden, label_width = self.settings.layers, self.settings.hidden, self.settings.label_width
        h_widths = list(pairwise([features, *[hidden] * (depth - 1), classes]))
        g_widths = list(pairwise([classes, *[label_width] * depth]))
        self.w_f = nn.ParameterList(glorot(*widths) for widths in h_widths)
        self.layers = nn.ModuleList()
        if self.settings.attention != "none":
            self.layers.extend(
                AttentionLayer(*h, *g, glorot) for h, g in zip(h_widths, g_widths, strict=True)
            )

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> SLGATTrace:
        graph = inputs.graph

        # 1. Soft labels, from a GCN.
        inner_drop = drop if self.settings.inner_dropout else NO_DROPOUT
        convolutions: list[ConvolutionTrace] = []
        f: Tensor | SparseMatrix = inputs.features
        for w_f in self.w_f:
            if convolutions:
                f = convolutions[-1].output.relu()
            projected = project(drop(f), w_f)
            convolutions.append(
                ConvolutionTrace(projected, inner_drop(graph.normalised) @ inner_drop(projected))
            )
        z = convolutions[-1].output
        g = softmax(z)  # not detached: attention's gradients flow back into the GCN
        if self.settings.guidance == "hard":
            g = one_hot(z.argmax(dim=1), z.shape[1]).to(z.dtype)
        soft_labels = g = what_if.relabel(g)

        # 2. Attention layers, guided by those labels.
        layers: list[AttentionTrace] = []
        h: Tensor | SparseMatrix = inputs.features
        for layer in self.layers:
            if layers:
                h, g = layers[-1].output.relu(), layers[-1].labels.relu()
            layers.append(layer(graph, h, g, what_if.attention or self.settings.attention, drop))

        # 3. The mean of the two branches.
        logits = (z + layers[-1].output) / 2 if layers else z
        hidden = [branch for branch in (f, h) if isinstance(branch, Tensor)]
        return SLGATTrace(logits, hidden, convolutions, soft_labels, layers, graph.normalised.values)

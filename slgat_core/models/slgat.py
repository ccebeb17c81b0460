"""SLGAT: Soft Labels Guided Graph Attention Networks (Wang, Zhang, Liu and Guo, PAKDD 2020).

N nodes, E edges (both directions, and self-loops), C classes, H hidden width, G label width.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, Trace, WhatIf
from slgat_core.models.gcn import ConvolutionTrace
from slgat_core.models.kernels.dense import softmax
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.edge_rows import EdgeRows, score_terms
from slgat_core.models.kernels.sparse import Edges, SparseMatrix, project
from slgat_core.models.scores import WITHOUT_LABELS, Ablations


@dataclass(frozen=True)
class AttentionTrace:
    labels: Tensor  # g'    [N, G]  label information around each node
    w_t: Tensor  # W_t   [G, H]
    values: Tensor  # h'    [N, H]
    centre: Tensor  # u_i   [N]  zero, like v_j, if the score has no such term
    neighbour: Tensor  # v_j   [N]
    score: Tensor  # e_ij  [E]
    weights: Tensor  # α_ij  [E]
    output: Tensor  # h     [N, H]  before any ReLU

    @property
    def label_vectors(self) -> Tensor:
        """g' W_t  [N, H]: what each centre gives the score as its label."""
        return self.labels @ self.w_t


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


class AttentionLayer(Ablations):
    """One layer of label-guided attention. The scores that are not the paper's are in `scores.py`."""

    def __init__(self, h_in: int, h_out: int, g_in: int, g_out: int, glorot: Glorot) -> None:
        super().__init__()
        self.w_g = glorot(g_in, g_out)
        self.w_h = glorot(h_in, h_out)
        self.w_t = glorot(g_out, h_out)
        self.a_label = glorot(h_out)
        self.a_feature = glorot(h_out)

    def label_guided(self, label: Tensor, centre: Tensor, neighbour: Tensor) -> Tensor:
        """The paper's score: e_ij = tanh(u_i + v_j), from the centre's label and the neighbour's features."""
        return torch.tanh(label @ self.a_label + neighbour @ self.a_feature)

    def score(self, kind: str) -> Callable[..., Tensor]:
        """The function `score(label, centre, neighbour)` for a kind of attention, such as "label-guided"."""
        return getattr(self, kind.replace("-", "_"))

    def forward(
        self, graph: Edges, h: Tensor | SparseMatrix, g: Tensor, kind: str, drop: Dropout, label_off: bool
    ) -> AttentionTrace:
        values = project(drop(h), self.w_h)  # h' = h W_h  [N, H]
        if kind not in WITHOUT_LABELS:
            labels = graph.normalised @ project(drop(g), self.w_g)  # g' = Â g W_g  [N, G]
        else:
            labels = g.new_zeros(len(g), len(self.w_t))
        w_t = torch.zeros_like(self.w_t) if label_off else self.w_t

        label = EdgeRows(graph, "centre", labels, w_t)  # g'_i W_t  [E, H]
        centre = EdgeRows(graph, "centre", values)  # h'_i  [E, H]
        neighbour = EdgeRows(graph, "neighbour", values)  # h'_j  [E, H]
        score = self.score(kind)(label, centre, neighbour)  # e_ij  [E]
        weights = graph.softmax(score)  # α_ij  [E]
        output = graph.weighted(drop(weights)) @ drop(values)  # h_i = Σ_j α_ij h'_j  [N, H]

        u, v = score_terms(label, centre, neighbour)
        return AttentionTrace(labels, w_t, values, u, v, score, weights, output)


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
        kind = what_if.attention or self.settings.attention
        layers: list[AttentionTrace] = []
        h: Tensor | SparseMatrix = inputs.features
        for layer in self.layers:
            if layers:
                h, g = layers[-1].output.relu(), layers[-1].labels.relu()
            layers.append(layer(graph, h, g, kind, drop, what_if.label_off))

        # 3. The mean of the two branches.
        logits = (z + layers[-1].output) / 2 if layers else z
        hidden = [branch for branch in (f, h) if isinstance(branch, Tensor)]
        return SLGATTrace(logits, hidden, convolutions, soft_labels, layers, graph.normalised.values)

    def reach(self) -> int:
        """Soft labels see as far as the GCN does, and the label convolutions carry them as far again."""
        reads_labels = self.layers and self.settings.attention not in WITHOUT_LABELS
        return self.settings.layers * (2 if reads_labels else 1)

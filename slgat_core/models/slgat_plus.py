"""SLGAT+: this project's model, not the paper's. A centre listens to neighbours with like soft labels.

N nodes, E edges (both directions, and self-loops), C classes, H hidden width. See docs/method.md.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, Trace, WhatIf
from slgat_core.models.kernels.dense import softmax, transpose
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix, project, row_products

FEATURE_LENGTH = 0.25  # short rows need large weights, on which weight decay bites harder
BIAS_SCALE = 0.1  # keeps the bias as small as those rows' projections
GUIDE_DEPTH = 2
GUIDE_TEMPERATURE = 0.7
EVEN_FLOOR = 0.1  # ε, on a graph where half of the edges join nodes that agree


@dataclass(frozen=True)
class SLGATPlusTrace(Trace):
    own_logits: Tensor  # s  [N, C]  from each node's features alone
    soft_labels: Tensor  # g  [N, C]
    floor: float  # ε: the score of two nodes that have no class in common
    score: Tensor  # e_ij  [E]
    weights: Tensor  # α_ij  [E]  symmetric, so a centre's weights do not sum to one
    by_depth: list[Tensor]  # the logits after 0, 1, 2, ... steps
    depth: int  # the number of steps that `logits` took; with none, attention plays no part

    @property
    def edge_weights(self) -> list[Tensor]:
        return [self.weights[None]]  # every step of propagation uses the same


class SLGATPlus(Model):
    depth: Tensor  # K: chosen in training, and saved with the weights

    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        self.w1 = glorot(features, self.settings.hidden)
        self.b1 = nn.Parameter(torch.zeros(self.settings.hidden))
        self.w2 = glorot(self.settings.hidden, classes)
        self.register_buffer("depth", torch.tensor(self.settings.depth))

    def forward(
        self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED
    ) -> SLGATPlusTrace:
        graph, depth = inputs.graph, int(self.depth)
        hidden, own_logits = self.read(inputs, drop)

        # Soft labels look only a short way. Deeper ones would agree across every edge, good or bad.
        nearby = propagate(graph.normalised, own_logits.detach(), min(depth, GUIDE_DEPTH))[-1]
        g = softmax(nearby / GUIDE_TEMPERATURE)
        floor, g = floor_of(graph, g), what_if.relabel(g)

        if (what_if.attention or self.settings.attention) == "uniform":
            score = torch.ones_like(graph.uniform)
        else:
            score = floor + row_products(graph.pattern, g, g)  # e_ij = ε + g_i · g_j
        weights = normalise(graph, score)

        by_depth = propagate(graph.weighted(weights), own_logits, self.settings.depth)
        logits = by_depth[depth]
        return SLGATPlusTrace(logits, [hidden], own_logits, g, floor, score, weights, by_depth, depth)

    def read(self, inputs: Inputs, drop: Dropout) -> tuple[Tensor, Tensor]:
        """An MLP on each node's features: its hidden layer [N, H], and its logits s [N, C]."""
        kept = drop(FEATURE_LENGTH / inputs.feature_lengths)  # drops whole nodes  [N, 1]
        hidden = torch.addcmul(BIAS_SCALE * self.b1, kept, project(drop(inputs.features), self.w1)).relu()
        return hidden, project(drop(hidden), self.w2)

    def guided_logits(self, inputs: Inputs, drop: Dropout, guide: SLGATPlusTrace) -> Tensor:
        """The logits under another pass's attention. In training that is the teacher's, free of dropout."""
        _, own_logits = self.read(inputs, drop)
        return propagate(inputs.graph.weighted(guide.weights), own_logits, guide.depth)[-1]

    def differentiable(self, inputs: Inputs) -> Callable[[Inputs], Tensor]:
        """The attention is held as it is, as in training: no gradient passes through it."""
        guide = self(inputs)
        return lambda other: self.guided_logits(other, NO_DROPOUT, guide)


def floor_of(graph: Edges, g: Tensor) -> float:
    """ε rises with the odds that an edge's two ends agree. Where nearly all do, a neighbour that differs may
    be the one that is right, and shutting it out would only confirm the centre's mistake."""
    likeliest = transpose(g).max(dim=0).indices
    differ = int((graph.pattern.spread(likeliest) != likeliest.index_select(0, graph.neighbour)).sum())
    agree = len(graph.neighbour) - len(g) - differ  # self-loops do not count
    return min(EVEN_FLOOR * ((agree + 1) / (differ + 1)) ** 2, 1.0)


def normalise(graph: Edges, score: Tensor) -> Tensor:
    """α_ij = e_ij / √(d_i d_j), where d_i = Σ_j e_ij. Equal scores give Â."""
    scale = graph.pattern.reduce_rows(score).rsqrt()
    return score * graph.pattern.spread(scale) * scale.index_select(0, graph.neighbour)


def propagate(weights: SparseMatrix, s: Tensor, depth: int) -> list[Tensor]:
    """For each k up to `depth`, the mean of s, α s, α² s, ..., α^k s."""
    means = [s]
    for k in range(1, depth + 1):
        means.append(torch.lerp(s, weights @ means[-1], k / (k + 1)))
    return means

"""SLGAT+: this project's model, not the paper's. It learns which classes listen to which.

A centre's own logits spread to neighbours with like soft labels. Then its neighbours vote on its class,
through a learned class-by-class matrix. N nodes, E edges (both directions, and self-loops),
C classes, H hidden width. See docs/method.md.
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
ROUNDS = 2  # of votes
Fit = Callable[[Tensor], Tensor]  # from the mean soft label around each node, a class-by-class matrix


@dataclass(frozen=True)
class SLGATPlusTrace(Trace):
    own_logits: Tensor  # s  [N, C]  from each node's features alone
    soft_labels: Tensor  # g  [N, C]
    floor: float  # ε: the score of two nodes that have no class in common
    score: Tensor  # e_ij  [E]
    weights: Tensor  # α_ij  [E]  symmetric, so a centre's weights do not sum to one
    by_depth: list[Tensor]  # the logits after 0, 1, 2, ... steps
    depth: int  # the number of steps that `logits` took; with none, attention plays no part
    voters: Tensor  # p  [N, C]  the soft labels that vote in the last round
    votes: Tensor  # v  [N, C]
    strength: float  # β: how much the votes count in `logits`

    @property
    def edge_weights(self) -> list[Tensor]:
        return [self.weights[None]]  # every step of propagation uses the same


class SLGATPlus(Model):
    # The teacher sets these in training, and they are saved with the weights.
    depth: Tensor  # K
    compatibility: Tensor  # M  [ROUNDS, C, C]  what a neighbour of the row's class says for the column's
    strength: Tensor  # β

    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        self.w1 = glorot(features, self.settings.hidden)
        self.b1 = nn.Parameter(torch.zeros(self.settings.hidden))
        self.w2 = glorot(self.settings.hidden, classes)
        self.register_buffer("depth", torch.tensor(self.settings.depth))
        learned = self.settings.compatibility  # if not, they stay zero
        self.register_buffer("compatibility", torch.zeros(ROUNDS, classes, classes), persistent=learned)
        self.register_buffer("strength", torch.tensor(0.0), persistent=learned)

    def forward(
        self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED, fit: Fit | None = None
    ) -> SLGATPlusTrace:
        graph, depth, strength = inputs.graph, int(self.depth), float(self.strength)
        hidden, own_logits = self.read(inputs, drop, depth)
        z, g = soft_labels(graph, own_logits.detach(), depth)
        floor, g = floor_of(graph, g), what_if.relabel(g)

        if (what_if.attention or self.settings.attention) == "uniform":
            score = torch.ones_like(graph.uniform)
        else:
            score = floor + row_products(graph.pattern, g, g)  # e_ij = ε + g_i · g_j
        weights = normalise(graph, score)

        by_depth = propagate(graph.weighted(weights), own_logits, self.settings.depth)
        voters, votes = self.vote(graph, z, g, fit)
        logits = by_depth[depth] + strength * votes
        return SLGATPlusTrace(
            logits, [hidden], own_logits, g, floor, score, weights, by_depth, depth, voters, votes, strength
        )

    def vote(self, graph: Edges, z: Tensor, g: Tensor, fit: Fit | None = None) -> tuple[Tensor, Tensor]:
        """The soft labels that vote in the last round, and the votes that each node receives: both [N, C].

        The first round's votes correct the soft labels `g`, whose logits are `z`. In training, each round's
        matrix is first made anew by `fit`.
        """
        mean, voters = neighbour_mean(graph), g
        for number, matrix in enumerate(self.compatibility, 1):
            around = mean @ voters  # n_i  [N, C]
            if fit:
                matrix.copy_(fit(around))
            votes = project(around, matrix)  # v_i = n_i M
            if number < ROUNDS:
                voters = softmax(z + votes)
        return voters, votes

    def read(self, inputs: Inputs, drop: Dropout, depth: int) -> tuple[Tensor, Tensor]:
        """An MLP on each node's features: its hidden layer [N, H], and its logits s [N, C]."""
        scale = FEATURE_LENGTH / inputs.feature_lengths  # [N, 1]
        kept = drop(scale) if depth else scale  # drops whole nodes, if neighbours can make up for them
        hidden = torch.addcmul(BIAS_SCALE * self.b1, kept, project(drop(inputs.features), self.w1)).relu()
        return hidden, project(drop(hidden), self.w2)

    def guided_logits(self, inputs: Inputs, drop: Dropout, guide: SLGATPlusTrace) -> Tensor:
        """What the student is trained on: the logits before the votes, under the teacher's attention."""
        _, own_logits = self.read(inputs, drop, guide.depth)
        return propagate(inputs.graph.weighted(guide.weights), own_logits, guide.depth)[-1]

    def differentiable(self, inputs: Inputs) -> Callable[[Inputs], Tensor]:
        """The attention is held as it is, as in training: no gradient passes through it."""
        guide = self(inputs)

        def logits(other: Inputs) -> Tensor:
            graph, (_, own_logits) = other.graph, self.read(other, NO_DROPOUT, guide.depth)
            spread = propagate(graph.weighted(guide.weights), own_logits, guide.depth)[-1]
            if not guide.strength:
                return spread
            return spread + guide.strength * self.vote(graph, *soft_labels(graph, own_logits, guide.depth))[1]

        return logits


def soft_labels(graph: Edges, s: Tensor, depth: int) -> tuple[Tensor, Tensor]:
    """z and g, from the own logits `s`. They look only a short way: deeper, they would agree across every
    edge, good or bad."""
    z = propagate(graph.normalised, s, min(depth, GUIDE_DEPTH))[-1]
    return z, softmax(z / GUIDE_TEMPERATURE)


def neighbour_mean(graph: Edges) -> SparseMatrix:
    """The matrix that averages over each node's neighbours, without the node itself."""
    degrees = (graph.pattern.starts.diff() - 1).clamp(min=1)
    return graph.weighted((graph.centre != graph.neighbour) * graph.pattern.spread(1 / degrees))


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

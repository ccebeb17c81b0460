"""GCN (Kipf and Welling, ICLR 2017): logits = Â relu(Â X W1) W2."""

from dataclasses import dataclass

from torch import Tensor

from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, Trace, WhatIf
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import project


@dataclass(frozen=True)
class ConvolutionTrace:
    projected: Tensor  # f W    [N, H]
    output: Tensor  # Â f W  [N, H]  before any ReLU


@dataclass(frozen=True)
class GCNTrace(Trace):
    convolutions: list[ConvolutionTrace]
    normalised: Tensor  # Â  [E]  fixed by the degrees; a node's weights do not sum to one

    @property
    def edge_weights(self) -> list[Tensor]:
        return [self.normalised[None]] * 2


class GCN(Model):
    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        self.w1 = glorot(features, self.settings.hidden)
        self.w2 = glorot(self.settings.hidden, classes)

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> GCNTrace:
        a_hat = inputs.graph.normalised
        projected = project(drop(inputs.features), self.w1)  # X W1  [N, H]
        first = ConvolutionTrace(projected, a_hat @ projected)
        hidden = first.output.relu()
        projected = project(drop(hidden), self.w2)  # [N, C]
        last = ConvolutionTrace(projected, a_hat @ projected)
        return GCNTrace(last.output, [hidden], [first, last], a_hat.values)

    def reach(self) -> int:
        return 2

    def decays(self, name: str) -> bool:
        return name == "w1"  # as in the paper

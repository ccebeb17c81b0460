"""SLGAT with a user's attention score in the place of the paper's."""

from torch import Tensor, nn

from slgat_core.models import plugins
from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, WhatIf
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.edge_rows import EdgeRows
from slgat_core.models.own.checks import check_passes
from slgat_core.models.own.mistakes import checked_call, explained
from slgat_core.models.slgat import SLGAT, SLGATTrace


class OwnScore(nn.Module):
    """The score of one layer, whose rows are `width` wide. A class is built anew for each layer.

    It can be made without the user's code, so that a run still opens. It can then give only what was `kept`.
    """

    def __init__(self, name: str, width: int) -> None:
        super().__init__()
        self.name = name
        self.kept: Tensor | None = None  # the scores that it gave at a checkpoint  [E]
        self.score = plugins.code(name) if plugins.has(name) else None
        if isinstance(self.score, type):
            with explained(plugins.title(name)):
                self.score = self.score(width)

    def forward(self, *rows: Tensor | EdgeRows) -> Tensor:
        if self.kept is not None:
            return self.kept
        score = plugins.code(self.name) if self.score is None else self.score  # says that the code is missing
        tensors = tuple(part.tensor() if isinstance(part, EdgeRows) else part for part in rows)
        return checked_call(plugins.title(self.name), score, tensors, (len(rows[0]),), "one score an edge")


class SLGATWithOwnScore(SLGAT):
    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        super().build(features, classes, glorot)
        self.name = str(self.settings.attention)
        self.own_scores = [OwnScore(self.name, layer.get_parameter("w_h").shape[1]) for layer in self.layers]
        for layer, score in zip(self.layers, self.own_scores, strict=True):
            layer.add_module(self.name.replace("-", "_"), score)  # where `AttentionLayer.score` looks

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> SLGATTrace:
        self.train(drop is not NO_DROPOUT)  # the user's score may have a dropout of its own
        return super().forward(inputs, drop, what_if)

    def prepare(self, inputs: Inputs) -> None:
        self.logits(inputs)  # a lazy layer makes its weights in the first pass
        check_passes(plugins.title(self.name), self, inputs)

    def to_keep(self, inputs: Inputs) -> dict[str, Tensor]:
        """The scores are enough: the rest of the pass is SLGAT's own code."""
        return {f"score.{k}": layer.score for k, layer in enumerate(self(inputs).layers)}

    def use_kept(self, kept: dict[str, Tensor]) -> None:
        """From now on, each layer's scores are those that `to_keep` gave."""
        for k, score in enumerate(self.own_scores):
            score.kept = kept[f"score.{k}"]

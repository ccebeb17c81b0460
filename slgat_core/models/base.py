"""What every network takes, and what it gives back."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from scipy import sparse
from torch import Tensor, nn

from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.entry import ModelEntry
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix
from slgat_core.models.settings import Attention, Settings


@dataclass(frozen=True)
class Inputs:
    graph: Edges
    features: SparseMatrix  # X  [N, F]

    @classmethod
    def of(cls, adjacency: sparse.csr_array, features: sparse.csr_array, device: str = "cpu") -> "Inputs":
        return cls(Edges.of(adjacency, device), SparseMatrix.of(features, device))

    @cached_property
    def feature_lengths(self) -> Tensor:
        """The length of each feature row, [N, 1]. Signed features share one length, as their size matters."""
        values = self.features.values
        squares = self.features.pattern.reduce_rows(values.square())
        if (values < 0).any():
            squares = squares.mean().expand_as(squares)
        return squares.where(squares > 0, 1).sqrt()[:, None]


@dataclass(frozen=True)
class WhatIf:
    """Changes made inside one forward pass. To change an edge or a feature, change the `Inputs`."""

    attention: Attention | None = None  # score the edges this way instead
    nodes: Tensor | None = None  # give these nodes [K] ...
    soft_labels: Tensor | None = None  # ... these soft labels [K, C]
    label_off: bool = False  # give every score zeros in place of the label: g' W_t = 0

    @property
    def asks(self) -> list[str]:
        """The changes, under the names that `ModelEntry.what_ifs` has for them."""
        asked = {self.attention: True, "soft-labels": self.nodes is not None, "label-off": self.label_off}
        return [name for name, wanted in asked.items() if name and wanted]

    def relabel(self, g: Tensor) -> Tensor:
        if self.nodes is None or self.soft_labels is None:
            return g
        return g.index_copy(0, self.nodes, self.soft_labels)


AS_TRAINED = WhatIf()


@dataclass(frozen=True)
class Trace:
    """The named intermediates of one forward pass."""

    logits: Tensor  # [N, C]
    hidden: Sequence[Tensor]  # the last hidden layer of each branch, [N, H]

    @property
    def embedding(self) -> Tensor:
        return torch.cat(list(self.hidden), dim=1)

    @property
    def edge_weights(self) -> list[Tensor]:
        """For each layer, [heads, E]."""
        raise NotImplementedError


class Model(nn.Module):
    """A subclass makes its weights in `build`, and has no state but those weights."""

    def __init__(self, entry: ModelEntry, features: int, classes: int, settings: Settings, seed: int) -> None:
        super().__init__()
        self.entry, self.settings = entry, settings
        self.build(features, classes, Glorot(seed))

    def build(self, features: int, classes: int, glorot: "Glorot") -> None:
        raise NotImplementedError

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> Trace:
        raise NotImplementedError

    def logits(self, inputs: Inputs, drop: Dropout = NO_DROPOUT) -> Tensor:
        """All that training needs of a forward pass.  [N, C]"""
        return self(inputs, drop).logits

    def prepare(self, inputs: Inputs) -> None:
        """Called once before training, for a model that must first see the graph."""

    def decays(self, name: str) -> bool:
        """Whether the L2 penalty covers this weight."""
        return True


class Glorot:
    """Makes Glorot-uniform weights from a generator of its own. A vector counts as one column."""

    def __init__(self, seed: int) -> None:
        self.generator = torch.Generator().manual_seed(seed)

    def __call__(self, *shape: int, fans: int | None = None) -> nn.Parameter:
        bound = (6 / (fans or sum((*shape, 1)[:2]))) ** 0.5
        return nn.Parameter(torch.empty(shape).uniform_(-bound, bound, generator=self.generator))


def build_model(name: str, features: int, classes: int, settings: Settings, seed: int) -> Model:
    """The untrained network `name`, for so many `features` and `classes`. `seed` fixes its weights."""
    entry = NETWORKS[name]
    return pkgutil.resolve_name(entry.source)(entry, features, classes, settings, seed)

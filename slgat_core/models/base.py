"""What every network takes, and what it gives back."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from scipy import sparse
from torch import Tensor, nn

from slgat_core.models.entry import ModelEntry
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix
from slgat_core.models.settings import Settings


@dataclass(frozen=True)
class Inputs:
    graph: Edges
    features: SparseMatrix  # X  [N, F]

    @classmethod
    def of(cls, adjacency: sparse.csr_array, features: sparse.csr_array, device: str = "cpu") -> "Inputs":
        return cls(Edges.of(adjacency, device), SparseMatrix.of(features, device))

    @cached_property
    def x(self) -> Tensor:
        """The features as PyG takes them: dense.  [N, F]"""
        pattern, values = self.features.pattern, self.features.values
        return values.new_zeros(pattern.shape).index_put_((pattern.rows, pattern.columns), values)

    @cached_property
    def edge_index(self) -> Tensor:
        """The edges as PyG takes them: from neighbour to centre, with no self-loops.  [2, E − N]"""
        ends = torch.stack([self.graph.neighbour, self.graph.centre]).long()
        return ends[:, ends[0] != ends[1]]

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

    attention: str | None = None  # score the edges this way instead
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


@dataclass(frozen=True)
class StockTrace(Trace):
    """What can be seen of a stock PyG model from outside. It is here so that reading one needs no PyG."""

    attention: list[Tensor]  # of each attention layer, if there are any  [heads, E]

    @property
    def edge_weights(self) -> list[Tensor]:
        return self.attention

    def to_keep(self) -> dict[str, Tensor]:
        layers = {f"attention.{k}": weights for k, weights in enumerate(self.attention)}
        return {"logits": self.logits, "embedding": self.embedding, **layers}

    @classmethod
    def from_kept(cls, kept: dict[str, Tensor]) -> "StockTrace":
        layers = [weights for name, weights in kept.items() if name.startswith("attention.")]
        return cls(kept["logits"], [kept["embedding"]], layers)


class Model(nn.Module):
    """A subclass makes its weights in `build`, and has no state but those weights."""

    pre_trains_on_a_part = False  # see kernels/nearby.py; the model must not use its neighbours' degrees

    def __init__(self, entry: ModelEntry, features: int, classes: int, settings: Settings, seed: int) -> None:
        super().__init__()
        self.entry, self.settings, self.seed = entry, settings, seed
        self.build(features, classes, Glorot(seed))

    def build(self, features: int, classes: int, glorot: "Glorot") -> None:
        raise NotImplementedError

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> Trace:
        raise NotImplementedError

    def logits(self, inputs: Inputs, drop: Dropout = NO_DROPOUT) -> Tensor:
        """All that training needs of a forward pass.  [N, C]"""
        return self(inputs, drop).logits

    def reach(self) -> int | None:
        """From how many hops away features can change a node's logits. None means the whole graph."""
        return None

    def differentiable(self, inputs: Inputs) -> Callable[[Inputs], Tensor]:
        """The logits as a function of `inputs` with other features, for explaining a prediction.

        Its gradient must miss nothing, so a model that detaches a part holds that part as `inputs` give it.
        """
        return self.logits

    def prepare(self, inputs: Inputs) -> None:
        """Called once before training, for a model that must first see the graph."""

    def to_keep(self, inputs: Inputs) -> dict[str, Tensor]:
        """What a checkpoint must hold, beside the weights, to be drawn without a user's code or PyG."""
        return {}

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


def build_model(entry: ModelEntry, features: int, classes: int, settings: Settings, seed: int) -> Model:
    """The untrained network of `entry`, for so many `features` and `classes`. `seed` fixes its weights."""
    model = pkgutil.resolve_name("slgat_core.models.pyg:Adapter" if entry.is_stock else entry.source)
    return model(entry, features, classes, settings, seed)

"""The adapter for a stock PyG model: any `nn.Module` whose `forward(x, edge_index)` gives logits.

GATv2, GraphSAGE, APPNP and a user's own model all go through it.
"""

import inspect
import pkgutil
import threading
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from slgat_core.models import plugins
from slgat_core.models.base import AS_TRAINED, Glorot, Inputs, Model, StockTrace, WhatIf
from slgat_core.models.fading import SparseUntilNeeded
from slgat_core.models.kernels.dense_features import DenseMatrix
from slgat_core.models.kernels.dropout import NO_DROPOUT, Dropout
from slgat_core.models.own import checks
from slgat_core.models.own.mistakes import Mistake, checked_call, explained
from slgat_core.models.pyg_hooks import watching
from slgat_core.models.seeding import seeded

_one_at_a_time = threading.Lock()  # visitors share a model, and hooks belong to the model


class Adapter(Model):
    """The module draws its weights and its dropout from torch's own generator, which the caller seeds."""

    def build(self, features: int, classes: int, glorot: Glorot) -> None:
        self.features, self.classes = features, classes
        self.net = self._new_module()

    def logits(self, inputs: Inputs, drop: Dropout = NO_DROPOUT) -> Tensor:
        self.net.train(drop is not NO_DROPOUT)
        # A user's model gets a plain tensor, so that it does exactly what it would in a loop of their own.
        is_plain = self.entry.origin == "user" or isinstance(inputs.features, DenseMatrix)
        x = inputs.x if is_plain else SparseUntilNeeded.of(inputs)
        shape, meaning = (len(x), self.classes), "one row a node and one logit a class"
        return checked_call(self.entry.title, self.net, (x, inputs.edge_index), shape, meaning)

    def forward(self, inputs: Inputs, drop: Dropout = NO_DROPOUT, what_if: WhatIf = AS_TRAINED) -> StockTrace:
        with _one_at_a_time, watching(self.net, inputs.graph) as seen:
            logits = self.logits(inputs, drop)
        return StockTrace(logits, [logits if seen.embedding is None else seen.embedding], seen.attention)

    def reach(self) -> int:
        """A guess, which callers check: one hop for each graph layer, or K if it has that setting."""
        layers = [layer for layer in self.net.modules() if isinstance(layer, MessagePassing)]
        return sum(hops if isinstance(hops := getattr(layer, "K", 1), int) else 1 for layer in layers)

    def to_keep(self, inputs: Inputs) -> dict[str, Tensor]:
        return self(inputs).to_keep()

    def prepare(self, inputs: Inputs) -> None:
        if self.entry.origin != "user":
            return
        title, graph = self.entry.title, (inputs.x, inputs.edge_index)
        with seeded(self.seed):
            checks.check_inputs_are_unchanged(title, self._new_module(), *graph)
        with torch.no_grad():
            self.logits(inputs)  # a lazy layer, such as GATConv(-1, 8), makes its weights in the first pass
        checks.check_passes(title, self, inputs)
        with seeded(self.seed):
            checks.check_graph_is_not_cached(title, self.net, self._new_module, *graph)

    def _new_module(self) -> nn.Module:
        entry = self.entry
        make: Callable[..., nn.Module]
        make = plugins.code(entry.source) if entry.origin == "user" else pkgutil.resolve_name(entry.source)
        takes = inspect.signature(make).parameters
        sizes = {"in_channels": self.features, "out_channels": self.classes}
        options = {
            name: getattr(self.settings, name)
            for name in ("hidden", "heads", "dropout")
            if name in entry.settings
        }
        with explained(entry.title):
            # By name where it has these names: PyG's own GCN has other arguments between the two.
            module = make(**sizes, **options) if sizes.keys() <= takes.keys() else make(*sizes.values())
        if not isinstance(module, nn.Module):
            cause = f"a model must be an nn.Module, and this gave a {type(module).__name__}."
            raise Mistake.at(entry.title, None, cause)
        return module

"""Inputs whose features can be faded towards zero, with a gradient for every feature value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, linear
from torch.utils._pytree import tree_map_only

from slgat_core.models.base import Inputs

_ABOUT_SHAPE = {Tensor.dim, Tensor.size, Tensor.__len__, Tensor.shape.__get__, Tensor.dtype.__get__}  # type: ignore[attr-defined]


@dataclass(frozen=True)
class SparseInputs(Inputs):
    """Inputs that stay sparse as long as they can, even in a stock PyG model."""

    @cached_property
    def x(self) -> Tensor:
        return SparseUntilNeeded.of(Inputs(self.graph, self.features))


def faded(inputs: Inputs, values: Tensor) -> Inputs:
    """`inputs` with other feature `values`. The rows' lengths stay, or dividing by them would undo a fade."""
    other = type(inputs)(inputs.graph, inputs.features.with_values(values))
    vars(other).update(feature_lengths=inputs.feature_lengths, edge_index=inputs.edge_index)
    return other


class SparseUntilNeeded(Tensor):
    """Stands for the dense features [N, F], which are made only if a model does more than project them.

    On a graph with thousands of words, a linear layer is a hundred times faster on the sparse features.
    """

    inputs: Inputs

    @classmethod
    def of(cls, inputs: Inputs) -> "SparseUntilNeeded":
        x = torch.zeros(()).expand(inputs.features.pattern.shape).as_subclass(cls)
        x.inputs = inputs
        return x

    @classmethod
    def __torch_function__(cls, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if operation in _ABOUT_SHAPE:
            return super().__torch_function__(operation, types, args, kwargs)
        if operation is dropout:  # zeros stay zero, so they need no random numbers
            graph, features = args[0].inputs.graph, args[0].inputs.features
            dropped = features.with_values(dropout(features.values, kwargs["p"], kwargs["training"]))
            return cls.of(Inputs(graph, dropped)) if kwargs["training"] else args[0]
        if operation is linear and len(args) == 3 and isinstance(args[0], cls):
            x, weight, bias = args
            projected = x.inputs.features @ weight.T
            return projected if bias is None else projected + bias
        args, kwargs = tree_map_only(cls, lambda x: x.inputs.x, (args, kwargs))
        return operation(*args, **kwargs)

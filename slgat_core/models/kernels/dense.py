"""Dense operations that torch runs slowly on matrices with many rows and few columns."""

import math
from typing import Any

import torch
from torch import Tensor

from slgat_core.models.kernels.second_core import both

LOG2_E = math.log2(math.e)  # torch's exp2 is twice as fast as its exp


def matmul(inputs: Tensor, weight: Tensor) -> Tensor:
    return _Matmul.apply(inputs, weight) if torch.is_grad_enabled() else _product(inputs, weight)


def softmax(logits: Tensor) -> Tensor:
    """Softmax over classes, [N, C]. With the classes running down, many nodes are done at once."""
    return _Softmax.apply(logits)


def transpose(matrix: Tensor) -> Tensor:
    """A transposed copy, whose gradient is laid out like the matrix again."""
    return _Transpose.apply(matrix) if torch.is_grad_enabled() else _transposed(matrix)


def elu(x: Tensor) -> Tensor:
    return _Elu.apply(x) if x.requires_grad else _slope_of_elu(x).sub_(1).clamp_(min=x)


def dot_by_head(values: Tensor, *vectors: Tensor) -> tuple[Tensor, ...]:
    """For each of the `vectors` [K, D], every head's product with its own `values` [N, K × D].  [N, K]"""
    heads = len(vectors[0])
    own_head = torch.eye(heads, device=values.device)[:, :, None]
    blocks = (torch.stack(vectors)[:, :, None] * own_head).view(len(vectors) * heads, -1)
    return matmul(values, blocks.t()).split(heads, dim=1)


def mean_of_heads(values: Tensor, heads: int) -> Tensor:
    """[N, K × D] -> [N, D]"""
    return values if heads == 1 else values.view(len(values), heads, -1).mean(dim=1)


def _product(left: Tensor, right: Tensor) -> Tensor:
    # BLAS is four times faster on a narrow result if it is computed sideways.
    return _transposed(right.t().mm(left.t())) if right.shape[1] < 16 else left.mm(right)


def _slope_of_elu(x: Tensor) -> Tensor:
    return x.clamp(max=0).mul_(LOG2_E).exp2_()  # e^x below zero, and 1 above


def _transposed(matrix: Tensor) -> Tensor:
    # Copied in this direction, torch skips its tiled copy, which is slower at these shapes.
    flipped = matrix.new_empty(matrix.shape[::-1])
    flipped.t().copy_(matrix)
    return flipped


class Kernel(torch.autograd.Function):
    """An operation with a gradient of its own."""

    @classmethod
    def apply(cls, *arguments: Any) -> Tensor:
        # Skips torch's checks for `torch.func`, which take as long as a small operation does.
        return super(torch.autograd.Function, cls).apply(*arguments)  # type: ignore[misc]


class _Matmul(Kernel):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return _product(inputs, weight)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor]:
        inputs, weight = ctx.saved_tensors
        if not ctx.needs_input_grad[0]:  # dense features
            return None, (grad.T @ inputs).T
        return both(lambda: _product(grad, weight.t()), lambda: _product(inputs.t(), grad))


class _Transpose(Kernel):
    @staticmethod
    def forward(ctx: Any, matrix: Tensor) -> Tensor:
        return _transposed(matrix)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _transposed(grad)


class _Softmax(Kernel):
    @staticmethod
    def forward(ctx: Any, logits: Tensor) -> Tensor:
        ctx.sideways = _transposed(logits).softmax(dim=0)
        return _transposed(ctx.sideways)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _transposed(torch._softmax_backward_data(_transposed(grad), ctx.sideways, 0, grad.dtype))


class _Elu(Kernel):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(slope := _slope_of_elu(x))
        return slope.sub(1).clamp_(min=x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad * ctx.saved_tensors[0]

"""The few sparse operations that the models are made of. The speed is here, and none of the ideas.

Nothing here makes an N × N array, and nothing adds in an order that could differ between two runs.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import pad

from slgat_core.data.graph import with_self_loops
from slgat_core.models.kernels.dense import LOG2_E, Kernel, matmul
from slgat_core.models.kernels.second_core import both, has_second_core

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta|Sparse invariant checks")
_embedding_bag = torch._embedding_bag_forward_only  # we have our own backward pass, so it need prepare none


class Pattern:
    """Where a sparse matrix has entries, row by row."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device | str) -> None:
        self.shape = matrix.shape
        self.starts = _indices(matrix.indptr, device)  # [rows + 1]
        self.columns = _indices(matrix.indices, device)  # [entries]

    @cached_property
    def rows(self) -> Tensor:  # [entries]
        return torch.repeat_interleave(self.starts.diff())

    @cached_property
    def transposed(self) -> tuple["Pattern", Tensor]:
        """The transpose's pattern, and the order that takes values there. Only gradients need it."""
        return self._with_order(self._flipped())

    @cached_property
    def transposed_halves(self) -> list[tuple["Pattern", Tensor]]:
        """`transposed`, as two blocks of rows with about as many entries each."""
        flipped = self._flipped()
        middle = np.searchsorted(flipped.indptr, flipped.nnz // 2)
        return [self._with_order(flipped[:middle]), self._with_order(flipped[middle:])]

    def _flipped(self) -> sparse.csr_array:
        places = np.arange(len(self.columns), dtype=np.int32)
        layout = places, self.columns.cpu().numpy(), self.starts.cpu().numpy()
        return sparse.csr_array(layout, shape=self.shape).T.tocsr()

    def _with_order(self, flipped: sparse.csr_array) -> tuple["Pattern", Tensor]:
        return Pattern(flipped, self.columns.device), _indices(flipped.data, self.columns.device)

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        # A weighted bag of embeddings is a sparse product, and torch's fastest one.
        table = dense.contiguous()
        return _embedding_bag(table, self.columns, self.starts, False, 0, False, values, True)[0]

    def reduce_rows(self, values: Tensor, how: str = "sum") -> Tensor:  # [entries] -> [rows]
        return torch.segment_reduce(values, how, offsets=self.starts, unsafe=True)

    def spread(self, by_row: Tensor) -> Tensor:  # [rows] -> [entries]
        return by_row.index_select(0, self.rows)


@dataclass(frozen=True)
class SparseMatrix:
    """`matrix @ dense`, with gradients for the dense matrix and for the values."""

    pattern: Pattern
    values: Tensor  # [entries]

    @classmethod
    def of(cls, matrix: sparse.csr_array, device: torch.device | str = "cpu") -> "SparseMatrix":
        return cls(Pattern(matrix, device), torch.as_tensor(matrix.data, dtype=torch.float32, device=device))

    def with_values(self, values: Tensor) -> "SparseMatrix":
        return type(self)(self.pattern, values)

    def __matmul__(self, dense: Tensor) -> Tensor:
        if not torch.is_grad_enabled():
            return self.pattern.times(self.values, dense)
        return _Product.apply(self.pattern, self.values, dense)


class Edges:
    """A graph with one self-loop a node. A vector over edges is ordered by centre, then by neighbour."""

    def __init__(self, looped: sparse.csr_array, device: torch.device | str) -> None:
        self.looped = looped  # A + I
        self.pattern = Pattern(looped, device)
        self._with_heads: dict[int, tuple[Edges, Tensor]] = {}

    @classmethod
    def of(cls, adjacency: sparse.csr_array, device: torch.device | str = "cpu") -> "Edges":
        return cls(with_self_loops(adjacency), device)

    @property
    def centre(self) -> Tensor:  # i  [E]
        return self.pattern.rows

    @property
    def neighbour(self) -> Tensor:  # j  [E]
        return self.pattern.columns

    @property
    def next_layer(self) -> "Edges":
        """The edges for a model's next layer: the same ones, except in `nearby.py`."""
        return self

    @cached_property
    def normalised(self) -> SparseMatrix:
        """Â = D^-1/2 (A + I) D^-1/2"""
        scale = self.pattern.starts.diff().float().rsqrt()
        return self.weighted(scale[self.centre] * scale[self.neighbour])

    @cached_property
    def uniform(self) -> Tensor:
        """1 / |N(i)| on each edge."""
        return self.pattern.spread(1 / self.pattern.starts.diff())

    def weighted(self, weights: Tensor) -> SparseMatrix:
        return SparseMatrix(self.pattern, weights)

    def at_centre(self, by_node: Tensor) -> Tensor:
        """Each edge's copy of its centre's number or row: [N] -> [E], or [N, H] -> [E, H]."""
        if not by_node.requires_grad:
            return self.pattern.spread(by_node)
        return _Gather.apply(self.pattern, by_node, True)

    def at_neighbour(self, by_node: Tensor) -> Tensor:
        """Each edge's copy of its neighbour's number or row."""
        if not by_node.requires_grad:
            return by_node.index_select(0, self.neighbour)
        return _Gather.apply(self.pattern, by_node, False)

    def softmax(self, score: Tensor) -> Tensor:
        """Softmax over each centre's edges: [E] -> [E]."""
        if score.requires_grad:
            return _RowSoftmax.apply(self, score)
        low, high = map(Tensor.item, torch.aminmax(score))
        if low == high == 0:
            return self.uniform
        if max(high, -low) > 30:  # only then can exp overflow
            score = score - self.pattern.spread(self.pattern.reduce_rows(score, "max"))
        weights = score.mul(LOG2_E).exp2_()
        return weights.div_(self.pattern.spread(self.pattern.reduce_rows(weights)))

    def with_heads(self, heads: int) -> tuple["Edges", Tensor]:
        """One copy of the graph for each head, where node i of head k is numbered i × heads + k, so that
        many heads need no operations of their own. Also where each edge of each head went: [heads, E]."""
        if heads not in self._with_heads:
            copies = sparse.kron(self.looped, sparse.eye_array(heads, dtype=np.float32), format="csr")
            edges = Edges(copies, self.neighbour.device)
            places = (edges.centre % heads).argsort(stable=True).view(heads, -1)
            self._with_heads[heads] = edges, places.int()
        return self._with_heads[heads]


def project(inputs: Tensor | SparseMatrix, weight: Tensor) -> Tensor:
    """inputs @ weight, whichever kind of matrix the inputs are."""
    return inputs @ weight if isinstance(inputs, SparseMatrix) else matmul(inputs, weight)


class _Product(Kernel):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor, dense: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(values, dense if values.requires_grad else None)
        return pattern.times(values, dense)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        pattern, (values, dense) = ctx.pattern, ctx.saved_tensors
        if not ctx.needs_input_grad[2]:
            return None, row_products(pattern, grad, dense), None
        grad = grad.contiguous()

        def grad_dense(transposed: Pattern, order: Tensor) -> Tensor:
            return transposed.times(values.index_select(0, order), grad)

        if ctx.needs_input_grad[1]:
            return None, *both(
                lambda: row_products(pattern, grad, dense), lambda: grad_dense(*pattern.transposed)
            )
        if has_second_core():
            upper, lower = pattern.transposed_halves
            return None, None, torch.cat(both(lambda: grad_dense(*upper), lambda: grad_dense(*lower)))
        return None, None, grad_dense(*pattern.transposed)


def row_products(pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
    """left[i] · right[j] at each entry (i, j), with no gradient."""
    if extra := -left.shape[1] % 8:  # ten times faster on whole vector registers
        left, right = pad(left, (0, extra)), pad(right, (0, extra))
    zeros = left.new_zeros(len(pattern.columns))
    entries = torch.sparse_csr_tensor(
        pattern.starts, pattern.columns, zeros, pattern.shape, check_invariants=False
    )
    torch.sparse.sampled_addmm(entries, left.contiguous(), right.contiguous().T, beta=0, out=entries)
    return entries.values()


class _Gather(Kernel):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, by_node: Tensor, by_row: bool) -> Tensor:
        ctx.pattern, ctx.by_row, ctx.nodes = pattern, by_row, len(by_node)
        return by_node.index_select(0, pattern.rows if by_row else pattern.columns)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, None]:
        if ctx.by_row:
            sums = ctx.pattern.reduce_rows(grad)
            only_send = ctx.nodes - ctx.pattern.shape[0]  # such nodes are in `nearby.py` alone
            return None, pad(sums, (0, only_send)) if only_send else sums, None
        transposed, order = ctx.pattern.transposed
        return None, transposed.reduce_rows(grad.index_select(0, order)), None


class _RowSoftmax(Kernel):
    @staticmethod
    def forward(ctx: Any, edges: Edges, score: Tensor) -> Tensor:
        weights = edges.softmax(score.detach())
        if weights is edges.uniform:  # autograd would take the shared tensor for its own
            weights = weights.clone()
        ctx.pattern = edges.pattern
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        pattern, (weights,) = ctx.pattern, ctx.saved_tensors
        weighted = weights * grad
        return None, weighted.addcmul_(weights, pattern.spread(pattern.reduce_rows(weighted)), value=-1)


def _indices(array: np.ndarray, device: torch.device | str) -> Tensor:
    return torch.as_tensor(array.astype(np.int32, copy=False), device=device)

"""Features with few zeros, such as a text encoder's. A dense product is several times faster on those."""

from functools import cached_property

import torch
from scipy import sparse
from torch import Tensor

from slgat_core.data.dataset import is_dense
from slgat_core.models.kernels.dense import matmul
from slgat_core.models.kernels.sparse import Pattern, SparseMatrix


def feature_matrix(features: sparse.csr_array, device: torch.device | str = "cpu") -> SparseMatrix:
    """`features` [N, F] on `device`, in the form that trains fastest."""
    return (DenseMatrix if is_dense(features) else SparseMatrix).of(features, device)


class DenseMatrix(SparseMatrix):
    """A matrix that has a value for every entry, row by row."""

    @classmethod
    def of(cls, matrix: sparse.csr_array, device: torch.device | str = "cpu") -> "DenseMatrix":
        values = torch.as_tensor(matrix.toarray(), dtype=torch.float32, device=device)
        return cls(FullPattern(matrix.shape, device), values.flatten())

    def __matmul__(self, dense: Tensor) -> Tensor:
        return matmul(self.values.view(self.pattern.shape), dense)


class FullPattern(Pattern):
    """Every entry of a matrix. Products do not need its indices, so they are made only if asked for."""

    def __init__(self, shape: tuple[int, int], device: torch.device | str) -> None:
        self.shape = shape
        self.starts = torch.arange(shape[0] + 1, dtype=torch.int32, device=device) * shape[1]

    @cached_property
    def columns(self) -> Tensor:  # type: ignore[override]
        return torch.arange(self.shape[1]).to(self.starts).repeat(self.shape[0])

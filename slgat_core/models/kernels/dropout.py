"""Dropout, as an argument of the forward pass: a model has no training mode to forget to switch off."""

import random
from typing import TypeVar, cast

import numpy as np
import torch
from torch import Tensor

from slgat_core.models.kernels.sparse import SparseMatrix

Matrix = TypeVar("Matrix", bound=Tensor | SparseMatrix)
STARTS = 2**19  # the number of positions in the tape at which a mask can start


class Dropout:
    """Zeroes a share `p` of the values, and scales the rest by 1 / (1 - p). Zeros are left alone.

    Drawing random numbers would cost more than the model does. So one long random tape is drawn once,
    and each mask is a stretch of it from a random start. The entries of a mask are independent, and so
    are the masks that one entry gets.
    """

    def __init__(self, p: float, seed: int = 0, device: torch.device | str = "cpu") -> None:
        self.p = p
        self._rng = np.random.default_rng([seed, 3])
        self._starts = random.Random(f"dropout {seed}")
        self._tape = torch.empty(0, device=device)

    def __call__(self, x: Matrix) -> Matrix:
        if self.p == 0:
            return x
        if isinstance(x, SparseMatrix):
            return cast(Matrix, x.with_values(x.values.mul(self.mask(x.values))))
        return cast(Matrix, x.mul(self.mask(x.contiguous())))

    def mask(self, x: Tensor) -> Tensor:
        size = x.numel()
        if self._tape.numel() < size + STARTS:
            kept = self._rng.random(size + STARTS, dtype=np.float32) >= self.p
            self._tape = torch.as_tensor(kept / np.float32(1 - self.p), device=self._tape.device)
        return self._tape.as_strided(x.shape, x.stride(), self._starts.randrange(STARTS))


NO_DROPOUT = Dropout(0.0)

"""Seeds the global random generators, which stock PyG layers and users' code draw from."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_one_at_a_time = threading.RLock()  # the generators belong to the whole process


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Inside this block, torch, NumPy and `random` start from `seed`. Afterwards they are as they were."""
    devices = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    with _one_at_a_time, torch.random.fork_rng(devices):
        python_state, numpy_state = random.getstate(), np.random.get_state()
        torch.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)

"""How a run uses the machine, so that its numbers and its speed are the same through every interface."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from slgat_core import memory
from slgat_core.errors import InputError


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums are then always taken in one order. More cores are better spent on more runs."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # weight decay leaves tiny numbers, on which a processor crawls
    try:
        with threadpool_limits(1), _reusing_memory():
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


@contextmanager
def _reusing_memory() -> Iterator[None]:
    """glibc hands a large tensor's pages back to the system when it is freed, and every iteration then
    pays to get them again. On a large graph that is a fifth of the time."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8  # the names of mallopt's parameters
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_threshold, 2**25)  # the most that it takes
    libc.mallopt(arena_max, 1)  # a second thread then reuses the first one's memory
    try:
        yield
    finally:
        libc.mallopt(trim_threshold, 2**26)
        libc.malloc_trim(0)


def require(device: str, bytes_needed: int) -> None:
    """Refuse a run that cannot finish, before it starts."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("This run asks for CUDA, and torch finds no CUDA device here.")
    free = torch.cuda.mem_get_info()[0] if device == "cuda" else memory.available_bytes()
    if bytes_needed > free:
        raise InputError(
            f"This run needs about {bytes_needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Choose a narrower model or a smaller graph."
        )

"""Lets one run use a second core. Each piece of work is still done by one thread, in its usual order, so
the numbers are exactly those of one core."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import torch

First = TypeVar("First")
Second = TypeVar("Second")
_helper: ContextVar[ThreadPoolExecutor | None] = ContextVar("helper", default=None)


@contextmanager
def second_core() -> Iterator[ThreadPoolExecutor]:
    """Starts a second thread, which `both` uses inside this block."""
    with ThreadPoolExecutor(1, initializer=_set_up_like_the_first) as helper:
        token = _helper.set(helper)
        try:
            yield helper
        finally:
            _helper.reset(token)


def has_second_core() -> bool:
    """Whether `both` would do its two jobs at once."""
    return _helper.get() is not None


def both(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """The results of two independent parts of a backward pass."""
    helper = _helper.get()
    if helper is None:
        return first(), second()
    other = helper.submit(torch.no_grad()(second))
    return first(), other.result()


def _set_up_like_the_first() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

"""The one cache in memory, shared by every visitor and bounded in bytes."""

import sys
import threading
from collections.abc import Callable, Hashable
from typing import ParamSpec, TypeVar

import cachetools
from cachetools.keys import hashkey

CAP_BYTES = 600 * 2**20
P = ParamSpec("P")
T = TypeVar("T")


def size_of(value: object, seen: set[int] | None = None) -> int:
    """Roughly, the bytes of the arrays and text inside a value."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(nbytes := getattr(value, "nbytes", None), int):
        return nbytes
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], str | int | float):
            return len(value) * sys.getsizeof(value[0])
        return sum(size_of(item, seen) for item in value)
    if isinstance(value, dict):
        return sum(size_of(item, seen) for item in value.values())
    return sys.getsizeof(value) + (size_of(vars(value), seen) if hasattr(value, "__dict__") else 0)


_cache: cachetools.LRUCache[Hashable, object] = cachetools.LRUCache(CAP_BYTES, getsizeof=size_of)
_condition = threading.Condition()  # thirty people asking at once wait for one answer


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """For functions whose hashable arguments fix the answer. Nobody may change what they return."""

    def key(*args: Hashable, **kwargs: Hashable) -> Hashable:
        return hashkey(function, *args, **kwargs)

    return cachetools.cached(_cache, key=key, condition=_condition)(function)


def forget_all() -> None:
    with _condition:
        _cache.clear()

"""How much memory is free, and the one cache in it, shared by every visitor and bounded in bytes."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import cachetools
import psutil
from cachetools.keys import hashkey

CAP_BYTES = 600 * 2**20
_GROUP_FILES = {  # the limit, the use, and the file cache that counts as used: in versions 2 and 1
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
P = ParamSpec("P")
T = TypeVar("T")


def available_bytes(system: Path = Path("/")) -> int:
    """The memory that this process can still take: what the machine has free, or less under the limit of a
    container or a cluster's job. `system` is the root of the file system."""
    return min([psutil.virtual_memory().available, *_room_under_limits(system)])


def _room_under_limits(system: Path) -> Iterator[int]:
    """Linux limits memory by control group. This process's group may have a limit, as may each above it."""
    membership = system / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller in _GROUP_FILES:
            for level in (Path(group), *Path(group).parents):
                folder = system / "sys/fs/cgroup" / controller / level.relative_to("/")
                limit, used, reclaimable = _GROUP_FILES[controller]
                with suppress(OSError, ValueError):  # the group is out of sight, or its limit is "max"
                    room = int((folder / limit).read_text()) - int((folder / used).read_text())
                    counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield room + int(counts.get(reclaimable, 0))


def size_of(value: object, seen: set[int] | None = None) -> int:
    """Roughly, the bytes of the arrays and text in `value`. Objects whose ids are in `seen` count as 0."""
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
    """Empties the cache."""
    with _condition:
        _cache.clear()

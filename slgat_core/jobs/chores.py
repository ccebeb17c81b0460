"""Work that is too slow for a page: a worker does it, and its arrays wait in the cache on disk."""

import os
import pkgutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from slgat_core import files
from slgat_core.errors import DamagedFileError, LabError
from slgat_core.memory import cached
from slgat_core.runs.queue import Job, Lane
from slgat_core.runs.store import Store

VERSION = 1  # raise this whenever a chore gives other arrays

# What each kind calls (with JSON arguments; it returns arrays), and whose workers call it.
KINDS: dict[str, tuple[str, Lane]] = {
    "graph-picture": ("slgat_core.jobs.tasks:graph_picture", "analysis"),
    "call": ("slgat_core.jobs.calls:call", "analysis"),
    "attention-history": ("slgat_core.jobs.tasks:attention_history", "analysis"),
    "read-upload": ("slgat_core.jobs.uploads:read", "analysis"),
}


@dataclass(frozen=True)
class Chore:
    kind: str
    arguments: dict[str, Any]

    @cached_property
    def id(self) -> str:
        return f"{self.kind}-{files.digest(VERSION, self.arguments)}"

    @property
    def path(self) -> Path:
        return files.answers_folder("other") / f"{self.id}.npz"

    def result(self) -> files.Arrays | None:
        """None until it has been done. A damaged result is simply done again."""
        with suppress(DamagedFileError):
            return _read(self.path)
        return None

    def submit(self, store: Store, title: str = "", rank: int = 0) -> Job | None:
        store.queue.submit(
            store.visitor, self.id, KINDS[self.kind][1], self.kind, self.arguments, title, rank
        )
        return store.queue.get(self.id)

    def wait(self, store: Store) -> files.Arrays:
        """The result, from a worker. Never call this in a page."""
        while (arrays := self.result()) is None:
            job = store.queue.get(self.id) or self.submit(store)
            if job and job.state == "failed":
                store.queue.leave(store.visitor, job.id)
                raise LabError(job.error)
            time.sleep(0.02)
        return arrays

    def compute(self) -> files.Arrays:
        return pkgutil.resolve_name(KINDS[self.kind][0])(**self.arguments)

    def do(self) -> files.Arrays:
        """The result, computed in this process if need be."""
        # Others read the file, so a copy in this process's memory is not enough.
        if not self.path.exists() or files.is_damaged(self.path) or (arrays := self.result()) is None:
            arrays = self.compute()
            files.write_arrays(self.path, arrays, durable=False)
        return arrays


@cached
def _read(path: Path) -> files.Arrays:
    arrays = files.read_arrays(path)
    with suppress(OSError):
        os.utime(path)  # so that trimming spares what is in use
    return arrays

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

CACHE_BYTES = 10**9
VERSION = 1  # raise this whenever a chore gives other arrays

# What each kind calls (with JSON arguments; it returns arrays), and whose workers call it.
KINDS: dict[str, tuple[str, Lane]] = {
    "prepare-graph": ("slgat_core.jobs.tasks:prepare_graph", "train"),
    "graph-picture": ("slgat_core.jobs.tasks:graph_picture", "chores"),
    "call": ("slgat_core.jobs.calls:call", "chores"),
    "attention-history": ("slgat_core.jobs.tasks:attention_history", "chores"),
    "read-upload": ("slgat_core.jobs.uploads:read", "chores"),
    "export": ("slgat_core.jobs.downloads:export", "train"),  # may take minutes, as a run does
    "pca": ("slgat_core.jobs.projections:pca", "chores"),
    "pca-of-features": ("slgat_core.jobs.projections:pca_of_features", "chores"),
    "pca-film": ("slgat_core.jobs.projections:pca_film", "chores"),
    "umap-of-features": ("slgat_core.jobs.projections:umap_of_features", "umap"),
    "umap-film": ("slgat_core.jobs.projections:umap_film", "umap"),
    "umap": ("slgat_core.jobs.projections:umap", "umap"),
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
        return files.home() / "cache" / "chores" / f"{self.id}.npz"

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


def trim_cache(cap: int = CACHE_BYTES) -> None:
    """Drop the results that were used longest ago. Any of them can be made again."""
    with suppress(FileNotFoundError):  # another process is trimming too
        kept = 0
        for entry in sorted(
            os.scandir(files.home() / "cache" / "chores"), key=lambda entry: -entry.stat().st_mtime
        ):
            kept += entry.stat().st_size
            if kept > cap:
                Path(entry.path).unlink()

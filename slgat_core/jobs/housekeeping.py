"""Keeps the cache under its cap, and deletes temporary files older than an hour."""

import time
from contextlib import suppress

from slgat_core import files
from slgat_core.jobs import scratch

CACHE_BYTES = 10**9
LEFTOVERS = (
    "*.draft",
    "graphs/*.draft",
    "runs/*/*.draft",
    "cache/**/*.draft",
    "cache/arguments/*",
    "downloads/*/raw/tmp*",
)
STALE_SECONDS = 3600  # no write takes so long


def tidy_up() -> None:
    """One round of housekeeping. It never touches a run or an upload."""
    for step in (_trim_cache, scratch.sweep, _remove_leftovers):
        with suppress(OSError):  # another process is tidying too; the next round gets the rest
            step()


def _trim_cache() -> None:
    """Drops the answers that were used longest ago. Any of them can be computed again."""
    kept = 0
    for path in sorted(files.answers_folder("").glob("*/*.npz"), key=lambda path: -path.stat().st_mtime):
        kept += path.stat().st_size
        if kept > CACHE_BYTES:
            path.unlink()


def _remove_leftovers() -> None:
    for pattern in LEFTOVERS:
        for path in files.home().glob(pattern):
            if path.stat().st_mtime < time.time() - STALE_SECONDS:
                path.unlink()

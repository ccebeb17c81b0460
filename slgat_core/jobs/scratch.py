"""Folders for uploaded files while they are read. One that nobody has used for an hour is removed."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from slgat_core import files

KEEP_SECONDS = 3600


def folder(name: str) -> Path:
    """The path of the scratch folder with this name. It is not made."""
    return _root() / name


def use(path: Path) -> bool:
    """Whether the folder at `path` is still there. If so, it is kept for another hour."""
    with suppress(FileNotFoundError):
        os.utime(path)
    return path.exists()


def sweep() -> None:
    """Removes the folders that nobody has used for an hour."""
    for path in _root().glob("*"):
        if time.time() - path.stat().st_mtime > KEEP_SECONDS:
            shutil.rmtree(path, ignore_errors=True)


def _root() -> Path:
    return files.home() / "scratch"

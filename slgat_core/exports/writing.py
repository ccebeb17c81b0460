"""Writes files into a user's folder, and never replaces one of theirs unasked."""

import filecmp
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from slgat_core import files
from slgat_core.errors import InputError

Content = str | bytes | Callable[[BinaryIO], object]  # a function is given the open file to write to


def write_files(folder: Path, contents: Mapping[str, Content], overwrite: bool = False) -> list[Path]:
    """Writes all of the files or, if one cannot be made, none. Returns their paths.

    Args:
        folder: Where they go. It is made if need be.
        contents: By file name, which may begin with a sub-folder. Text is written as UTF-8.
        overwrite: Whether to replace files that are there. If not, one that differs is an InputError.
    """
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder to write the files to.")
    if folders := [name for name in contents if (folder / name).is_dir()]:
        raise InputError(f"{folder / folders[0]} is a folder, so no file was written.")
    with files.explaining_full_disk(f"The disk of {folder} is full, so no file was written."):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".slgat-", dir=folder) as drafts:
            for name, content in contents.items():
                _write(Path(drafts, name), content)
            differing = [name for name in contents if _differs(folder / name, Path(drafts, name))]
            if differing and not overwrite:
                raise InputError(
                    f"{folder} already has a different {', '.join(differing)}, so no file was written. "
                    "Choose another folder, or replace them with --overwrite (in Python, overwrite=True)."
                )
            for name in contents:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(drafts, name).replace(folder / name)
    return [folder / name for name in contents]


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if callable(content):
            content(file)
        else:
            file.write(content.encode() if isinstance(content, str) else content)


def _differs(path: Path, draft: Path) -> bool:
    return os.path.lexists(path) and not (path.is_file() and filecmp.cmp(path, draft, shallow=False))

"""The files that a run can be taken away as. Each writer's libraries are loaded when it is first used."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from slgat_core.errors import InputError
from slgat_core.exports.writing import write_files
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run

if TYPE_CHECKING:
    from pandas import DataFrame

TABLES = ("predictions", "attention", "embeddings", "metrics")
FILES = (*(f"{table}.{kind}" for table in TABLES for kind in ("csv", "xlsx")), "graph.graphml", "report.html")
NEED_CHECKPOINTS = ("attention", "embeddings")


def available(run: Run) -> list[str]:
    return [name for name in FILES if run.recorded or not name.startswith(NEED_CHECKPOINTS)]


def require_checkpoints(run: Run, wanted: str) -> None:
    if run.spec.model not in NETWORKS:
        raise InputError(f"{run.spec.title} has no {wanted}. Use one of {', '.join(NETWORKS)}.")
    if not run.recorded:
        raise InputError(f"This run was part of a comparison, which keeps no {wanted}. Train it again.")


def table(run: Run, name: str) -> "DataFrame":
    from slgat_core.exports import tables

    if name in NEED_CHECKPOINTS:
        require_checkpoints(run, name)
    return getattr(tables, name)(run)


def write(run: Run, name: str, file: BinaryIO) -> None:
    what, _, kind = name.partition(".")
    if kind == "html":
        from slgat_core.exports.report import report

        file.write(report(run).encode())
    elif kind == "graphml":
        from slgat_core.exports.graphml import write_graphml

        write_graphml(run, file)
    else:
        from slgat_core.exports import spreadsheets

        if kind == "csv":
            spreadsheets.write_csv(table(run, what), file)
        else:
            spreadsheets.write_excel(table(run, what), file, what)


def as_bytes(run: Run, name: str) -> bytes:
    file = io.BytesIO()
    write(run, name, file)
    return file.getvalue()


def save(run: Run, folder: Path, wanted: Sequence[str] = (), overwrite: bool = False) -> list[Path]:
    """Writes a run's files into `folder`, as `write_files` does, and returns their paths. Each of `wanted` is
    a file's name, or either half of it: `predictions`, `csv`. By default, all are written."""
    return write_files(folder, {name: partial(write, run, name) for name in chosen(run, wanted)}, overwrite)


def chosen(run: Run, wanted: Sequence[str]) -> list[str]:
    def matching(word: str, names: Sequence[str]) -> list[str]:
        return [name for name in names if word in (name, *name.split("."))]

    for word in wanted:
        if not (names := matching(word, FILES)):
            raise InputError(f"There is no export {word!r}. Choose from {', '.join(FILES)}.")
        if not matching(word, available(run)):
            require_checkpoints(run, names[0].partition(".")[0])
    found = [name for word in wanted for name in matching(word, available(run))]
    return list(dict.fromkeys(found)) or available(run)

"""The files that a run can be exported as. Each writer's libraries are loaded when it is first used."""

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
    """The names of the files that a finished `run` can give."""
    return [name for name in FILES if not _why_not(run, name.partition(".")[0])]


def _why_not(run: Run, what: str) -> str:
    if what not in NEED_CHECKPOINTS:
        return ""
    if not run.spec.entry.is_network:
        return f"{run.spec.title} has no {what}. Use one of {', '.join(NETWORKS)}."
    if not run.recorded:
        return f"This run was part of a comparison, which keeps no {what}. Train it again."
    if what == "attention" and not run.has_edge_weights():
        return f"{run.spec.title} has no attention: it puts no weights on edges."
    return ""


def table(run: Run, name: str, **options: int | str | None) -> "DataFrame":
    """One of a run's TABLES, by its `name` and `options`. Raises an InputError if it has no such table."""
    from slgat_core.exports import tables

    if refusal := _why_not(run, name):
        raise InputError(refusal)
    return getattr(tables, name)(run, **options)


def write(run: Run, name: str, file: BinaryIO) -> None:
    """Writes the one of a run's FILES with this `name` to an open `file`."""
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
    """The content of the one of a run's FILES with this `name`."""
    file = io.BytesIO()
    write(run, name, file)
    return file.getvalue()


def save(run: Run, folder: Path, wanted: Sequence[str] = (), overwrite: bool = False) -> list[Path]:
    """Writes a run's files into `folder`, as `write_files` does, and returns their paths. Each of `wanted` is
    a file's name, or either half of it: `predictions`, `csv`. By default, all are written."""
    return write_files(folder, {name: partial(write, run, name) for name in _chosen(run, wanted)}, overwrite)


def _chosen(run: Run, wanted: Sequence[str]) -> list[str]:
    def matching(word: str, names: Sequence[str]) -> list[str]:
        return [name for name in names if word in (name, *name.split("."))]

    for word in wanted:
        if not (names := matching(word, FILES)):
            raise InputError(f"There is no export {word!r}. Choose from {', '.join(FILES)}.")
        if not matching(word, available(run)):
            raise InputError(_why_not(run, names[0].partition(".")[0]))
    found = [name for word in wanted for name in matching(word, available(run))]
    return list(dict.fromkeys(found)) or available(run)

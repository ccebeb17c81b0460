"""People's own graphs, from files and from Python objects.

Every format is first turned into tables and matrices (`formats`). From there all share one path: each column
gets a role (`roles`), each matrix a meaning (`matrices`), the ids are made to agree (`real_ids`,
`numbering`), and all is joined into a `Graph` (`assembly`).
What cannot be decided is asked (`UnclearError`).
Importing this package is quick: pandas and NetworkX are loaded when something is read.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from slgat_core.data.graph import Graph
from slgat_core.data.readers.choices import (
    ROLES,
    Choices,
    Column,
    ColumnError,
    Reading,
    Role,
    UnclearError,
    UnusedChoiceError,
)

__all__ = [
    "ROLES",
    "Choices",
    "Column",
    "ColumnError",
    "Reading",
    "Role",
    "UnclearError",
    "UnusedChoiceError",
    "as_graph",
    "read_files",
]

NO_CHOICES = Choices()


def read_files(
    paths: Iterable[str | os.PathLike] | str | os.PathLike, choices: Choices = NO_CHOICES
) -> Reading:
    """Reads one graph from the files, folders or archives at `paths`, given in any order.

    `choices` override convention. If the files can be read in several ways, an `UnclearError` asks which.
    """
    from slgat_core.data.readers import assembly, formats

    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    return assembly.assemble(formats.read(files, choices), choices, formats.title(files))


def as_graph(
    data: Any, label: str | None = None, nodes: Any = None, *, title: str = "Your graph", **choices: Any
) -> Graph:
    """A graph from a PyG `Data`, a NetworkX graph, a table of edges with one of `nodes`, a plain table, or
    a list or dict of matrices.

    `label` names the class column. Other keywords are fields of `Choices`.
    """
    from slgat_core.data.readers import assembly, objects

    if isinstance(data, Graph):
        return data
    chosen = Choices.of(label=label, **choices)
    return assembly.assemble(objects.read(data, nodes, chosen), chosen, title).graph

"""From tables and matrices to a graph and its report."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data import features
from slgat_core.data.graph import Graph
from slgat_core.data.readers import conventions, joining, labels, limits, roles, structure
from slgat_core.data.readers.choices import Choices, ColumnError, Reading
from slgat_core.data.readers.contents import Contents, Field, InputTable
from slgat_core.data.readers.feature_builder import FeatureBuilder
from slgat_core.data.readers.wording import counted, quoted_list
from slgat_core.errors import InputError


def assemble(contents: Contents, choices: Choices, title: str) -> Reading:
    fields = contents.fields  # before joining adds row numbers
    try:
        _check_rows(contents)
        roles.recognise(contents, choices)
        graph, leaking_features = _graph(contents, choices, title)
    except InputError as error:
        refusal = error if isinstance(error, ColumnError) else ColumnError(str(error))
        refusal.columns = tuple(column.shown() for column in fields)
        raise refusal from None
    return Reading(graph, tuple(column.shown() for column in fields), tuple(leaking_features))


def _check_rows(contents: Contents) -> None:
    for table in contents.tables:
        if not len(table):
            what = "edges" if roles.evident_kind(table) == "edges" else "rows"
            raise InputError(f"There are no {what} in {table.file}.")


def _graph(contents: Contents, choices: Choices, title: str) -> tuple[Graph, list[str]]:
    notes = contents.notes
    notes[:0] = map(_described, contents.tables)
    ids = joining.node_ids(contents)
    columns = joining.node_columns(contents.of_kind("nodes"), ids, notes)
    node_labels, class_names = labels.classes(_class_column(columns), notes)
    edge_tables = contents.of_kind("edges")
    edges = joining.edges(edge_tables, ids, notes) if edge_tables else np.empty((0, 2), dtype=np.int64)
    graph = Graph(
        title, edges, sparse.csr_array((len(ids), 0)), node_labels, class_names, tuple(ids.tolist())
    )
    split = labels.own_split(graph, [column for column in columns if column.role == "split"], notes)

    builder = FeatureBuilder(ids, node_labels, choices.numbers_as, notes)
    builder.add_columns(columns)
    for matrix in contents.matrices + [
        joining.long_form(table, notes) for table in contents.of_kind("long form")
    ]:
        builder.add_matrix(matrix)
    values, feature_names = builder.matrix(), builder.names
    if builder.leaking_features:
        notes.append(
            f"Warning: {quoted_list(builder.leaking_features)} gives the class away, almost without fail. If it was made "
            "from the class, ignore that column, or every accuracy will flatter."
        )
    if not edge_tables:
        edges = _nearest_rows(values, choices.neighbours, notes)
    elif not _varies(values):
        values, feature_names = structure.structural_features(graph.adjacency)
        notes.append(structure.NOTE)
    if isolated := len(ids) - np.count_nonzero(np.bincount(edges.ravel())):
        notes.append(f"Kept {counted(isolated, 'isolated node')}, with no edges.")

    sizes = counted(len(ids), "node"), counted(len(edges), "edge"), counted(len(feature_names), "feature")
    summary = f"The graph has {', '.join(sizes)} and {len(class_names)} classes."
    return replace(
        graph,
        edges=edges,
        features=values,
        feature_names=tuple(feature_names),
        names=_names(columns, ids),
        split=split,
        notes=tuple(dict.fromkeys([summary, *notes])),
    ), builder.leaking_features


def _described(table: InputTable) -> str:
    keys = [column for column in table.fields if column.role in ("id", "name", "source", "target", "feature")]
    what = "features in long form" if table.kind == "long form" else table.kind
    sentence = f"Read {counted(len(table), 'row')} of {what} from {table.file}"
    sentence += "" if table.has_header else ", which has no header"
    sentence += "".join(f"; {column.role}: {quoted_list([column.name])}" for column in keys)
    if ignored := [column.name or "row numbers" for column in table.having("ignored")]:
        sentence += f"; ignored: {quoted_list(ignored)}"
    return sentence + "."


def _class_column(columns: list[Field]) -> Field:
    first, *others = (column for column in columns if column.role == "class")
    if others:
        raise InputError(f"Only one column can be the class, not both {first} and {others[0]}.")
    return first


def _names(columns: list[Field], ids: pd.Index) -> tuple[str, ...]:
    """From the first name column that says more than the ids do."""
    for column in sorted(columns, key=lambda column: column.plain_name not in conventions.NAME):
        if column.role == "name":
            names = column.cells.where(column.cells != ids, "")
            if names.ne("").any():
                return tuple(names.tolist())
    return ()


def _varies(values: sparse.csr_array) -> bool:
    return values.nnz > 0 and bool((values.max(axis=0) != values.min(axis=0)).nnz)


def _nearest_rows(values: sparse.csr_array, neighbours: int, notes: list[str]) -> np.ndarray:
    if not _varies(values):
        raise InputError("There are no edges, and no features to make them from. Add a table of edges.")
    rows, width = values.shape
    limits.check("edges", rows * neighbours, f"A graph with {neighbours} neighbours for each row")
    notes.append(f"No table holds edges, so each row is joined to its {min(neighbours, rows - 1)} nearest.")
    mostly_filled = values.nnz > rows * width / 4  # the search is much faster on a dense table
    return features.nearest_neighbour_edges(values.toarray() if mostly_filled else values, neighbours)

"""From tables and matrices to a graph and its report."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data import features
from slgat_core.data.graph import Graph, simple_edges
from slgat_core.data.readers import (
    class_column,
    conventions,
    doubts,
    joining,
    limits,
    matrices,
    numbering,
    own_split,
    roles,
    structure,
)
from slgat_core.data.readers.choices import (
    Choices,
    Column,
    ColumnError,
    Reading,
    UnclearError,
    UnusedChoiceError,
)
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.feature_builder import FeatureBuilder
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError


def assemble(contents: Contents, choices: Choices, title: str) -> Reading:
    """The graph called `title` that `contents` make, by convention except where `choices` say otherwise."""
    _choose_files(contents, choices)
    fields = contents.fields  # as the files have them, before any is added or rewritten
    shown: tuple[Column, ...] = ()
    try:
        _check_rows(contents)
        left_out = roles.recognise(contents, choices)
        shown, fields = tuple(column.shown() for column in fields), []
        graph, leaking_features = _graph(contents, choices, title, left_out)
    except InputError as error:
        refusal = error if isinstance(error, ColumnError) else ColumnError(str(error))
        refusal.columns = shown or tuple(column.shown() for column in fields)
        raise refusal from None
    return Reading(graph, shown, tuple(leaking_features))


def _choose_files(contents: Contents, choices: Choices) -> None:
    """Checks the files that `choices` name, and drops the sheets and arrays that they leave out."""
    files = contents.files
    unwanted = [file for file, holds in choices.holds.items() if holds == "nothing"]
    for name in "holds", "headers", "shift":
        for file in set(getattr(choices, name)) - {*files, *unwanted}:
            message = f"There is no table or matrix {quoted(file)}. The files are {quoted_list(files, 20)}."
            raise UnusedChoiceError(message, {name: {file: None}})
    if unwanted:
        contents.notes.append(f"Left out {quoted_list(unwanted)}, as asked.")
        contents.tables = [table for table in contents.tables if table.file not in unwanted]
        contents.matrices = [matrix for matrix in contents.matrices if matrix.file not in unwanted]


def _check_rows(contents: Contents) -> None:
    for table in contents.tables:
        if not len(table):
            what = "edges" if roles.evident_kind(table) == "edges" else "rows"
            raise InputError(f"There are no {what} in {table.file}.")


def _graph(
    contents: Contents, choices: Choices, title: str, left_out: list[Field]
) -> tuple[Graph, list[str]]:
    notes = contents.notes
    notes[:0] = map(_described, contents.tables)
    joining.check_filled(contents)
    numbering.unify_numbers(contents, choices)
    numbering.check_first_number(contents, choices)
    numbering.number_rows(contents, choices)
    matrices.add_edge_tables(contents)
    ids = joining.all_ids(contents)
    columns = joining.node_columns(contents.of_kind("nodes"), ids, notes)
    of_class = [column for column in columns if column.role == "class"]
    labels, class_names = class_column.read(of_class, ids, contents.tables, choices, notes)
    edge_tables = contents.of_kind("edges")
    edges = joining.edges(edge_tables, ids, notes) if edge_tables else np.empty((0, 2), dtype=np.int64)
    no_features = sparse.csr_array((len(ids), 0))
    graph = Graph(title, edges, no_features, labels, class_names, tuple(ids.tolist()), split_by_id=True)
    split = own_split.read(graph, [column for column in columns if column.role == "split"], notes)
    published = []
    for masks in contents.mask_sets if split else []:
        key = next(key for table, key in contents.having("id") if table.file == masks.file)
        parts = joining.node_columns([InputTable(masks.file, [key, *masks.fields])], ids, [])
        published.append(own_split.read(graph, parts, []))

    builder = FeatureBuilder(ids, labels, choices.numbers_as, notes)
    builder.add_columns(columns)
    contents.matrices += [joining.long_form(table, notes) for table in contents.of_kind("long form")]
    contents.matrices = [matrix for matrix in contents.matrices if matrix.holds == "features"]
    names = _names(columns, ids)
    contents.tables, columns = [], []  # what has been scaled is let go, for it may be large
    while contents.matrices:
        builder.add_matrix(contents.matrices.pop(0))
    values, feature_names = builder.matrix(), builder.names
    if builder.leaking_features:
        notes.append(
            f"Warning: {quoted_list(builder.leaking_features)} gives the class away, almost without fail. "
            "If it was made from the class, ignore that column, or every accuracy will be too high."
        )
    if not edge_tables:
        edges = _nearest_rows(values, choices.neighbours, notes)
    elif not _varies(values):
        if left_out:
            raise UnclearError(
                f"No features are left without {quoted_list([column.name for column in left_out])} in "
                f"{left_out[0].file}, so only the edges would describe a node. How should it be read?",
                doubts.answers_about(left_out),
            )
        if feature_names:
            notes.append(
                f"Warning: {quoted_list(feature_names)} is the same for every node, and is not used."
            )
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
        names=names,
        split=split,
        published_splits=tuple(filter(None, published)),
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


def _names(columns: list[Field], ids: pd.Index) -> tuple[str, ...]:
    """From the first name column that says more than the ids do."""
    for column in sorted(columns, key=lambda column: column.plain_name not in conventions.NAME):
        if column.role == "name":
            names = column.cells.where(column.cells != ids, "")
            if names.ne("").any():
                return tuple(names.tolist())
    return ()


def _varies(values: sparse.csr_array) -> bool:
    """Whether any two rows differ."""
    first = values[[0]]
    if (np.diff(values.indptr) != first.nnz).any():
        return True
    values.sort_indices()
    return any(
        (part.reshape(-1, first.nnz) != part[: first.nnz]).any()
        for part in (values.data, values.indices)
        if first.nnz
    )


def _nearest_rows(values: sparse.csr_array, neighbours: int, notes: list[str]) -> np.ndarray:
    if not _varies(values):
        raise InputError("There are no edges, and no features to make them from. Add a table of edges.")
    rows, width = values.shape
    limits.check("edges", rows * neighbours, f"A graph with {neighbours} neighbours for each row")
    notes.append(f"No table holds edges, so each row is joined to its {min(neighbours, rows - 1)} nearest.")
    # The search breaks ties by position. In a table sorted by class, that would join rows of one class and
    # give the test labels away. So the rows are sorted by their values, and then shuffled.
    rng = np.random.default_rng(0)
    order = np.argsort(values @ rng.random(width), kind="stable")[rng.permutation(rows)]
    mostly_filled = values.nnz > rows * width / 4  # the search is much faster on a dense table
    points = values[order].toarray() if mostly_filled else values[order]
    return simple_edges(order[features.nearest_neighbour_edges(points, neighbours)])

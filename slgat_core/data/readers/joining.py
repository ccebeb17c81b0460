"""Brings every table's rows together by id."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.graph import simple_edges
from slgat_core.data.readers import cells, limits
from slgat_core.data.readers.contents import Contents, Field, InputTable, Matrix
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

_EMPTY = pd.Index([], dtype=str)


def node_ids(contents: Contents) -> pd.Index:
    """Every id that any file names, in an order that owes nothing to the order of rows."""
    keys = [column for column in contents.fields if column.role in ("id", "source", "target")]
    for column in keys:
        limits.check("nodes", len(column.distinct), column.file)
        _check_filled(contents, column)
    ends = _EMPTY.append([column.distinct for column in keys if column.role != "id"]).unique()
    _number_rows(contents, ends)

    described = {column.file: column.distinct for column in contents.fields if column.role == "id"}
    described |= {matrix.file: matrix.ids for matrix in contents.matrices}
    for file, ids in described.items():
        if len(ends) and len(ids) and not cells.among(ids, ends).any():
            raise InputError(
                f"No id in {file} is in the edges. It has {quoted_list(cells.in_order(ids), 3)}, "
                f"and the edges have {quoted_list(cells.in_order(ends), 3)}."
            )
    listed_ids = _EMPTY.append(list(described.values())).unique()
    strangers = ends[~cells.among(ends, listed_ids)]
    limits.check("nodes", len(listed_ids) + len(strangers), "The graph")
    if len(strangers):
        contents.notes.append(
            f"The edges name {counted(len(strangers), 'node')} that no node table has, kept with no class: "
            f"{quoted_list(cells.in_order(strangers))}."
        )
        if alike := int(cells.among(_loosely(strangers), _loosely(listed_ids)).sum()):
            contents.notes.append(
                f"Warning: {alike:,} of them would match a listed node but for letter case, leading zeros or "
                "a decimal point. Ids are compared exactly as written."
            )
        for column in keys:
            if not cells.among(column.distinct, listed_ids).any():
                contents.notes.append(
                    f"Warning: no node table has any {column.role} in {column}. Check its role."
                )
    return cells.in_order(listed_ids.append(strangers))


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.str.normalize("NFKC").str.lower().str.replace(r"^0+|\.0+$", "", regex=True)


def _check_filled(contents: Contents, column: Field) -> None:
    if column.filled < len(column.cells):
        place = int(np.argmax(column.cells == ""))
        table = next(table for table in contents.tables if column in table.fields)
        row = ", ".join(other.cells.iloc[place] for other in table.fields)
        raise InputError(f"Data row {place + 1:,} of {column.file} has no {column.role}: {quoted(row)}.")


def _number_rows(contents: Contents, ends: pd.Index) -> None:
    """Ids for the tables and matrices that have none."""
    tables = contents.of_kind("nodes")
    id_columns = [column for table in tables for column in table.having("id")]

    def ids_for(file: str, count: int) -> pd.Index:
        limits.check("nodes", count, file)
        named = ends.append([column.distinct for column in id_columns]).unique()
        for first in 0, 1:
            numbers = pd.Index(np.arange(first, first + count).astype(str), dtype=str)
            if not len(named) or (
                cells.among(named, numbers).all() and (named == str(count if first else 0)).any()
            ):
                contents.notes.append(
                    f"{file} has no ids, so its rows are nodes {first}, {first + 1} and so on."
                )
                for column in id_columns:
                    if len(column.cells) == count and (column.cells != numbers).any():
                        contents.notes.append(
                            f"Warning: {column.file} lists the nodes in another order. "
                            f"If {file} follows that order, give it a column of ids."
                        )
                return numbers
        if len(id_columns) == 1 and len(id_columns[0].cells) == count:
            contents.notes.append(
                f"{file} has no ids, so its rows are matched in order to {id_columns[0].file}."
            )
            return pd.Index(id_columns[0].cells)
        raise InputError(f"{file} has no id column, and its {count:,} rows do not match the nodes. Add one.")

    for table in tables:
        if not table.first("id"):
            table.fields.append(Field(table.file, "row", pd.Series(ids_for(table.file, len(table))), "id"))
    for matrix in contents.matrices:
        if matrix.ids is None:
            matrix.ids = ids_for(matrix.file, matrix.values.shape[0])


def edges(tables: list[InputTable], ids: pd.Index, notes: list[str]) -> np.ndarray:
    pairs = np.concatenate(
        [
            np.column_stack([table.having(end)[0].places(ids) for end in ("source", "target")])
            for table in tables
        ]
    )
    simple = simple_edges(pairs)
    limits.check("edges", len(simple), "The graph")
    loops = np.count_nonzero(pairs[:, 0] == pairs[:, 1])
    if not len(simple):
        raise InputError(f"There are no edges{' but self-loops' * bool(loops)} in {tables[0].file}.")
    notes.append("Edges are undirected: any direction is dropped.")
    if loops:
        notes.append(f"Removed {counted(loops, 'self-loop')}.")
    if repeats := len(pairs) - loops - len(simple):
        notes.append(f"Merged {counted(repeats, 'duplicate edge')}, counting those that run the other way.")
    for column in (column for table in tables for column in table.having("weight")):
        weights = column.numbers(strict=False)
        if (weights[~np.isnan(weights)] != 1).any():
            notes.append(f"The weights in {column.file} are dropped: every edge counts the same.")
        if weak := np.count_nonzero(weights <= 0):
            notes.append(f"Kept {counted(weak, 'edge')} of negative or zero weight as ordinary edges.")
    return simple


def node_columns(tables: list[InputTable], ids: pd.Index, notes: list[str]) -> list[Field]:
    """The node tables' columns with one cell for each of `ids`, sorted by name. Namesakes become one."""
    merged: dict[tuple, Field] = {}
    for table in tables:
        rows = _rows(table, ids, notes)
        spellings = Counter(column.name.casefold() for column in table.fields)
        for column in table.fields:
            if column.role in ("id", "ignored"):
                continue
            if rows is not None:
                column = replace(
                    column, cells=pd.Series(column.cells.array.take(rows, allow_fill=True, fill_value=""))
                )
            if column.role in ("class", "category"):  # a column with blanks is saved as 1.0, 2.0
                column = replace(
                    column, cells=column.cells.str.replace(r"^(-?\d+)(\.0+|,00?)$", r"\1", regex=True)
                )
            name = column.name if spellings[column.name.casefold()] > 1 else column.name.casefold()
            key = (column.role, name, table.has_header or table.file)
            merged[key] = _combined(merged[key], column, ids, notes) if key in merged else column
    names = cells.in_order([column.name for column in merged.values()])
    return sorted(merged.values(), key=lambda column: names.get_loc(column.name))


def _rows(table: InputTable, ids: pd.Index, notes: list[str]) -> np.ndarray | None:
    """The table's row for each id, or -1. None if the rows are in that order already."""
    key = table.having("id")[0]
    if not key.is_unique:
        used = pd.DataFrame(
            dict(enumerate(column.cells for column in table.fields if column.role != "ignored"))
        )
        if len(clashes := key.cells[key.cells.duplicated() & ~used.duplicated()]):
            raise InputError(f"{table.file} has different rows with the id {quoted(clashes.min())}.")
        notes.append(f"Dropped {counted(len(table) - len(key.distinct), 'repeated row')} in {table.file}.")
    rows = np.full(len(ids), -1)
    rows[key.places(ids)] = np.arange(len(table))
    return None if len(table) == len(ids) and np.array_equal(rows, np.arange(len(ids))) else rows


def _combined(first: Field, second: Field, ids: pd.Index, notes: list[str]) -> Field:
    clashes = ids[((first.cells != second.cells) & (first.cells != "") & (second.cells != "")).to_numpy()]
    if len(clashes):
        disagreement = f"{first} and in {second.file} disagree about {quoted_list(clashes, 3)}."
        if first.role in ("class", "split"):
            raise InputError(disagreement)
        notes.append(f"{disagreement} The first is used.")
    return replace(first, cells=first.cells.where(first.cells != "", second.cells))


def long_form(table: InputTable, notes: list[str]) -> Matrix:
    """Rows of id, feature and value as a matrix. A pair that is not listed is zero."""
    node, feature, value = table.having("id")[0], table.having("feature")[0], table.first("value")
    if feature.filled < len(table) or (value and not value.is_numeric):
        raise InputError(f"Each row of {table.file} needs a feature, and a number as its value.")
    names = cells.in_order(feature.distinct)
    entries = pd.Series(value.numbers() if value else np.ones(len(table)))
    means = entries.groupby(
        node.places(node.distinct).astype(np.int64) * len(names) + feature.places(names)
    ).mean()
    if repeats := len(entries) - len(means):
        notes.append(f"Merged {counted(repeats, 'repeated value')} in {table.file} by taking the mean.")
    places = np.divmod(means.index.to_numpy(), len(names))
    values = sparse.csr_array((means.to_numpy(), places), shape=(len(node.distinct), len(names)))
    return Matrix(table.file, values, node.distinct, names.tolist(), is_words=value is None)

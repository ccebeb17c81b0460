"""Brings every table's rows together by id."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.graph import simple_edges
from slgat_core.data.readers import cells, edge_columns, limits
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import Field, ListField
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError


def all_ids(contents: Contents) -> pd.Index:
    """Every id that any file of `contents` names, in an order that owes nothing to the order of rows."""
    keys = [column for _, column in contents.having("id", "source", "target")]
    ends = cells.union([column.distinct for column in keys if column.role != "id"])
    described = {column.file: column.distinct for column in contents.fields if column.role == "id"}
    described |= {matrix.file: matrix.ids for matrix in contents.matrices}
    for file, ids in described.items():
        if len(ends) and len(ids) and not cells.among(ids, ends).any():
            raise InputError(
                f"No id in {file} is in the edges. It has {quoted_list(cells.in_order(ids), 3)}, "
                f"and the edges have {quoted_list(cells.in_order(ends), 3)}."
            )
    listed_ids = cells.union(list(described.values()))
    strangers = ends[~cells.among(ends, listed_ids)]
    limits.check("nodes", len(listed_ids) + len(strangers), "The graph")
    if len(strangers):
        contents.notes.append(
            f"The edges name {counted(len(strangers), 'node')} that no node table has, kept with no class: "
            f"{quoted_list(cells.in_order(strangers))}."
        )
        if alike := int(cells.among(_loosely(strangers), _loosely(listed_ids)).sum()):
            contents.notes.append(
                f"Warning: {alike:,} of them would match a listed node but for letter case or leading zeros. "
                "Ids are compared as they are written."
            )
        for column in keys:
            if not cells.among(column.distinct, listed_ids).any():
                contents.notes.append(
                    f"Warning: no node table has any {column.role} in {column}. Check its role."
                )
    return cells.in_order(listed_ids.append(strangers))


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.str.normalize("NFKC").str.lower().str.replace(r"^0+", "", regex=True)


def check_filled(contents: Contents) -> None:
    """Refuses a row of `contents` that lacks its id, or one end of its edge."""
    for table, column in contents.having("id", "source", "target"):
        limits.check("nodes", column.kinds, column.file)
        if column.filled < len(column):
            place = int(np.argmin(column.is_filled))
            row = ", ".join(other.cells.iloc[place] for other in table.fields[:20])
            raise InputError(f"Data row {place + 1:,} of {column.file} has no {column.role}: {quoted(row)}.")


def _pairs(table: InputTable, ids: pd.Index, notes: list[str]) -> np.ndarray:
    pairs = np.column_stack([table.having(end)[0].places(ids) for end in ("source", "target")])
    if (column := table.first("weight")) is None:
        return pairs
    weights = column.numbers(strict=False)
    absent = edge_columns.are_zero(column)
    if column.is_numeric and np.isnan(weights).any() and edge_columns.lists_every_pair(table):
        absent = absent | np.isnan(weights)
    if absent.any():
        notes.append(f"A weight of zero is no edge: left out {counted(absent.sum(), 'row')} by {column}.")
    if (weights[~absent & ~np.isnan(weights)] != 1).any():
        notes.append(f"The weights in {column.file} are dropped: every edge counts the same.")
    if negative := np.count_nonzero(weights < 0):
        notes.append(f"Kept {counted(negative, 'edge')} of negative weight as ordinary edges.")
    return pairs[~absent]


def edges(tables: list[InputTable], ids: pd.Index, notes: list[str]) -> np.ndarray:
    """The simple edges in `tables`, as places in `ids`."""
    pairs = np.concatenate([_pairs(table, ids, notes) for table in tables])
    simple = simple_edges(pairs)
    limits.check("edges", len(simple), "The graph")
    loops = np.count_nonzero(pairs[:, 0] == pairs[:, 1])
    if not len(simple):
        why = "but self-loops" if loops else "of a weight other than zero"
        raise InputError(f"There are no edges {why} in {tables[0].file}.")
    notes.append("Edges are undirected: any direction is dropped.")
    if loops:
        notes.append(f"Removed {counted(loops, 'self-loop')}.")
    if repeats := len(pairs) - loops - len(simple):
        notes.append(f"Merged {counted(repeats, 'duplicate edge')}, counting those that run the other way.")
    if len(ids) > 10 and len(simple) > 0.45 * len(ids) * (len(ids) - 1):
        notes.append(
            "Warning: nearly every pair of nodes is joined. Leave out the weak pairs, or give them weight 0."
        )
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
                column = column.take(rows)
            if column.role in ("class", "category") and not column.as_ids.equals(column.distinct):
                column = column.mapped(column.distinct, column.as_ids)  # one with blanks is saved as 1.0, 2.0
            name = column.name if spellings[column.name.casefold()] > 1 else column.name.casefold()
            key = (column.role, name, (table.has_header and not isinstance(column, ListField)) or table.file)
            merged[key] = _combined(merged[key], column, ids, notes) if key in merged else column
    names = cells.in_order([column.name for column in merged.values()]).tolist()
    places = {name: place for place, name in enumerate(names)}
    return sorted(merged.values(), key=lambda column: places[column.name])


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
    return first.with_cells(first.cells.where(first.cells != "", second.cells))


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

"""Matrices of edges that were saved as tables: an adjacency matrix, or an `edge_index`."""

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.matrices import SMALLEST
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError


def add_edge_index(contents: Contents, file: str, rows: list[pd.Series], choices: Choices) -> bool:
    """Whether the `rows` of text in `file` have an edge in each column, as PyG's `edge_index` does: the
    sources, the targets and perhaps the weights. If so, and `choices` allow, they are added to `contents`."""
    if not 2 <= len(rows) <= 4 or len(rows[0]) < 6 or choices.holds.get(file, "edges") != "edges":
        return False
    if conventions.KNOWN.intersection(map(conventions.plain, rows[0].iloc[1:20])):  # a short table's header
        return False
    if rows[0].iloc[0] == "" or conventions.has_ends([row.iloc[0] for row in rows]):  # the rows have names
        rows = [row.iloc[1:] for row in rows]
    if len(rows) > 2 and conventions.counts_off(rows[0].iloc[:1000].tolist()):  # the columns have numbers
        rows = rows[1:]
    sources, targets = (Field(file, "", row) for row in rows[:2])
    if (
        len(rows) > 3
        or sources.has_fractions
        or targets.has_fractions
        or len(sources.distinct.union(targets.distinct)) < 3
    ):
        return False
    if len(sources) != len(targets):
        raise InputError(f"{file} has {len(sources):,} cells in one line and {len(targets):,} in the next.")
    contents.notes.append(f"{file} has an edge in each column.")
    contents.add_edges(file, *rows)
    return True


def add_labelled(
    contents: Contents, file: str, first: list[str], columns: list[Field], is_adjacency: bool
) -> bool:
    """Whether `columns` are a matrix whose `first` row and first column name the same nodes, in any order.

    If so, it is added to `contents`, and any other columns become a table of nodes. Unless it is known that
    it `is_adjacency`, its values will decide.
    """
    side = columns[0].without_first()
    if not SMALLEST <= len(side) < 2 * len(columns) or not side.could_be_id:
        return False
    rows, top = side.distinct, pd.Index(first[1:], dtype=str)
    if cells.among(rows, top).mean() <= 0.5:
        rows, top = side.as_ids, cells.whole_numbers(top.str.removeprefix("X"))  # R writes X1 for 1
    is_node = cells.among(top, rows)
    # pandas numbers the rows and the columns of any table.
    is_chance = cells.are_integers(top[is_node]) and not (
        is_adjacency or is_node.sum() == len(top) == len(rows)
    )
    if is_chance or is_node.sum() <= len(rows) / 2 or not (top.is_unique and rows.is_unique):
        return False
    others = [columns[place + 1].without_first() for place in np.flatnonzero(~is_node)]
    for column, name in zip(others, top[~is_node], strict=True):
        column.name = name
    if all(column.is_numeric and column.plain_name not in conventions.KNOWN for column in others):
        others, is_node = (
            [],
            np.ones(len(top), dtype=bool),
        )  # `crosstab` gives no row to a node that is only a target
    if (values := _numbers([columns[place + 1] for place in np.flatnonzero(is_node)], top=1)) is None:
        raise InputError(
            f"{file} looks like an adjacency matrix, which must hold only numbers, but has words in it."
        )
    top = top[is_node]
    if rows[-1] == top[-1] and conventions.plain(top[-1]) in ("all", *conventions.TOTAL) and not others:
        values, rows, top = values[:-1, :-1], rows[:-1], top[:-1]
    elif conventions.plain(rows[-1]) in conventions.TOTAL and rows[-1] not in top and not others:
        values, rows = values[:-1], rows[:-1]
    ids, links = cells.union([rows, top]), sparse.coo_array(values)
    if len(odd := rows.symmetric_difference(top)):
        contents.notes.append(
            f"Warning: in {file}, {quoted_list(odd)} has only a row or only a column, and is read as a node."
        )
    places = links.row, ids.get_indexer(top)[links.col]
    square = sparse.csr_array((links.data, places), shape=(len(ids), len(ids)))
    contents.matrices.append(Matrix(file, square, ids, holds="adjacency" if is_adjacency or others else None))
    if others:
        contents.tables.append(
            InputTable(file, [Field(file, first[0], pd.Series(rows), "id"), *others], "nodes")
        )
    return True


def add_square(
    contents: Contents, file: str, first: list[str], columns: list[Field], is_adjacency: bool
) -> bool:
    """As `add_labelled`, for a square whose columns are in the order of its rows. It may have ids above it,
    beside it, or nowhere."""
    extra = len(columns[0]) - len(columns)  # 1 for headings alone, -1 for a column of ids alone
    if abs(extra) > 1 or len(columns) < SMALLEST or conventions.has_ends(first):
        return False
    if not is_adjacency and any(conventions.plain(cell) in conventions.CLASS for cell in first[1:]):
        return False
    has_both = extra == 0 and columns[0].without_first().could_be_id and len(set(first)) == len(first)
    top, left = int(has_both or extra == 1), int(has_both or extra == -1)
    ids = pd.Index(columns[0].cells[top:] if left else first, dtype=str) if top or left else None
    if (ids is not None and not ids.is_unique) or (values := _numbers(columns[left:], top)) is None:
        return False
    if top and not left and conventions.counts_off(first):  # V1, V2 and the like name no node
        ids = None
    contents.matrices.append(
        Matrix(file, sparse.csr_array(values), ids, holds="adjacency" if is_adjacency else None)
    )
    return True


def _numbers(columns: list[Field], top: int) -> np.ndarray | None:
    """The `columns` below row `top`, with zero for a gap. None if they hold a word."""
    values = np.empty((len(columns[0]) - top, len(columns)), dtype=np.float32)
    for place, column in enumerate(columns):
        numbers = column.numbers(strict=False)[top:]
        words = np.isnan(numbers) & column.is_filled[top:]
        if words.any() and not column.cells[top:][words].str.lower().isin(cells.GAPS).all():
            return None
        values[:, place] = np.nan_to_num(numbers)
    return values

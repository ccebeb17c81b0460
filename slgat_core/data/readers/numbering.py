"""Makes the files agree on the nodes' numbers: 3 or 3.0, from 0 or from 1, and rows that have no ids."""

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, limits
from slgat_core.data.readers.choices import Choices, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import Field
from slgat_core.errors import InputError


def unify_numbers(contents: Contents, choices: Choices) -> None:
    """Writes 3.0 as 3, except where a node table that has other ids too spells it so. Applies any shift."""
    ids = [column for _, column in contents.having("id")]
    mixed = [column for column in ids if not (cells.are_integers(column.as_ids) and column.as_ids.is_unique)]
    kept = cells.union([column.distinct for column in mixed])
    for table, column in contents.having("id", "source", "target"):
        texts = column.as_ids.where(~cells.among(column.distinct, kept), column.distinct)
        if (shift := choices.shift.get(table.file)) and cells.are_integers(texts):
            texts = (texts.astype(np.int64) + shift).astype(str)
            contents.notes.append(f"Added {shift} to each node number in {table.file}.")
        if not texts.equals(column.distinct):
            table.swap(column, column.mapped(column.distinct, texts))
    for matrix in contents.matrices:
        if matrix.ids is not None:
            matrix.ids = cells.whole_numbers(matrix.ids).where(~cells.among(matrix.ids, kept), matrix.ids)


def check_first_number(contents: Contents, choices: Choices) -> None:
    """Asks if the edges seem to count the nodes from 1 and a node table from 0, or the other way round."""
    ends = contents.linked
    if not len(ends) or not cells.are_integers(ends):
        return
    keys = [(table, key) for table, key in contents.having("id") if cells.are_integers(key.distinct)]
    numbers, edges = ends.astype(np.int64).to_numpy(), (contents.of_kind("edges") or contents.adjacencies)[0]
    for table, key in keys:
        listed = key.distinct.astype(np.int64).to_numpy()
        shift = 1 if 0 in numbers else -1
        # The edges' own file says how they count, so then it is the table that must change.
        are_settled = isinstance(edges, Matrix) or any(
            other.hits(ends) == len(ends) for _, other in keys if other is not key
        )
        file, sign = (table.file, -1) if are_settled else (edges.file, 1)
        if file in choices.shift or (shift == 1 and 0 in listed) or min(numbers.min(), listed.min()) < 0:
            continue
        fits_better = np.isin(numbers + shift, listed).all() and not np.isin(numbers, listed).all()
        if fits_better or (isinstance(edges, InputTable) and _agrees_better(edges, table, key, shift)):
            raise UnclearError(
                f"The edges in {edges.file} name nodes {numbers.min()} to {numbers.max()}, and "
                f"{table.file} has {listed.min()} to {listed.max()}. "
                "Is one numbered from 1, and the other from 0?",
                {
                    f"Yes, node 1 in the edges is node {1 + shift} in the table": {
                        "shift": {file: sign * shift}
                    },
                    "No, a number means the same node in both": {"shift": {file: 0}},
                },
            )


def _agrees_better(edges: InputTable, table: InputTable, key: Field, shift: int) -> bool:
    """Whether, with `shift`, edges stay within a class far more often than without, and than by chance."""
    if len(table.having("class")) != 1 or not key.is_unique:
        return False
    column = table.having("class")[0]
    labels, listed = np.append(column.places(column.distinct), -1), key.distinct.astype(np.int64)
    ends = [edges.having(end)[0].numbers(strict=False) for end in ("source", "target")]

    def within_class(by: int) -> np.ndarray:
        first, second = (labels[listed.get_indexer(nodes + by)] for nodes in ends)
        return (first == second)[(first >= 0) & (second >= 0)]

    shifted, unshifted = within_class(shift), within_class(0)
    if min(len(shifted), len(unshifted)) < 20:
        return False
    chance = ((np.bincount(labels[labels >= 0]) / column.filled) ** 2).sum()
    # Twice the reciprocal root is at least four standard errors.
    return shifted.mean() - max(unshifted.mean(), chance) > max(0.1, 2 / np.sqrt(len(shifted)))


def number_rows(contents: Contents, choices: Choices) -> None:
    """Gives ids to the tables and matrices that have none. All of those list the same nodes, in one order."""
    tables = [table for table in contents.of_kind("nodes") if not table.first("id")]
    bare = [matrix for matrix in contents.matrices if matrix.ids is None]
    counts = {matrix.file: matrix.values.shape[0] for matrix in bare} | {t.file: len(t) for t in tables}
    if not counts:
        return
    (file, count), *_ = counts.items()
    limits.check("nodes", count, file)
    orders, agree = _orders(contents, count), len(set(counts.values())) == 1
    expected = {len(contents.linked), *counts.values(), *(key.kinds for _, key in contents.having("id"))}
    for table in tables if len(counts) == 1 or not (agree and orders) else []:
        first = table.fields[0].cells[0]  # pandas heads a lone column 0, and other programs count its rows
        is_open = not (
            table.has_header or table.is_array or len(table.fields) > 2 or table.file in choices.headers
        )
        if is_open and len(table) - 1 in expected and first in ("0", str(len(table) - 1)):
            raise UnclearError(
                f"{table.file} has one row more than there are nodes. Is its first line a header?",
                {
                    "Yes, skip it": {"headers": {table.file: True}},
                    "No, keep it": {"headers": {table.file: False}},
                },
            )
    if not (orders and agree):
        sizes = ", ".join(f"{rows:,} rows of {file}" for file, rows in counts.items())
        raise InputError(f"There are no ids, and the {sizes} do not match the nodes. Add a column of ids.")
    words, ids = orders.get(choices.row_order or "") or next(iter(orders.values()))
    if choices.row_order not in orders and not all(ids.equals(other) for _, other in orders.values()):
        raise UnclearError(
            f"{file} has no ids, and its rows could be in more than one order. Which nodes are they?",
            {f"They are {words}": {"row_order": name} for name, (words, _) in orders.items()},
        )
    contents.notes += [f"{file} has no ids, so its rows are {words}." for file in counts]
    for table in tables:
        table.fields.append(Field(table.file, "row", pd.Series(ids), "id"))
    for matrix in bare:
        matrix.ids = ids


def _orders(contents: Contents, count: int) -> dict[str, tuple[str, pd.Index]]:
    """Which nodes `count` rows could be, by their name in `Choices.row_order`: some words, and the ids."""
    given = {key.file: pd.Index(key.cells) for table, key in contents.having("id") if table.kind == "nodes"}
    given |= {matrix.file: matrix.ids for matrix in contents.matrices if matrix.ids is not None}
    named, orders = cells.union([contents.linked, *given.values()]), {}
    for first in (0, 1) if len(named) else (0,):
        numbers = pd.Index(np.arange(first, first + count).astype(str), dtype=str)
        if cells.among(named, numbers).all():
            orders[f"from-{first}"] = f"nodes {first}, {first + 1} and so on", numbers
    as_long = [(file, ids) for file, ids in given.items() if len(ids) == count]
    if as_long and (orders or all(ids.equals(as_long[0][1]) for _, ids in as_long)):
        orders["table"] = f"matched in order to {as_long[0][0]}", as_long[0][1]
    return orders

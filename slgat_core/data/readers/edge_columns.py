"""Which table holds the edges, and which two of its columns are their ends."""

from itertools import combinations

import numpy as np
import pandas as pd

from slgat_core.data.graph import simple_edges
from slgat_core.data.readers import cells, conventions, lists, matrices, own_split
from slgat_core.data.readers.choices import Choices, Role, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.fields import Field, ListField
from slgat_core.data.readers.wording import quoted, quoted_list
from slgat_core.errors import InputError


def named_ends(table: InputTable) -> list[Field]:
    """The two columns of `table` whose headings say that they are the ends of edges, or none."""
    by_name = {column.plain_name: column for column in table.having(None)}
    return next(([by_name[a], by_name[b]] for a, b in conventions.ENDS if a in by_name and b in by_name), [])


def find_table(contents: Contents, choices: Choices) -> None:
    """No heading tells, so go by a file's name, or look for two leading columns that both hold ids."""
    alone = len(contents.tables) + len(contents.matrices) == 1
    tables = [table for table in contents.tables if table.file not in choices.holds]
    named = [table for table in tables if conventions.kind_of_file(table.file) == "edges"]
    named = [table for table in named if not (alone or table.first("class"))]
    named = [table for table in named if not table.first("id") or _holds_neighbours(table)]
    possible = [table for table in contents.of_kind(None) if _could_be_edges(table, contents, alone)]
    found = named or [table for table in possible if not _open(table)[0].is_unique] or possible
    if len(found) > 1:
        raise matrices.which_holds_edges([table.file for table in found], "edges")
    for table in found:
        table.kind = "edges"
    if not (found or alone) and (unclear := [table.file for table in tables if _holds_neighbours(table)]):
        raise matrices.which_holds_edges(unclear, "edges")


def _is_nearly_square(table: InputTable) -> bool:
    return len(table.fields) > 8 and abs(len(table) - len(table.fields)) < 4


def _not_a_square(table: InputTable) -> InputError:
    """The refusal of a `table` that was meant for an adjacency matrix."""
    words = (column.distinct[~cells.are_numbers(column.distinct)] for column in table.fields[1:50])
    word = next((f", and holds {quoted(texts[0])}" for texts in words if len(texts)), "")
    return InputError(
        f"{table.file} has {len(table):,} rows and {len(table.fields):,} columns{word}. An adjacency matrix "
        "must be square and hold only numbers, with any ids in its first row and first column."
    )


def _holds_neighbours(table: InputTable) -> bool:
    """Whether it has, beside each id, a list of other ids."""
    if len(table.fields) != 2 or not lists.holds_lists(table.fields[1]):
        return False
    items = lists.items_of(table.fields[1])[0]
    texts = items.distinct if isinstance(items, Field) else pd.Index(cells.as_text(np.unique(items)))
    return len(texts) > 2 and cells.among(texts, table.fields[0].distinct).mean() > 0.9


def find_columns(table: InputTable, contents: Contents) -> None:
    """Gives the edge `table` of `contents` its source, its target and any weight."""
    if _is_nearly_square(table) and not (named_ends(table) or table.first("source")):
        raise _not_a_square(table)
    if (isinstance(table.fields[-1], ListField) and len(table.fields) == 2) or _holds_neighbours(table):
        items, lengths = lists.items_of(table.fields[1])
        targets = items.cells if isinstance(items, Field) else cells.as_text(items)
        sources = table.fields[0].take(np.repeat(np.arange(len(table)), lengths))
        table.fields = [sources, table.fields[1].with_cells(targets)]
        table.fields[0].role = table.fields[1].role = None
    wanted: list[Role] = [end for end in ("source", "target") if not table.first(end)]
    found = named_ends(table) or [column for column in table.having(None) if column.plain_name in wanted]
    if len(found) != len(wanted):
        found = _open(table)
        if 0 < len(wanted) < len(found):
            _check_first(table, found, wanted, contents)
    for role, column in zip(wanted, found, strict=False):
        column.role = role
    if len(found) >= len(wanted) and not table.first("weight"):
        _find_weight(table)
    for column in table.having(None):
        column.role = "ignored"


def _find_weight(table: InputTable) -> None:
    """The column named so, or the one amount in a melted matrix. Any other with zeros is asked about."""
    columns = _open(table)
    named = [column for column in columns if conventions.is_weight(column.name) or not table.has_header]
    amounts = [column for column in columns if column.is_numeric or own_split.is_mask(column)]
    if named or not amounts:
        found = named[:1]
    elif lists_every_pair(table):
        found = amounts
    else:
        found = [column for column in amounts if not conventions.is_no_weight(column.name)]
        found = [column for column in found if are_zero(column).mean() > 0.05 and column.kinds > 1]
    if len(found) == 1 and (named or lists_every_pair(table)):
        found[0].role = "weight"
    elif found:
        answers = {f"Zero in {quoted(column.name)}": {"roles": {column.key: "weight"}} for column in found}
        answers["None: every row is an edge"] = {"roles": {column.key: "ignored" for column in found}}
        raise UnclearError(
            f"Some rows of {table.file} may be no edges. Which column is zero for no edge?", answers
        )


def are_zero(weights: Field) -> np.ndarray:
    """Whether each of `weights` is zero, false or no."""
    if weights.is_numeric:
        return weights.numbers(strict=False) == 0
    return weights.cells.str.lower().isin(own_split.NO - {""}).to_numpy()


def lists_every_pair(table: InputTable) -> bool:
    """Whether the edge `table` has a row for nearly each pair of its nodes, as a melted matrix does."""
    ends = table.having("source") + table.having("target")
    if len(table) < 10 or any(len(table) < 0.45 * column.kinds * (column.kinds - 1) for column in ends):
        return False
    nodes = cells.union([column.distinct for column in ends])
    pairs = simple_edges(np.column_stack([column.places(nodes) for column in ends]))
    return len(pairs) > 0.45 * len(nodes) * (len(nodes) - 1)


def _open(table: InputTable) -> list[Field]:
    """The columns with no role yet, other than row numbers."""
    return [
        column
        for column in table.having(None)
        if not (column.plain_name in conventions.ROW_NUMBER and column.is_unique)
    ]


def _ids_elsewhere(table: InputTable, contents: Contents) -> pd.Index:
    return cells.union(
        [
            column.as_ids
            for other in contents.tables
            if other is not table
            for column in other.fields[:3]
            if not column.has_fractions
        ]
    )


def _could_be_edges(table: InputTable, contents: Contents, alone: bool) -> bool:
    pair = _open(table)[:2]
    if len(pair) < 2 or any(column.has_fractions or column.filled < len(table) for column in pair):
        return False
    if (alone and table.has_header) or (len(table.fields) > 4 and not table.has_header):
        return False
    if all(column.kinds <= 2 for column in pair):  # a matrix of zeros and ones
        return False
    return cells.among(pair[1].as_ids, pair[0].as_ids.append(_ids_elsewhere(table, contents))).mean() >= 0.5


def _check_first(table: InputTable, columns: list[Field], wanted: list[Role], contents: Contents) -> None:
    """The first of several `columns` are taken for the `wanted` ends, unless the values speak against it."""

    def holds(column: Field, ids: pd.Index) -> bool:
        return column.hits(ids) > 0.9 * column.kinds

    ids, last, count = _ids_elsewhere(table, contents), columns[-1], len(wanted)
    if not table.has_header and last.filled < len(table) and holds(last, ids.append(columns[0].as_ids)):
        raise InputError(
            f"Cannot read {table.file}, which seems to hold an adjacency list or half a matrix. "
            "Give a table with a row for each edge, and the columns source and target."
        )
    if len(columns) > 20 and not table.has_header:
        raise _not_a_square(table)
    likely = [column for column in columns if not conventions.is_weight(column.name) and holds(column, ids)]
    if len(likely) >= count and likely[:count] != columns[:count]:
        ways = [*combinations(likely[-4:], count), columns[:count]]
        raise UnclearError(
            f"The first columns of {table.file} may not be the ends of its edges: the ids of nodes are in "
            f"{quoted_list([column.name for column in likely])}. Which are the ends?",
            {
                quoted_list([column.name for column in ends]): {
                    "roles": {column.key: role for column, role in zip(ends, wanted, strict=True)}
                }
                for ends in ways
            },
        )

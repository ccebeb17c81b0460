"""Which table holds the edges, and which two of its columns are their ends."""

import pandas as pd

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import Role
from slgat_core.data.readers.contents import Contents, Field, InputTable
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError


def named_ends(table: InputTable) -> list[Field]:
    by_name = {column.plain_name: column for column in table.having(None)}
    return next(([by_name[a], by_name[b]] for a, b in conventions.ENDS if a in by_name and b in by_name), [])


def find_table(contents: Contents) -> None:
    """No heading tells, so go by a file's name, or look for two leading columns that both hold ids."""
    alone = len(contents.tables) + len(contents.matrices) == 1
    named = [table for table in contents.tables if conventions.kind_of_file(table.file) == "edges"]
    named = [table for table in named if not (alone or table.first("id") or table.first("class"))]
    possible = [table for table in contents.of_kind(None) if _could_be_edges(table, contents, alone)]
    found = named or [table for table in possible if not _open(table)[0].is_unique] or possible
    if len(found) > 1:
        raise InputError(
            f"Any of {quoted_list([table.file for table in found])} could hold the edges. "
            "Head the two columns of the edge table source and target."
        )
    for table in found:
        table.kind = "edges"
    if found or alone:
        return
    # Edges in another layout must not pass for features.
    for table in contents.tables:
        if _is_square(table):
            raise _not_an_edge_table(table.file, "an adjacency matrix")
    for matrix in contents.matrices:
        rows, width = matrix.values.shape
        if rows == width or conventions.kind_of_file(matrix.file) == "edges":
            raise _not_an_edge_table(matrix.file, "the edges as an array or as lists")


def find_columns(table: InputTable, contents: Contents) -> None:
    wanted: list[Role] = [end for end in ("source", "target") if not table.first(end)]
    found = named_ends(table) or [column for column in table.having(None) if column.plain_name in wanted]
    if len(found) != len(wanted):
        found = _open(table)
        if 0 < len(wanted) < len(found):
            _check_first(table, found, len(wanted), contents)
    for role, column in zip(wanted, found, strict=False):
        column.role = role


def _open(table: InputTable) -> list[Field]:
    return [column for column in table.having(None) if column.plain_name not in conventions.ROW_NUMBER]


def _ids_elsewhere(table: InputTable, contents: Contents) -> pd.Index:
    others = [
        column.distinct for other in contents.tables if other is not table for column in other.fields[:3]
    ]
    return pd.Index([], dtype=str).append(others)


def _could_be_edges(table: InputTable, contents: Contents, alone: bool) -> bool:
    pair = _open(table)[:2]
    if len(pair) < 2 or any(column.has_fractions or column.filled < len(table) for column in pair):
        return False
    if (alone and table.has_header) or (len(table.fields) > 4 and not table.has_header):
        return False
    if all(len(column.distinct) <= 2 for column in pair):  # a matrix of zeros and ones
        return False
    return (
        cells.among(pair[1].distinct, pair[0].distinct.append(_ids_elsewhere(table, contents))).mean() >= 0.5
    )


def _check_first(table: InputTable, columns: list[Field], count: int, contents: Contents) -> None:
    """The first `count` of several columns are taken for ends, unless the values speak against it."""

    def holds(column: Field, ids: pd.Index) -> bool:
        return cells.among(column.distinct, ids).sum() > 0.9 * len(column.distinct)

    if _is_square(table):
        raise _not_an_edge_table(table.file, "an adjacency matrix")
    ids, last = _ids_elsewhere(table, contents), columns[-1]
    if not table.has_header and last.filled < len(table) and holds(last, ids.append(columns[0].distinct)):
        raise _not_an_edge_table(table.file, "an adjacency list")
    likely = [
        column for column in columns if column.plain_name not in conventions.WEIGHT and holds(column, ids)
    ]
    if len(likely) >= count and likely[:count] != columns[:count]:
        raise InputError(
            f"The first columns of {table.file} may not be the ends of its edges: the ids of nodes are in "
            f"{quoted_list([column.name for column in likely])}. Give two columns the roles source and target "
            "(--role COLUMN=source on the command line), or those headings."
        )


def _is_square(table: InputTable) -> bool:
    """A column of numbers for each row, and perhaps one of ids."""
    numeric = sum(column.is_numeric or not column.filled for column in table.fields)
    return 4 < len(table) <= numeric and len(table.fields) <= len(table) + 1


def _not_an_edge_table(file: str, layout: str) -> InputError:
    return InputError(
        f"Cannot read {file}, which seems to hold {layout}. "
        "Give a table with a row for each edge, and the columns source and target."
    )

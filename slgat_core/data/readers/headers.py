"""From grids to tables: whether the first row names the columns, and which rows are no data."""

from collections import Counter

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, conventions, table_matrices
from slgat_core.data.readers.choices import Choices, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.grids import COMMENT, Grid, Rows
from slgat_core.data.readers.wording import counted, quoted
from slgat_core.errors import InputError


def add_tables(contents: Contents, grids: list[Grid], choices: Choices) -> None:
    """Adds each of `grids` to `contents`, as a table or as an adjacency matrix."""
    for grid in grids:
        _drop_empty(grid, contents.notes)
    files = [grid.file for grid in grids] + contents.files
    has_edges = (
        "edges" in (*map(conventions.kind_of_file, files), *(table.kind for table in contents.tables))
        or any(conventions.has_ends(grid.head[0]) for grid in grids)
        or not {"edges", "adjacency"}.isdisjoint(choices.holds.values())
    )
    grids = [grid for grid in grids if not _add_square(contents, grid, choices, has_edges, len(files) == 1)]
    # Ids stand in the first two columns. A first row that holds one is data.
    ids = [column.cells[1:] for grid in grids for column in grid.columns[:2]]
    ids += [column.cells for _, column in contents.having("id")]
    for grid in grids:
        has_header, first = choices.headers.get(grid.file), list(filter(None, grid.head[0]))
        is_numbers = grid.head[0][0] and len(first) <= 3 and all(map(str.isdecimal, first))
        if is_numbers and (_is_not_data(grid, ids, contents.notes) if has_header is None else has_header):
            contents.notes.append(f"Skipped the first line of {grid.file}, {quoted(' '.join(first))}.")
            _keep_rows(grid, np.arange(1, len(grid.columns[0])))
            _drop_empty(grid, contents.notes)
            has_header = None
        suffix = grid.file.casefold().rpartition(".")[2]
        if has_header is None:
            has_header = suffix not in ("content", "cites") and _has_header(grid.head, ids)
        table = _table(grid, has_header, contents.notes)
        if suffix == "content":
            table.kind, table.fields[0].role, table.fields[-1].role = "nodes", "id", "class"
        contents.tables.append(table)


def _add_square(contents: Contents, grid: Grid, choices: Choices, has_edges: bool, is_alone: bool) -> bool:
    """Whether `grid` is a square of numbers that may hold the edges. If so, it is added as a matrix."""
    holds, kind = choices.holds.get(grid.file), conventions.kind_of_file(grid.file)
    is_meant = holds == "adjacency" or (holds is None and kind == "edges")
    if not is_meant and (holds or has_edges or (kind and not is_alone)):
        return False
    table = contents, grid.file, grid.head[0], grid.columns, is_meant
    if table_matrices.add_labelled(*table) or (
        (is_meant or not is_alone) and table_matrices.add_square(*table)
    ):
        return True
    if holds:
        raise InputError(f"{grid.file} is not a square of numbers, so it cannot be an adjacency matrix.")
    return False


def _is_not_data(grid: Grid, ids: list[pd.Series], notes: list[str]) -> bool:
    """Whether a first row of whole numbers counts the nodes and edges, or the columns. Asks if it may."""
    first, rows = [int(cell) for cell in grid.head[0] if cell], len(grid.columns[0]) - 1
    if len(first) < 2 or rows < 2:
        return False
    is_heading = first == list(range(len(first))) and not grid.is_spaced  # as pandas heads unnamed columns
    below = [column.without_first() for column in grid.columns]
    if is_heading and (
        not below[0].is_numeric or below[0].has_fractions or (first[-1] > 1 and below[-1].is_binary)
    ):
        return True
    ends = cells.union([column.distinct for column in below[:2]])
    last = np.nanmax(cells.plain_numbers(ends), initial=0)
    is_known = all(any(column.eq(cell).any() for column in ids) for cell in grid.head[0][:2])
    counts_edges = not {rows, 2 * rows, rows / 2}.isdisjoint(first)
    is_large = min(first) >= min(len(ends), rows / 2)
    counts_nodes = is_large and not {len(ends), last, last + 1}.isdisjoint(first)
    if counts_edges and is_large and not is_known:
        return True
    may_count = counts_edges + counts_nodes + (not is_known) >= 2
    # Above edges in no order, 0,1 is hardly the first by chance.
    is_heading &= not (below[0].is_unique or below[-1].is_binary)
    is_shuffled = np.count_nonzero(np.diff(below[0].numbers(strict=False)) < 0) > 0.4 * rows > 8
    if may_count or (is_heading and is_shuffled):
        raise UnclearError(
            f"Is the first line of {grid.file}, {quoted(' '.join(grid.head[0]))}, data? It may "
            f"{'count the nodes and edges' if may_count else 'number the columns'}.",
            {"No, skip it": {"headers": {grid.file: True}}, "Yes, keep it": {"headers": {grid.file: False}}},
        )
    if is_heading:
        notes.append(f"The first line of {grid.file} is read as data. If it is a header, say so.")
    return False


def _has_header(head: Rows, ids: list[pd.Series]) -> bool:
    first, *below = head
    below = [row for row in below if row != first]
    seen = {cell for row in below for cell in row}
    if any(conventions.plain(cell) in conventions.KNOWN and cell not in seen for cell in first):
        return True
    if (first[0] == "" or len(first) > 3) and conventions.counts_off(first[first[0] == "" :] or [""]):
        return True  # what pandas and R write for unnamed columns
    texts = list(seen.union(first))
    numbers = {text for text, numeric in zip(texts, cells.are_numbers(texts), strict=True) if numeric}
    words = {cell for cell in first if cell not in numbers and cell.casefold() not in cells.GAPS}
    # In a wider table a number may be a heading, such as a year, and an id only by chance.
    leading = [cell for cell in first[:2] if cell in words or (cell and len(first) <= 3)]
    if any(column.isin(leading).any() for column in ids):
        return False
    for heading, *column in zip(first, *below, strict=True):
        if heading in words and any(column) and numbers.issuperset(filter(None, column)):
            return True
    return words.issuperset(first) and not seen.intersection(words)


def _keep_rows(grid: Grid, rows: np.ndarray) -> None:
    if len(rows) < len(grid.columns[0]):
        is_rest = np.array_equal(rows, np.arange(1, len(grid.columns[0])))
        grid.columns = [column.without_first() if is_rest else column.take(rows) for column in grid.columns]
        grid.head = [grid.head[row] for row in rows[rows < len(grid.head)]] or grid.head[:1]


def _drop_empty(grid: Grid, notes: list[str]) -> None:
    """Drops empty rows and columns, comments and a closing total."""
    if len(grid.columns[0]) == 1 and conventions.array_holds(grid.file) == "classes":
        grid.columns = [grid.columns[0].with_cells(grid.head[0])]  # a vector that was saved as a row
        grid.head = [[cell] for cell in grid.head[0][:200]]
    first, leading = grid.head[0], grid.columns[0].cells
    filled = np.zeros(len(leading), dtype=np.int32)
    for column in grid.columns:
        filled += column.is_filled
    is_comment = leading.str.match(COMMENT.pattern) & (leading.str.startswith("#") | (filled == 1))
    dropped = is_comment.to_numpy().copy()
    dropped[0] = False
    if len(filled) > 1 and filled.any():
        last = np.flatnonzero(filled)[-1]
        dropped[last] |= conventions.plain(leading[last]) in conventions.TOTAL and filled[last] < filled[0]
    if dropped.any():
        notes.append(f"Skipped {counted(dropped.sum(), 'row')} of comments or totals in {grid.file}.")
    head = [row for row in grid.head[1:] if any(row) and not COMMENT.match(row[0])]
    _keep_rows(grid, np.flatnonzero((filled > 0) & ~dropped))
    used = [place for place, column in enumerate(grid.columns) if first[place] or column.filled]
    grid.columns, grid.head = (
        [grid.columns[place] for place in used],
        [[row[place] for place in used] for row in (first, *head)],
    )


def _table(grid: Grid, has_header: bool, notes: list[str]) -> InputTable:
    file, first = grid.file, grid.head[0]
    if has_header:
        is_header = np.logical_and.reduce(
            [column.cells == cell for column, cell in zip(grid.columns[:2], first, strict=False)]
        )
        is_header[1:] &= not cells.are_numbers(first[:2]).all()
        if repeats := is_header.sum() - 1:
            notes.append(f"Skipped {counted(repeats, 'row')} of repeated headings in {file}.")
        _keep_rows(grid, np.flatnonzero(~is_header))
    columns, last = grid.columns, grid.columns[-1]
    if grid.is_spaced and len(first) > 2 and (short := len(last) - last.filled):
        notes.append(
            f"Warning: {file} has too few cells in {counted(short, 'row')}. Spaces cannot show which cell is "
            "missing, so it is taken to be the last. If it is not, divide the cells with commas."
        )
    if has_header and not first[-1] and last.filled < len(last):
        row = ", ".join(column.cells[int(np.argmax(last.is_filled))] for column in columns[:20])
        raise InputError(f"A row of {file} has more cells than the header: {quoted(row)}.")
    times = Counter[str]()
    for place, (heading, column) in enumerate(zip(first, columns, strict=True)):
        name = " ".join(heading.split()) * has_header or (
            f"column {place + 1}" if place or not has_header else ""
        )
        times[name] += 1
        column.name = name if times[name] == 1 else f"{name} ({times[name]})"
    return InputTable(file, columns, has_header=has_header)

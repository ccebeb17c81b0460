"""From grids to tables: whether the first row names the columns, and which rows are no data."""

from collections import Counter

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.contents import Contents, Field, InputTable
from slgat_core.data.readers.grids import COMMENT, HEAD, Grid
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

TOTAL = {"total", "totals", "grandtotal", "sum"}


def add_tables(contents: Contents, grids: list[Grid], choices: Choices) -> None:
    if unknown := sorted(set(choices.headers) - {grid.file for grid in grids}):
        raise InputError(f"There is no table {quoted_list(unknown)} to have a header.")
    for grid in grids:
        filled = grid.frame.ne("").to_numpy()
        grid.frame = grid.frame.loc[filled.any(axis=1), filled.any(axis=0)]
    # Ids stand in the first two columns. A first row that holds one is data.
    ids = [grid.frame.iloc[1:, place] for grid in grids for place in range(min(2, grid.frame.shape[1]))]
    ids += [column.cells for column in contents.fields if column.role == "id"]
    for grid in grids:
        is_linqs = grid.file.casefold().endswith((".content", ".cites"))
        has_header = choices.headers.get(grid.file, not is_linqs and _has_header(grid.frame, ids))
        table = _table(grid, has_header, choices.decimal or grid.decimal, contents.notes)
        if grid.file.casefold().endswith(".content"):
            table.kind, table.fields[0].role, table.fields[-1].role = "nodes", "id", "class"
        contents.tables.append(table)


def _has_header(frame: pd.DataFrame, ids: list[pd.Series]) -> bool:
    first, *below = frame.head(HEAD).to_numpy().tolist()
    below = [row for row in below if row != first]
    seen = {cell for row in below for cell in row}
    if any(conventions.plain(cell) in conventions.KNOWN and cell not in seen for cell in first):
        return True
    counting = [str(place) for place in range(len(first))]  # what pandas writes for unnamed columns
    if first == ["", *counting[:-1]] or (first == counting and len(first) > 3):
        return True
    if first == counting and below and not cells.are_numbers(row[0] for row in below).any():
        return True
    texts = list(seen.union(first))
    numbers = {text for text, numeric in zip(texts, cells.are_numbers(texts), strict=True) if numeric}
    words = [cell for cell in first if cell not in numbers and cell.casefold() not in cells.GAPS]
    # In a wider table a number may be a heading, such as a year, and an id only by chance.
    leading = [cell for cell in first[:2] if cell in words or (cell and len(first) <= 3)]
    if any(column.isin(leading).any() for column in ids):
        return False
    for heading, *column in zip(first, *below, strict=True):
        if heading in words and any(column) and numbers.issuperset(filter(None, column)):
            return True
    return len(words) == len(first) and not seen.intersection(words)


def _table(grid: Grid, has_header: bool, decimal: str | None, notes: list[str]) -> InputTable:
    frame, file = grid.frame, grid.file
    first = frame.iloc[0].tolist()
    body = _data_rows(file, frame.iloc[1:] if has_header else frame, first if has_header else None, notes)
    # A comment may have been wider than the table.
    used = [place for place, cell in enumerate(first) if cell or body.iloc[:, place].ne("").any()]
    body, first = body.iloc[:, used], [first[place] for place in used]
    if grid.is_spaced and len(first) > 2 and (short := body.iloc[:, -1].eq("").sum()):
        notes.append(
            f"Warning: {file} has too few cells in {counted(short, 'row')}. Spaces cannot show which cell is "
            "missing, so it is taken to be the last. If it is not, divide the cells with commas."
        )
    names = first if has_header else [f"column {place + 1}" for place in range(len(first))]
    fields, times = [], Counter[str]()
    for place, (name, (_, column)) in enumerate(zip(names, body.items(), strict=True)):
        if not name and place == len(names) - 1 and (column == "").any():
            row = ", ".join(body[column != ""].iloc[0])
            raise InputError(f"A row of {file} has more cells than the header: {quoted(row)}.")
        name = " ".join(name.split()) or (f"column {place + 1}" if place else "")
        times[name] += 1
        fields.append(
            Field(file, name if times[name] == 1 else f"{name} ({times[name]})", column, None, decimal)
        )
    return InputTable(file, fields, has_header=has_header)


def _data_rows(file: str, body: pd.DataFrame, header: list[str] | None, notes: list[str]) -> pd.DataFrame:
    """Without comments, repeats of the header and a closing total."""
    leading = body.iloc[:, 0]
    suspects = leading.str.startswith(("#", "%", "//", "```")) | (leading == (header[0] if header else "#"))
    suspects.iloc[-1:] = True
    dropped = [
        place
        for place, row in zip(np.flatnonzero(suspects), body[suspects].to_numpy().tolist(), strict=True)
        if row == header
        or (COMMENT.match(row[0]) and (row[0][0] == "#" or not any(row[1:])))
        or (place == len(body) - 1 and conventions.plain(row[0]) in TOTAL and "" in row and header)
    ]
    if dropped:
        notes.append(
            f"Skipped {counted(len(dropped), 'row')} of comments, totals or repeated headings in {file}."
        )
    return body.drop(body.index[dropped]).reset_index(drop=True)

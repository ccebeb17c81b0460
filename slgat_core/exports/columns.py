"""Turns a table into text a column at a time. Cell by cell, a large graph's export would take a minute."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

CELLS_AT_ONCE = 200_000


def is_text(column: pd.Series) -> bool:
    """Whether `column` holds text rather than numbers."""
    return not pd.api.types.is_numeric_dtype(column)


def escaped(column: pd.Series, escape: Callable[[str], str | None]) -> pa.Array:
    """The numbers of `column`, or its texts after `escape`, which is called once for each different text."""
    if not is_text(column):
        return pa.array(column.to_numpy())
    places, texts = column.factorize()
    return pa.array([escape(text) for text in texts.tolist()], pa.string()).take(places)


def in_parts(columns: Sequence[pa.Array]) -> Iterator[list[pa.Array]]:
    """Some rows of all the `columns` at a time, with numbers written as text."""
    rows = max(1, CELLS_AT_ONCE // len(columns))
    for start in range(0, len(columns[0]), rows):
        yield [column[start : start + rows].cast(pa.string()) for column in columns]


def joined(*pieces: str | pa.Array) -> pa.Array:
    """For each row, its `pieces` one after another. It is null if one of them is."""
    return pc.binary_join_element_wise(*pieces, "")


def write_rows(file: IO[bytes], *pieces: str | pa.Array) -> None:
    """Writes each row's `pieces` to `file`, less those that are null."""
    rows = pc.binary_join_element_wise(*pieces, "", null_handling="skip")
    file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer())

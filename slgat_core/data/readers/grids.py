"""Delimited text and Excel sheets as grids of text, without whatever stands above the table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import Any

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.fields import Field, NumberField
from slgat_core.data.readers.wording import counted, quoted
from slgat_core.errors import InputError

HEAD = 200  # rows that are looked at to find the layout, or fewer if they are long
WIDE = 12  # columns; in a wider table, those that hold only numbers are never made into text
COMMENT = re.compile(r"[#%]+(\s|$)|%%|//|```")
NETWORKX_EDGE = re.compile(
    rb"^(\S+ \S+) \{(?:.*?'weight': (?:np\.\w+\()?([\d.e+-]+))?(?:[^\n]*)\}$", re.MULTILINE
)
UNQUOTED_VECTOR = re.compile(rb"(?<![^\s,;|])\[[-+\d.eE, ]+\](?![^\s,;|])")
COUNTS = re.compile(
    r"(?i)(\w+ of |num\w?)?(nodes|vertices|edges|links|arcs)\W+\d+|\d+ (nodes|vertices|edges)"
)
Rows = list[list[str]]

csv.field_size_limit(limits.LIMITS["bytes"])  # cut at the wrong delimiter, a wide row is one long cell


@dataclass
class Grid:
    """Rows and columns whose first row may be a header."""

    file: str
    head: Rows  # the first rows as text, all of one length
    columns: list[Field]  # with no names yet, and with the first row
    is_spaced: bool = False


def from_text(file: str, data: bytes, choices: Choices, notes: list[str]) -> Grid:
    """The table in `data`, which is the UTF-8 text of `file`."""
    if b"\0" in data:
        raise InputError(f"{file} is not text, nor any other format that can be read.")
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip(b"\x1a")
    step = limits.LIMITS["bytes in a line"]
    if any(data.find(b"\n", start, start + step) < 0 for start in range(0, len(data) - step, step)):
        limits.check("bytes in a line", step + 1, f"A line of {file}")
    if NETWORKX_EDGE.match(data):  # as `write_edgelist` has it
        data = NETWORKX_EDGE.sub(lambda edge: edge[1] + b" " + (edge[2] or b"1"), data)
    if re.match(rb"(tensor\(|array\()?\[\[[^\t]*$", data[:1000]):
        raise InputError(f"{file} is an array as Python prints it. Save it with numpy.savetxt or numpy.save.")
    if b"[" in data[:10_000] and b'"' not in data:
        data = UNQUOTED_VECTOR.sub(rb'"\g<0>"', data)
    stream = io.BytesIO(data)
    lines = [line.decode().rstrip("\n") for line in (*islice(stream, 5), *stream.readlines(200_000))]
    delimiter = _delimiter(lines)
    reader = csv.reader(
        (line + "\n" for line in _spaced(lines, delimiter)), delimiter=delimiter, skipinitialspace=True
    )
    numbered = []
    for row in islice(reader, HEAD):
        limits.check("columns", len(row) - 3, file)  # allows for id, name and class
        numbered.append(([cell.strip() for cell in row], reader.line_num))
    if reader.line_num == len(lines) and stream.read(1):
        numbered = numbered[:-1] or numbered  # the last row may go on
    head = [row for row, _ in numbered]
    start = _start(file, head, notes)
    head = [row for row in head[start:] if any(row)]
    width, skipped = max(len(row) for row in head), numbered[start][1]
    _check_size(file, head[0], width, data.count(b"\n") - skipped)
    _check_ending(file, data[data.rfind(b"\n") + 1 :].decode(), delimiter, head)
    is_counts = len(head[0]) <= 3 and all(map(str.isdecimal, head[0]))
    if len(head) > 1 and not is_counts and all(len(row) == len(head[0]) + 1 and row[-1] for row in head[1:]):
        head[0] = ["", *head[0]]  # R gives its row names no heading
    is_wide = width > WIDE and all(len(row) == width for row in head)
    head = [row + [""] * (width - len(row)) for row in head]
    decimal = choices.decimal or _decimal(head, delimiter)

    if start or skipped > 1:  # a title may hold a stray quote. Blank lines keep the line numbers.
        data = b"\n" * skipped + b"".join(data.split(b"\n", skipped)[skipped:])
    options = {"sep": r"\s+" if delimiter == " " else delimiter, "names": range(width), "skiprows": skipped}
    try:
        columns = _number_columns(file, data, head, choices, decimal, options) if is_wide and decimal else {}
        places = [place for place in range(width) if place not in columns]
        chunks = _chunks(data, dtype=str, na_filter=False, usecols=places if columns else None, **options)
        frame = pd.concat(
            [pd.DataFrame([[head[0][place] for place in places]], columns=places, dtype=str), *chunks],
            ignore_index=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"{file} is cut short, or has a stray quote or separator: {cause}.") from error
    columns |= {place: Field(file, "", frame[place].str.strip(), None, decimal) for place in places}
    if b'"' in data and len(frame) <= data.count(b"\n") - skipped:
        _check_quotes(file, frame, width, delimiter, notes)
    return Grid(file, head, [columns[place] for place in range(width)], delimiter == " ")


def _chunks(data: bytes, **options: Any) -> Iterator[pd.DataFrame]:
    rows = max(250, 500_000 // len(options["names"]))
    return pd.read_csv(io.BytesIO(data), skipinitialspace=True, low_memory=False, chunksize=rows, **options)


def _number_columns(
    file: str, data: bytes, head: Rows, choices: Choices, decimal: str, options: dict
) -> dict[int, Field]:
    """The columns that hold only numbers and gaps, by place. One that may be an id or a class is left out,
    since its spelling matters."""
    named = conventions.KNOWN | {
        conventions.plain(key.rpartition(":")[2]) for key in (*choices.roles, choices.label or "")
    }
    is_number = np.array([
        conventions.plain(heading) not in named and not re.search(r" (0\d|\d{16})", " " + " ".join(below[:5]))
        for heading, *below in zip(*head, strict=True)
    ])  # fmt: skip
    is_number[[0, 1, -1]] = False
    block, end = np.empty((data.count(b"\n") + 2, len(is_number)), order="F"), 1
    block[0] = cells.plain_numbers(pd.Index(head[0], dtype=str).str.replace(decimal, "."))
    for chunk in _chunks(data, decimal=decimal, na_values=cells.GAPS, **options):
        is_number &= [kind.kind in "iuf" for kind in chunk.dtypes]
        for place in np.flatnonzero(~is_number).tolist():  # much quicker than selecting the others
            chunk.isetitem(place, np.nan)
        block[end : end + len(chunk)] = chunk.to_numpy(float)
        end += len(chunk)
    return {place: NumberField(file, "", block[:end, place]) for place in np.flatnonzero(is_number).tolist()}


def long_lines(file: str, data: bytes) -> list[pd.Series]:
    """The cells of each line of the text `data` in `file`, below any title, if there are only a few.
    Those of an `edge_index` may be far longer than any row of a table."""
    if data.count(b"\n") > 12:
        return []
    lines = [line for line in data.splitlines() if line.strip() and not line.startswith(b"# ")]
    if not 2 <= len(lines) <= 6:
        return []
    counts = {sign: min(line.count(sign.encode()) for line in lines[-2:]) for sign in "\t;,| "}
    most = max(counts[sign] for sign in "\t;,|")  # a decimal comma is as common as the separator
    separator = next((sign for sign, count in counts.items() if count > 0.7 * most), " ")
    limits.check_edge_rows(max(line.count(separator.encode()) for line in lines), file)
    if counts[separator] < 5:
        return []
    reader = csv.reader(
        (line.decode().strip("[] ") for line in lines), delimiter=separator, skipinitialspace=True
    )
    return [pd.Series(row, dtype=str).str.strip() for row in dropwhile(lambda row: len(row) < 6, reader)]


def from_workbook(file: str, data: bytes, notes: list[str]) -> list[Grid]:
    """The table on each visible sheet of the workbook `data`."""
    import openpyxl  # slow to import

    grids = []
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        name = f"{file}/{sheet.title}"
        sheet.reset_dimensions()  # the size that a sheet states is often wrong
        rows, width = [], 0
        for row in sheet.iter_rows(values_only=True):
            if used := [place for place, cell in enumerate(row) if cell is not None]:
                rows.append(row[: used[-1] + 1])
                width = max(width, used[-1] + 1)
                limits.check("feature values", len(rows) * width, name)
        frame = pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object).apply(
            cells.as_text
        )
        is_notes = conventions.plain(sheet.title) in conventions.NOTES_SHEET
        if sheet.sheet_state != "visible" or is_notes or frame.ne("").any().sum() < 2:
            notes.append(f"The sheet {name} is hidden or holds no data, and was left out.")
            continue
        start = _start(name, frame.head(HEAD).to_numpy().tolist(), notes)
        frame = frame.iloc[start:].reset_index(drop=True)
        columns = [Field(name, "", column) for _, column in frame.items()]
        grids.append(Grid(name, frame.head(HEAD).to_numpy().tolist(), columns))
    if not grids:
        raise InputError(f"{file} is empty: no sheet holds a table.")
    return grids


def _spaced(lines: list[str], delimiter: str) -> Iterable[str]:
    return (" ".join(line.split()) for line in lines) if delimiter == " " else lines


def _delimiter(lines: list[str]) -> str:
    """The one that cuts the largest share of the rows into the same number of cells."""
    if stated := re.fullmatch(r'"?sep=(.)"?', lines[0]):  # Excel's own hint
        return stated[1]
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)]

    def agreeing(delimiter: str) -> float:
        rows = islice(csv.reader(_spaced(lines, delimiter), delimiter=delimiter, skipinitialspace=True), HEAD)
        widths = [len(row) for row in rows]
        return max(Counter(width for width in widths if width > 1).values(), default=0) / max(1, len(widths))

    scores = {delimiter: agreeing(delimiter) for delimiter in "\t;,| "}
    best = max("\t;,|", key=scores.__getitem__)
    only_decimal_commas = best == "," and not re.search(r"\D,|,[^\d-]", "\n".join(lines[:HEAD]))
    # Names hold spaces too, so spaces must win clearly.
    return " " if scores[" "] and scores[" "] >= scores[best] * (1 if only_decimal_commas else 2) else best


def _start(file: str, head: Rows, notes: list[str]) -> int:
    """Where the table begins, below any title, comments and empty rows."""
    texts = (" ".join(row[:3]).strip() for row in head)
    used = [place for place, text in enumerate(texts) if any(head[place]) and not COUNTS.fullmatch(text)]
    if not used:
        raise InputError(f"{file} is empty.")
    lengths = {len(head[place]) for place in used[len(used) // 2 :]}
    seen = Counter(cell for row in {tuple(row) for row in head} for cell in row)
    numbered = dict(zip(used, cells.are_numbers(head[place][0] for place in used), strict=True))

    def fits(place: int) -> bool:
        row = head[place]
        wide_enough = sum(map(bool, row)) > 1 or lengths == {1} or (numbered[place] and len(row) > 1)
        return wide_enough and min(lengths) - 1 <= len(row) <= max(lengths) + 1

    def headings(place: int) -> int:
        row, previous = head[place], head[place - 1] if place else []
        is_under_a_row = len(previous) == len(row) and all(previous[1:]) and not COMMENT.match(previous[0])
        if is_under_a_row and (any(seen[cell] > 1 for cell in row if cell) or cells.are_numbers(row).any()):
            return 0  # data, though a node in it may be called "word" or "y"
        return sum(conventions.plain(cell) in conventions.KNOWN and seen[cell] == 1 for cell in row)

    rows = [place for place in used if fits(place) and not COMMENT.match(head[place][0])] or used
    first_data = next((place for place in rows if numbered[place]), len(head))
    above = [
        place for place in used if place <= first_data and fits(place) and head[place][0] not in ("#", "%")
    ]
    above += [place for place in used[:3] if conventions.has_ends(head[place])]  # under a line of counts
    header = max(islice(above, 12), key=headings, default=None)
    start = header if header is not None and headings(header) else rows[0]
    if title := [" ".join(filter(None, row)) for row in head[:start] if any(row)]:
        notes.append(
            f"Skipped {counted(len(title), 'line')} above the table in {file}, from {quoted(title[0])}."
        )
    return start


def _check_size(file: str, first_row: list[str], width: int, rows: int) -> None:
    limits.check("feature values", rows * max(1, width - 3), file)  # allows for id, name and class
    if not any(conventions.plain(cell) in conventions.FEATURE for cell in first_row):
        limits.check_edge_rows(rows, file)


def _check_ending(file: str, last_line: str, delimiter: str, head: Rows) -> None:
    last = next(csv.reader(_spaced([last_line], delimiter), delimiter=delimiter, skipinitialspace=True))
    short = len(last) < min((len(row) for row in head[:-1]), default=0)
    if short and last_line.strip() and '"' not in last_line and not COMMENT.match(last_line):
        raise InputError(f"{file} is cut short: it ends in the middle of a row, at {quoted(last_line)}.")


def _check_quotes(file: str, frame: pd.DataFrame, width: int, delimiter: str, notes: list[str]) -> None:
    """All that stands between two stray quotes is read as one cell."""
    spanning = [cell for _, column in frame.items() for cell in column[column.str.contains("\n")]]
    if (
        spanning
        and all(cell.count(delimiter) >= cell.count("\n") * (width - 1) for cell in spanning)
        and not spanning[0].endswith(("]", ")"))
    ):
        notes.append(
            f"Warning: a cell of {file} runs over several lines that look like rows, from "
            f"{quoted(spanning[0].splitlines()[0])}. If they are rows, remove the quote before it."
        )


def _decimal(head: Rows, delimiter: str) -> str | None:
    texts = pd.Index([cell for row in head for cell in row[:100] if len(cell) < 30], dtype=str).unique()
    if delimiter != ";" and not texts.str.contains(r",\d|\.\d+\.").any():
        return "."
    doubtful = delimiter == ";" or texts.str.fullmatch(r"[+-]?\d{1,3},\d{3}").any()
    return cells.evident_mark(cells.numbers_by_mark(texts)) or (None if doubtful else ".")

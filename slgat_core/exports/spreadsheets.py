"""A table as CSV or as an Excel workbook. In both, text stays text."""

import codecs
import re
from html import escape
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from openpyxl.utils import get_column_letter

from slgat_core.errors import InputError
from slgat_core.exports import columns
from slgat_core.exports.formulas import defused
from slgat_core.exports.templating import TEMPLATES

SHEET_ROWS = 1_048_575  # Excel's limit, less the header
SHEET_COLUMNS = 16_384
CELL_LETTERS = 32_767
BOLD, AS_TEXT = 1, 2  # places in the list of styles in workbook.xml
PLAIN_ZIP_BYTES = 2**31 - 1  # a larger sheet needs the ZIP64 format, which old programs cannot open
# Excel writes what XML cannot hold as _x0007_. So an underscore that starts such a text is written so too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Writes `table` to `file` in UTF-8, with an apostrophe before any text that looks like a formula."""
    file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
    safe = [columns.escaped(column, defused) for _, column in table.items()]
    pyarrow.csv.write_csv(pa.table(safe, names=[defused(name) for name in table.columns]), file)


def write_excel(table: pd.DataFrame, file: BinaryIO, title: str) -> None:
    """Writes `table` to `file` as a workbook, in a sheet with this `title` and, if it is too long, in more.

    The XML is written here, since the libraries for it go cell by cell, which takes ten times as long.
    """
    if table.shape[1] > SHEET_COLUMNS:
        raise InputError(f"Excel holds {SHEET_COLUMNS:,} columns, and this has {table.shape[1]:,}. Use CSV.")
    starts = range(0, max(len(table), 1), SHEET_ROWS)
    titles = [title, *(f"{title} {part}" for part in range(2, len(starts) + 1))]
    xml = vars(TEMPLATES.get_template("workbook.xml").module)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for path, text in {
            "[Content_Types].xml": xml["content_types"](titles),
            "_rels/.rels": xml["start"](),
            "xl/workbook.xml": xml["workbook"](titles),
            "xl/_rels/workbook.xml.rels": xml["parts"](titles),
            "xl/styles.xml": xml["styles"](),
        }.items():
            with book.open(path, "w") as part:  # unlike `writestr`, this gives every file the same date
                part.write(text.encode())
        for number, start in enumerate(starts, 1):
            rows = table[start : start + SHEET_ROWS]
            corner = f"{get_column_letter(rows.shape[1])}{len(rows) + 1}"
            cells = [_cells(column) for _, column in rows.items()]
            is_huge = sum(column.nbytes for column in cells) + 100 * rows.size > PLAIN_ZIP_BYTES
            with book.open(f"xl/worksheets/sheet{number}.xml", "w", force_zip64=is_huge) as sheet:
                sheet.write(xml["sheet_start"](corner, rows.shape[1]).encode())
                _write_rows(sheet, 1, [pa.array([_excel_text(name)]) for name in rows.columns], BOLD)
                _write_rows(sheet, 2, cells, AS_TEXT)
                sheet.write(b"</sheetData></worksheet>")


def _cells(column: pd.Series) -> pa.Array:
    """An empty text, or a number that Excel cannot hold, is null: it gets no cell."""
    if columns.is_text(column):
        return columns.escaped(column, lambda text: _excel_text(text) or None)
    return pa.array(column.to_numpy(), mask=~np.isfinite(column.to_numpy()))


def _excel_text(text: str) -> str:
    return escape(_NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:CELL_LETTERS]), quote=False)


def _write_rows(sheet: IO[bytes], first_row: int, cells: list[pa.Array], text_style: int) -> None:
    """Text is an inline string, which is never read as a formula or a number."""
    as_text = f'" s="{text_style}" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
    tags = [as_text if pa.types.is_string(column.type) else ('"><v>', "</v></c>") for column in cells]
    numbers = pa.array(np.arange(len(cells[0])) + first_row)
    for row, *values in columns.in_parts([numbers, *cells]):
        written = (
            columns.joined(f'<c r="{get_column_letter(k)}', row, before, value, after)
            for k, (value, (before, after)) in enumerate(zip(values, tags, strict=True), 1)
        )
        columns.write_rows(sheet, '<row r="', row, '">', *written, "</row>")

"""A table as CSV or as an Excel workbook. In both, text stays text."""

import codecs
import io
import math
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from slgat_core import files
from slgat_core.errors import InputError
from slgat_core.exports.formulas import defused

SHEET_ROWS = 1_048_575  # Excel's limit, less the header
SHEET_COLUMNS = 16_384


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    def safe(column: pd.Series) -> pa.Array:
        if pd.api.types.is_numeric_dtype(column):
            return pa.array(column)
        places, texts = column.factorize()
        return pa.array([defused(text) for text in texts.tolist()]).take(places)

    file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
    columns = [safe(column) for _, column in table.items()]
    pyarrow.csv.write_csv(pa.table(columns, names=[defused(name) for name in table.columns]), file)


def write_excel(table: pd.DataFrame, file: BinaryIO, title: str) -> None:
    """A table that is too long for one sheet goes on in the next."""
    if table.shape[1] > SHEET_COLUMNS:
        raise InputError(f"Excel holds {SHEET_COLUMNS:,} columns, and this has {table.shape[1]:,}. Use CSV.")
    with _workbook(whole := io.BytesIO()) as book:
        bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for part, start in enumerate(range(0, len(table), SHEET_ROWS), 1):
            sheet = book.add_worksheet(title if part == 1 else f"{title} {part}")
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.shape[1] - 1, 18)
            for column, name in enumerate(table.columns):
                _write_text(sheet, 0, column, name, bold)
            for row, cells in enumerate(table[start : start + SHEET_ROWS].itertuples(index=False), 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        _write_text(sheet, row, column, cell, as_text)
                    elif math.isfinite(cell):
                        sheet.write_number(row, column, cell)
    file.write(whole.getbuffer())


@contextmanager
def _workbook(file: BinaryIO) -> Iterator[Workbook]:
    """XlsxWriter keeps the rows in temporary files, which it leaves behind if it fails."""
    full = f"There is no room for the Excel file in the temporary folder, {tempfile.gettempdir()}. Use CSV."
    with files.explaining_full_disk(full), tempfile.TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that one table always gives one file
        try:
            yield book
            book.close()
        except FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes its half-written archive now
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take this for its own markup, unless it comes in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)

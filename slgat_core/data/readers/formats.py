"""Opens each file, unpacks it within the size limit, and hands it to the reader of its format."""

import csv
import gzip
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from xml.parsers.expat import ExpatError

import pandas as pd
from bs4.dammit import UnicodeDammit
from networkx import NetworkXException
from pyarrow import ArrowException
from scipy.io.matlab import MatReadError

from slgat_core.data.readers import (
    arrays,
    conventions,
    grids,
    headers,
    limits,
    networks,
    objects,
    table_matrices,
)
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.contents import Contents
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError

JSON = {".json", ".cyjs", ".jsonl", ".ndjson"}
PICKLES = {".pkl", ".pickle", ".gpickle", ".pt", ".pth", ".joblib"}
OTHER_FORMATS = {
    ".xls", ".ods", ".numbers", ".rds", ".rdata", ".feather", ".h5", ".7z", ".rar", ".bz2", ".xz", ".pdf",
    ".gephi", ".gdf", ".net", ".sif", ".dot", ".gv",
}  # fmt: skip
# What comes with a graph in a folder or an archive.
NOT_DATA = re.compile(
    r"(?i)(^|[\W_])(readme|licen[cs]e|citation|citing|changelog|copying)([\W_]|$)|^(thumbs\.db|desktop\.ini|_success|~\$)"
    r"|^(notes|info|about|([\w-]*[_-])?meta(data)?)\.(txt|json)$|^num-(node|edge)-list"  # the last is OGB's
    r"|\.(md|rst|pdf|docx?|html?|bib|png|jpe?g|svg|py|ipynb|r|m|sh|ya?ml|log)$"
)
PAJEK = rb"(?i)\*(network|vertices) "
MERGED_DOWN = re.compile(rb'mergeCell ref="[A-Z]+(\d+):[A-Z]+(?!\1")\d')
# Parsers meet a damaged file with almost any exception.
DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, SyntaxError, RuntimeError,
    OverflowError, csv.Error, zlib.error, zipfile.BadZipFile, tarfile.TarError, ExpatError, NetworkXException,
    ArrowException, MatReadError,
)  # fmt: skip


def read(paths: list[Path], choices: Choices) -> Contents:
    """What the files, folders and archives at `paths` hold, read as `choices` say."""
    if not paths:
        raise InputError("No file was given.")
    opener, found = _Opener(choices), set()
    for path in paths:
        if path.is_dir():
            inside = islice((file.relative_to(path) for file in path.rglob("*") if file.is_file()), 10_000)
            found |= {
                (path / file).absolute() for file in opener.data_files(str(path.name or path), list(inside))
            }
        elif path.is_file():
            found.add(path.absolute())
        else:
            raise InputError(f"There is no file {path}.")
    limits.check("bytes", sum(path.stat().st_size for path in found), "The data")
    names = [path.name for path in found]
    for path in sorted(found, key=lambda path: (path.name, path)):
        opener.open(
            path.name if names.count(path.name) == 1 else f"{path.parent.name}/{path.name}", path.read_bytes
        )
    headers.add_tables(opener.contents, opener.grids, choices)
    return opener.contents


def title(paths: list[Path]) -> str:
    """What the files' names begin with, if that is a whole word."""
    stems = sorted(path.absolute().name.partition(".")[0] for path in paths)
    shared = os.path.commonprefix(stems)  # noqa: RUF071
    whole_word = shared in stems or shared.endswith(("-", "_", " "))
    return (shared.strip("-_ ") if whole_word else "") or "Your graph"


def _member_name(path: PurePath) -> str:
    """With its folder, if that is a table in parts, as Spark and pyarrow save one."""
    is_part = path.name.startswith("part") or conventions.stem(path.parent.name) in ("edges", "nodes")
    return str(PurePosixPath(path.parent.name, path.name)) if is_part else path.name


class _Opener:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.contents = Contents()
        self.grids: list[grids.Grid] = []  # their headers are found later, when they can be compared
        self.unpacked = 0

    def data_files(self, folder: str, paths: list[PurePath]) -> list[PurePath]:
        """Those of the `paths` in a `folder` or an archive that may hold data."""
        paths = sorted(path for path in paths if not any(part.startswith((".", "__")) for part in path.parts))
        if others := [path.name for path in paths if NOT_DATA.search(path.name)]:
            self.contents.notes.append(f"Left out {quoted_list(others)} in {folder}.")
        paths = [path for path in paths if path.name not in others]
        limits.check("files", len(paths), folder)
        if not paths:
            raise InputError(f"There are no files of data in {folder}.")
        if repeated := [name for name, count in Counter(map(_member_name, paths)).items() if count > 1]:
            raise InputError(
                f"{folder} has more than one {quoted_list(repeated)}. Give the files of one graph."
            )
        return paths

    def open(self, file: str, load: Callable[[], bytes], is_packed: bool = False) -> None:
        """Reads the bytes that `load` gives. Whatever goes wrong is said of `file`."""
        try:
            if self.choices.holds.get(file) != "nothing":
                self._add(file, load(), is_packed)
        except InputError:
            raise
        except PermissionError as error:
            raise InputError(
                f"{file} cannot be opened. If another program has it open, close it there."
            ) from error
        except MemoryError:
            raise InputError(f"{file} is too large to read in this computer's memory.") from None
        except DAMAGE as error:
            raise InputError(f"{file} is damaged or cut short: {str(error)[:200].rstrip('.')}.") from error

    def _add(self, file: str, data: bytes, is_packed: bool) -> None:
        if data.startswith(b"\x1f\x8b"):
            file = re.sub(r"(?i)\.gz$", "", file)
            data = self._gunzip(file, data)
        suffix = Path(file).suffix.casefold()
        if not data or data.isspace():
            raise InputError(f"{file} is empty.")
        if suffix in PICKLES or (data[0] == 0x80 and data.endswith(b".")):
            raise InputError(
                f"{file} is a pickle, which can run code and is never read. Save it as CSV or npz."
            )
        is_tar = suffix in (".tar", ".tgz")
        if suffix in OTHER_FORMATS or re.match(PAJEK, data) or (is_packed and (is_tar or suffix == ".zip")):
            raise InputError(f"{file} is in a format that is not read. Unpack it, or save it as CSV or xlsx.")
        if is_tar:
            return self._add_tar(file, data)
        if suffix in (".zip", ".npz", ".xlsx", ".xlsm") or data.startswith(b"PK\x03\x04"):
            return self._add_zip(file, data, may_hold_files=not is_packed and suffix != ".npz")
        self._spend(file, len(data))
        if suffix == ".npy":
            arrays.add_npy(self.contents, file, data)
        elif suffix == ".mat" and (data.startswith(b"MATLAB") or b"\0" in data[:20]):
            arrays.add_matlab(self.contents, file, data, self.choices)
        elif re.match(rb"%%?MatrixMarket", data):
            arrays.add_matrix_market(self.contents, file, b"%%" + data.lstrip(b"%"))
        elif suffix == ".parquet" or data.startswith(b"PAR1\x15"):
            objects.add_parquet(self.contents, file, data, self.choices)
        elif suffix in (".graphml", ".gexf", ".xml") or data.startswith((b"<?xml", b"<graphml")):
            networks.add_xml(self.contents, file, data)
        elif suffix == ".gml":
            networks.add_gml(self.contents, file, self._text(file, data))
        elif suffix in JSON:
            objects.add_json(self.contents, file, self._text(file, data), self.choices)
        else:
            data = data if data.isascii() else self._text(file, data).encode()
            if not table_matrices.add_edge_index(
                self.contents, file, grids.long_lines(file, data), self.choices
            ):
                self.grids.append(grids.from_text(file, data, self.choices, self.contents.notes))
        return None

    def _add_members(self, file: str, loaders: dict[str, Callable[[], bytes]]) -> None:
        by_path = {PurePosixPath(name.replace("\\", "/")): load for name, load in loaders.items()}
        for path in self.data_files(file, list(by_path)):
            self.open(_member_name(path), by_path[PurePosixPath(path)], is_packed=True)

    def _add_tar(self, file: str, data: bytes) -> None:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            members = [member for member in archive if member.isreg() and not member.issparse()]
            self._add_members(file, {member.name: archive.extractfile(member).read for member in members})  # type: ignore[union-attr]

    def _add_zip(self, file: str, data: bytes, may_hold_files: bool) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            size = sum(member.file_size for member in members)  # zipfile reads no more
            is_workbook = "[Content_Types].xml" in archive.namelist()
            if may_hold_files and not is_workbook:
                limits.check("bytes", self.unpacked + size, file)
                if any(member.flag_bits & 1 for member in members):
                    raise InputError(f"{file} needs a password. Unpack it, and give the files in it.")
                self._add_members(
                    file, {member.filename: partial(archive.read, member) for member in members}
                )
                return
            self._spend(file, size)
            if not is_workbook:
                arrays.add_npz(self.contents, file, data, self.choices)
                return
            for name in archive.namelist():
                if name.endswith((".xml", ".rels")):
                    networks.count_elements(file, xml := archive.read(name))
                    if MERGED_DOWN.search(xml):
                        self.contents.notes.append(
                            f"Warning: {file} has cells that are merged across rows. Only the first of those "
                            "rows gets the value, and the others are blank."
                        )
        for grid in grids.from_workbook(file, data, self.contents.notes):
            rows = [pd.Series(row) for row in grid.head[:5]]
            if not table_matrices.add_edge_index(self.contents, grid.file, rows, self.choices):
                self.grids.append(grid)

    def _gunzip(self, file: str, data: bytes) -> bytes:
        with gzip.open(io.BytesIO(data)) as stream:
            size = 0
            while block := stream.read(1 << 20):  # measured first, with nothing kept
                size += len(block)
                self._check_size(file, size)
        return gzip.decompress(data)

    def _spend(self, file: str, size: int) -> None:
        self._check_size(file, size)
        self.unpacked += size

    def _check_size(self, file: str, size: int) -> None:
        limits.check("bytes", self.unpacked + size, file)
        if Path(file).suffix.casefold() in JSON:
            limits.check("bytes of JSON", size, file)

    def _text(self, file: str, data: bytes) -> str:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        if decoded.original_encoding != "utf-8":
            self.contents.notes.append(f"{file} is not UTF-8, and was read as {decoded.original_encoding}.")
        return decoded.unicode_markup or ""

"""What every format is turned into: tables of text, and matrices of numbers."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.choices import Column, Role
from slgat_core.data.readers.wording import quoted, quoted_list
from slgat_core.errors import InputError

Kind = Literal["edges", "nodes", "long form"]


@dataclass(eq=False)
class Field:
    """One column. Its cells are stripped text, and a gap is an empty one."""

    file: str
    name: str
    cells: pd.Series
    role: Role | None = None
    decimal: str | None = "."  # how the table reads 1.234; None if nothing in it tells

    def __str__(self) -> str:
        return f"{quoted(self.name)} in {self.file}"

    @cached_property
    def plain_name(self) -> str:
        return conventions.plain(self.name)

    @cached_property
    def _coded(self) -> tuple[np.ndarray, pd.Index]:
        codes, texts = pd.factorize(self.cells)
        return codes.astype(np.int32), texts

    @cached_property
    def distinct(self) -> pd.Index:
        texts = self._coded[1]
        return texts[texts != ""]

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.spread(self._coded[1] != "")))

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.cells)

    @property
    def is_mostly_distinct(self) -> bool:
        return len(self.distinct) > 0.9 * self.filled

    def spread(self, by_text: np.ndarray) -> np.ndarray:
        """From a value for each different text to one for each row."""
        return by_text[self._coded[0]]

    def places(self, among: pd.Index) -> np.ndarray:
        """Where each cell stands in an index, or -1."""
        return self.spread(among.get_indexer(self._coded[1]))

    @cached_property
    def _parsed(self) -> tuple[np.ndarray, str | None]:
        """The number in each different text, and an example if they hang on a decimal mark nobody knows."""
        texts = self._coded[1]
        numbers = cells.plain_numbers(texts)
        if self.decimal == "." and np.isnan(numbers).sum() == len(texts) - len(self.distinct):
            return numbers, None
        readings = cells.numbers_by_mark(texts)
        mark = cells.evident_mark(readings) or self.decimal
        first, second = (readings[","], readings["."]) if mark == "," else (readings["."], readings[","])
        doubtful = np.abs(first) > np.abs(second), np.abs(first) < np.abs(second)
        # If the mark scales every value alike, standardising undoes it.
        harmless = any((scaled == (np.abs(first) > 0)).all() for scaled in doubtful)
        example = None if mark or harmless else min(texts[doubtful[0] | doubtful[1]], default=None)
        return np.where(np.isnan(first), second, first), example

    @cached_property
    def is_numeric(self) -> bool:
        """A few words among many numbers are gaps."""
        numeric = ~np.isnan(self._parsed[0])
        if numeric.sum() == len(self.distinct):
            return len(self.distinct) > 0
        words = ~numeric & ~self._coded[1].str.lower().isin(cells.GAPS)
        return self.spread(numeric).sum() > 9 * self.spread(words).sum()

    @property
    def has_fractions(self) -> bool:
        numbers = self._parsed[0]
        return self.is_numeric and bool((numbers[np.isfinite(numbers)] % 1).any())

    def numbers(self, strict: bool = True) -> np.ndarray:
        """NaN stands for whatever is no number."""
        numbers, doubtful = self._parsed
        if strict and doubtful:
            raise InputError(
                f"The value {quoted(doubtful)} of {self} could have a decimal mark or a thousands separator. "
                "Choose the decimal mark, or save the file without thousands separators."
            )
        return self.spread(numbers)

    def respelled(self, notes: list[str]) -> "Field":
        """As a class or a category: Liberal and liberal are one, under the commoner spelling."""
        counts = self.cells.value_counts().drop("", errors="ignore").sort_index()
        usual: dict[str, str] = {}
        spelling = {
            text: usual.setdefault(cells.loosely(text), text)
            for text in counts.sort_values(ascending=False, kind="stable").index
        }
        changed = sorted(text for text in spelling if spelling[text] != text)
        if not changed or len(usual) < 2:  # in AA, Aa and aa, the case is the point
            return self
        notes.append(f"Merged {quoted_list(changed)} of {self} with the commoner spelling.")
        return replace(self, cells=self.cells.map(spelling | {"": ""}))

    def shown(self) -> Column:
        samples = tuple(text[:60] for text in self.distinct[:3])
        return Column(file=self.file, name=self.name, role=self.role or "ignored", samples=samples)


@dataclass(eq=False)
class InputTable:
    file: str
    fields: list[Field]
    kind: Kind | None = None  # None until `roles` finds out
    has_header: bool = True

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    def having(self, role: Role | None) -> list[Field]:
        return [column for column in self.fields if column.role == role]

    def first(self, role: Role) -> Field | None:
        return next(iter(self.having(role)), None)


@dataclass(eq=False)
class Matrix:
    """Numeric features, a row a node. NaN is a gap."""

    file: str
    values: sparse.csr_array
    ids: pd.Index | None = None
    names: list[str] = field(default_factory=list)
    is_words: bool = False  # the format says so; otherwise the values decide

    def __post_init__(self) -> None:
        limits.check("feature values", self.values.nnz, self.file)
        limits.check("features", self.values.shape[1], self.file)
        self.names = self.names or [str(column) for column in range(self.values.shape[1])]


@dataclass
class Contents:
    tables: list[InputTable] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def fields(self) -> list[Field]:
        return [column for table in self.tables for column in table.fields]

    def of_kind(self, kind: Kind | None) -> list[InputTable]:
        return [table for table in self.tables if table.kind == kind]

    def add_edges(self, file: str, sources: Any, targets: Any, weights: Any = None) -> None:
        given: dict[Role, Any] = {"source": sources, "target": targets, "weight": weights}
        fields = [
            Field(file, role, cells.as_text(ends), role) for role, ends in given.items() if ends is not None
        ]
        self.tables.append(InputTable(file, fields, "edges"))

    def add_frame(
        self, file: str, frame: pd.DataFrame, kind: Kind | None = None, ids: Any = None
    ) -> InputTable:
        """A table of typed values. A column of lists becomes a matrix."""
        limits.check("columns", frame.shape[1], file)
        fields = [] if ids is None else [Field(file, "id", cells.as_text(ids), "id")]
        for name, values in frame.items():
            known = values.dropna()
            if ids is not None and len(known) and all(map(pd.api.types.is_list_like, known)):
                self.add_lists(f"{file}/{name}", fields[0].cells[values.notna().to_numpy()], known.tolist())
            else:
                fields.append(Field(file, str(name).strip(), cells.as_text(values)))
        if not fields:
            raise InputError(f"There are no columns in {file}.")
        self.tables.append(InputTable(file, fields, kind))
        return self.tables[-1]

    def add_lists(self, file: str, ids: Any, lists: list) -> None:
        """Lists of numbers, all of one length, are vectors. Others name the words that each node has."""
        lengths = [len(items) for items in lists]
        limits.check("feature values", sum(lengths), file)
        index = pd.Index(cells.as_text(ids))
        items = pd.Series(
            [item for row in lists for item in (row.tolist() if hasattr(row, "tolist") else row)]
        )
        are_vectors = len(set(lengths)) == 1
        if not (are_vectors and items.dtype.kind in "biuf"):
            words = Field(file, "", cells.as_text(items))
            if not are_vectors and words.has_fractions:
                raise InputError(
                    f"The lists in {file} differ in length, from {min(lengths)} to {max(lengths)}."
                )
            if not (are_vectors and words.is_numeric):
                names = cells.in_order(words.cells)
                places = np.repeat(np.arange(len(lists)), lengths), words.places(names)
                counts = sparse.csr_array((np.ones(len(items)), places), shape=(len(lists), len(names)))
                self.matrices.append(Matrix(file, counts, index, names.tolist(), is_words=True))
                return
            items = pd.Series(words.numbers())
        self.matrices.append(
            Matrix(file, sparse.csr_array(items.to_numpy(float).reshape(len(lists), -1)), index)
        )

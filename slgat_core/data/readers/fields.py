"""One column of a table: text as it was written, or numbers or lists that never were text."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import Column, Role, UnclearError
from slgat_core.data.readers.wording import quoted, quoted_list


@dataclass(eq=False)
class Field:
    """A column of text. Its cells are stripped, and a gap is an empty one."""

    file: str
    name: str
    values: Any
    role: Role | None = None
    decimal: str | None = "."  # how the table reads 1.234; None if nothing in it tells

    def __str__(self) -> str:
        return f"{quoted(self.name)} in {self.file}"

    def __len__(self) -> int:
        return len(self.values)

    @property
    def key(self) -> str:
        return f"{self.file}:{self.name}"

    @cached_property
    def plain_name(self) -> str:
        return conventions.plain(self.name)

    @property
    def cells(self) -> pd.Series:
        return self.values

    def with_cells(self, texts: Any) -> "Field":
        """The same column, holding `texts`."""
        return Field(self.file, self.name, pd.Series(texts, dtype=str), self.role, self.decimal)

    def take(self, rows: np.ndarray) -> "Field":
        """The same column with these `rows`. Row -1 is a gap."""
        return self.with_cells(self.values.array.take(rows, allow_fill=True, fill_value=""))

    def without_first(self) -> "Field":
        """The same column without its first row."""
        return self.take(np.arange(1, len(self)))

    def mapped(self, old: pd.Index, new: Any) -> "Field":
        """The same column, in which each text of `old` is the one beside it in `new`."""
        places = self.places(old)
        return self.with_cells(self.cells.where(places < 0, pd.array(new, dtype=str).take(places)))

    @cached_property
    def _coded(self) -> tuple[np.ndarray, pd.Index]:
        codes, texts = pd.factorize(self.cells)
        return codes.astype(np.int32), texts

    @cached_property
    def distinct(self) -> pd.Index:
        texts = self._coded[1]
        return texts[texts != ""]

    @cached_property
    def as_ids(self) -> pd.Index:
        """`distinct`, with 3.0 written as 3."""
        return cells.whole_numbers(self.distinct)

    @property
    def kinds(self) -> int:
        """How many different values it has."""
        return len(self.distinct)

    @property
    def is_filled(self) -> np.ndarray:
        return (self.cells != "").to_numpy()

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.is_filled))

    @property
    def is_unique(self) -> bool:
        return self.kinds == len(self)

    @property
    def could_be_id(self) -> bool:
        return not self.has_fractions and self.is_unique

    def hits(self, ids: pd.Index) -> int:
        """How many of its different values are among `ids`."""
        return int(cells.among(self.as_ids, ids).sum())

    @property
    def is_mostly_distinct(self) -> bool:
        return self.kinds > 0.9 * self.filled

    @property
    def is_binary(self) -> bool:
        """Whether it holds only zeros and ones, or false and true."""
        if self.kinds > 2 or not self.is_numeric:
            return False
        numbers = self.numbers(strict=False)
        return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())

    def places(self, among: pd.Index) -> np.ndarray:
        """Where each cell stands in the index `among`, or -1."""
        codes, texts = self._coded
        return among.get_indexer(texts)[codes]

    @cached_property
    def _parsed(self) -> tuple[np.ndarray, str | None]:
        """The number in each different text, and an example if they hang on a decimal mark nobody knows."""
        texts = self._coded[1]
        numbers = cells.plain_numbers(texts)
        if self.decimal == "." and np.isnan(numbers).sum() == len(texts) - self.kinds:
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
        numeric, (codes, texts) = ~np.isnan(self._parsed[0]), self._coded
        if numeric.sum() == self.kinds:
            return self.kinds > 0
        words = ~numeric & ~texts.str.lower().isin(cells.GAPS)
        return numeric[codes].sum() > 9 * words[codes].sum()

    @cached_property
    def has_fractions(self) -> bool:
        if not self.is_numeric:
            return False
        numbers = self.numbers(strict=False)
        return bool((np.floor(numbers) < numbers).any())

    def numbers(self, strict: bool = True) -> np.ndarray:
        """NaN stands for whatever is no number. If `strict`, an unclear decimal mark is asked about."""
        numbers, doubtful = self._parsed
        if strict and doubtful:
            raise UnclearError(
                f"The value {quoted(doubtful)} of {self} could have a decimal mark or a thousands separator. "
                "Which is the decimal mark?",
                {"A point, as in 1,234.5": {"decimal": "."}, "A comma, as in 1.234,5": {"decimal": ","}},
            )
        return numbers[self._coded[0]]

    def respelled(self, notes: list[str]) -> "Field":
        """As a class or a category: Liberal and liberal are one, under the commoner spelling."""
        counts = self.cells.value_counts().drop("", errors="ignore").sort_index()
        texts = counts.sort_values(ascending=False, kind="stable").index
        usual: dict[str, str] = {}
        spellings = [usual.setdefault(cells.loosely(text), text) for text in texts]
        changed = sorted(texts[texts != spellings])
        if not changed or len(usual) < 2:  # in AA, Aa and aa, the case is the point
            return self
        notes.append(f"Merged {quoted_list(changed)} of {self} with the commoner spelling.")
        return self.mapped(texts, spellings)

    def samples(self) -> list[str]:
        return self.distinct[:3].tolist()

    def shown(self) -> Column:
        samples = tuple(text[:60] for text in self.samples())
        return Column(file=self.file, name=self.name, role=self.role or "ignored", samples=samples)


@dataclass(eq=False)
class NumberField(Field):
    """A column of floats, in which a gap is NaN. A wide table has thousands, and they share one array, so
    it makes no text and copies no values until it must."""

    rows: np.ndarray | None = None  # those that `take` was given

    def __len__(self) -> int:
        return len(self.values if self.rows is None else self.rows)

    def take(self, rows: np.ndarray) -> Field:
        return NumberField(self.file, self.name, self.numbers(), self.role, rows=rows)

    def without_first(self) -> Field:
        return NumberField(self.file, self.name, self.numbers()[1:], self.role)

    def numbers(self, strict: bool = True) -> np.ndarray:
        return self.values if self.rows is None else np.where(self.rows < 0, np.nan, self.values[self.rows])

    @cached_property
    def cells(self) -> pd.Series:
        return cells.as_text(self.numbers())

    @cached_property
    def kinds(self) -> int:
        ordered = np.sort(self.numbers())[: self.filled]
        return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (self.filled > 0)

    @property
    def is_filled(self) -> np.ndarray:
        return ~np.isnan(self.numbers())

    @cached_property
    def is_numeric(self) -> bool:
        return self.filled > 0

    def samples(self) -> list[str]:
        return [f"{number:g}" for number in self.numbers()[:3].tolist()]


@dataclass(eq=False)
class ListField(Field):
    """A column of Python lists or arrays, in which a gap is None."""

    def take(self, rows: np.ndarray) -> Field:
        return replace(self, values=np.where(rows < 0, None, self.values[rows]))

    @cached_property
    def cells(self) -> pd.Series:
        """Only the start of each list, which may be long."""
        starts = ("" if row is None else f"[{', '.join(map(str, list(row)[:8]))}]" for row in self.values)
        return pd.Series(starts, dtype=str)


def typed(file: str, name: str, values: Any) -> Field:
    """The column called `name` in `file`, from `values` that have a type, as in a DataFrame."""
    series = pd.Series(values)
    if series.dtype.kind in "iuf" and not (series.dtype.kind != "f" and series.abs().max() >= 2**53):
        return NumberField(file, name, series.to_numpy(float, na_value=np.nan))
    known = series.dropna()
    if series.dtype == object and len(known) and all(map(pd.api.types.is_list_like, known)):
        return ListField(file, name, series.where(series.notna(), None).to_numpy())
    return Field(file, name, cells.as_text(series))

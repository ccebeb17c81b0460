"""Columns and matrices as features that a model can use. Each kind is scaled in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data import features
from slgat_core.data.readers import cells, label_leakage, limits, lists, matrices
from slgat_core.data.readers.contents import Matrix
from slgat_core.data.readers.fields import Field, NumberField
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

MIN_VOCABULARY = 20  # fewer columns than this are not taken for a bag of words
WORD = r"[^\s!-/:-@\[-^`{-~]+"  # anything between spaces and punctuation, in any script
AT_ONCE = 250_000  # values; a large table is scaled a few columns at a time
MAX_VOCABULARY = 5000  # words kept from a column of text


@dataclass
class FeatureBuilder:
    """Collects features side by side, a row for each of `ids`."""

    ids: pd.Index
    labels: np.ndarray
    numbers_as: str | None
    notes: list[str]
    names: list[str] = field(default_factory=list)
    leaking_features: list[str] = field(default_factory=list)
    _blocks: list[tuple[Any, np.ndarray]] = field(default_factory=list)  # dense or sparse, and their nodes

    def matrix(self) -> sparse.csr_array:
        """All the features. It uses them up, so it is called once."""
        blocks = [_spread(block, nodes, len(self.ids)) for block, nodes in self._blocks]
        if len(blocks) == 1:  # a large one is not copied
            return sparse.csr_array(blocks[0], dtype=np.float32)
        nothing = sparse.csr_array((len(self.ids), 0), dtype=np.float32)
        return sparse.csr_array(sparse.hstack([nothing, *blocks], format="csr", dtype=np.float32))

    def add_columns(self, columns: list[Field]) -> None:
        """Adds those of `columns` whose role makes them features."""
        if numeric := [column for column in columns if column.role == "number"]:
            self._add_number_columns(numeric)
        for column in columns:
            if column.role == "category":
                self._add_category(column.respelled(self.notes))
            elif column.role == "text":
                self._add_text(column)
            elif column.role == "list":
                self.add_matrix(lists.as_matrix(column, self.ids))

    def add_matrix(self, matrix: Matrix) -> None:
        """Adds the columns of `matrix`, whose rows have ids."""
        assert matrix.ids is not None
        if not matrix.ids.is_unique:
            raise InputError(f"{matrix.file} has more than one row for a node.")
        limits.check("features", matrix.values.shape[1], matrix.file)
        nodes = self.ids.get_indexer(matrix.ids)
        order, values = np.argsort(nodes), matrix.values
        if sparse.issparse(values):
            values = sparse.csc_array(values[order], dtype=float)
            values.sum_duplicates()

        def take(places: np.ndarray) -> Any:
            return (
                values[:, places] if sparse.issparse(values) else values[np.ix_(order, places)].astype(float)
            )

        names = matrix.names or [str(place) for place in range(values.shape[1])]
        self._add_numbers(matrix.file, take, values.size, nodes[order], names, matrix.is_words)

    def _add_number_columns(self, columns: list[Field]) -> None:
        columns = [
            column if column.is_numeric else column.with_cells(cells.first_numbers(column.cells))
            for column in columns
        ]
        present = np.zeros(len(self.ids), dtype=bool)
        for column in columns:
            if (gaps := np.isnan(column.numbers())).all():
                raise InputError(f"{column} holds no numbers.")
            if gaps.any() and (odd := _odd_cells(column, gaps)):
                self.notes.append(
                    f"Warning: {quoted_list(odd, 3)} of {column} is no plain number, and is read as missing."
                )
            present |= ~gaps
        nodes = np.flatnonzero(present)
        limits.check("feature values", len(nodes) * len(columns), columns[0].file)

        def take(places: np.ndarray) -> np.ndarray:
            return np.array([columns[place].numbers()[nodes] for place in places]).T

        files = " and ".join(sorted({column.file for column in columns}))
        self._add_numbers(files, take, len(nodes) * len(columns), nodes, [column.name for column in columns])

    def _add_numbers(
        self,
        file: str,
        take: Callable[[np.ndarray], Any],
        stored: int,
        nodes: np.ndarray,
        names: list[str],
        is_words: bool = False,
    ) -> None:
        """`take` gives the columns at some places, dense or sparse, with a row for each of `nodes`."""
        places, titles = np.arange(len(names)), np.array(names, dtype=object)
        gaps, used, ones, negative = np.hstack([_counts(take(part)) for part in _parts(places, stored)])
        if gaps.any():
            self.notes.append(
                f"Filled in {counted(gaps.sum(), 'missing or infinite value')} of "
                f"{quoted_list(titles[gaps > 0])}, with the mean (zero, for a word)."
            )
        if absent := len(self.ids) - len(nodes):
            self.notes.append(
                f"Filled in the features of {counted(absent, 'node')} with no values in {file}."
            )

        as_words = self.numbers_as == "words" or (is_words and not self.numbers_as)
        words = np.full(len(names), as_words)
        if not (as_words or self.numbers_as):
            words = _word_columns(len(nodes), used, ones, negative)
        if not words.all():
            self._add_measurements(file, take, places[~words], nodes, titles[~words].tolist())
        if words.any():
            counts = sparse.hstack(
                [sparse.csr_array(take(part)) for part in _parts(places[words], stored)], "csr"
            )
            counts.data = (counts.data != 0) & np.isfinite(counts.data)
            self._add_words(
                f"{counted(words.sum(), 'feature')} in {file}", counts, nodes, titles[words].tolist()
            )

    def _add_measurements(
        self,
        file: str,
        take: Callable[[np.ndarray], Any],
        places: np.ndarray,
        nodes: np.ndarray,
        names: list[str],
    ) -> None:
        rows, width = len(nodes), len(names)
        self._check_room(rows * width)  # standardising fills in the zeros
        scaled, labels = np.empty((rows, width), dtype=np.float32), self.labels[nodes]
        for part in _parts(np.arange(width), rows * width):
            table = matrices.dense(take(places[part]))
            table[np.isinf(table)] = np.nan
            self.leaking_features += [
                names[part[place]] for place in label_leakage.class_tellers(table, labels)
            ]
            scaled[:, part] = _standardised(table)
        self._add(scaled, nodes, names)
        self.notes.append(
            f"Standardised {counted(width, 'numeric feature')} in {file}: {quoted_list(names)}."
        )

    def _add_words(self, what: str, counts: sparse.csr_array, nodes: np.ndarray, names: list[str]) -> None:
        bag = features.bag_of_words(counts)
        self.leaking_features += [
            names[word] for word in label_leakage.class_markers(bag, self.labels[nodes])
        ]
        self._add(bag, nodes, names)
        self.notes.append(f"Read {what} as a bag of words: made 0 or 1, then divided by each node's total.")

    def _add_category(self, column: Field) -> None:
        values = cells.in_order(column.distinct)
        places = column.places(values)
        nodes = np.flatnonzero(places >= 0)
        if label_leakage.tells_class(places[nodes], self.labels[nodes]):
            self.leaking_features.append(column.name)
        one_hot = sparse.eye_array(len(values), format="csr")[places[nodes]]
        self._add(one_hot, nodes, [f"{column.name} = {value}" for value in values])
        blank = len(self.ids) - len(nodes)
        gaps = f", all zero for {counted(blank, 'node')} with no value" if blank else ""
        self.notes.append(
            f"The category {quoted(column.name)} became {counted(len(values), 'one-hot feature')}{gaps}."
        )

    def _add_text(self, column: Field) -> None:
        from sklearn.feature_extraction.text import CountVectorizer  # slow to import

        if not column.distinct.str.contains(WORD).any():
            raise InputError(f"{column} holds no words.")
        counter = CountVectorizer(token_pattern=WORD, binary=True, max_features=MAX_VOCABULARY)
        counts = sparse.csr_array(counter.fit_transform(column.cells.tolist()))
        names = [f"{column.name}: {word}" for word in counter.get_feature_names_out()]
        what = f"the text in {quoted(column.name)} (its {len(names):,} commonest words)"
        self._add_words(what, counts, np.arange(len(self.ids)), names)

    def _add(self, block: Any, nodes: np.ndarray, names: list[str]) -> None:
        self._check_room(block.size)
        self._blocks.append((block, nodes))
        self.names += names

    def _check_room(self, values: int) -> None:
        limits.check("feature values", values + sum(block.size for block, _ in self._blocks), "The graph")


def _spread(block: Any, nodes: np.ndarray, count: int) -> sparse.csr_array:
    """`block` has a row for each of `nodes`, which ascend. The others of all `count` nodes get zeros."""
    lengths, width = np.zeros(count + 1, dtype=np.int32), block.shape[1]
    if sparse.issparse(block):
        values, columns, lengths[nodes + 1] = block.data, block.indices, np.diff(block.indptr)
    else:  # SciPy's own conversion takes several times the memory
        values, columns, lengths[nodes + 1] = (
            block.ravel(),
            np.tile(np.arange(width, dtype=np.int32), len(nodes)),
            width,
        )
    spread = sparse.csr_array((values, columns, np.cumsum(lengths, dtype=np.int32)), shape=(count, width))
    spread.eliminate_zeros()
    return spread


def _odd_cells(column: Field, gaps: np.ndarray) -> list[str]:
    """The `gaps` of `column` that were written with a digit, such as <0.5."""
    if isinstance(column, NumberField):
        return []
    texts = column.cells[gaps]
    return sorted(set(texts[texts.str.match(r"[^#]*\d")]))


def _parts(places: np.ndarray, values: int) -> list[np.ndarray]:
    return np.array_split(places, max(1, min(len(places), values // AT_ONCE)))


def _counts(values: Any) -> np.ndarray:
    """For each column: how many values are gaps, above zero, one, and below zero."""
    gaps = values.copy()
    if sparse.issparse(gaps):
        gaps.data = ~np.isfinite(gaps.data)
    else:
        gaps = ~np.isfinite(gaps)
    return np.array([marks.sum(axis=0) for marks in (gaps, values > 0, values == 1, values < 0)])


def _standardised(table: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and deviation 1. A gap takes the mean, and a constant column becomes zero."""
    known = ~np.isnan(table)
    largest = np.abs(table).max(axis=0, where=known, initial=0)
    table = table / np.where(largest > 0, largest, 1)  # so that no square overflows
    varies = table.max(axis=0, where=known, initial=-1) > table.min(axis=0, where=known, initial=1)
    table = np.where(known & varies, table - np.nansum(table, axis=0) / known.sum(axis=0).clip(1), 0)
    table /= np.where(varies, table.std(axis=0), 1)
    return np.where(np.abs(table) < 1e-12, 0, table)  # rounding in the mean depends on the order of the rows


def _word_columns(rows: int, used: np.ndarray, ones: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Word counts are many, never negative and mostly zero. A column such as age, among them, is not one."""
    graded = used > ones
    words = ~(graded & (used > 0.9 * rows)) & (negative == 0)
    # Making values 0 or 1 loses what lies between, as in pixels, so such columns must be much sparser.
    density = 0.15 if graded[words].any() else 0.5
    return words & (words.sum() >= MIN_VOCABULARY) & (used[words].sum() <= density * rows * words.sum())

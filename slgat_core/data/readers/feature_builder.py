"""Columns and matrices as features that a model can use. Each kind is scaled in its own way."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data import features
from slgat_core.data.readers import cells, label_leakage, limits
from slgat_core.data.readers.contents import Field, Matrix
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

MIN_VOCABULARY = 20  # fewer columns than this are not taken for a bag of words
WORD = r"[^\s!-/:-@\[-^`{-~]+"  # anything between spaces and punctuation, in any script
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
    _blocks: list[sparse.csr_array] = field(default_factory=list)

    def matrix(self) -> sparse.csr_array:
        nothing = sparse.csr_array((len(self.ids), 0), dtype=np.float32)
        return sparse.csr_array(sparse.hstack([nothing, *self._blocks], format="csr", dtype=np.float32))

    def add_columns(self, columns: list[Field]) -> None:
        if numeric := [column for column in columns if column.role == "number"]:
            self._add_number_columns(numeric)
        for column in columns:
            if column.role == "category":
                self._add_category(column.respelled(self.notes))
            elif column.role == "text":
                self._add_text(column)

    def add_matrix(self, matrix: Matrix) -> None:
        assert matrix.ids is not None
        if not matrix.ids.is_unique:
            raise InputError(f"{matrix.file} has more than one row for a node.")
        nodes = self.ids.get_indexer(matrix.ids)
        values, nodes = matrix.values[np.argsort(nodes)], np.sort(nodes)
        values.sum_duplicates()
        values.eliminate_zeros()
        names = np.array(matrix.names, dtype=object)
        gaps = ~np.isfinite(values.data)
        if gaps.any():
            self.notes.append(
                f"Filled in {counted(gaps.sum(), 'missing or infinite value')} of "
                f"{quoted_list(names[np.unique(values.indices[gaps])])}, with the mean (zero, for a word)."
            )
            values.data[gaps] = np.nan
        if absent := len(self.ids) - len(nodes):
            self.notes.append(
                f"Filled in the features of {counted(absent, 'node')} with no values in {matrix.file}."
            )

        as_words = self.numbers_as == "words" or (matrix.is_words and not self.numbers_as)
        words = np.full(len(names), as_words) if as_words or self.numbers_as else _word_columns(values)
        if not words.all():
            self._add_measurements(matrix.file, values[:, ~words], nodes, names[~words].tolist())
        if words.any():
            counts = values[:, words]
            counts.data = (counts.data != 0) & ~np.isnan(counts.data)
            self._add_words(
                f"{counted(words.sum(), 'feature')} in {matrix.file}", counts, nodes, names[words].tolist()
            )

    def _add_number_columns(self, columns: list[Field]) -> None:
        present = np.zeros(len(self.ids), dtype=bool)
        for column in columns:
            numbers = column.numbers()
            if np.isnan(numbers).all():
                raise InputError(f"{column} holds no numbers.")
            present |= ~np.isnan(numbers)
        nodes = np.flatnonzero(present)
        limits.check("feature values", len(nodes) * len(columns), columns[0].file)
        values = sparse.csr_array(np.column_stack([column.numbers()[nodes] for column in columns]))
        files = " and ".join(sorted({column.file for column in columns}))
        self.add_matrix(Matrix(files, values, self.ids[nodes], [column.name for column in columns]))

    def _add_measurements(
        self, file: str, values: sparse.csr_array, nodes: np.ndarray, names: list[str]
    ) -> None:
        self._check_room(len(nodes) * len(names))  # standardising fills in the zeros
        table = values.toarray()
        for name, column in zip(names, table.T, strict=True):
            if label_leakage.tells_class(column, self.labels[nodes]):
                self.leaking_features.append(name)
            known = ~np.isnan(column)
            column /= np.abs(column[known]).max(initial=0) or 1  # so that no square overflows
            varies = known.any() and np.ptp(column[known]) > 0
            column[:] = np.where(known, column, column[known].mean()) if varies else 0
        self._add(features.standardised(table), nodes, names)
        self.notes.append(
            f"Standardised {counted(len(names), 'numeric feature')} in {file}: {quoted_list(names)}."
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

    def _add(self, block: sparse.csr_array, nodes: np.ndarray, names: list[str]) -> None:
        """`block` has a row for each of `nodes`, which ascend. Other nodes get zeros."""
        self._check_room(block.nnz)
        lengths = np.zeros(len(self.ids) + 1, dtype=np.int32)
        lengths[nodes + 1] = np.diff(block.indptr)
        parts = block.data, block.indices, np.cumsum(lengths, dtype=np.int32)
        self._blocks.append(sparse.csr_array(parts, shape=(len(self.ids), len(names))))
        self.names += names

    def _check_room(self, values: int) -> None:
        limits.check("feature values", values + sum(block.nnz for block in self._blocks), "The graph")


def _word_columns(values: sparse.csr_array) -> np.ndarray:
    """Word counts are many, never negative and mostly zero. A column such as age, among them, is not one."""
    rows, width = values.shape

    def per_column(counts: np.ndarray) -> np.ndarray:
        return np.bincount(values.indices[counts], minlength=width)

    used = per_column(values.data > 0)
    graded = per_column((values.data > 0) & (values.data != 1)) > 0
    words = ~(graded & (used > 0.9 * rows)) & (per_column(values.data < 0) == 0)
    # Making values 0 or 1 loses what lies between, as in pixels, so such columns must be much sparser.
    density = 0.15 if graded[words].any() else 0.5
    return words & (words.sum() >= MIN_VOCABULARY) & (used[words].sum() <= density * rows * words.sum())

"""Columns with a list in each cell. Numbers, as many in each, are a vector. Other lists name words."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute
from scipy import sparse

from slgat_core.data.readers import cells, limits
from slgat_core.data.readers.choices import UnclearError
from slgat_core.data.readers.contents import Matrix
from slgat_core.data.readers.fields import Field, ListField
from slgat_core.data.readers.wording import quoted_list

# What Python, JSON, NumPy, PyTorch, R and SQL write around a list, or around its items.
WRAPPING = r"""\b(array|tensor|list|c|np\.\w+)\(|,\s*(dtype|device|grad_fn|requires_grad)=[^)]*|[][(){}'"]"""
BRACKETED = r"(?s)(array|tensor|list|c|np\.\w+)?[\[({].*[\])}]"
NUMBER = r"[+-]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?|nan|NaN|NA|None|null|-?inf|\.\.\."
NUMBERS = rf"(?:{NUMBER})(?:[\s,;|]+(?:{NUMBER}))*[\s,;|]*"
SEPARATORS = {
    ";": r"\s*;\s*",
    r"\|": r"\s*\|\s*",
    r",\s": r"\s*,\s*",
    r"\d\s+[\d.+-]": r"\s+",
    "": r"\s*,\s*",
}


def holds_lists(column: Field) -> bool:
    """Whether most cells of `column` are in brackets, or are rows of numbers, or words between bars."""
    if isinstance(column, ListField):
        return True
    if not column.filled or column.is_numeric:
        return False
    if not column.distinct.str.contains(r"[\s,;|\[({]").any():
        return False
    sample = column.distinct.sort_values()[:: 1 + column.kinds // 200]
    sample = sample[~sample.str.lower().isin(cells.GAPS)]
    decimal_commas = sample.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)
    numbers = sample.str.fullmatch(NUMBERS) | decimal_commas.str.fullmatch(NUMBERS)
    bracketed = sample.str.fullmatch(BRACKETED) & ~sample.str.fullmatch(r"(?s)\(\D*\)|\{.*:.*")
    if (numbers | bracketed).sum() > 0.9 * len(sample):
        return True
    words = sample.str.split(r"\s*[;|]\s*", regex=True).to_series().explode()
    return len(words) > 1.3 * len(sample) and words.nunique() < len(words) / 2


def items_of(column: Field) -> tuple[Field | np.ndarray, np.ndarray]:
    """The items of all the lists in `column`, as numbers if they plainly are, and each list's length."""
    if isinstance(column, ListField):
        rows = [
            [] if row is None else row if isinstance(row, np.ndarray) else _as_list(row)
            for row in column.values
        ]
        lengths = np.array([len(row) for row in rows])
        limits.check("feature values", int(lengths.sum()), column.file)
        if all(isinstance(row, np.ndarray) and row.dtype.kind in "biuf" for row in rows if len(row)):
            return np.concatenate([np.ravel(row) for row in rows]).astype(float), lengths
        items = pd.Series([item for row in rows for item in row])
        if items.dtype.kind in "biuf":
            return items.to_numpy(float), lengths
        return column.with_cells(cells.as_text(items)), lengths

    texts = column.cells.where(~column.cells.str.lower().isin(cells.GAPS), "")
    bare = texts.str.replace(WRAPPING, "", regex=True).str.strip(" \t\n,;|")
    sample = "\0".join(bare[bare != ""].head(200))
    separator = next(pattern for sign, pattern in SEPARATORS.items() if re.search(sign, sample))
    limits.check("feature values", int(bare.str.count(separator).sum()), column.file)
    lists = compute.split_pattern_regex(pa.array(bare.where(bare != "")), separator)
    items, lengths = compute.list_flatten(lists), compute.list_value_length(lists).fill_null(0).to_numpy()
    try:
        return items.cast(pa.float64()).to_numpy(), lengths
    except pa.ArrowInvalid:
        return column.with_cells(items.to_pandas()), lengths


def _as_list(row: object) -> list:
    return row.tolist() if hasattr(row, "tolist") else list(row)  # type: ignore[call-overload]


def as_matrix(column: Field, ids: pd.Index) -> Matrix:
    """The features in `column`, which has a row for each of `ids`. A node with no list gets no row."""
    items, lengths = items_of(column)
    prefix, where = f"{column.name}: " if column.name else "", str(column) if column.name else column.file
    sizes = np.unique(lengths[lengths > 0])
    if isinstance(items, Field) and "..." in items.distinct:
        raise _unusable(column, "were shortened with “...” when they were printed. Save them whole")
    if isinstance(items, np.ndarray) or items.is_numeric:
        numbers = items if isinstance(items, np.ndarray) else items.numbers()
        if len(sizes) == 1:
            names = [f"{prefix}{place}" for place in range(sizes[0])]
            return Matrix(where, numbers.reshape(-1, sizes[0]), ids[lengths > 0], names)
        usual = np.bincount(lengths).argmax()
        # A few vectors that are cut short must not turn all the others into words.
        is_vector = usual > 2 and (lengths == usual).mean() > 0.9 and len(np.unique(numbers)) <= usual
        if is_vector or (np.floor(numbers) < numbers).any():
            odd = quoted_list(ids[(lengths > 0) & (lengths != usual)], 3)
            raise _unusable(column, f"differ in length: most have {usual} numbers, but not those of {odd}")
        items = column.with_cells(cells.as_text(numbers))
    words = cells.in_order(items.distinct)
    rows, places = np.repeat(np.arange(len(ids)), lengths), items.places(words)
    entries = np.ones(items.filled), (rows[places >= 0], places[places >= 0])
    counts = sparse.csr_array(entries, shape=(len(ids), len(words)))
    return Matrix(where, counts, ids, [prefix + word for word in words], is_words=True)


def _unusable(column: Field, why: str) -> UnclearError:
    return UnclearError(
        f"The lists of {column} {why}. Go on without them?",
        {"Leave them out": {"roles": {column.key: "ignored"}}},
    )

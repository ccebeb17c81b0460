"""What a matrix holds, whichever format it came in: edges, classes, a split or features."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.choices import Choices, Holds, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import Field, typed
from slgat_core.errors import InputError

SMALLEST = 5  # nodes; a smaller square may be anything


def sort_by_name(contents: Contents, choices: Choices) -> None:
    """Settles each matrix of `contents` that `choices` or its own name explains."""
    for matrix in [matrix for matrix in contents.matrices if matrix.holds is None]:
        if part := conventions.mask_part(conventions.stem(matrix.file)):
            _become_split(contents, matrix, part)
        elif holds := choices.holds.get(matrix.file) or conventions.array_holds(matrix.file):
            _settle(contents, matrix, holds)


def sort_by_shape(contents: Contents) -> None:
    """Settles the other matrices of `contents`. They give the edges only if nothing else does."""
    unsettled = [matrix for matrix in contents.matrices if matrix.holds is None]
    if not (contents.of_kind("edges") or contents.adjacencies):
        likely = [matrix for matrix in unsettled if could_be_edges(matrix.values)]
        possible = likely or [matrix for matrix in unsettled if is_square(matrix.values)]
        if possible and len(likely) != 1:
            raise which_holds_edges([matrix.file for matrix in possible], "adjacency")
        for matrix in likely:
            unsettled.remove(matrix)
            _settle(contents, matrix, "edges")
    for matrix in unsettled:
        if could_be_classes(matrix.values):  # as columns, `labels` can weigh it against the others
            _become_table(contents, matrix, "column")
        else:
            matrix.holds = "features"


def which_holds_edges(files: list[str], holds: Holds) -> UnclearError:
    """The question for `files`, any of which may hold the edges in the layout `holds`."""
    answers = {f"The edges are in {file}": {"holds": {file: holds}} for file in files}
    answers["No, these are features"] = {"holds": dict.fromkeys(files, "features")}
    return UnclearError(f"{' or '.join(files)} could hold the edges. Is that so?", answers)


def _settle(contents: Contents, matrix: Matrix, holds: Holds) -> None:
    if holds == "classes":
        _become_table(contents, matrix, "class")
    elif holds == "features":
        matrix.holds = holds
    elif is_square(matrix.values):
        matrix.holds = "adjacency"
    else:
        pairs, weights = edge_list(matrix.file, matrix.values)
        contents.matrices.remove(matrix)
        contents.add_edges(matrix.file, pairs[:, 0], pairs[:, 1], weights)


def _become_table(contents: Contents, matrix: Matrix, name: str) -> None:
    values = matrix.values.T if matrix.values.shape[0] == 1 else matrix.values
    limits.check("classes", values.shape[1], matrix.file)
    columns = dense(values).T
    names = [name] if len(columns) == 1 else [f"{name} {place}" for place in range(len(columns))]
    fields = [typed(matrix.file, name, 1.0 * column) for name, column in zip(names, columns, strict=True)]
    contents.matrices.remove(matrix)
    contents.tables.append(InputTable(matrix.file, fields, "nodes", has_header=False, is_array=True))


def _become_split(contents: Contents, matrix: Matrix, part: str) -> None:
    """From a mask over the nodes, or from the numbers of the nodes in `part`."""
    values = dense(matrix.values).ravel()
    is_mask = np.isin(values, (0, 1)).all()
    frame = pd.DataFrame({f"{part}_mask": (values != 0) | ~is_mask})
    contents.matrices.remove(matrix)
    contents.add_frame(matrix.file, frame, "nodes", None if is_mask else values)


def dense(values: Any) -> np.ndarray:
    """`values` as a NumPy array, even if they are sparse."""
    return values.toarray() if sparse.issparse(values) else values


def is_square(values: Any) -> bool:
    """Whether `values` has the shape of an adjacency matrix."""
    return values.ndim == 2 and values.shape[0] == values.shape[1] >= SMALLEST


def could_be_edges(values: Any) -> bool:
    """Whether `values` are pairs of node numbers, or a square that is symmetric or has no diagonal."""
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not values.size:
        return False
    if is_square(values):
        links = sparse.csr_array(values != 0)
        loops, is_dense = np.count_nonzero(links.diagonal()), links.nnz > 0.9 * values.shape[0] ** 2
        return (
            not is_dense
            and links.nnz > loops
            and (loops < 0.1 * values.shape[0] or not (links != links.T).nnz)
        )
    return (
        2 in values.shape
        and not sparse.issparse(values)
        and values.min() >= 0
        and values.max() >= SMALLEST - 1
        and not (values % 1).any()
    )


def could_be_classes(values: Any) -> bool:
    """Whether `values` are one whole number a node, or one-hot rows."""
    if min(values.shape) == 1 or values.ndim == 1:
        return not (np.nan_to_num(dense(values)) % 1).any()
    ones = (values == 1).sum(axis=1)
    return (
        values.shape[1] <= limits.LIMITS["classes"] and ones.max() == 1 and ones.sum() == (values != 0).sum()
    )


def edge_list(file: str, values: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Pairs [M, 2] and their weights, from an adjacency matrix, or from rows or columns of node numbers."""
    if is_square(values) or (
        values.ndim == 2 and values.shape[0] == values.shape[1] > 2 and values.max() <= 1
    ):
        links = sparse.coo_array(values if sparse.issparse(values) else np.nan_to_num(1.0 * values))
        links.eliminate_zeros()
        return np.column_stack(links.coords), links.data
    if values.ndim == 2 and values.dtype.kind in "iuf" and {2, 3} & set(values.shape):
        limits.check_edge_rows(max(values.shape), file)
        rows = dense(
            values if values.shape[1] == 2 or (values.shape[1] == 3 and values.shape[0] > 2) else values.T
        )
        if not (rows[:, :2] % 1).any():
            return rows[:, :2].astype(np.int64), rows[:, 2] if rows.shape[1] == 3 else None
    shape = " × ".join(f"{size:,}" for size in values.shape)
    raise InputError(f"The edges in {file} ({shape}) are neither pairs of node numbers nor a square matrix.")


def add_edge_index(contents: Contents, file: str, rows: list[pd.Series], choices: Choices) -> bool:
    """Whether the `rows` of text in `file` have an edge in each column, as PyG's `edge_index` does: the
    sources, the targets and perhaps the weights. If so, and `choices` allow, they are added to `contents`."""
    if not 2 <= len(rows) <= 4 or len(rows[0]) < 6 or choices.holds.get(file, "edges") != "edges":
        return False
    if conventions.KNOWN.intersection(map(conventions.plain, rows[0].iloc[1:20])):  # a short table's header
        return False
    if rows[0].iloc[0] == "" or conventions.has_ends([row.iloc[0] for row in rows]):  # the rows have names
        rows = [row.iloc[1:] for row in rows]
    if len(rows) > 2 and conventions.counts_off(rows[0].iloc[:1000].tolist()):  # the columns have numbers
        rows = rows[1:]
    sources, targets = (Field(file, "", row) for row in rows[:2])
    if (
        len(rows) > 3
        or sources.has_fractions
        or targets.has_fractions
        or len(sources.distinct.union(targets.distinct)) < 3
    ):
        return False
    if len(sources) != len(targets):
        raise InputError(f"{file} has {len(sources):,} cells in one line and {len(targets):,} in the next.")
    contents.notes.append(f"{file} has an edge in each column.")
    contents.add_edges(file, *rows)
    return True


def square_in(file: str, first: list[str], columns: list[Field], is_adjacency: bool) -> Matrix | None:
    """The square of numbers that `columns` hold, beside or under ids or neither; None if there is none.

    `first` is their first row as text. Headings that are the rows' ids in another order are followed.
    Unless it is known that it `is_adjacency`, its values will decide.
    """
    extra = len(columns[0]) - len(columns)  # 1 for headings alone, -1 for a column of ids alone
    if abs(extra) > 1 or len(columns) < SMALLEST or conventions.has_ends(first):
        return None
    if not is_adjacency and any(conventions.plain(cell) in conventions.CLASS for cell in first[1:]):
        return None
    headings = pd.Index(first, dtype=str)
    below = columns[0].without_first()
    has_both = extra == 0 and below.is_unique and headings[1:].is_unique and not below.has_fractions
    top, left = int(has_both or extra == 1), int(has_both or extra == -1)
    if (top and not headings[left:].is_unique) or (extra == -1 and not columns[0].is_unique):
        return None
    values = np.empty((len(columns) - left,) * 2, dtype=np.float32)
    for place, column in enumerate(columns[left:]):
        numbers = column.numbers(strict=False)[top:]
        words = np.isnan(numbers) & column.is_filled[top:]
        if words.any() and not column.cells[top:][words].str.lower().isin(cells.GAPS).all():
            return None
        values[:, place] = np.nan_to_num(numbers)
    ids = (below if top else columns[0]).distinct if left else headings if top else None
    spellings = headings[1:], cells.whole_numbers(headings[1:].str.removeprefix("X"))  # R writes X1 for 1
    if has_both:
        for names, rows in zip(spellings, (below.distinct, below.as_ids), strict=True):
            if names.is_unique and cells.among(rows, names).all():
                values = values[:, names.get_indexer(rows)]
                break
    elif top and not left and conventions.counts_off(first):  # V1, V2 and the like name no node
        ids = None
    return Matrix(file, sparse.csr_array(values), ids, holds="adjacency" if is_adjacency else None)


def add_edge_tables(contents: Contents) -> None:
    """Adds the edges of each adjacency matrix in `contents`, once its rows have ids."""
    for matrix in contents.adjacencies:
        assert matrix.ids is not None
        pairs, weights = edge_list(matrix.file, matrix.values)
        contents.add_edges(matrix.file, matrix.ids[pairs[:, 0]], matrix.ids[pairs[:, 1]], weights)
        contents.notes.append(f"Read {matrix.file} as an adjacency matrix of {len(matrix.ids):,} nodes.")

"""What a matrix holds, whichever format it came in: edges, classes, a split or features."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import conventions, limits
from slgat_core.data.readers.choices import Choices, Holds, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import typed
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


def add_edge_tables(contents: Contents) -> None:
    """Adds the edges of each adjacency matrix in `contents`, once its rows have ids."""
    for matrix in contents.adjacencies:
        assert matrix.ids is not None
        pairs, weights = edge_list(matrix.file, matrix.values)
        contents.add_edges(matrix.file, matrix.ids[pairs[:, 0]], matrix.ids[pairs[:, 1]], weights)
        contents.notes.append(f"Read {matrix.file} as an adjacency matrix of {len(matrix.ids):,} nodes.")

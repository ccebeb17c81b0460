"""Graphs held as named arrays: npz files and PyG's `Data`."""

import io
import math
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.contents import Contents, Matrix
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError

EDGES = ("edges", "edge_index")
FEATURES = ("node_features", "features", "x", "attr_matrix")
LABELS = ("node_labels", "labels", "y")
Arrays = dict[str, np.ndarray]


def load_npy(file: str, stream: IO[bytes], size: int) -> np.ndarray | None:
    """None for an array of Python objects, which only unpickling could read."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return None
    if math.prod(shape) * max(1, dtype.itemsize) > size:
        raise InputError(f"{file} is cut short: an array is smaller than its header says.")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def add_npy(contents: Contents, file: str, data: bytes) -> None:
    array = load_npy(file, io.BytesIO(data), len(data))
    if array is None:
        raise InputError(f"{file} holds pickled objects, which are not safe to read. Save plain numbers.")
    contents.matrices.append(Matrix(file, _sparse(file, array)))


def add_npz(contents: Contents, file: str, archive: zipfile.ZipFile, mask_set: int) -> None:
    arrays, pickled = {}, []
    for member in archive.infolist():
        # Some copies of the gnn-benchmark files write adj_matrix.data for adj_data.
        name = member.filename.removesuffix(".npy").replace("_matrix.", "_")
        with archive.open(member) as stream:
            array = load_npy(file, stream, member.file_size)
        if array is None:
            pickled.append(name)
        else:
            arrays[name] = array
    if any(name in (*EDGES, *FEATURES, *LABELS) or name.startswith("adj") for name in pickled):
        raise InputError(
            f"{file} holds {quoted_list(pickled)} as pickled objects, which are not safe to read."
        )
    if pickled:
        contents.notes.append(
            f"Left out {quoted_list(pickled)} in {file}: pickled objects are not safe to read."
        )
    if "format" in arrays and arrays["format"].tobytes() == b"csr":  # one matrix, from scipy.sparse.save_npz
        contents.matrices.append(Matrix(file, _csr(file, arrays, "")))
    else:
        add_arrays(contents, file, arrays, mask_set)


def add_arrays(contents: Contents, file: str, given: Mapping[str, np.ndarray], mask_set: int) -> None:
    arrays = dict(given)  # each array is taken out as it is used
    for name, what in ("node_names", "nodes"), ("class_names", "classes"), ("attr_names", "features"):
        limits.check(what, np.size(arrays.get(name, [])), file)
    features = _csr(file, arrays, "attr_") if "attr_data" in arrays else _take(arrays, FEATURES)
    labels = _take(arrays, LABELS)
    pairs, weights, count = _edges(file, arrays)
    count = next((rows.shape[0] for rows in (labels, features) if rows is not None and rows.ndim), count)
    limits.check("nodes", count, file)
    if pairs.size and (pairs.min() < 0 or pairs.max() >= count):
        contents.notes.append(
            f"Warning: the rows of {file} are nodes 0 to {count - 1:,}, but its edges name others too."
        )

    columns: dict[str, Any] = {}
    ids = cells.as_text(np.arange(count))
    if (names := arrays.pop("node_names", None)) is not None:
        columns["name"] = written = cells.as_text(names.tolist())
        if len(written) == count and written.is_unique and written.ne("").all():
            ids = columns.pop("name")
    if labels is not None:
        columns["class"] = _classes(file, labels, arrays.pop("class_names", None), contents.notes)
    for name in list(arrays):
        if part := conventions.mask_part(name):
            columns[f"{part}_mask"] = _mask(file, name, arrays.pop(name), count, mask_set, contents.notes)
    feature_names = cells.as_text(arrays.pop("attr_names", np.array([])).tolist()).tolist()
    others = {name: array for name, array in arrays.items() if array.shape == (count,)}
    if any(len(rows) != count for rows in columns.values()) or (
        features is not None and features.shape[:1] != (count,)
    ):
        raise InputError(f"The features, classes and masks in {file} differ in their number of nodes.")

    table = contents.add_frame(file, pd.DataFrame(others | columns), "nodes", ids)
    for column in table.fields[1:]:
        column.role = "class" if column.name == "class" else None if column.name in columns else "ignored"
    if unused := sorted(set(arrays) - set(others)):
        contents.notes.append(f"Did not use {quoted_list(unused)} in {file}.")
    contents.add_edges(file, _named(pairs[:, 0], ids), _named(pairs[:, 1], ids), weights)
    if features is not None:
        values = _sparse(file, features)
        feature_names = feature_names if len(feature_names) == values.shape[1] else []
        contents.matrices.append(Matrix(file, values, pd.Index(ids), feature_names))


def _named(nodes: np.ndarray, ids: pd.Series) -> pd.Series:
    """A node that has no row goes by its number."""
    names = ids.reindex(nodes).reset_index(drop=True)
    return names.fillna(cells.as_text(nodes)) if names.hasnans else names


def _take(arrays: Arrays, names: tuple[str, ...]) -> np.ndarray | None:
    return next((arrays.pop(name) for name in names if name in arrays), None)


def _edges(file: str, arrays: Arrays) -> tuple[np.ndarray, np.ndarray | None, int]:
    """Pairs [M, 2], their weights, and the number of nodes that they imply."""
    if "adj_indices" in arrays:
        limits.check_edge_rows(arrays["adj_indices"].size, file)
        adjacency = _csr(file, arrays, "adj_").tocoo()
        adjacency.eliminate_zeros()
        return np.column_stack(adjacency.coords), adjacency.data, adjacency.shape[0]
    is_transposed = "edges" not in arrays
    pairs = _take(arrays, EDGES)
    if pairs is None:
        raise InputError(f"{file} has no edges: expected adj_indices and adj_indptr, edges, or edge_index.")
    limits.check_edge_rows(pairs.size // 2, file)
    if pairs.ndim != 2 or 2 not in pairs.shape or pairs.dtype.kind not in "iuf" or (pairs % 1).any():
        raise InputError(f"The edges in {file} are not pairs of node numbers.")
    pairs = pairs.T if pairs.shape[1] != 2 or (is_transposed and len(pairs) == 2) else pairs
    weights = arrays.pop("edge_weight") if np.shape(arrays.get("edge_weight", 0)) == (len(pairs),) else None
    return pairs.astype(np.int64), weights, int(pairs.max(initial=-1)) + 1


def _csr(file: str, arrays: Arrays, prefix: str) -> sparse.csr_array:
    data, indices, pointers, shape = (
        arrays.pop(prefix + part) for part in ("data", "indices", "indptr", "shape")
    )
    limits.check("nodes", int(shape[0]), file)
    limits.check("feature values", data.size, file)
    matrix = sparse.csr_array((data.astype(float), indices, pointers), shape=tuple(shape))
    matrix.check_format()  # SciPy otherwise trusts the indices
    return matrix


def _sparse(file: str, features: Any) -> sparse.csr_array:
    if sparse.issparse(features):
        return sparse.csr_array(features, dtype=float)
    if features.ndim not in (1, 2) or features.dtype.kind not in "biuf":
        raise InputError(f"The features in {file} are not a matrix of numbers.")
    limits.check("nodes", len(features), file)
    limits.check("feature values", int(np.count_nonzero(features)), file)
    table = features[:, None] if features.ndim == 1 else features
    return sparse.csr_array(table.astype(np.float32) if table.dtype == np.float16 else table).astype(float)


def _classes(file: str, labels: np.ndarray, names: np.ndarray | None, notes: list[str]) -> pd.Series:
    if labels.ndim == 2 and labels.shape[1] > 1:
        if np.count_nonzero(labels, axis=1).max(initial=0) > 1:
            raise InputError(f"Some nodes in {file} have several classes. Each node may have one.")
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    labels = labels.ravel()
    limits.check("nodes", len(labels), file)
    if labels.dtype.kind not in "iuf":
        return cells.as_text(labels.tolist())
    classes = cells.as_text(labels)
    if set(classes) != {"-1", "1"} and (labels < 0).any():
        notes.append(f"A negative class in {file} is read as unknown.")
        classes[labels < 0] = ""
    if names is None:
        return classes
    named = {str(number): name for number, name in enumerate(cells.as_text(names.tolist()))} | {"": ""}
    if not classes.isin(named).all():
        raise InputError(f"{file} has classes beyond its {len(names)} class names.")
    return classes.map(named)


def _mask(file: str, name: str, mask: np.ndarray, count: int, mask_set: int, notes: list[str]) -> np.ndarray:
    if mask.ndim == 2:
        sets = mask if mask.shape[1] == count else mask.T
        if mask_set > len(sets):
            raise InputError(f"{file} has only {len(sets)} sets of masks.")
        notes.append(f"{file} has {len(sets)} sets of masks, and set {mask_set} is used.")
        return sets[mask_set - 1] != 0
    if "mask" in name or mask.dtype == bool or (mask.shape == (count,) and np.isin(mask, (0, 1)).all()):
        return mask != 0
    if not np.isin(mask, np.arange(count)).all():
        raise InputError(f"{name} in {file} names nodes other than 0 to {count - 1:,}.")
    return np.isin(np.arange(count), mask)

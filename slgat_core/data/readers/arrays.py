"""Graphs held as arrays: npy, npz, Matrix Market and MATLAB files, and PyG's `Data`."""

import io
import math
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat, mminfo, mmread, whosmat

from slgat_core.data.readers import cells, class_column, conventions, limits, matrices
from slgat_core.data.readers.choices import Choices, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable, Matrix
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import quoted, quoted_list
from slgat_core.errors import InputError

Arrays = dict[str, Any]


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
    add_array(contents, file, array)


def add_array(contents: Contents, file: str, array: Any) -> None:
    """Adds one `array` called `file` to `contents`. `matrices` will find out what it holds."""
    if array.dtype.kind in "USO" and array.ndim == 1:
        name = "class" if conventions.array_holds(file) == "classes" else "column 1"
        contents.tables.append(
            InputTable(file, [Field(file, name, cells.as_text(array.tolist()))], "nodes", False)
        )
    elif array.dtype.kind in "USO" and array.ndim == 2 and 2 in array.shape:
        contents.add_edges(file, *(ends.tolist() for ends in (array.T if array.shape[1] == 2 else array)))
    else:
        contents.matrices.append(Matrix(file, array, holds=None))


def add_matrix_market(contents: Contents, file: str, data: bytes) -> None:
    """Adds the matrix in the Matrix Market `data` to `contents`."""
    rows, columns, entries, *_ = mminfo(io.BytesIO(data))
    limits.check("nodes", min(rows, columns), file)
    limits.check("feature values", entries, file)
    add_array(contents, file, mmread(io.BytesIO(data)))


def add_matlab(contents: Contents, file: str, data: bytes, choices: Choices) -> None:
    """Adds the variables in the MATLAB `data` to `contents`, and the fields of any struct among them."""
    if data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{file} is in MATLAB's format 7.3, which is not read. Save it with the option -v7.")
    sizes = [
        math.prod(shape) for _, shape, kind in whosmat(io.BytesIO(data)) if kind not in ("sparse", "logical")
    ]
    limits.check("bytes", 8 * sum(sizes), file)
    found: Arrays = {}
    for name, value in loadmat(io.BytesIO(data), simplify_cells=True).items():
        found |= value if isinstance(value, dict) else {name: value}
    arrays = {name: value for name, value in found.items() if getattr(value, "ndim", 0)}
    for matrix in filter(sparse.issparse, arrays.values()):
        matrix.check_format()  # SciPy otherwise trusts the indices
    add_arrays(contents, file, arrays, choices, counts_from_one=True)


def add_npz(contents: Contents, file: str, data: bytes, choices: Choices) -> None:
    """Adds the arrays in the npz `data` to `contents`. Pickled ones are never loaded."""
    arrays, pickled, archive = {}, [], zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        # Some copies of the gnn-benchmark files write adj_matrix.data for adj_data.
        name = member.filename.removesuffix(".npy").replace("_matrix.", "_")
        with archive.open(member) as stream:
            array = load_npy(file, stream, member.file_size)
        if array is None:
            pickled.append(name)
        else:
            arrays[name] = array
    if _take(dict.fromkeys(pickled, True), *conventions.ARRAYS) or any(
        name.startswith("adj") for name in pickled
    ):
        raise InputError(
            f"{file} holds {quoted_list(pickled)} as pickled objects, which are not safe to read."
        )
    if pickled:
        contents.notes.append(
            f"Left out {quoted_list(pickled)} in {file}: pickled objects are not safe to read."
        )
    if "format" in arrays and "shape" in arrays:  # one matrix, from scipy.sparse.save_npz
        limits.check("nodes", int(arrays["shape"][0]), file)
        matrix = sparse.load_npz(io.BytesIO(data))
        getattr(matrix, "check_format", bool)()  # SciPy otherwise trusts the indices
        add_array(contents, file, matrix)
    else:
        add_arrays(contents, file, arrays, choices)


def add_arrays(
    contents: Contents, file: str, given: Mapping[str, Any], choices: Choices, counts_from_one: bool = False
) -> None:
    """Adds the named arrays `given` to `contents`: as one graph if a name says which holds the edges, and
    otherwise one by one. `counts_from_one` is true of MATLAB."""
    arrays = dict(given)  # each array is taken out as it is used
    for name, what in ("node_names", "nodes"), ("class_names", "classes"), ("attr_names", "features"):
        limits.check(what, np.size(arrays.get(name, [])), file)
    for name in "adj", "attr":
        if f"{name}_indices" in arrays:
            arrays[name] = _csr(file, arrays, f"{name}_")
    if "edge_index" in arrays and arrays["edge_index"].shape == (2, 2):
        arrays["edge_index"] = arrays["edge_index"].T
    if (links := _take(arrays, "edges")) is None:
        for name, array in arrays.items():
            add_array(contents, f"{file}/{name}" if len(arrays) > 1 else file, array)
        return
    is_matrix = matrices.is_square(links)
    size = links.shape[0] if is_matrix else None
    features, labels = (_a_row_each(_take(arrays, what), size) for what in ("features", "classes"))
    if labels is not None and labels.ndim == 2 and labels.shape[0] == 1:
        labels = labels.T
    pairs, weights = (np.empty((0, 2)), None) if is_matrix else matrices.edge_list(file, links)
    for name in [name for name in arrays if conventions.is_weight(name) and arrays[name].size == len(pairs)]:
        weights = np.ravel(arrays.pop(name))
    count = links.shape[0] if is_matrix else int(pairs.max(initial=-1)) + 1
    count = next((rows.shape[0] for rows in (labels, features) if rows is not None and rows.ndim), count)
    limits.check("nodes", count, file)
    if pairs.size and pairs.min() > 0 and (counts_from_one or pairs.max() == count):
        pairs, counts_from_one = pairs - 1, True
        contents.notes.append(
            f"The edges in {file} count its rows from 1. The nodes are numbered from 0 here."
        )
    if pairs.size and (pairs.min() < 0 or pairs.max() >= count):
        contents.notes.append(
            f"Warning: the rows of {file} are nodes 0 to {count - 1:,}, but its edges name others too."
        )

    columns: dict[str, Any] = {}
    ids, has_ids = cells.as_text(np.arange(count)), not is_matrix
    if (names := arrays.pop("node_names", None)) is not None:
        columns["name"] = written = cells.as_text(names.tolist())
        if len(written) == count and written.is_unique and written.ne("").all():
            ids, has_ids = columns.pop("name"), True
    if labels is not None:
        columns["class"] = _classes(file, labels, arrays.pop("class_names", None))
    masks = {
        f"{part}_mask": _masks(file, name, arrays.pop(name), count, counts_from_one)
        for name in list(arrays)
        if (part := conventions.mask_part(name))
    }
    feature_names = cells.as_text(arrays.pop("attr_names", np.array([])).tolist()).tolist()
    others = {name: array for name, array in arrays.items() if array.shape == (count,)}
    sizes = [*map(len, columns.values()), *(sets.shape[1] for sets in masks.values())]
    sizes += [rows.shape[0] for rows in (features, links if is_matrix else None) if rows is not None]
    if set(sizes) - {count}:
        raise InputError(f"The edges, features, classes and masks in {file} differ in their number of nodes.")
    columns |= _chosen_masks(contents, file, masks, choices.mask_set)

    index = pd.Index(ids) if has_ids else None  # the rows of a bare matrix may be those of a node table
    if others or columns or has_ids:
        table = contents.add_frame(file, pd.DataFrame(others | columns), "nodes", index)
        table.is_array, table.edge_key = True, table.first("id")
        for column in table.having(None):
            column.role = "class" if column.name == "class" else None if column.name in columns else "ignored"
    if is_matrix:
        contents.matrices.append(Matrix(file, links, index, holds="adjacency"))
    else:
        contents.add_edges(file, _named(pairs[:, 0], ids), _named(pairs[:, 1], ids), weights)
    if features is not None:
        names = feature_names if len(feature_names) == features.shape[-1] else []
        contents.matrices.append(Matrix(file, features, index, names))
    for name, array in arrays.items():
        key = f"{file}/{name}"
        is_data = array.ndim == 2 and array.shape[0] == count and array.dtype.kind in "biuf"
        if is_data and (features is None or key in choices.holds):
            contents.matrices.append(Matrix(key, array, index, holds=None))
        elif is_data and name != "pos" and not name.startswith("edge") and array.shape[1] > 1:
            raise UnclearError(
                f"Beside its features, {file} has a row for each node in {quoted(name)}. Use that too?",
                {
                    "Yes, use it": {"holds": {key: "features"}},
                    "No, leave it out": {"holds": {key: "nothing"}},
                },
            )
        elif name not in others:
            contents.notes.append(f"Did not use {quoted(name)} in {file}.")


def _a_row_each(array: Any, count: int | None) -> Any:
    """MATLAB programs often give each of the `count` nodes a column."""
    return (
        array.T
        if array is not None and array.ndim == 2 and array.shape[0] != count == array.shape[1]
        else array
    )


def _named(nodes: np.ndarray, ids: pd.Series) -> pd.Series:
    """A node that has no row goes by its number."""
    names = ids.reindex(nodes).reset_index(drop=True)
    return names.fillna(cells.as_text(nodes)) if names.hasnans else names


def _take(arrays: Arrays, *holds: str) -> Any:
    """Takes out the array that is named as one of `holds`, if there is one."""
    by_name = {conventions.plain(name): name for name in arrays}
    names = (by_name[name] for what in holds for name in conventions.ARRAYS[what] if name in by_name)
    return next(map(arrays.pop, names), None)


def _csr(file: str, arrays: Arrays, prefix: str) -> sparse.csr_array:
    data, indices, pointers, shape = (
        arrays.pop(prefix + part) for part in ("data", "indices", "indptr", "shape")
    )
    limits.check("nodes", int(shape[0]), file)
    limits.check("feature values", data.size, file)
    matrix = sparse.csr_array((data.astype(float), indices, pointers), shape=tuple(shape))
    matrix.check_format()  # SciPy otherwise trusts the indices
    return matrix


def _classes(file: str, labels: Any, names: np.ndarray | None) -> pd.Series:
    if labels.ndim == 2 and labels.shape[1] > 1:
        limits.check("classes", labels.shape[1], file)
        labels = class_column.from_one_hot(file, matrices.dense(labels))
    classes = cells.as_text(np.ravel(matrices.dense(labels)).tolist())
    if names is None or labels.dtype.kind not in "iuf":
        return classes
    named = {str(number): name for number, name in enumerate(cells.as_text(names.tolist()))} | {"": ""}
    classes = classes.where(~classes.str.startswith("-"), "")
    if not classes.isin(named).all():
        raise InputError(f"{file} has classes beyond its {len(names)} class names.")
    return classes.map(named)


def _masks(file: str, name: str, mask: np.ndarray, count: int, counts_from_one: bool) -> np.ndarray:
    """[sets, nodes], from one mask, several, or the numbers of some nodes."""
    if mask.ndim == 2:
        return (mask if mask.shape[1] == count else mask.T) != 0
    if "mask" in name or mask.dtype == bool or (mask.shape == (count,) and np.isin(mask, (0, 1)).all()):
        return mask[None] != 0
    nodes = np.arange(count) + (counts_from_one and mask.min(initial=1) > 0)
    if not np.isin(mask, nodes).all():
        raise InputError(f"{name} in {file} names nodes other than {nodes[0]} to {nodes[-1]:,}.")
    return np.isin(nodes, mask)[None]


def _chosen_masks(contents: Contents, file: str, masks: Arrays, mask_set: int) -> Arrays:
    """Set number `mask_set`, from 1. With the first, all are kept as the published splits."""

    def one_set(place: int) -> Arrays:
        return {name: sets[place % len(sets)] for name, sets in masks.items()}

    if (count := max(map(len, masks.values()), default=1)) > 1:
        if mask_set > count:
            raise InputError(f"{file} has only {count} sets of masks.")
        contents.notes.append(f"{file} has {count} sets of masks, and set {mask_set} is its standard split.")
        for place in range(count if mask_set == 1 and count <= 100 else 0):
            fields = [
                Field(file, name, cells.as_text(mask), "split") for name, mask in one_set(place).items()
            ]
            contents.mask_sets.append(InputTable(file, fields))
    return one_set(mask_set - 1)

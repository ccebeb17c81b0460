"""Graphs that are already in memory: PyG, NetworkX and pandas, and what a JSON file holds."""

import json
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import arrays, cells, conventions, limits, networks, table_matrices
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.contents import Contents, InputTable, Kind
from slgat_core.data.readers.fields import typed
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError


def read(data: Any, nodes: Any, choices: Choices) -> Contents:
    """The contents of the object `data`, and of a table of `nodes` if one is given."""
    contents = Contents()
    if isinstance(data, pd.DataFrame):
        file, kind = ("the table", None) if nodes is None else ("the edges", "edges")
        _add_any_frame(contents, file, data, kind, choices)  # type: ignore[arg-type]
    elif isinstance(data, dict):
        arrays.add_arrays(
            contents, "the data", {name: _array(value) for name, value in data.items()}, choices
        )
    elif isinstance(data, list | tuple) or hasattr(data, "shape"):
        for place, array in enumerate(data if isinstance(data, list | tuple) else [data], 1):
            arrays.add_array(contents, f"matrix {place}", _array(array))
    elif isinstance(data, nx.Graph):
        networks.add_network(contents, "the network", data)
    elif hasattr(data, "to_dict") and hasattr(data, "edge_index"):  # PyG, without the seconds to import it
        named = {name: _array(value) for name, value in data.to_dict().items() if name != "num_nodes"}
        arrays.add_arrays(contents, "the data", named, choices)
    else:
        raise InputError(
            f"Expected a PyG Data, a NetworkX graph, a pandas DataFrame or matrices, "
            f"not {type(data).__name__}."
        )
    if isinstance(nodes, pd.DataFrame | pd.Series):
        add_frame(contents, "the nodes", pd.DataFrame(nodes), "nodes")
    elif nodes is not None:
        raise InputError(f"Expected the nodes as a pandas DataFrame, not {type(nodes).__name__}.")
    return contents


def add_json(contents: Contents, file: str, text: str, choices: Choices) -> None:
    """Adds the JSON `text` of `file` to `contents`: `nodes` with `links`; a list of rows; an array; or each
    node's features, class or attributes by its id."""
    # A list or an object takes several times the memory of a number.
    limits.check("JSON values", text.count(",") + 2 * text.count("[") + 4 * text.count("{"), file)
    has_lines = file.casefold().endswith((".jsonl", ".ndjson"))
    value = [json.loads(line) for line in text.split("\n") if line.strip()] if has_lines else json.loads(text)
    if (
        isinstance(value, list)
        and all(isinstance(row, list) for row in value)
        and len(set(map(len, value))) > 1
    ):
        value = dict(enumerate(value))  # each node's words or neighbours
    if isinstance(value, list) and value:
        if isinstance(value[0], dict):
            add_frame(contents, file, _records(file, value), None)
        else:
            arrays.add_array(contents, file, np.array(value))
        return
    if not isinstance(value, dict) or not value:
        raise InputError(
            f"Expected {file} to map each node's id to its features, or to hold nodes and links."
        )
    if isinstance(value.get("elements"), dict):  # Cytoscape
        value = {
            part: [element["data"] for element in value["elements"][part]] for part in ("nodes", "edges")
        }
    if "nodes" in value and (links := next((key for key in ("links", "edges") if key in value), None)):
        table = add_frame(contents, f"{file}/nodes", _records(file, value["nodes"]), "nodes")
        edges = add_frame(contents, f"{file}/{links}", _records(file, value[links]), "edges")
        if table and (key := table.first("id")) and edges and edges.fields:
            is_named = any(cells.among(column.as_ids, key.as_ids).all() for column in edges.fields)
            table.edge_key = key if is_named else None
        return
    if "edge_index" in value:
        arrays.add_arrays(contents, file, {name: _array(item) for name, item in value.items()}, choices)
        return
    limits.check("nodes", len(value), file)
    rows = {node: row for node, row in value.items() if row is not None}
    name = "" if all(isinstance(row, list) for row in rows.values()) else "value"
    records = [row if isinstance(row, dict) else {name: row} for row in rows.values()]
    contents.add_frame(file, _records(file, records), "nodes", list(rows))


def _records(file: str, records: list) -> pd.DataFrame:
    names = {name for record in records if isinstance(record, dict) for name in record}
    limits.check("feature values", len(records) * len(names), file)
    return pd.DataFrame(records, dtype=object)


def add_parquet(contents: Contents, file: str, data: bytes, choices: Choices) -> None:
    """Adds the table in the Parquet `data` to `contents`, once its own summary shows that it fits."""
    from pyarrow import BufferReader, parquet  # slow to import

    table = parquet.ParquetFile(BufferReader(data))
    groups = [table.metadata.row_group(place) for place in range(table.num_row_groups)]
    limits.check("bytes", sum(group.total_byte_size for group in groups), file)
    values = sum(group.column(place).num_values for group in groups for place in range(group.num_columns))
    limits.check("feature values", values - 3 * table.metadata.num_rows, file)
    limits.check_edge_rows(table.metadata.num_rows, file)
    _add_any_frame(contents, file, table.read(use_threads=False).to_pandas(), None, choices)


def _add_any_frame(
    contents: Contents, file: str, frame: pd.DataFrame, kind: Kind | None, choices: Choices
) -> None:
    is_numbered = len(frame) <= 3 and conventions.counts_off(cells.as_text(frame.columns).tolist() or [""])
    rows = [cells.as_text(row) for _, row in frame.iterrows()] if is_numbered else []
    if not table_matrices.add_edge_index(contents, file, rows, choices):
        add_frame(contents, file, frame, kind)


def add_frame(contents: Contents, file: str, frame: pd.DataFrame, kind: Kind | None) -> InputTable | None:
    """Adds `frame` to `contents`, as a table of `kind` or as an adjacency matrix. Its index may hold ids."""
    limits.check_edge_rows(len(frame), file)
    limits.check("feature values", len(frame) * (frame.shape[1] - 3), file)
    if repeated := [str(name) for name in frame.columns[frame.columns.duplicated()]]:
        raise InputError(f"There is more than one column {quoted_list(repeated)} in {file}.")
    if kind is None and conventions.kind_of_file(file) == "edges":
        kind = "edges"
    if kind != "nodes" and _add_square(contents, file, frame, kind == "edges"):
        return None
    if kind != "nodes" and frame.index.nlevels > 1 and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()  # as `groupby` and `stack` leave the ends
    names = [conventions.plain(str(name)) for name in frame.columns]
    if kind == "edges" or (kind is None and conventions.has_ends(names)):
        return contents.add_frame(file, frame, kind)
    if key := next((frame.columns[names.index(name)] for name in ("id", "nodeid") if name in names), None):
        if set(names).isdisjoint(conventions.FEATURE) or frame[key].is_unique:
            table = contents.add_frame(file, frame.drop(columns=key), kind, frame[key])
            table.fields[0].name = key
            return table
        return contents.add_frame(file, frame, kind)  # long form
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        return contents.add_frame(file, frame, kind, frame.index.to_flat_index())
    return contents.add_frame(file, frame.assign(**{"": frame.index}), kind)  # the ids only if no column is


def _add_square(contents: Contents, file: str, frame: pd.DataFrame, is_adjacency: bool) -> bool:
    if not len(frame) / 2 < frame.shape[1] < 2 * len(frame) or frame.index.nlevels > 1:
        return False
    frame = frame if frame.index.equals(pd.RangeIndex(len(frame))) else frame.reset_index(names="")
    columns = [typed(file, "", values).take(np.arange(-1, len(frame))) for _, values in frame.items()]
    table = contents, file, cells.as_text(frame.columns).tolist(), columns, is_adjacency
    return table_matrices.add_labelled(*table) or table_matrices.add_square(*table)


def _array(value: Any) -> Any:
    if sparse.issparse(value):
        return value
    if not hasattr(value, "detach"):
        return np.asarray(
            value if np.iterable(value) else [value], dtype=object if isinstance(value, dict) else None
        )
    tensor = value.detach().cpu()
    tensor = tensor.double() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    if "sparse" not in str(tensor.layout):
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sparse.csr_array((entries.values().numpy(), tuple(entries.indices().numpy())), shape=entries.shape)

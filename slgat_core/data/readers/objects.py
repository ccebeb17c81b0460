"""Graphs that are already in memory: PyG, NetworkX and pandas, and what a JSON file holds."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import arrays, conventions, limits, networks
from slgat_core.data.readers.choices import Choices
from slgat_core.data.readers.contents import Contents, Kind
from slgat_core.data.readers.wording import quoted_list
from slgat_core.errors import InputError


def read(data: Any, nodes: Any, choices: Choices) -> Contents:
    contents = Contents()
    if isinstance(data, pd.DataFrame):
        _add_frame(
            contents, "the table" if nodes is None else "the edges", data, None if nodes is None else "edges"
        )
    elif isinstance(data, nx.Graph):
        networks.add_network(contents, "the network", data)
    elif hasattr(data, "to_dict") and hasattr(data, "edge_index"):  # PyG, without the seconds to import it
        named = {name: _array(value) for name, value in data.to_dict().items() if name != "num_nodes"}
        arrays.add_arrays(contents, "the data", named, choices.mask_set)
    else:
        raise InputError(
            f"Expected a PyG Data, a NetworkX graph or a pandas DataFrame, not {type(data).__name__}."
        )
    if isinstance(nodes, pd.DataFrame | pd.Series):
        _add_frame(contents, "the nodes", pd.DataFrame(nodes), "nodes")
    elif nodes is not None:
        raise InputError(f"Expected the nodes as a pandas DataFrame, not {type(nodes).__name__}.")
    return contents


def add_json(contents: Contents, file: str, value: Any) -> None:
    """Node → list of features, node → class, node → attributes, or `nodes` with `links`."""
    if not isinstance(value, dict) or not value:
        raise InputError(
            f"Expected {file} to map each node's id to its features, or to hold nodes and links."
        )
    if "nodes" in value and (links := next((key for key in ("links", "edges") if key in value), None)):
        _add_frame(contents, f"{file}/nodes", pd.DataFrame(value["nodes"], dtype=object), "nodes")
        _add_frame(contents, f"{file}/{links}", pd.DataFrame(value[links], dtype=object), "edges")
        return
    limits.check("nodes", len(value), file)
    rows = {node: row for node, row in value.items() if row is not None}
    if all(isinstance(row, list) for row in rows.values()):
        contents.add_lists(file, list(rows), list(rows.values()))
    else:
        records = [row if isinstance(row, dict) else {"value": row} for row in rows.values()]
        limits.check("feature values", len(records) * len({name for row in records for name in row}), file)
        contents.add_frame(file, pd.DataFrame(records, dtype=object), "nodes", list(rows))


def _add_frame(contents: Contents, file: str, frame: pd.DataFrame, kind: Kind | None) -> None:
    limits.check_edge_rows(len(frame), file)
    limits.check("feature values", len(frame) * (frame.shape[1] - 3), file)
    if repeated := [str(name) for name in frame.columns[frame.columns.duplicated()]]:
        raise InputError(f"There is more than one column {quoted_list(repeated)} in {file}.")
    if kind == "edges" and frame.index.nlevels > 1 and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()  # as `groupby` leaves the ends
    names = [conventions.plain(str(name)) for name in frame.columns]
    if kind == "edges" or (kind is None and any(set(pair) <= set(names) for pair in conventions.ENDS)):
        contents.add_frame(file, frame, kind)
    elif "id" in names or "nodeid" in names:
        id_column = frame.columns[names.index("id" if "id" in names else "nodeid")]
        table = contents.add_frame(file, frame.drop(columns=id_column), kind, frame[id_column])
        table.fields[0].name = id_column
    elif frame.index.name is not None or frame.index.dtype.kind not in "iu":
        contents.add_frame(file, frame, kind, frame.index.to_flat_index())
    else:  # row numbers are the ids only if no column is
        contents.add_frame(file, frame.assign(**{"": frame.index}), kind)


def _array(value: Any) -> Any:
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

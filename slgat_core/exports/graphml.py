"""The graph with a run's results on it, for Gephi. Streamed, since NetworkX would hold it all in memory."""

from html import escape
from typing import BinaryIO

import pandas as pd

from slgat_core.exports import columns, tables
from slgat_core.runs.record import Run

# In an attribute, XML reads a bare tab or line break as a space. It cannot hold other control characters.
_CONTROLS = {
    code: f"&#{code};" if chr(code) in "\t\n\r" else f"\\x{code:02x}" for code in [*range(32), 0xFFFE, 0xFFFF]
}


def write_graphml(run: Run, file: BinaryIO) -> None:
    """With attention, an edge leads from a centre to each neighbour, with the first layer's `weight`."""
    nodes = tables.predictions(run).loc[:, :"confidence"]
    names = nodes.pop("name") if "name" in nodes else nodes["id"]
    nodes.insert(1, "label", names.where(names != "", nodes["id"]))
    if run.recorded and run.has_edge_weights():
        weights = tables.attention(run)
        is_loop = weights["centre"] == weights["neighbour"]
        edges = weights[~is_loop].assign(weight=weights["layer_1"][~is_loop])
        own = weights[is_loop].filter(regex=r"^layer_\d+$").add_prefix("self_").reset_index(drop=True)
        nodes = pd.concat([nodes, own], axis=1)
    else:
        source, target = (nodes["id"].array[ends] for ends in run.dataset.graph.edges.T)
        edges = pd.DataFrame({"source": source, "target": target})
    if run.recorded:
        nodes = pd.concat([nodes, tables.embeddings(run).drop(columns="id")], axis=1)
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for element, data in ("node", nodes.iloc[:, 1:]), ("edge", edges.iloc[:, 2:]):
        for k, (name, column) in enumerate(data.items()):
            kind = "string" if columns.is_text(column) else "double"
            key = f'<key id="{element[0]}{k}" for="{element}" attr.name="{name}" attr.type="{kind}"/>\n'
            file.write(key.encode())
    file.write(f'<graph edgedefault="{"directed" if edges.shape[1] > 2 else "undirected"}">\n'.encode())
    _write_elements(file, "node", ["id"], nodes)
    _write_elements(file, "edge", ["source", "target"], edges)
    file.write(b"</graph>\n</graphml>\n")


def _write_elements(file: BinaryIO, element: str, attributes: list[str], table: pd.DataFrame) -> None:
    """An `element` for each row of `table`. Its first columns are the `attributes`, and the rest its data."""
    cells = [
        columns.escaped(column, lambda text: escape(text).translate(_CONTROLS)) for _, column in table.items()
    ]
    for part in columns.in_parts(cells):
        pieces = [f"<{element}"]
        for name, values in zip(attributes, part, strict=False):
            pieces += [f' {name}="', values, '"']
        pieces.append(">")
        for k, values in enumerate(part[len(attributes) :]):
            pieces += [f'<data key="{element[0]}{k}">', values, "</data>"]
        columns.write_rows(file, *pieces, f"</{element}>\n")

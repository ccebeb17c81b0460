"""The graph with a run's results on it, for Gephi. Streamed, since NetworkX would hold it all in memory."""

from collections.abc import Iterator
from typing import BinaryIO

import pandas as pd
from markupsafe import Markup, escape

from slgat_core.exports import tables
from slgat_core.exports.templating import TEMPLATES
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
    document = TEMPLATES.get_template("graph.graphml").stream(
        node_keys=_keys(nodes)[1:], edge_keys=_keys(edges)[2:], nodes=_rows(nodes), edges=_rows(edges)
    )
    document.enable_buffering(1000)
    document.dump(file, "utf-8")


def _keys(table: pd.DataFrame) -> list[tuple[str, str]]:
    return [(name, "double" if kind.kind == "f" else "string") for name, kind in table.dtypes.items()]


def _rows(table: pd.DataFrame) -> Iterator[list[Markup]]:
    for cells in table.itertuples(index=False):
        yield [
            Markup(str(escape(cell)).translate(_CONTROLS) if isinstance(cell, str) else f"{cell:.7g}")
            for cell in cells
        ]

"""NetworkX graphs, and the formats that NetworkX parses: GraphML, GEXF and GML."""

import io
import re
from collections import Counter
from numbers import Real
from xml.parsers import expat

import networkx as nx
import pandas as pd

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.fields import typed
from slgat_core.errors import InputError


def count_elements(file: str, xml: bytes) -> Counter[str]:
    """One pass that builds nothing, and stops at an entity before it can be expanded."""
    counts = Counter[str]()

    def count(name: str, _attributes: object) -> None:
        counts[name.rpartition(":")[2]] += 1

    def refuse(*_declaration: object) -> None:
        raise InputError(f"{file} declares XML entities, which are not safe to read.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = count, refuse
    parser.Parse(xml, True)
    return counts


def add_xml(contents: Contents, file: str, data: bytes) -> None:
    data = data.lstrip()
    counts = count_elements(file, data)
    _check_size(file, counts["node"], counts["edge"], counts["data"] + counts["attvalue"])
    if not counts["graphml"] and not counts["gexf"]:
        raise InputError(f"{file} is XML, but neither GraphML nor GEXF.")
    if counts["graph"] > 1:
        contents.notes.append(f"{file} holds several graphs, and only the first was read.")
    table = add_network(
        contents, file, (nx.read_gexf if counts["gexf"] else nx.read_graphml)(io.BytesIO(data))
    )
    for column in table.fields:
        if counts["Geometry"] and column.name in ("x", "y"):  # yEd's drawing, as NetworkX reads it
            column.role = "ignored"


def add_gml(contents: Contents, file: str, text: str) -> None:
    nodes, edges = (sum(1 for _ in re.finditer(rf"\b{word}\s*\[", text)) for word in ("node", "edge"))
    _check_size(file, nodes, edges, 0)
    # NetworkX refuses a repeated edge unless the file says that it may have some.
    network = nx.parse_gml(
        re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1).splitlines(), label=None
    )
    table = add_network(contents, file, network)
    # NetworkX keeps a node's own id in `label`, and signs no file. This never decides how tables are joined.
    label = next((column for column in table.fields if column.name == "label" and column.is_unique), None)
    if label and "Creator" not in text[:200] and conventions.counts_off(table.fields[0].cells.tolist()):
        table.own_ids = label


def add_network(contents: Contents, file: str, network: nx.Graph) -> InputTable:
    """Adds the nodes and edges of `network` to `contents`, and returns the table of nodes."""
    _check_size(file, len(network), network.number_of_edges(), 0)
    defaults = network.graph.get("node_default", {})
    records = [
        {name: value for name, value in (defaults | attributes).items() if not isinstance(value, dict)}
        for _, attributes in network.nodes(data=True)
    ]
    limits.check("feature values", len(records) * len({name for record in records for name in record}), file)
    ids = pd.Series(list(network), dtype=object)
    if not cells.as_text(ids).is_unique:
        raise InputError(f"{file} has different nodes whose ids are written alike, such as 1 and '1'.")
    table = contents.add_frame(file, pd.DataFrame(records, dtype=object), "nodes", ids)
    table.edge_key = table.fields[0]
    for column in table.fields[1:]:
        if column.name == "id":
            column.name, column.role = "other id", "ignored"
    links = list(network.edges(data=True))
    contents.add_edges(file, *(pd.Series([link[end] for link in links], dtype=object) for end in (0, 1)))
    # Any amount may be the weight. A choice about a node's attribute must not reach an edge's of that name.
    names = {name for *_, link in links for name, value in link.items() if isinstance(value, Real)}
    names |= {name for *_, link in links for name in link.keys() & {"weight", "value"}}
    limits.check("feature values", len(links) * len(names), file)
    for name in sorted(names, key=lambda name: (name != "weight", str(name))):
        title = f"edge {name}" if any(column.name == name for column in table.fields) else str(name)
        contents.tables[-1].fields.append(typed(file, title, [link.get(name) for *_, link in links]))
    return table


def _check_size(file: str, nodes: int, edges: int, values: int) -> None:
    limits.check("nodes", nodes, file)
    limits.check_edge_rows(edges, file)
    limits.check("feature values", values, file)

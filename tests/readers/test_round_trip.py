"""Random graphs, written in each format, are read back equal."""

import gzip
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite, savemat

from slgat_core.analysis.overview import edge_homophily
from slgat_core.data.readers import as_graph, read_files
from tests.readers.samples import classes, links, saved, workbook, zipped

AWKWARD = [
    "007",
    "7",
    "NA",
    "null",
    "1.0",
    "1e3",
    "=1+1",
    "**a**",
    "<img src=x>",
    "a,b",
    'say "hi"',
    "é",
    "#tag",
    "x;y",
]
IDS = (
    st.sampled_from(AWKWARD) | st.integers(0, 10**20).map(str) | st.text("pqrsüß中_-", min_size=1, max_size=4)
)
CLASSES = st.sampled_from([["1", "5", "9"], ["NA", "null"], ["sea bird", "Émeu", "owl"]])


@dataclass
class Sample:
    nodes: pd.DataFrame  # id, class, f0, f1, f2
    edges: pd.DataFrame

    @property
    def values(self):
        return self.nodes.iloc[:, 2:].to_numpy()

    @property
    def pairs(self):
        return self.edges.apply(pd.Index(self.nodes["id"]).get_indexer).to_numpy()

    def network(self):
        network = nx.MultiDiGraph()
        for record in self.nodes.to_dict("records"):
            network.add_node(
                record.pop("id"), **{name: value for name, value in record.items() if value != ""}
            )
        network.add_edges_from(self.edges.itertuples(index=False))
        return network

    def tables(self, suffix=".csv", columns=5, **options):
        tables = {"edges": self.edges, "nodes": self.nodes.iloc[:, :columns]}
        return {name + suffix: table.to_csv(index=False, **options) for name, table in tables.items()}

    def square(self):
        ids, marks = self.nodes["id"].tolist(), np.zeros((len(self.nodes),) * 2, dtype=int)
        marks[tuple(self.pairs.T)] = 1
        return pd.DataFrame(marks, ids, ids)

    def with_nodes(self, nodes, **options):
        return {
            "edges.csv": self.edges.to_csv(index=False),
            "nodes.txt": nodes.to_csv(index=False, **options),
        }

    def with_edges(self, name, content):
        return {name: content, "nodes.csv": self.nodes.to_csv(index=False)}

    def arrays(self):
        names = sorted(set(self.nodes["class"]) - {""})
        labels = pd.Index(names).get_indexer(self.nodes["class"])
        return labels, {"class_names": np.array(names), "node_names": np.array(self.nodes["id"].tolist())}


@st.composite
def samples(draw):
    ids = draw(st.lists(IDS, min_size=9, max_size=20, unique=True))
    names = draw(CLASSES)
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    labels = names * 3 + rng.choice([*names, ""], len(ids) - 3 * len(names)).tolist()
    nodes = pd.DataFrame({"id": ids, "class": labels})
    nodes[["f0", "f1", "f2"]] = rng.normal(size=(len(ids), 3)).round(4)
    pairs = [ids[:2], ids[1:3], *rng.choice(ids, size=(draw(st.integers(0, 40)), 2)).tolist()]
    return Sample(nodes, pd.DataFrame(pairs, columns=["source", "target"]))


def csr_parts(prefix, matrix):
    matrix = sparse.csr_array(matrix)
    return {prefix + part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def benchmark_npz(sample):
    labels, names = sample.arrays()
    adjacency = sparse.coo_array((np.ones(len(sample.pairs)), sample.pairs.T), shape=(len(labels),) * 2)
    arrays = csr_parts("adj_", adjacency) | csr_parts("attr_", sample.values)
    return {"g.npz": saved(np.savez_compressed, labels=labels, **arrays, **names)}


def edges_npz(sample):
    labels, names = sample.arrays()
    return {
        "g.npz": saved(np.savez, edges=sample.pairs, node_features=sample.values, node_labels=labels, **names)
    }


def long_form(sample):
    features = sample.nodes.drop(columns="class").melt("id", var_name="feature")
    return sample.tables(columns=2) | {
        "more.csv": features.sample(frac=1, random_state=0).to_csv(index=False)
    }


def linqs(sample):
    options = {"sep": "\t", "header": False, "index": False}
    content = sample.nodes[["id", "f0", "f1", "f2", "class"]]
    return {"g.content": content.to_csv(**options), "g.cites": sample.edges.to_csv(**options)}


def networkx_file(name, write):
    return lambda sample: {name: saved(lambda stream: write(sample.network(), stream))}


def vectors(write, **options):
    return lambda sample: sample.with_nodes(
        sample.nodes.iloc[:, :2].assign(x=[write(row) for row in sample.values]), **options
    )


def three_matrices(sample):
    nodes = sample.nodes.set_index("id")
    one_hot = pd.get_dummies(nodes["class"]).drop(columns="", errors="ignore").add_prefix("class_")
    tables = {"adjacency": sample.square(), "features": nodes.iloc[::-1, 1:], "labels": one_hot * 1}
    return {f"{name}.csv": table.to_csv(index_label="id") for name, table in tables.items()}


def matlab(sample):
    labels, names = sample.arrays()
    arrays = {"A": sparse.csc_array(sample.square()), "X": sample.values, "gnd": labels}
    return {"g.mat": saved(savemat, arrays | {name: texts.astype(object) for name, texts in names.items()})}


def positions(sample):
    network = nx.convert_node_labels_to_integers(sample.network(), label_attribute="name")
    for _, attributes in network.nodes(data=True):
        for name in set(attributes) - {"name"}:
            del attributes[name]
    return sample.with_edges("g.graphml", saved(lambda stream: nx.write_graphml(network, stream)))


def with_counts(sample):
    edges = pd.concat([sample.edges] * 5).to_csv(index=False, header=False, sep="\t")
    return sample.with_edges("edges.txt", f"{len(sample.nodes)}\t{5 * len(sample.edges)}\n{edges}")


def unknown_as(word):
    return lambda sample: sample.with_nodes(
        sample.nodes.replace({"class": {"": "" if "null" in set(sample.nodes["class"]) else word}})
    )


FORMATS = {
    "csv": Sample.tables,
    "tsv": lambda sample: sample.tables(".tsv", sep="\t"),
    "spaces": lambda sample: (
        sample.tables(".txt", sep=" ", columns=5)
        | {"nodes.txt": sample.nodes.to_csv(sep=" ", index=False, quoting=2)}
    ),
    "decimal commas": lambda sample: sample.tables(sep=";", decimal=","),
    "no header": lambda sample: sample.tables(header=False),
    "gzip": lambda sample: {
        name: gzip.compress(text.encode()) for name, text in sample.tables(".csv.gz").items()
    },
    "excel": lambda sample: {"g.xlsx": workbook(people=sample.nodes, ties=sample.edges)},
    "excel with titles": lambda sample: {
        "g.xlsx": workbook(startrow=2, people=sample.nodes, ties=sample.edges)
    },
    "matrix": lambda sample: (
        sample.tables(columns=2) | {"more.csv": sample.nodes.drop(columns="class")[::-1].to_csv(index=False)}
    ),
    "long form": long_form,
    "json": lambda sample: (
        sample.tables(columns=2)
        | {"more.json": json.dumps(dict(zip(sample.nodes["id"], sample.values.tolist(), strict=True)))}
    ),
    "node-link json": lambda sample: {
        "g.json": json.dumps(nx.node_link_data(sample.network(), edges="links"))
    },
    "graphml": networkx_file("g.graphml", nx.write_graphml),
    "gml": networkx_file("g.gml", nx.write_gml),
    "gexf": networkx_file("g.gexf", nx.write_gexf),
    "gnn-benchmark npz": benchmark_npz,
    "edges npz": edges_npz,
    "linqs": linqs,
    "unknown classes": unknown_as("?"),
    "vectors between commas": vectors(lambda row: ",".join(map(str, row)), sep="\t"),
    "vectors as NumPy prints them": vectors(str),
    "three matrices": three_matrices,
    "npy": lambda sample: sample.with_edges("a.npy", saved(np.save, sample.square().to_numpy())),
    "mtx": lambda sample: sample.with_edges("adj.mtx", saved(mmwrite, sparse.coo_array(sample.square()))),
    "matlab": matlab,
    "edge_index": lambda sample: sample.with_edges(
        "ei.csv", pd.concat([sample.edges] * 3).T.to_csv(index=False, header=False)
    ),
    "melted": lambda sample: sample.with_edges(
        "m.csv", sample.square().stack().to_csv(index_label=["from", "to"])
    ),
    "ids that are positions": positions,
    "a line of counts": with_counts,
    "parquet": lambda sample: {
        "e.parquet": sample.edges.to_parquet(),
        "n.parquet": sample.nodes.to_parquet(),
    },
    "zip": lambda sample: {"g.zip": zipped(sample.tables())},
}


def assert_holds(graph, sample):
    nodes = sample.nodes.set_index("id")
    assert sorted(graph.ids) == sorted(nodes.index)
    assert graph.names == ()
    assert classes(graph) == {node: name for node, name in nodes["class"].items() if name}
    assert links(graph) == {frozenset(pair) for pair in sample.edges.to_numpy() if pair[0] != pair[1]}
    values = nodes.loc[list(graph.ids), ["f0", "f1", "f2"]].to_numpy()
    np.testing.assert_allclose(graph.features.toarray(), (values - values.mean(0)) / values.std(0), atol=1e-5)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=6, phases=[Phase.generate])  # shrinking these takes minutes
@given(samples())
def test_files(name, sample):
    assert_holds(read_back(name, sample), sample)


@pytest.mark.soak
@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=40, phases=[Phase.generate])
@given(samples())
def test_many_more_files(name, sample):
    assert_holds(read_back(name, sample), sample)


def read_back(name, sample):
    with tempfile.TemporaryDirectory() as folder:
        for file, content in FORMATS[name](sample).items():
            Path(folder, file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_files(folder).graph


@settings(max_examples=8, phases=[Phase.generate])
@given(samples())
def test_objects_in_any_row_order(sample):
    graph = as_graph(sample.edges, nodes=sample.nodes)
    assert_holds(graph, sample)
    assert_holds(as_graph(sample.network()), sample)
    assert_holds(as_graph(sample.edges, nodes=sample.nodes.set_index("id")), sample)
    assert as_graph(sample.edges[::-1], nodes=sample.nodes[::-1]).fingerprint == graph.fingerprint


def answers(rng, rows):
    """Answers from 1 to 5, so that many distances tie, in a table sorted by a class that they do not tell."""
    table = pd.DataFrame(rng.integers(1, 6, size=(rows, 3)), columns=["q1", "q2", "q3"])
    return table.assign(label=np.repeat(["no", "yes"], rows // 2))


@settings(max_examples=8, phases=[Phase.generate])
@given(st.integers(0, 1000))
def test_a_plain_table_in_any_row_order(seed):
    rng = np.random.default_rng(seed)
    table = answers(rng, 200).assign(id=[f"p{row}" for row in range(200)])
    shuffled = table.iloc[rng.permutation(200)].reset_index(drop=True)
    assert as_graph(table).fingerprint == as_graph(shuffled).fingerprint

    # With no ids a row is known only by its answers, so those that are joined are compared.
    def joined(rows):
        graph, texts = as_graph(rows), rows.iloc[:, :3].astype(str).agg("".join, axis=1).to_numpy()
        return sorted(sorted(pair) for pair in texts[graph.edges].tolist())

    assert joined(table.drop(columns="id")) == joined(shuffled.drop(columns="id"))


@pytest.mark.parametrize("with_ids", [False, True])
def test_ties_do_not_join_the_rows_of_a_class(with_ids):
    table = answers(np.random.default_rng(0), 4000)
    graph = as_graph(table.assign(id=range(4000)) if with_ids else table)
    assert edge_homophily(graph) == pytest.approx(0.5, abs=0.03)

"""The mistakes that people report against other graph libraries."""

import gzip
import io
import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from slgat_core.data import splits
from slgat_core.data.readers import as_graph, limits, read_files
from slgat_core.errors import InputError
from slgat_core.runs.store import Store
from tests.readers.samples import (
    EDGES,
    NODES,
    assert_same,
    classes,
    links,
    report,
    ring,
    saved,
    with_columns,
    with_nodes,
    workbook,
    zipped,
)

PAIRS = np.array([[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]])
LABELS = np.array([0, 0, 0, 1, 1, 1])
NPZ = saved(np.savez, edges=PAIRS, node_labels=LABELS, node_features=np.eye(6))
GRAPHML = saved(lambda stream: nx.write_graphml(nx.karate_club_graph(), stream))
GML = saved(lambda stream: nx.write_gml(nx.karate_club_graph(), stream))
XLSX = workbook(edges=pd.read_csv(io.StringIO(EDGES)), nodes=pd.read_csv(io.StringIO(NODES)))


def test_ids_are_kept_as_written(read):
    ids = ["1", "007", "7", "10", "9007199254740993", "<img src=x>"]
    graph = read(with_columns(id=ids) | {"edges.csv": ring(ids)}).graph
    assert graph.ids == tuple(ids)
    assert {"007", "7"} in links(graph)


def test_order_of_rows_and_files_changes_nothing(tmp_path):
    paths = [tmp_path / "edges.csv", tmp_path / "nodes.csv"]
    fingerprints = set()
    for step in 1, -1:
        for path, (header, *rows) in zip(paths, [EDGES.split(), NODES.split()], strict=True):
            path.write_text("\n".join([header, *rows[::step]]))
        fingerprints.add(read_files(paths[::step]).graph.fingerprint)
    assert len(fingerprints) == 1


def test_an_edge_to_an_unlisted_node(read):
    graph = read(with_nodes(NODES, EDGES + "a,zed\nb,A\n")).graph
    assert set(graph.ids) - set(classes(graph)) == {"zed", "A"}
    assert "2 nodes that no node table has" in report(graph)
    assert "1 of them would match a listed node but for letter case" in report(graph)


@pytest.mark.parametrize(
    ("cells", "names", "labels"),
    [
        (["10", "5", "1", "5", "1", "10"], ("1", "5", "10"), [2, 1, 0, 1, 0, 2]),
        (["9.0", "1.0", "", "9.0", "1.0", "1.0"], ("1", "9"), [1, 0, -1, 1, 0, 0]),
        (["owl", "Emu", "owl", "Owl", "Emu", "Emu"], ("Emu", "owl"), [1, 0, 1, 1, 0, 0]),
        (["é1", "e\u03011", "é1", "b", "b.", "b"], ("b", "é1"), [1, 1, 1, 0, 0, 0]),
        (["A", "a", "A", "a", "A", "a"], ("A", "a"), [0, 1, 0, 1, 0, 1]),
    ],
)
def test_classes(read, cells, names, labels):
    graph = read(with_columns(**{"class": cells})).graph
    assert (graph.class_names, graph.labels.tolist()) == (names, labels)


def test_na_and_null_are_names(read):
    ids = ["NA", "null", "None", "nan", "N/A", "b"]
    graph = read(with_columns(id=ids, **{"class": ["NA", "null"] * 3}) | {"edges.csv": ring(ids)}).graph
    assert classes(graph) == dict(zip(ids, ["NA", "null"] * 3, strict=True))


def test_missing_and_infinite_values_are_filled_in(read):
    graph = read(with_columns(p=["1", "", "NA", "inf", "3", "-inf"], q=[1e308, -1e308, 0, 0, 0, 0])).graph
    np.testing.assert_allclose(
        graph.features.toarray().T / 3**0.5, [[-1, 0, 0, 0, 1, 0], [1, -1, 0, 0, 0, 0]], atol=1e-6
    )
    assert "Filled in 4 missing or infinite values of “p”" in report(graph)


def test_attributes_on_only_some_nodes():
    network = nx.karate_club_graph()
    nx.set_node_attributes(network, {0: 1.5, 1: 2.5}, "height")
    graph = as_graph(network)
    assert np.sign(graph.features.toarray().ravel()).tolist() == [-1, 1] + [0] * 32
    assert "features of 32 nodes" in report(graph)


def test_edges_are_made_simple(read):
    edges = "weight,to,from\n2,a,b\n1,b,a\n1,a,b\n-1,c,d\n1,e,e\n"
    graph = read(with_nodes(NODES, edges)).graph
    assert graph.edges.tolist() == [[0, 1], [2, 3]]
    for change in (
        "undirected",
        "1 self-loop",
        "2 duplicate edges",
        "weights",
        "1 edge of negative",
        "2 isolated",
    ):
        assert change in report(graph)


def test_five_nodes_in_pieces_with_identical_features_can_be_split(read):
    nodes = "id,class,size\na,x,1\nb,x,1\nc,y,1\nd,y,1\ne,z,1\n"
    graph = read(with_nodes(nodes, "source,target\na,b\nc,d\n")).graph
    assert len(splits.random_split(graph, 0, None).test) == 1
    assert np.isfinite(graph.features.data).all()
    assert len(np.unique(graph.features.toarray(), axis=0)) > 1


@pytest.mark.parametrize("sizes", [["1"] * 5, ["", "inf", "1e308", "-2", "NaN"]])
def test_five_awkward_nodes_train(read, sizes):
    from tests.helpers import trained  # torch is slow to import

    nodes = pd.DataFrame({"id": list("abcde"), "class": list("xxyyz"), "size": sizes}).to_csv(index=False)
    name = Store().graphs.add(read(with_nodes(nodes, "source,target\na,b\nc,d\n")).graph)
    run = trained(name)
    assert run.summary.test_nodes == 1
    assert np.isfinite(run.metrics.labelled_loss[1:]).all()


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("A user's file was unpickled.",)


ENTITY = '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "aaaa">]><graphml>&a;</graphml>'
HUGE_HEADER = saved(
    np.lib.format.write_array_header_1_0, {"descr": "<i8", "fortran_order": False, "shape": (10**12, 2)}
)
REFUSED = {
    "one class": (with_columns(**{"class": ["red"] * 6}), "only one class, “red”"),
    "no labels": (with_columns(**{"class": [""] * 6}, town=list("pqpqpq")), "no labels"),
    "no class column": ({"edges.csv": EDGES}, "No column looks like a class"),
    "too few labels": (with_columns(**{"class": ["x", "y", "y", "", "", ""]}), "Too few nodes have a class"),
    "no edges": (with_nodes(NODES, "source,target\n"), "no edges in edges.csv"),
    "only self-loops": (with_nodes(NODES, "source,target\na,a\n"), "no edges but self-loops"),
    "no edges or features": ({"nodes.csv": with_columns()["nodes.csv"]}, "no edges, and no features"),
    "an edge with one end": (with_nodes(NODES, EDGES + "a,\n"), "row 8 of edges.csv has no target"),
    "two rows for one id": (with_nodes(NODES + "a,blue,1\n"), "different rows with the id “a”"),
    "empty": (with_nodes(""), "nodes.csv is empty"),
    "only commas": (with_nodes(",,\n,,\n"), "nodes.csv is empty"),
    "cut CSV": (with_nodes(NODES[:-7]), "cut short"),
    "cut in a quote": (with_nodes(NODES + 'g,"bl\n'), "cut short"),
    "cut gzip": ({"edges.csv.gz": gzip.compress(EDGES.encode())[:-9]}, "cut short"),
    "cut npz": ({"g.npz": NPZ[:-40]}, "cut short"),
    "cut xlsx": ({"g.xlsx": XLSX[:-40]}, "cut short"),
    "cut GraphML": ({"g.graphml": GRAPHML[:-40]}, "cut short"),
    "cut GML": ({"g.gml": GML[:-40]}, "cut short"),
    "cut JSON": ({"g.json": '{"a": [1, '}, "cut short"),
    "an array that claims terabytes": ({"g.npz": zipped({"edges.npy": HUGE_HEADER})}, "cut short"),
    "binary": ({"g.csv": bytes(range(256))}, "not text"),
    "a pickle": ({"g.pkl": pickle.dumps(Bomb())}, "is a pickle"),
    "a pickle in disguise": ({"g.npz": pickle.dumps(Bomb())}, "is a pickle"),
    "pickled labels": ({"g.npz": saved(np.savez, edges=PAIRS, labels=np.array([Bomb()]))}, "pickled"),
    "a pickled matrix": ({"x.npy": saved(np.save, np.array([Bomb()]))}, "pickled"),
    "an XML entity": ({"g.graphml": ENTITY}, "entities"),
    "an XML entity in UTF-16": ({"g.gexf": ENTITY.encode("utf-16")}, "entities"),
    "an XML entity in a workbook": ({"g.xlsx": zipped({"[Content_Types].xml": ENTITY})}, "entities"),
    "several classes a node": (
        {"g.npz": saved(np.savez, edges=PAIRS, labels=np.ones((6, 2)))},
        "several classes",
    ),
    "fewer feature rows": (
        {"g.npz": saved(np.savez, edges=PAIRS, y=LABELS, x=np.ones((5, 2)))},
        "number of nodes",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_the_cause(read, case):
    files, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read(files)


def test_pickled_extras_are_left_out(read):
    arrays = dict(np.load(io.BytesIO(NPZ)), metadata=np.array([Bomb()]))
    graph = read({"g.npz": saved(np.savez, **arrays)}).graph
    assert_same(graph, read({"g.npz": NPZ}).graph)
    assert "Left out “metadata”" in report(graph)


@pytest.mark.parametrize(
    ("what", "limit"), [("nodes", 5), ("edges", 4), ("classes", 1), ("feature values", 5), ("bytes", 100)]
)
@pytest.mark.parametrize(
    "files", [with_nodes(NODES), {"g.xlsx": XLSX}, {"g.graphml": GRAPHML}, {"g.npz": NPZ}]
)
def test_limits(read, monkeypatch, files, what, limit):
    label = "club" if "g.graphml" in files else "class"
    read(files, label=label)
    monkeypatch.setitem(limits.LIMITS, what, limit)
    with pytest.raises(InputError, match="The limit is"):
        read(files, label=label)


@pytest.mark.parametrize("name", ["edges.csv.gz", "g.npz", "g.xlsx"])
def test_compressed_files_are_measured_before_they_are_unpacked(read, monkeypatch, name):
    zeros = b"0" * 30_000_000
    packed = gzip.compress(zeros, 1) if name.endswith("gz") else zipped({"[Content_Types].xml": zeros})
    read(with_nodes(NODES))  # so that imports are not measured
    monkeypatch.setitem(limits.LIMITS, "bytes", 20_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="too large"):
            read({name: packed})
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()

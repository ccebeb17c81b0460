"""One small graph, and the pieces with which tests save it as people do."""

import io
import json
import tarfile

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io as scipy_io

from tests.readers.samples import saved

RNG = np.random.default_rng(0)
COUNT = 45
LABELS = RNG.permutation(np.arange(COUNT) % 3)
WORDS = np.array(["ash", "elm", "oak"])
VALUES = RNG.normal(size=(COUNT, 4)).round(3)
LINKS = np.triu(RNG.random((COUNT, COUNT)) < np.where(LABELS[:, None] == LABELS, 0.45, 0.02), 1)
ADJACENCY = (LINKS | LINKS.T).astype(int)
PAIRS = np.argwhere(LINKS)
ONE_HOT = np.eye(3, dtype=int)[LABELS]
SHUFFLED = RNG.permutation(COUNT)
NAMES = np.array([f"n{node:02}" for node in range(COUNT)])
EDGES = pd.DataFrame(PAIRS, columns=["source", "target"])
FEATURES = pd.DataFrame(VALUES).add_prefix("f")
NODES = pd.DataFrame({"id": range(COUNT)}).join(FEATURES).assign(label=WORDS[LABELS])
NAMED, SQUARE = NODES.assign(id=NAMES), pd.DataFrame(ADJACENCY, NAMES, NAMES)
SCRAMBLED = RNG.permutation(COUNT)
HIDDEN = np.arange(COUNT) % 4 == 1
WITH_ZEROS = pd.concat(  # the edges, and some pairs that are none
    [EDGES.assign(w=1), pd.DataFrame(np.argwhere(ADJACENCY == 0)[::9], columns=EDGES.columns).assign(w=0)]
)


def csv(table, **options):
    return pd.DataFrame(table).to_csv(**{"index": False, "lineterminator": "\n"} | options)


def bare(table, **options):
    return csv(table, header=False, **options)


def text(array, **options):
    return saved(np.savetxt, array, **options)


def npy(array):
    return saved(np.save, array)


def mtx(array, **options):
    return saved(scipy_io.mmwrite, array, **options)


def mat(**arrays):
    return {"graph.mat": saved(scipy_io.savemat, arrays)}


def nodes(table=NODES, **columns):
    return {"edges.csv": csv(EDGES), "nodes.csv": csv(table.assign(**columns))}


def edges(content, name="edges.csv", table=NODES):
    return {name: content, "nodes.csv": csv(table)}


def vectors(write, **options):
    table = NODES[["id"]].assign(feat=[write(row) for row in VALUES], label=NODES["label"])
    return {"edges.csv": csv(EDGES), "nodes.txt": csv(table, **options)}


def melted(**options):
    return SQUARE.stack().reset_index(**options)


def network(write, attribute, suffix, names=SHUFFLED, table=NODES, positions=lambda place: place):
    """Saved by a program that numbers the nodes itself. `names` are the real ids, in its order."""
    graph, place_of = nx.Graph(), {node: positions(place) for place, node in enumerate(SHUFFLED.tolist())}
    for node, name in zip(SHUFFLED.tolist(), names.tolist(), strict=True):
        graph.add_node(place_of[node], **{attribute: name})
    graph.add_edges_from((place_of[a], place_of[b]) for a, b in PAIRS.tolist())
    return {f"graph.{suffix}": write(graph), "nodes.csv": csv(table)}


def gml(graph, creator='Creator "a program"\n'):
    def attributes(node):
        return " ".join(f'{name} "{value}"' for name, value in graph.nodes[node].items())

    parts = [f"node [ id {node} {attributes(node)} ]" for node in graph]
    parts += [f"edge [ source {a} target {b} ]" for a, b in graph.edges]
    return creator + "graph [\n" + "\n".join(parts) + "\n]"


def graphml(graph):
    return "\n".join(nx.generate_graphml(graph))


def gexf(graph):
    return "\n".join(nx.generate_gexf(graph))


def node_link(graph):
    return json.dumps(nx.node_link_data(graph, edges="links"))


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"graph/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return stream.getvalue()


def matrices(adjacency, features, classes, suffix="csv", names=("adjacency", "features", "labels")):
    return {
        f"{name}.{suffix}": part for name, part in zip(names, (adjacency, features, classes), strict=True)
    }


def assert_right(graph, known=slice(None)):
    """The nodes are in the same order, whatever they and the classes are called."""
    expected = np.full(COUNT, -1)
    expected[known] = LABELS[known]
    np.testing.assert_array_equal(graph.labels, expected)
    np.testing.assert_array_equal(graph.edges, PAIRS)
    np.testing.assert_allclose(graph.features.toarray(), (VALUES - VALUES.mean(0)) / VALUES.std(0), atol=1e-3)

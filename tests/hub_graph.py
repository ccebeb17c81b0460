"""A graph with every kind of awkward node and name."""

import numpy as np
from scipy import sparse

from slgat_core.data.graph import UNKNOWN, Graph, simple_edges
from slgat_core.runs.store import Store

HUB, LEAF, ALONE = 0, 1, 1001
NASTY = ("<img src=x>", "**a**", "$x$", r"\foo")


def uploaded(graph):
    return Store().graphs.add(graph)


def hub_graph():
    """A hub of 1,000, an isolated node with no features, an unknown node, signed features, and 14 classes."""
    rng, nodes = np.random.default_rng(0), 1002
    table = rng.normal(size=(nodes, 9)).astype(np.float32)
    table[ALONE] = 0
    labels = np.arange(nodes) % 14
    labels[LEAF] = UNKNOWN
    graph = Graph(
        "hub",
        simple_edges(np.array([(HUB, leaf) for leaf in range(1, 1001)])),
        sparse.csr_array(table),
        labels,
        tuple(f"{NASTY[k % 4]} {k}" for k in range(14)),
        ids=tuple(f"{NASTY[k % 4]}{k}" for k in range(nodes)),
        feature_names=tuple(NASTY[k % 4] for k in range(9)),
    )
    return uploaded(graph)

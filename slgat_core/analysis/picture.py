"""Where to draw the nodes of a whole graph, or of a sample of a large one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from slgat_core.data.graph import Graph
from slgat_core.runs.background import background

MOST_NODES = 600  # the time that a force layout takes grows with the square of this
MOST_EDGES = 6000


class Circle(NamedTuple):
    """The outline of the nodes of one class."""

    label: int
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Picture:
    """A graph laid out on paper. One unit is about the radius of a node."""

    nodes: np.ndarray  # [S] those that are drawn, ascending
    positions: np.ndarray  # [S, 2]
    edges: np.ndarray  # [M, 2] those that are drawn, as positions in `nodes`
    edge_count: int  # between `nodes`, drawn or not
    circles: list[Circle] = field(default_factory=list)


def sample(graph: Graph, most: int) -> np.ndarray:
    """All the nodes of `graph`, or the `most` that seeded random walks reach first, so that edges remain."""
    if graph.node_count <= most:
        return np.arange(graph.node_count)
    rng = np.random.default_rng(0)
    component = csgraph.connected_components(graph.adjacency, directed=False)[1]
    starts = np.argsort(-np.bincount(component)[component] + rng.random(graph.node_count) / 2)
    reached: set[int] = set()
    for node in starts:  # in the largest component first
        for _ in range(60):
            reached.add(int(node))
            if len(reached) == most:
                return np.array(sorted(reached))
            if graph.degrees[node]:
                node = rng.choice(graph.neighbours(node))
    raise AssertionError("every node is a start, and there are more than enough")


def edges_among(graph: Graph, nodes: np.ndarray) -> tuple[np.ndarray, int]:
    """At most MOST_EDGES edges of `graph` between `nodes`, as positions in it, and how many there are."""
    edges = np.searchsorted(nodes, graph.edges[np.isin(graph.edges, nodes).all(axis=1)])
    return np.random.default_rng(0).permutation(edges)[:MOST_EDGES], len(edges)


@background("Laying out the graph.")
def layout(graph: Graph) -> Picture:
    """A force layout of `graph`: edges pull, nodes push apart, and classes play no part."""
    import networkx as nx

    nodes = sample(graph, MOST_NODES)
    drawn = nx.from_scipy_sparse_array(graph.adjacency[nodes][:, nodes])
    for first, second, edge in drawn.edges(data=True):  # or hubs would pull everything into one ball
        edge["weight"] = min(4 / max(drawn.degree[first], drawn.degree[second]), 1) ** 2
    found = nx.forceatlas2_layout(drawn, max_iter=100, weight="weight" if len(nodes) > 100 else None, seed=0)
    positions = np.array([found[k] for k in range(len(nodes))])
    positions -= np.median(positions, axis=0)
    radii = np.linalg.norm(positions, axis=1, keepdims=True) + 1e-9
    rim = 1.5 * np.quantile(radii, 0.75)  # unconnected nodes drift far beyond it, and would shrink the rest
    positions *= np.minimum(radii, rim + 0.25 * rim * np.tanh(radii / rim - 1).clip(0)) / radii
    positions -= positions.mean(axis=0)
    positions = positions @ np.linalg.svd(positions, full_matrices=False)[2].T  # the long way across
    positions *= 9 * np.sqrt(len(nodes)) / np.ptp(positions[:, 0])
    return Picture(nodes, positions, *edges_among(graph, nodes))

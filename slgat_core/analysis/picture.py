"""Where to draw a whole graph, or a stated sample of a large one."""

import numpy as np
from scipy.sparse import csgraph

from slgat_core import files
from slgat_core.data.graph import Graph
from slgat_core.runs.background import background

MOST_NODES = 600
MOST_EDGES = 4000


def sample(graph: Graph) -> np.ndarray:
    """All the nodes, or those that seeded random walks reach first: a sample that keeps its edges."""
    if graph.node_count <= MOST_NODES:
        return np.arange(graph.node_count)
    rng = np.random.default_rng(0)
    component = csgraph.connected_components(graph.adjacency, directed=False)[1]
    starts = np.argsort(-np.bincount(component)[component] + rng.random(graph.node_count) / 2)
    reached: set[int] = set()
    for node in starts:  # in the largest component first
        for _ in range(60):
            reached.add(int(node))
            if len(reached) == MOST_NODES:
                return np.array(sorted(reached))
            if graph.degrees[node]:
                node = rng.choice(graph.neighbours(node))
    raise AssertionError("every node is a start, and there are more than enough")


@background("Laying out the graph.")
def layout(graph: Graph) -> files.Arrays:
    """`nodes`, their `positions`, and the `edges` to draw, as places in `nodes`."""
    import networkx as nx

    nodes = sample(graph)
    drawn = nx.from_scipy_sparse_array(graph.adjacency[nodes][:, nodes])
    for first, second, edge in drawn.edges(data=True):  # or hubs would pull everything into one ball
        edge["weight"] = min(4 / max(drawn.degree[first], drawn.degree[second]), 1) ** 2
    positions = nx.forceatlas2_layout(drawn, max_iter=100, weight="weight", seed=0)
    edges = np.random.default_rng(0).permutation(np.array(drawn.edges, dtype=int).reshape(-1, 2))
    return {
        "nodes": nodes,
        "positions": np.array([positions[k] for k in range(len(nodes))], dtype=np.float32),
        "edges": edges[:MOST_EDGES],
        "edge_count": np.array(len(edges)),
    }

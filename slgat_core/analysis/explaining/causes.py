"""An explanation in the large: which group of nodes decided, and which labels training had nearby."""

import numpy as np

from slgat_core.analysis.explaining.explanation import Explanation
from slgat_core.analysis.nodes import rings
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph


def by_source(graph: Graph, found: Explanation) -> dict[str, float]:
    """The margin in five parts: from the node "itself", its neighbours of the class `found.against`
    ("alike"), its "other" neighbours, the nodes "further" away, and the "base"."""
    is_itself, is_neighbour = found.nodes == found.node, np.isin(found.nodes, graph.neighbours(found.node))
    is_alike = graph.labels[found.nodes] == found.against
    groups = {
        "itself": is_itself,
        "alike": is_neighbour & is_alike,
        "other": is_neighbour & ~is_alike,
        "further": ~is_neighbour & ~is_itself,
    }
    return {name: float(found.by_node[group].sum()) for name, group in groups.items()} | {"base": found.base}


def labels_nearby(dataset: Dataset, node: int, hops: int) -> np.ndarray:
    """For each class, how many training nodes up to `hops` from `node` were given it as their label."""
    near = np.concatenate(
        [ring for _, ring in zip(range(hops + 1), rings(dataset.graph, node), strict=False)]
    )
    labels = dataset.train_labels[np.isin(dataset.split.train, near)]
    return np.bincount(labels, minlength=dataset.graph.class_count)


def path_back(graph: Graph, found: Explanation, far: int) -> tuple[int, int]:
    """For a node `far` in reach: how many hops away it is, and the neighbour of the explained node on a
    shortest path to it. Of several such neighbours, the one that contributes most."""
    neighbours = graph.neighbours(found.node)
    for hops, ring in enumerate(rings(graph, far), start=1):
        if len(reached := np.intersect1d(ring, neighbours)):
            return hops, max(reached.tolist(), key=lambda other: abs(found.contribution(other)))
    return 0, found.node  # no path: a model may also read the graph as a whole

"""What is in a graph."""

from typing import Any

import numpy as np

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph


def overview(graph: Graph) -> dict[str, Any]:
    """The sizes, classes, homophily and notes of `graph`, as plain values."""
    return {
        "nodes": graph.node_count,
        "edges": len(graph.edges),
        "features": graph.features.shape[1],
        "classes": dict(zip(graph.class_names, class_sizes(graph).tolist(), strict=True)),
        "unlabelled": int((graph.labels == UNKNOWN).sum()),
        "isolated": int((graph.degrees == 0).sum()),
        "homophily": edge_homophily(graph),
        "notes": list(graph.notes),
    }


def class_sizes(graph: Graph, nodes: np.ndarray | None = None) -> np.ndarray:
    """How many nodes of `graph` each class has, among `nodes` if they are given."""
    labels = graph.labels if nodes is None else graph.labels[nodes]
    return np.bincount(labels[labels != UNKNOWN], minlength=graph.class_count)


def edge_homophily(graph: Graph) -> float | None:
    """Of the edges of `graph` between nodes of known class, the share within a class."""
    first, second = graph.labels[graph.edges].T
    known = (first != UNKNOWN) & (second != UNKNOWN)
    return float((first == second)[known].mean()) if known.any() else None


def chance_homophily(graph: Graph) -> float:
    """What `edge_homophily` would be if the edges of `graph` ignored class."""
    sizes = class_sizes(graph)
    return float(((sizes / sizes.sum()) ** 2).sum())


def node_homophily(graph: Graph) -> np.ndarray:
    """For each node of `graph`, the share of its known neighbours that have its class; NaN if none."""
    node, neighbour = np.concatenate([graph.edges, graph.edges[:, ::-1]]).T
    known = (graph.labels[node] != UNKNOWN) & (graph.labels[neighbour] != UNKNOWN)
    same = np.bincount(node, known & (graph.labels[node] == graph.labels[neighbour]), graph.node_count)
    with np.errstate(invalid="ignore"):
        return same / np.bincount(node, known, graph.node_count)


def majority_accuracy(dataset: Dataset) -> float:
    """The test accuracy of always answering with the commonest class of the test nodes of `dataset`.

    The training labels cannot choose that class: most splits have equally many of each.
    """
    return float(class_sizes(dataset.graph, dataset.split.test).max() / len(dataset.split.test))


def share_beside_a_label(dataset: Dataset) -> float:
    """The share of the held-out nodes of `dataset` that have a training node as a neighbour."""
    return float(((dataset.graph.adjacency @ (dataset.roles == "training"))[dataset.held_out] > 0).mean())

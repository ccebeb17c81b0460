"""Ways to break a graph on purpose."""

from dataclasses import replace

import numpy as np

from slgat_core.data.graph import Graph, simple_edges
from slgat_core.errors import InputError


def with_noise_edges(graph: Graph, ratio: float, seed: int) -> Graph:
    """A copy of `graph` with `ratio` new random edges for each real one, drawn with `seed`."""
    wanted = len(graph.edges) + round(ratio * len(graph.edges))
    if wanted > 0.9 * graph.node_count * (graph.node_count - 1) / 2:
        raise InputError(f"The graph has no room for {ratio:g} random edges for each real one.")
    rng = np.random.default_rng([seed, 1])
    edges = graph.edges
    while len(edges) < wanted:  # a draw may repeat an edge or be a self-loop
        extra = rng.integers(graph.node_count, size=(wanted - len(edges), 2))
        edges = simple_edges(np.concatenate([edges, extra]))
    note = f"{wanted - len(graph.edges):,} random edges were added to {len(graph.edges):,} real ones."
    return replace(graph, edges=edges, notes=(*graph.notes, note))


def with_wrong_labels(labels: np.ndarray, class_count: int, share: float, seed: int) -> np.ndarray:
    """A copy of `labels` in which a `share`, drawn with `seed`, have another of the `class_count` classes."""
    rng = np.random.default_rng([seed, 2])
    wrong = rng.permutation(len(labels))[: round(share * len(labels))]
    labels = labels.copy()
    labels[wrong] = (labels[wrong] + rng.integers(1, class_count, size=len(wrong))) % class_count
    return labels

"""One node: finding it, and saying what it is."""

from collections.abc import Iterator

import numpy as np

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.errors import InputError
from slgat_core.runs.record import Predictions


def node_with_id(graph: Graph, node_id: str) -> int | None:
    if graph.ids:
        return graph.ids.index(node_id) if node_id in graph.ids else None
    is_number = node_id.isascii() and node_id.isdigit() and len(node_id) < 10
    return int(node_id) if is_number and int(node_id) < graph.node_count else None


def search(graph: Graph, words: str) -> int:
    """The node with this id; else the one whose id or name is these words; else the first that has them."""
    if (node := node_with_id(graph, words.strip())) is not None:
        return node
    wanted = words.strip().casefold()
    for matches in (str.__eq__, str.__contains__):
        for texts in (graph.names, graph.ids):
            node = next(
                (k for k, text in enumerate(texts) if wanted and matches(text.casefold(), wanted)), None
            )
            if node is not None:
                return node
    raise InputError(f"No node has the id or name “{words}”.")


def rings(graph: Graph, node: int) -> Iterator[np.ndarray]:
    """`node`, then the nodes that are one hop from it, then two, and so on while there are any."""
    seen = np.zeros(graph.node_count, dtype=bool)
    ring = np.array([node])
    while len(ring):
        yield ring
        seen[ring] = True
        beyond = graph.adjacency[ring].indices
        ring = np.unique(beyond[~seen[beyond]])


def words_of(graph: Graph, node: int, most: int = 30) -> list[str]:
    """The names of a node's features that are present; for a table, its largest values."""
    start, end = graph.features.indptr[node : node + 2]
    columns, values = graph.features.indices[start:end], graph.features.data[start:end]
    if not graph.feature_names or graph.images is not None:
        return []
    if len(set(values)) <= 1 and (values > 0).all():
        return [graph.feature_names[column] for column in columns[:most]]
    largest = abs(values).argsort()[::-1][: most // 4]
    return [f"{graph.feature_names[columns[k]]} {values[k]:+.2f}" for k in largest]


def facts(dataset: Dataset, predictions: Predictions | None, node: int) -> list[str]:
    """Who a node is, and what a model makes of it, a line each."""
    graph, label = dataset.graph, int(dataset.graph.labels[node])
    truth = (
        "class unknown" if label == UNKNOWN else f"{graph.class_name(label)}, a {dataset.roles[node]} node"
    )
    if dataset.roles[node] == "training":
        told = int(dataset.train_labels[dataset.split.train.searchsorted(node)])
        truth += "" if told == label else f", wrongly labelled {graph.class_name(told)}"
    lines = [f"Node {graph.node_title(node)}", truth]
    if predictions is not None:
        predicted = int(predictions.classes[node])
        mark = "" if label == UNKNOWN else " ✓" if predicted == label else " ✗"
        lines.append(
            f"predicted {graph.class_name(predicted)}{mark}, confidence {predictions.confidence[node]:.0%}"
        )
    return lines

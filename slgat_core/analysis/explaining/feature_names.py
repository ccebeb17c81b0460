"""Features as a person would name them. Those made from the edges are grouped, and named in words."""

import re

import numpy as np

from slgat_core.data.graph import Graph
from slgat_core.memory import cached

POSITION = "position in the graph"
_DEGREES = {"degree": "number of neighbours", "neighbours' degree": "how well linked its neighbours are"}


@cached
def feature_groups(graph: Graph) -> tuple[tuple[str, ...], np.ndarray]:
    """The names of the groups of features in `graph`, and the group of each feature [F]."""
    names = list(graph.feature_names) or [f"feature {k}" for k in range(graph.features.shape[1])]
    if has_structural_features(graph):
        names = [
            POSITION if re.fullmatch(r"eigenvector \d+", name) else _DEGREES.get(name, name) for name in names
        ]
    groups = {name: k for k, name in enumerate(dict.fromkeys(names))}
    return tuple(groups), np.array([groups[name] for name in names], dtype=np.int64)


def has_structural_features(graph: Graph) -> bool:
    """Whether `graph` came with no features, and was given those of `data.readers.structure`."""
    return graph.feature_names[:3] == (*_DEGREES, "eigenvector 1")

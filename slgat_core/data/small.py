"""Small graphs that need no download."""

import numpy as np

from slgat_core.data.features import bag_of_words, nearest_neighbour_edges, standardised
from slgat_core.data.graph import UNKNOWN, Graph, Split, simple_edges


def digits(title: str) -> Graph:
    """The UCI optical digits (Alpaydin and Kaynak), as scikit-learn ships them."""
    from sklearn.datasets import load_digits

    data = load_digits()
    return Graph(
        title=title,
        edges=nearest_neighbour_edges(data.data, neighbours=5),
        features=standardised(data.data),
        labels=data.target.astype(np.int64),
        class_names=tuple(str(digit) for digit in data.target_names),
        feature_names=tuple(data.feature_names),
        images=data.images.astype(np.uint8),
        labels_per_class=20,
    )


def karate(title: str) -> Graph:
    """Zachary's karate club (1977). A member's only feature is being that member."""
    import networkx as nx

    club = nx.karate_club_graph()
    class_names, labels = np.unique([club.nodes[member]["club"] for member in club], return_inverse=True)
    return Graph(
        title=title,
        edges=simple_edges(np.array(club.edges)),
        features=bag_of_words(np.eye(len(club))),
        labels=labels.astype(np.int64),
        class_names=tuple(class_names.tolist()),
        names=("Mr. Hi, the instructor", *[""] * 32, "the club's officer"),
        feature_names=tuple(f"member {member}" for member in club),
        labels_per_class=2,
    )


def pencil(title: str) -> Graph:
    """Eight pets and three words: three cats, four dogs, and between them one whose class is unknown.

    No edge joins a cat to a dog. The paper's score ranks neighbours the same way for every centre, so on such
    an edge one of the two would come to prefer the other class, which would confuse a first lesson.
    """
    words = [[1, 0, 0], [1, 0, 1], [1, 0, 0], [1, 1, 1], [0, 1, 0], [0, 1, 1], [0, 1, 0], [0, 1, 0]]
    edges = [[0, 1], [0, 2], [1, 3], [2, 3], [3, 4], [4, 5], [4, 6], [5, 7], [6, 7]]
    return Graph(
        title=title,
        edges=simple_edges(np.array(edges)),
        features=bag_of_words(np.array(words)),
        labels=np.array([0, 0, 0, UNKNOWN, 1, 1, 1, 1], dtype=np.int64),
        class_names=("Cat", "Dog"),
        names=("", "", "", "mystery pet", "", "", "", ""),
        feature_names=("purr", "bark", "fur"),
        split=Split(train=np.array([1, 4]), validation=np.array([0, 6]), test=np.array([2, 5, 7])),
        labels_per_class=1,
    )

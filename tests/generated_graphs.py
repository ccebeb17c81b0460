"""Generated graphs that are unlike Cora."""

import numpy as np
from scipy import sparse

from slgat_core.data import features
from slgat_core.data.graph import Graph, simple_edges


def rare_positives(seed=0, nodes=2500, homophily=0.5):
    """2% of the nodes are positive, and four of twelve columns tell them from the rest."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(nodes) < nodes // 50).astype(np.int64)
    table = rng.normal(size=(nodes, 12))
    table[:, :4] += 2.0 * labels[:, None]
    edges = _edges(rng, labels, labels, homophily, 2)
    return Graph("rare", edges, features.standardised(table), labels, ("usual", "rare"))


def documents(seed=0, nodes=400, words=2000, length=60, signal=0.3, shift=0, linked=0.0, links=3):
    """Four topics. A share `linked` of a node's edges go to the class `shift` places after its own."""
    rng, topic = np.random.default_rng(seed), words // 4
    labels = np.arange(nodes) % 4
    on_topic = labels[:, None] * topic + rng.integers(topic, size=(nodes, length))
    drawn = np.where(
        rng.random((nodes, length)) < signal, on_topic, rng.integers(words, size=(nodes, length))
    )
    places = np.repeat(np.arange(nodes), length), drawn.ravel()
    counts = sparse.csr_array((np.ones(drawn.size), places), shape=(nodes, words))
    edges = _edges(rng, labels, (labels + shift) % 4, linked, links)
    return Graph("documents", edges, features.bag_of_words(counts), labels, tuple("abcd"))


def _edges(rng, labels, wanted, share, links):
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    pairs = [
        (node, rng.choice(members[wanted[node]]) if rng.random() < share else rng.integers(len(labels)))
        for node in range(len(labels))
        for _ in range(links)
    ]
    return simple_edges(np.array(pairs))

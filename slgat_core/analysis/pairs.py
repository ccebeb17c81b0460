"""Two centres with neighbours in common: the only place where a change in the order of neighbours shows."""

from dataclasses import dataclass

import numpy as np

from slgat_core.analysis.attention import centres
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.memory import cached

MOST_SHARED = 5  # neighbours in one picture
CLEAR_RATIO = 1.1  # a centre prefers one neighbour to another if it gives it this many times the weight
MOST_COMPARED = 12  # of one centre's edges, in the measure over the whole graph
MOST_CENTRES = 20_000


@dataclass(frozen=True)
class Pair:
    """One or two centres, and K neighbours that they share."""

    centres: list[int]  # one, if no other node shares two neighbours with it
    neighbours: list[int]  # [K]
    edges: np.ndarray  # [centres, K] positions in a vector over edges
    left_out: int  # shared neighbours that did not fit

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """How each centre divides, among these neighbours, the part of `weights` [E] that it gives them."""
        given = weights[self.edges]
        return given / np.maximum(given.sum(axis=1, keepdims=True), 1e-30)


@cached
def pair_of(graph: Graph, node: int) -> Pair:
    """`node`, and the node of another kind that shares the most neighbours with it. No model is asked."""
    shared = graph.neighbours(node)
    counts = np.bincount(graph.adjacency[shared].indices, minlength=graph.node_count)
    counts[node] = 0
    both = [node]
    if len(others := np.flatnonzero(counts >= 2)):
        labels = graph.labels[others]
        other_class = (labels != graph.labels[node]) & (labels != UNKNOWN)
        other_name = [bool(graph.names) and graph.names[other] != graph.names[node] for other in others]
        best = np.lexsort((np.abs(others - node), -counts[others], ~other_class, np.logical_not(other_name)))
        both = sorted([node, int(others[best[0]])], key=lambda centre: graph.labels[centre])
        shared = np.intersect1d(shared, graph.neighbours(others[best[0]]))

    # Take one of each class in turn, so that a short list still has variety.
    labels = graph.labels[shared]
    turn = np.zeros(len(shared), dtype=int)
    for label in np.unique(labels):
        turn[labels == label] = np.arange((labels == label).sum())
    kept = shared[np.lexsort((shared, turn))[:MOST_SHARED]]
    kept = kept[np.lexsort((kept, graph.labels[kept]))]
    starts, columns = graph.looped.indptr, graph.looped.indices
    edges = [starts[i] + columns[starts[i] : starts[i + 1]].searchsorted(kept) for i in both]
    return Pair(both, kept.tolist(), np.array(edges), len(shared) - len(kept))


def order_flips(shares: np.ndarray) -> bool:
    """Whether one of two centres clearly prefers a neighbour to another, and the other centre the reverse.

    Args:
        shares: As `Pair.shares` gives them.
    """
    prefers = shares[:, :, None] > CLEAR_RATIO * shares[:, None, :]  # [centres, K, K]
    return bool((prefers[0] & prefers[-1].T).any())


@dataclass(frozen=True)
class Reordering:
    pairs: int  # of nodes that two or more centres both listen to
    flipped: int  # those that one centre clearly ranks one way, and another centre the other way


def reordering(graph: Graph, weights: np.ndarray) -> Reordering:
    """Whether centres disagree on the order of neighbours, measured from any model's `weights` [heads, E].

    Each head is judged alone, since the mean of heads can flip where no head does. The head that flips the
    most pairs is reported.
    """
    first, second, pair = _shared_pairs(graph)
    count = int(pair.max(initial=-1)) + 1

    def flipped(head: np.ndarray) -> int:
        one_way = np.bincount(pair, head[first] > CLEAR_RATIO * head[second] + 1e-9, count)
        other_way = np.bincount(pair, head[second] > CLEAR_RATIO * head[first] + 1e-9, count)
        return int(((one_way > 0) & (other_way > 0)).sum())

    return Reordering(count, max(map(flipped, weights)))


@cached
def _shared_pairs(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two edges of one centre, and a number for the two nodes that they lead to, if another centre has both.
    A hub gives only its first edges, and a large graph only its first centres."""
    centre, neighbour = centres(graph), graph.looped.indices.astype(np.int64)
    rank = np.arange(len(centre)) - graph.looped.indptr[centre]
    usable = np.flatnonzero((rank < MOST_COMPARED) & (centre < MOST_CENTRES))
    steps = [(usable[rank[usable] >= gap], gap) for gap in range(1, MOST_COMPARED)]
    first = np.concatenate([later - gap for later, gap in steps])
    second = np.concatenate([later for later, _ in steps])
    keys = neighbour[first] << 32 | neighbour[second]
    _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_shared = counts[pair] > 1
    return first[is_shared], second[is_shared], np.unique(pair[is_shared], return_inverse=True)[1]

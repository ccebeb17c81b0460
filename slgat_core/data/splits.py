"""Which nodes train, which validate and which test."""

import zlib

import numpy as np

from slgat_core.data.graph import UNKNOWN, Graph, Split
from slgat_core.errors import InputError

VALIDATION_NODES, TEST_NODES = 500, 1000  # the standard split's sizes


def random_split(graph: Graph, seed: int, labels_per_class: int | None, pool: int | None = None) -> Split:
    """Split number `seed`: `labels_per_class` training nodes a class, as in the paper. With None, every
    known label is used, 60/20/20 by class.

    The training nodes come from `pool` nodes a class, which never validate or test. Splits with one pool
    therefore have the same test nodes, however many labels they train on.
    """
    shuffled = _shuffled(graph, np.flatnonzero(graph.labels != UNKNOWN), seed)
    classes = _by_class(graph, shuffled)
    if labels_per_class is None:
        return _split_all_labels(graph, classes, seed)

    # A small class keeps half of its nodes back, so that there is something to score.
    pools = [nodes[: min(max(labels_per_class, pool or 0), (len(nodes) + 1) // 2)] for nodes in classes]
    train = np.concatenate([nodes[:labels_per_class] for nodes in pools])
    rest = _without(shuffled, np.concatenate(pools))
    validation = min(VALIDATION_NODES, max(1, len(rest) // 3))
    return _checked(train, rest[:validation], rest[validation : validation + TEST_NODES])


def standard_split(graph: Graph, labels_per_class: int | None) -> Split:
    """The graph's own split. Another number of `labels_per_class` leaves validation and test as they are."""
    if graph.split is None:
        raise InputError("This graph has no standard split. Use a random one.")
    return _with_labels_per_class(graph, graph.split, labels_per_class)


def published_split(graph: Graph, number: int, labels_per_class: int | None) -> Split:
    """As `standard_split`, for a graph that came with several splits. `number` counts from 0."""
    count = len(graph.published_splits)
    if count == 0:
        raise InputError("This graph did not come with several splits. Use random ones.")
    if number >= count:
        raise InputError(f"This graph has only {count} published splits, numbered 0 to {count - 1}.")
    return _with_labels_per_class(graph, graph.published_splits[number], labels_per_class)


def with_validation_size(graph: Graph, split: Split, size: int, fixed_training: bool) -> Split:
    """`split` with `size` validation nodes, and the same test nodes.

    More validation nodes come from the labelled nodes that are in no part. After those, unless
    `fixed_training`, they come from the training nodes, of which each class keeps one.
    """
    sources = [split.validation, _spare(graph, split)]
    if not fixed_training:
        classes = _by_class(graph, _shuffled(graph, split.train, seed=0))
        sources.append(np.concatenate([nodes[1:] for nodes in classes]))
    candidates = np.concatenate([_shuffled(graph, np.sort(nodes), seed=0) for nodes in sources])
    if size > len(candidates):
        raise InputError(
            f"This split has room for {len(candidates):,} validation nodes at most, not {size:,}."
        )
    return _checked(_without(split.train, candidates[:size]), candidates[:size], split.test)


def _split_all_labels(graph: Graph, classes: list[np.ndarray], seed: int) -> Split:
    train = np.concatenate([nodes[: max(1, round(0.6 * len(nodes)))] for nodes in classes])
    rest = _without(np.concatenate(classes), train)
    if graph.split_by_id:
        # Each class is halved by itself. A coin of its own says which half gets an odd node.
        names = np.array([zlib.crc32(name.encode(errors="replace")) for name in graph.class_names], np.uint64)
        coins = (_scrambled(names, seed) % 2).tolist()
        halves = zip(_by_class(graph, rest), coins, strict=True)
        validation = np.concatenate([nodes[: (len(nodes) + coin) // 2] for nodes, coin in halves])
        if 0 < len(validation) < len(rest):
            return _checked(train, validation, _without(rest, validation))
    # Dealing the rest out in turn, class by class, is fair to classes with one node left.
    return _checked(train, rest[0::2], rest[1::2])


def _with_labels_per_class(graph: Graph, split: Split, labels_per_class: int | None) -> Split:
    if labels_per_class is None:
        return split
    classes = _by_class(graph, np.concatenate([split.train, _spare(graph, split)]))
    train = np.concatenate([nodes[:labels_per_class] for nodes in classes])
    return _checked(train, split.validation, split.test)


def _shuffled(graph: Graph, nodes: np.ndarray, seed: int) -> np.ndarray:
    """With `split_by_id`, the order of two nodes does not depend on which others there are."""
    if graph.split_by_id:
        return nodes[np.argsort(_scrambled(graph.id_hashes[nodes], seed), kind="stable")]
    return np.random.default_rng(seed).permutation(nodes)


def _scrambled(hashes: np.ndarray, seed: int) -> np.ndarray:
    """A random-looking number for each 32-bit hash and seed: the mixing step of SplitMix64."""
    bits = hashes + np.uint64((seed + 1) << 32)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def _by_class(graph: Graph, nodes: np.ndarray) -> list[np.ndarray]:
    return [nodes[graph.labels[nodes] == label] for label in range(graph.class_count)]


def _spare(graph: Graph, split: Split) -> np.ndarray:
    """The labelled nodes that are in no part of a split."""
    return _without(np.flatnonzero(graph.labels != UNKNOWN), np.concatenate(list(vars(split).values())))


def _without(nodes: np.ndarray, taken: np.ndarray) -> np.ndarray:
    return nodes[~np.isin(nodes, taken)]


def _checked(train: np.ndarray, validation: np.ndarray, test: np.ndarray) -> Split:
    if len(validation) == 0 or len(test) == 0:
        raise InputError(
            "Too few nodes have a class. Each class needs one to train on, "
            "and at least two more are needed in all, to validate and to test."
        )
    return Split(np.sort(train), np.sort(validation), np.sort(test))

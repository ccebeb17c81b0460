"""A layout that draws each true class as a circle, with its training nodes in the middle.

A force layout of a graph with many edges between classes is one tangled ball. Here the communities are
always apart, and a node of the wrong colour stands out. The true classes place the nodes; no model sees that.
"""

import numpy as np

from slgat_core.analysis.picture import Circle, Picture, edges_among, sample
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.memory import cached
from slgat_core.runs.background import background

MOST_NODES = 3500
MOST_ADDED = 300  # training nodes that join a sample, which would otherwise hold hardly any
CLEAR_MAJORITY = 0.7
STEPS = 5  # how far labels are spread along the edges
SPACING = 1.25  # a circle of n nodes has a radius of this times √n
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # points this far apart on a spiral fill a circle evenly


@background("Laying out the graph.", small_in_place=True)
def by_class(dataset: Dataset, aspect: float) -> Picture:
    """The circles of `dataset`, packed into a shape that is about `aspect` times as wide as it is high."""
    return _by_class(dataset.graph, tuple(dataset.split.train.tolist()), aspect)


@cached
def _by_class(graph: Graph, training: tuple[int, ...], aspect: float) -> Picture:
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    train = np.array(training)
    nodes = np.union1d(sample(graph, MOST_NODES), np.random.default_rng(0).permutation(train)[:MOST_ADDED])
    groups = groups_of(graph)
    closeness = _closeness(graph, train, groups)[nodes]
    circles = _packed(*np.unique(groups[nodes], return_counts=True), aspect)

    positions, rings = np.zeros((len(nodes), 2)), []
    for circle in circles:
        members = np.flatnonzero(groups[nodes] == circle.label)
        members = members[np.argsort(-closeness[members], kind="stable")]
        rank = np.arange(len(members))
        spiral = SPACING * np.sqrt(rank + 0.5) * np.exp(1j * GOLDEN_ANGLE * rank)
        positions[members] = np.column_stack([spiral.real + circle.x, spiral.imag + circle.y])
        if circle.label == UNKNOWN:  # it has no middle to be near
            rings += np.array_split(members, 1 + len(members) // 400)
        else:
            ring = np.sqrt(rank) // 2 + 0.5 * (rank >= np.isin(nodes[members], train).sum())
            rings += [members[ring == k] for k in np.unique(ring)]

    # Within a ring, nodes swap places to be near their neighbours.
    looped = graph.looped[nodes][:, nodes]
    for _ in range(3):
        wanted = looped @ positions / looped.sum(axis=1)[:, None]
        for members in rings:
            _, taken = linear_sum_assignment(cdist(wanted[members], positions[members], "sqeuclidean"))
            positions[members] = positions[members[taken]]
    return Picture(nodes, positions, *edges_among(graph, nodes), circles)


def groups_of(graph: Graph) -> np.ndarray:
    """The circle of each node of `graph`: its class, or that of most of its neighbours, or UNKNOWN."""
    groups = graph.labels.copy()
    for _ in range(STEPS):
        votes = graph.adjacency @ _one_hot(groups, graph.class_count)
        joins = (groups == UNKNOWN) & (votes.max(axis=1) > CLEAR_MAJORITY * votes.sum(axis=1))
        groups[joins] = votes[joins].argmax(axis=1)
    return groups


def _closeness(graph: Graph, train: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How much of its own group's labels reaches each node along the edges. Infinite for a training node."""
    reached = np.zeros((graph.node_count, graph.class_count), np.float32)
    reached[train, groups[train]] = 1
    closeness = np.zeros(graph.node_count)
    for step in range(STEPS):
        reached = graph.looped @ reached / (graph.degrees[:, None] + 1)
        closeness += reached[np.arange(graph.node_count), groups] / 2**step
    closeness[train] = np.inf
    return closeness


def _packed(labels: np.ndarray, sizes: np.ndarray, aspect: float) -> list[Circle]:
    """The circles start on an oval, in order, with UNKNOWN in the middle. A box closes in until they jam."""
    radii, known = SPACING * np.sqrt(sizes) + 1.2, labels != UNKNOWN
    scale = np.sqrt((radii**2).sum())
    gap = 0.3 * radii.mean()  # where the edges between classes show
    apart = (radii[:, None] + radii + gap) * (1 - np.eye(len(radii)))
    slant = 0.35 * known.all()  # an oval with no middle packs better when it is not symmetric
    angles = 2 * np.pi * (known.cumsum() - 0.5) / known.sum() + slant - np.pi / 2 * (known.sum() == 2)
    box = 3 * scale * np.array([aspect, 1]) / min(aspect, 1)  # from the middle to its sides
    centres = box * known[:, None] * np.column_stack([-np.cos(angles), -np.sin(angles)])
    while box.min() > radii.max():
        box, moved = 0.98 * box, 0.98 * centres
        for _ in range(12):
            away = moved[:, None] - moved
            distance = np.maximum(np.linalg.norm(away, axis=2), 1e-9)
            overlap = np.maximum(apart - distance, 0)
            moved += (away * (overlap / distance)[..., None]).sum(axis=1) / 2
            moved = moved.clip(radii[:, None] - box, box - radii[:, None])
        if overlap.max() > gap / 4:
            break
        centres = moved
    return list(map(Circle, labels.tolist(), *centres.T.tolist(), radii.tolist()))


def _one_hot(labels: np.ndarray, classes: int) -> np.ndarray:
    return (labels[:, None] == np.arange(classes)).astype(np.float32)

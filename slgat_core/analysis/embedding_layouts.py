"""The PCA and UMAP of a graph's features and of a run's checkpoints, as background work.

UMAP starts at a run's best checkpoint and works outwards, each layout from the one before, so a picture
does not depend on what was asked for first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slgat_core.analysis import projection
from slgat_core.data.graph import Graph
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run

PROJECTING = "Projecting the embeddings."


class Layout(NamedTuple):
    positions: np.ndarray  # [S, 2] of the nodes in `projection.sample`
    separation: float  # of all the nodes, measured before they were projected


def can_umap(run: Run) -> bool:
    """Whether `run` has finished, on a graph that is large enough for UMAP."""
    return run.recorded and run.dataset.graph.node_count >= projection.FEWEST_FOR_UMAP


@background(PROJECTING, small_in_place=True)
def embedding(run: Run, checkpoint: int) -> tuple[np.ndarray, float]:
    """The sampled nodes' embeddings at a `checkpoint` of `run`, and the separation of all of them."""
    from slgat_core.analysis.traces import trace  # brings in torch, which the UMAP process never reaches

    graph, points = run.dataset.graph, trace(run, checkpoint).embedding.numpy()
    return points[projection.sample(graph)], projection.separation(points, graph.labels)


@background(PROJECTING, small_in_place=True)
@cached
def pca(run: Run, checkpoint: int) -> Layout:
    """The PCA of the embeddings at a `checkpoint` of `run`."""
    points, separation = embedding.compute(run, checkpoint)
    return _upright(run.dataset.graph, projection.pca(points), separation)


@background(PROJECTING, lane="umap")
def umap(run: Run, checkpoint: int) -> Layout:
    """The UMAP of the embeddings at a `checkpoint` of a finished `run`."""
    position, best = run.checkpoints.index(checkpoint), run.checkpoints.index(run.checkpoint_at())
    points, separation = embedding(run, checkpoint)
    if position == best:
        return _upright(run.dataset.graph, projection.umap(points), separation)
    nearer_the_best = umap(run, run.checkpoints[position + np.sign(best - position)])
    return Layout(projection.umap(points, nearer_the_best.positions), separation)


@background(PROJECTING, small_in_place=True)
@cached
def pca_of_features(graph: Graph) -> Layout:
    """The PCA of the input features of `graph`."""
    positions = projection.pca(graph.features[projection.sample(graph)])
    return _upright(graph, positions, projection.separation(graph.features, graph.labels))


@background(PROJECTING, lane="umap")
def umap_of_features(graph: Graph) -> Layout:
    """The UMAP of the input features of `graph`."""
    positions = projection.umap(graph.features[projection.sample(graph)])
    return _upright(graph, positions, projection.separation(graph.features, graph.labels))


@background("Projecting every checkpoint.")
def pca_film(run: Run) -> Sequence[Layout]:
    """The PCA at each checkpoint of a finished `run`, each turned to match the next."""
    film = [pca.compute(run, checkpoint) for checkpoint in run.checkpoints]
    for k in reversed(range(len(film) - 1)):
        film[k] = Layout(projection.turned(film[k].positions, film[k + 1].positions), film[k].separation)
    return film


@background("Projecting every checkpoint.", lane="umap")
def umap_film(run: Run) -> Sequence[Layout]:
    """The UMAP at each checkpoint of a finished `run`."""
    return [umap(run, checkpoint) for checkpoint in run.checkpoints]


def _upright(graph: Graph, positions: np.ndarray, separation: float) -> Layout:
    return Layout(projection.upright(positions, graph.labels[projection.sample(graph)]), separation)

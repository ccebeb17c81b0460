"""Embeddings in two dimensions. Imports no torch: with UMAP in one process, that can crash."""

import inspect
from functools import cache
from typing import Any, TypeAlias
from unittest.mock import patch

import numpy as np
from scipy import linalg, sparse

from slgat_core.data.graph import UNKNOWN, Graph

Points: TypeAlias = np.ndarray | sparse.csr_array
MOST_POINTS = 3500
FEWEST_FOR_UMAP = 16
NEIGHBOURS = 15


def sample(graph: Graph) -> np.ndarray:
    """The nodes of `graph` that are drawn: all, or a seeded sample."""
    return np.sort(np.random.default_rng(0).permutation(graph.node_count)[:MOST_POINTS])


def separation(points: Points, labels: np.ndarray) -> float:
    """The share of the variance of `points` that lies between the classes, among nodes with known `labels`.

    It is 0 if the classes lie on top of each other, and 1 if each is a point.
    """
    known = np.flatnonzero(labels != UNKNOWN)
    points, labels = points[known].astype(np.float64), labels[known]
    members = sparse.csr_array((np.ones(len(known)), (labels, np.arange(len(known)))))
    sums = members @ points
    overall = (np.asarray(sums.sum(axis=0)) ** 2).sum() / len(known)
    between = ((sums * sums).sum(axis=1) / np.maximum(members.sum(axis=1), 1)).sum() - overall
    total = (points * points).sum() - overall
    return float(between / total) if total > 1e-9 * overall else 0.0


def pca(points: Points) -> np.ndarray:
    """`points` [N, D] along their two directions of most variance. Sparse features stay sparse."""
    from sklearn.decomposition import PCA

    layout, width = np.zeros((points.shape[0], 2)), min(points.shape[1], 2)
    if (points.max(axis=0) - points.min(axis=0)).max() > 0:  # equal points have no direction
        solver = "covariance_eigh" if points.shape[1] < 500 else "arpack"
        layout[:, :width] = PCA(width, svd_solver=solver, random_state=0).fit_transform(points.astype(float))
    return _standard(layout)


def umap(points: Points, previous: np.ndarray | None = None) -> np.ndarray:
    """A seeded UMAP of `points`. Given the `previous` layout of similar points, it adjusts that one."""
    from sklearn.neighbors import NearestNeighbors

    start = pca(points) if previous is None else previous
    start = (start + np.random.default_rng(0).normal(scale=1e-3, size=start.shape)).astype(np.float32)
    distances, neighbours = (
        NearestNeighbors(n_neighbors=NEIGHBOURS - 1, metric="cosine").fit(points).kneighbors()
    )
    # UMAP expects each point to be its own first neighbour, and loses points at no distance from another.
    itself = np.arange(len(start))[:, None]
    neighbours, distances = np.hstack([itself, neighbours]), np.hstack([0 * itself, distances + 1e-6])

    # UMAP's two steps. Its class would call them too, but with options that take twice as long to compile.
    steps = _import_umap()
    shared = {"random_state": np.random.RandomState(0), "metric": "euclidean", "compatibility_layout": False}
    directed = steps.fuzzy_simplicial_set(
        start,  # only its length is used
        NEIGHBOURS,
        knn_indices=neighbours.astype(np.int32),
        knn_dists=distances,
        apply_set_operations=False,
        **shared,
    )[0].tocsr()
    a, b = steps.find_ab_params(spread=1.0, min_dist=0.3)
    layout, _ = steps.simplicial_set_embedding(
        start,
        directed + directed.T - directed.multiply(directed.T),  # the fuzzy union of both directions
        n_components=2,
        initial_alpha=1.0 if previous is None else 0.3,
        a=a,
        b=b,
        gamma=1.0,
        negative_sample_rate=5,
        n_epochs=200 if previous is None else 60,
        init=start,
        init_rescale="isotropic",
        metric_kwds={},
        densmap=False,
        densmap_kwds={},
        output_dens=False,
        **shared,
    )
    layout = _standard(np.where(np.isfinite(layout), layout, np.nanmedian(layout, axis=0)))
    return layout if previous is None else turned(layout, previous)


@cache
def _import_umap() -> Any:
    """UMAP's module. Importing it compiles dozens of functions that we never call, because they declare
    their types. Without the declarations, numba compiles a function when it is first called."""
    import numba

    njit: Any = numba.njit

    def lazy(*arguments: Any, **options: Any) -> Any:
        # UMAP's parallel loops divide by zero on repeated points, and expect NumPy's answer to that.
        serial = {"parallel": False, "error_model": "numpy"}
        return njit(*filter(inspect.isfunction, arguments), **options | serial)

    with patch.object(numba, "njit", lazy):
        from umap import umap_
    return umap_


def warm_up_umap() -> None:
    """numba compiles on first use, which takes about ten seconds."""
    points = np.random.default_rng(0).random((300, 8), dtype=np.float32)
    umap(points, umap(points))


def turned(layout: np.ndarray, target: np.ndarray) -> np.ndarray:
    """`layout`, rotated or mirrored to lie as close to `target` as it can (Procrustes)."""
    return (layout @ linalg.orthogonal_procrustes(layout, target)[0]).astype(np.float32)


def upright(layout: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`layout`, turned so that each class of `labels` lies in about the same direction in every panel."""
    angles = 2 * np.pi * labels / max(labels.max() + 1, 3)
    return turned(layout, np.column_stack([np.cos(angles), np.sin(angles)]) * (labels != UNKNOWN)[:, None])


def _standard(layout: np.ndarray) -> np.ndarray:
    centred = layout - layout.mean(axis=0)
    return (centred / max(np.sqrt((centred**2).sum(axis=1).mean()), 1e-12)).astype(np.float32)

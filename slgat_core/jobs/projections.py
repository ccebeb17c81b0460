"""PCA and UMAP of checkpoints, as chores. A checkpoint of None stands for the input features.

UMAP starts at a run's best checkpoint and works outwards, each layout from the one before, so a picture
does not depend on what was asked for first.
"""

import numpy as np

from slgat_core import files
from slgat_core.analysis import projection
from slgat_core.data.catalogue import stored_path
from slgat_core.data.graph import Graph
from slgat_core.jobs.chores import Chore
from slgat_core.jobs.tasks import stored_run
from slgat_core.memory import cached
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store

WORKERS = "workers"  # the visitor that the UMAP process queues as


def layout_chore(method: str, run: Run, checkpoint: int | None) -> Chore:
    """`method` is "pca" or "umap". Gives `layout` [S, 2] and `separation`."""
    if checkpoint is None:  # every run on this graph shares it
        return Chore(f"{method}-of-features", {"graph": run.graph_fingerprint})
    return Chore(method, {"run": run.id, "checkpoint": checkpoint})


def film_chore(method: str, run: Run) -> Chore:
    """Gives `layout` [checkpoints, S, 2] and `separation` [checkpoints]."""
    return Chore(f"{method}-film", {"run": run.id, "checkpoints": run.checkpoints})


def can_umap(run: Run) -> bool:
    return run.recorded and run.dataset.graph.node_count >= projection.FEWEST_FOR_UMAP


@cached  # pages call these two themselves, on a small graph
def pca(run: str, checkpoint: int) -> files.Arrays:
    from slgat_core.analysis.traces import trace  # torch, which the UMAP process never reaches

    graph = (found := stored_run(run)).dataset.graph
    embedding = trace(found, checkpoint).embedding.numpy()
    return projection.flattened(graph, embedding, projection.pca) | {
        "points": embedding[projection.sample(graph)]
    }


@cached
def pca_of_features(graph: str) -> files.Arrays:
    return projection.flattened(stored := Graph.load(stored_path(graph)), stored.features, projection.pca)


def umap_of_features(graph: str) -> files.Arrays:
    return projection.flattened(stored := Graph.load(stored_path(graph)), stored.features, projection.umap)


def umap(run: str, checkpoint: int) -> files.Arrays:
    found = stored_run(run)
    graph, stops = found.dataset.graph, found.checkpoints
    place, best = stops.index(checkpoint), stops.index(found.checkpoint_at())
    embedding = layout_chore("pca", found, checkpoint)
    if embedding.result() is None:
        embedding.submit(Store(WORKERS))  # the other lane can get on with it meanwhile
    previous = (
        None if place == best else layout_chore("umap", found, stops[place + np.sign(best - place)]).do()
    )
    embedded = embedding.wait(Store(WORKERS))
    layout = projection.umap(embedded["points"], previous["layout"] if previous else None)
    if previous is None:
        layout = projection.upright(layout, graph.labels[projection.sample(graph)])
    return {"layout": layout, "separation": embedded["separation"]}


def pca_film(run: str, checkpoints: list[int]) -> files.Arrays:
    film = _film("pca", run, checkpoints)
    for k in range(len(checkpoints) - 2, -1, -1):
        film["layout"][k] = projection.turned(film["layout"][k], film["layout"][k + 1])
    return film


def umap_film(run: str, checkpoints: list[int]) -> files.Arrays:
    return _film("umap", run, checkpoints)


def _film(method: str, run: str, checkpoints: list[int]) -> files.Arrays:
    frames = [layout_chore(method, stored_run(run), checkpoint).do() for checkpoint in checkpoints]
    return {name: np.stack([frame[name] for frame in frames]) for name in ("layout", "separation")}

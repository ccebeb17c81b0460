"""The figures that a run gives in a notebook. They are the app's."""

import atexit
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from slgat_core import files
from slgat_core.analysis.projection import FEWEST_FOR_UMAP
from slgat_core.errors import InputError
from slgat_core.exports import pictures
from slgat_core.figures import curves
from slgat_core.figures.embeddings import Colouring
from slgat_core.jobs.pool import Workers
from slgat_core.jobs.projections import can_umap, layout_chore
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store
from slgat_core.views.registry import CHECKPOINTS, ITERATIONS, entries, register, view
from slgat_core.views.view import At, View


@register("curves", needs=[ITERATIONS])
def learning_curves(runs: Sequence[Run]) -> View:
    return View(curves.learning_curves(runs[-1], runs[:-1]))


@register("pseudo-labels", needs=[ITERATIONS])
def pseudo_labels(run: Run) -> View:
    return View(curves.pseudo_label_curves(run))


def attention(runs: Sequence[Run], node: int, layer: int = 1, hops: Literal[1, 2] = 1, at: At = None) -> View:
    return View(*pictures.neighbourhood(runs, node, at, layer - 1, hops))


if "attention" not in entries():
    register("attention", needs=[CHECKPOINTS])(attention)


@register("embeddings", needs=[CHECKPOINTS])
def embeddings(
    runs: Sequence[Run], method: Literal["pca", "umap"] = "pca", colour: Colouring = "class", at: At = None
) -> View:
    if method == "umap" and not can_umap(runs[-1]):
        raise InputError(f"UMAP needs {FEWEST_FOR_UMAP} nodes at least. Use PCA.")
    layouts = _umap if method == "umap" else pictures.pca
    return View(*pictures.embeddings(runs, at, colour, method.upper(), layouts))


FIGURES = {
    kind: lambda *runs, kind=kind, **options: view(kind, *runs, **options).figure for kind in entries()
}


def _umap(run: Run, checkpoint: int | None) -> files.Arrays:
    chore, store = layout_chore("umap", run, checkpoint), Store()
    if chore.result() is None:
        _start_workers(store.home)
    return chore.wait(store)


@cache
def _start_workers(home: Path) -> None:
    """UMAP can crash in a process that has torch. Its worker stays, since it takes a minute to start."""
    workers = Workers(["umap", "chores"]).__enter__()
    atexit.register(workers.__exit__)

"""How the classes come apart: the input features beside each model's embeddings."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from slgat_core.analysis import embedding_layouts as layouts
from slgat_core.analysis import projection
from slgat_core.errors import InputError
from slgat_core.figures.embeddings import FILM_POINTS, Colouring, Map, embedding_maps, film_frames
from slgat_core.figures.film import Timeline, film
from slgat_core.runs.background import Background, Call
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import Answer, At, Question, View

Method = Literal["pca", "umap", "umap-when-ready"]  # with the last, a page shows PCA while it waits
T = TypeVar("T")
COLOURINGS: dict[Colouring, str] = {
    "class": "Colour by true class",
    "prediction": "Colour by prediction",
    "error": "Colour by right or wrong",
    "confidence": "Colour by confidence",
}


@register("embeddings", needs=[CHECKPOINTS])
def maps(
    runs: Sequence[Run],
    method: Method = "pca",
    colour: Colouring = "class",
    at: At = None,
    node: int | None = None,
    lasso: bool = False,
    narrow: bool = False,
) -> View:
    """The input features, and the embeddings of each of `runs` at iteration `at`, projected by `method`.

    `colour` says what the colours mean. `node` is marked, and with `lasso` a drag circles points.
    """
    graph, chosen = runs[-1].dataset.graph, runs[-1]
    panels = []
    for run in runs:
        stop = run.checkpoint_at(at)
        name, layout = _project(method, run, layouts.pca, layouts.umap, run, stop)
        panels.append(Map(run.title, f"iteration {stop}", name, layout, run.predictions(stop)))
    name, layout = _project(method, chosen, layouts.pca_of_features, layouts.umap_of_features, graph)
    features = Map("Input features", "before any model", name, layout, panels[-1].predictions)
    best = max(panels, key=lambda panel: panel.layout.separation)
    finding = (
        f"Class separation is {layout.separation:.2f} in the input features. "
        f"It is {'highest, ' * (len(runs) > 1)}{best.layout.separation:.2f}{',' * (len(runs) > 1)} "
        f"in the embeddings of {best.title} at {best.subtitle}."
    )
    notes = _notes(chosen, method, {panel.method for panel in [features, *panels]}, projection.MOST_POINTS)
    if colour != "class":
        notes.append(f"The input features take their colours from {chosen.title} at {panels[-1].subtitle}.")
    if node is not None and node not in projection.sample(graph):
        notes.append(f"Node {graph.node_id(node)} is not in the sample.")
    return View(embedding_maps(graph, [features, *panels], colour, node, lasso, narrow), finding, notes)


@register("embeddings-film", needs=[CHECKPOINTS])
def through_training(run: Run, node: int, method: Method = "pca", at: At = None) -> View:
    """The embeddings of `run` through training, by `method`. It opens at `at`, and follows `node`."""
    if not run.recorded:
        return View(None, "The film is made when training has ended.")
    name, frames = _project(method, run, layouts.pca_film, layouts.umap_film, run)
    pre_trained = frames[run.checkpoints.index(run.checkpoint_at("pre-trained"))].separation
    middle = f", {pre_trained:.2f} after pre-training," if run.spec.self_training else ""
    separations = np.array([frame.separation for frame in frames])
    captions = [{"score": f"{name}. Class separation is {separation:.2f}."} for separation in separations]
    timeline = Timeline("class separation", np.array(run.checkpoints), separations, ".2f")
    return View(
        film("embeddings", run, film_frames(run.dataset.graph, frames, node), captions, timeline, at, node),
        f"The class separation of {run.title} is {frames[0].separation:.2f} before training{middle} and "
        f"{frames[-1].separation:.2f} at the last iteration.",
        [
            "Colours are true classes. The thick line is the chosen node’s path.",
            *_notes(run, method, {name}, FILM_POINTS),
        ],
    )


def slow_calls(run: Run) -> list[Call[Any]]:
    """The projections of a finished `run` that are worth making before anyone asks for them."""
    if not layouts.can_umap(run):
        return [layouts.pca_film.call(run)]
    return [layouts.umap_of_features.call(run.dataset.graph), layouts.umap_film.call(run)]


def prepare(run: Run, store: Store) -> None:
    """Queues the `slow_calls` of `run` for the visitor of `store`, if it has finished."""
    for call in slow_calls(run) if run.recorded else []:
        if not call.is_done():
            call.submit(store)


def before_training(run: Run) -> Question:
    """Asks what the untrained model of `run` does to the classes."""

    def answer() -> Answer:
        features = layouts.pca_of_features(run.dataset.graph).separation
        untrained = layouts.pca(run, 0).separation
        averages = ", but it already averages each node with its neighbours"
        return Answer(
            0 if untrained > 1.2 * features else 2 if untrained < features / 1.2 else 1,
            f"Separation is {features:.3f} in the input, and {untrained:.3f} in the untrained model. "
            f"Its weights are random{averages if run.spec.entry.embeds_neighbours else ''}.",
        )

    return Question(
        "Before any training, are the classes further apart in the embeddings than in the input?",
        ["Further apart", "About the same", "Closer"],
        answer,
    )


def _project(
    method: Method, run: Run, pca: Background[..., T], umap: Background[..., T], *arguments: object
) -> tuple[str, T]:
    """The name of the method that was used, and its answer."""
    if method == "umap":
        if not layouts.can_umap(run):
            raise InputError(f"UMAP needs {projection.FEWEST_FOR_UMAP} nodes at least. Use PCA.")
        return "UMAP", umap(*arguments)
    if method == "umap-when-ready" and layouts.can_umap(run) and (ready := umap.if_ready(*arguments)):
        return "UMAP", ready
    return "PCA", pca(*arguments)


def _notes(run: Run, asked: Method, used: set[str], most_points: int) -> list[str]:
    nodes = run.dataset.graph.node_count
    notes = [
        f"{' and '.join(sorted(used))} {'flatten' if len(used) > 1 else 'flattens'} each node’s many numbers "
        "to two, so distances in the picture can mislead. Separation is measured before that. It is the "
        "share of variance that lies between the classes: 0 if they are mixed, 1 if each class is one point."
    ]
    if asked == "umap-when-ready" and "PCA" in used:
        notes.append(
            "PCA is shown until UMAP is ready. That takes up to a minute after training ends."
            if nodes >= projection.FEWEST_FOR_UMAP
            else "PCA is shown, since UMAP needs more nodes than this."
        )
    if most_points < nodes:
        notes.append(
            f"A random sample of {most_points:,} of the {nodes:,} nodes is drawn, the same each time."
        )
    return notes

"""Which controls the site offers with each view. Every combination of their values is computed, so a view
has only those that teach the most, and a long list of values is cut short."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from slgat_core.analysis import finder
from slgat_core.links import controls
from slgat_core.links.scene import Control, Scene

NODES = 12
ITERATIONS = 5  # evenly spread over the checkpoints; the best and the end of pre-training come on top
SLIDER_STOPS = 11
TARGETS = 3  # of a what-if
T = TypeVar("T")

OFFERED = {  # by the view's name, and the control's name in a link
    "diagram": ["node"],
    "graph": ["layout"],
    "film": ["labels", "layout"],
    "node-labels": ["node", "try-tau", "at"],
    "node-history": ["node", "at"],
    "mistakes": ["at"],
    "confidence": ["at"],
    "ladder": ["node", "label", "at"],
    "label-term": ["node", "push"],
    "attention": ["node", "layer"],
    "attention-weights": ["node", "layer"],
    "attention-history": ["layer"],
    "class-matrix": ["at"],
    "embeddings": ["at"],
    "embeddings-film": ["node"],
    "step": ["node", "view", "stage layer"],
    "explanation": ["node"],
    "edge-effects": ["node"],
    "what-if": ["node", "what-if", "to"],
}
CONTROLS: Mapping[str, Callable[[Scene], Control]] = {
    "layout": lambda scene: controls.layout(scene.run.dataset, scene.asked),
    "labels": controls.labels,
    "try-tau": controls.tau,
    "label": controls.label,
    "push": controls.push,
    "layer": controls.layer,
    "view": controls.stage,
    "stage layer": controls.stage_layer,
    "what-if": controls.change,
    "to": controls.target,
}


def instructive_nodes(scene: Scene, first_kind: str | None) -> dict[int, str | None]:
    """The node of `scene` and others, each with the finder's kind that it is an example of, if any.
    The kinds take turns, from `first_kind` on. A very small graph gives all its nodes."""
    kinds = dict.fromkeys(filter(None, [first_kind, *finder.CATEGORIES]))
    found = {kind: finder.find(kind, scene.run, scene.beside()).nodes for kind in kinds}
    nodes = {scene.node: first_kind if first_kind and scene.node in found[first_kind] else None}
    for examples in zip_longest(*found.values()):
        for kind, node in zip(kinds, examples, strict=True):
            if node is not None:
                nodes.setdefault(node, kind)
    for node in range(min(scene.run.dataset.graph.node_count, NODES)):
        nodes.setdefault(node, None)
    return dict(list(nodes.items())[:NODES])


def node_titles(scene: Scene, nodes: Mapping[int, str | None]) -> dict[str, str]:
    """What a reader sees of the `instructive_nodes` of `scene`, by their ids."""
    graph = scene.run.dataset.graph
    return {
        graph.node_id(node): graph.node_title(node) + (f" · {finder.CATEGORIES[kind].title}" if kind else "")
        for node, kind in nodes.items()
    }


def iteration_titles(scene: Scene) -> dict[str, str]:
    """A few iterations of the run of `scene`, its own among them, by what a link calls them."""
    run = scene.run
    stops = {stop: str(stop) for stop in _spread(run.checkpoints, ITERATIONS)}
    for at in "pre-trained", "last", "best", scene.at or "best":
        stops[run.checkpoint_at(at)] = at  # a moment means the same in the runs beside it
    return {at: f"{stop}, {run.moment(stop)}" for stop, at in sorted(stops.items())}


def shortened(control: Control, linked: str | None) -> Control:
    """`control` with no more values than the site offers. It keeps the value that is `linked`."""
    kept = list(control.titles)
    if control.style == "slider":
        kept = _spread(kept, SLIDER_STOPS)
    elif control.name == "to":
        kept = kept[:TARGETS]
    titles = {
        value: title for value, title in control.titles.items() if value in (*kept, control.value, linked)
    }
    return replace(control, titles=titles)


def _spread(values: Sequence[T], most: int) -> list[T]:
    return [values[k] for k in np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))]

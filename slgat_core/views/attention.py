"""Whom a node listens to."""

from collections.abc import Sequence
from typing import Literal

from slgat_core.analysis import attention, ego
from slgat_core.figures.ego import Panel, ego_networks
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, Need, register
from slgat_core.views.view import At, View

EDGE_WEIGHTS = Need(Run.has_edge_weights, "It puts no weights on edges.")


@register("attention", needs=[CHECKPOINTS, EDGE_WEIGHTS])
def neighbourhood(
    runs: Sequence[Run], node: int, layer: int = 1, hops: Literal[1, 2] = 1, at: At = None
) -> View:
    """The neighbours of `node` within `hops`, with their weights in `layer` of each run at iteration `at`."""
    dataset, stops = runs[0].dataset, [run.checkpoint_at(at) for run in runs]
    weights = [attention.pick(layers, layer - 1) for layers in map(attention.edge_weights, runs, stops)]
    network = ego.ego_network(dataset.graph, node, weights, hops)
    panels = [
        Panel(
            run.title, f"iteration {stop}", ego.weigh(dataset.graph, network, values), run.predictions(stop)
        )
        for run, stop, values in zip(runs, stops, weights, strict=True)
    ]
    sentence = ego.describe(dataset.graph, network, panels[-1].title, panels[-1].weighting)
    key = "Fill: true class. Ring: predicted class, with ✗ where wrong. Square: training node."
    return View(ego_networks(dataset, network, panels), sentence, [key])

"""Whom a node listens to: at one node, and over the whole graph."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from slgat_core.analysis import attention, ego
from slgat_core.analysis.attention import Measures
from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.figures.attention import attention_history
from slgat_core.figures.ego import Panel, ego_networks, weight_bars
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, Need, register
from slgat_core.views.view import Answer, At, Question, View

EDGE_WEIGHTS = Need(Run.has_edge_weights, "It puts no weights on edges.")
NEARLY_PLAIN = 0.1  # the share of a centre's weight that may have moved from a plain average's
CLEAR_GAIN = 0.01  # in a share of the weight
Head = Annotated[int, Field(ge=1)] | None  # from 1; None is the mean of the heads


def layers_and_heads(runs: Sequence[Run], at: At = None) -> list[int]:
    """For each layer that any of `runs` has at iteration `at`, the most heads that any has there."""
    shapes = [[len(layer) for layer in attention.edge_weights(run, run.checkpoint_at(at))] for run in runs]
    depth = max(map(len, shapes), default=0)
    return [max(shape[min(k, len(shape) - 1)] for shape in shapes if shape) for k in range(depth)]


@register("attention", needs=[CHECKPOINTS, EDGE_WEIGHTS])
def neighbourhood(
    runs: Sequence[Run],
    node: int,
    layer: int = 1,
    hops: Literal[1, 2] = 1,
    head: Head = None,
    at: At = None,
    narrow: bool = False,
) -> View:
    """A node's ego-network under each run, with each edge as wide as its weight.

    Args:
        runs: The sentence is about the last.
        node: The centre.
        layer: From 1. A model with fewer layers shows its last.
        hops: 2 also shows whom each neighbour listens to.
        head: From 1. By default, the mean of the heads.
        at: The iteration.
        narrow: Whether to stack the panels.
    """
    warnings, graph = warnings_about(runs, at), runs[-1].dataset.graph
    if not (shown := [run for run in runs if run.has_edge_weights()]):
        return View(None, " ".join(warnings))
    network, panels = _panels(shown, node, layer, hops, head, at)
    # A title that lists every setting would be too long for the sentence, and one panel needs no title.
    name = shown[-1].title if len(shown) > 1 else shown[-1].spec.entry.title
    finding = _describe(graph, network, name, panels[-1].weights)
    order = sorted(range(len(shown)), key=lambda k: order_of(shown[k]))
    figure = ego_networks(runs[-1].dataset, network, [panels[k] for k in order], narrow)
    return View(figure, finding, [" ".join(_notes(graph, network, panels, hops))], warnings)


@register("attention-weights", needs=[CHECKPOINTS, EDGE_WEIGHTS])
def exact_weights(runs: Sequence[Run], node: int, layer: int = 1, head: Head = None, at: At = None) -> View:
    """The weights that `neighbourhood` draws, as bars with their numbers. It takes the same arguments."""
    if not (shown := sorted(filter(Run.has_edge_weights, runs), key=order_of)):
        return View(None, " ".join(warnings_about(runs, at)))
    network, panels = _panels(shown, node, layer, 1, head, at)
    note = "Each bar is a share of the centre’s weight. The dotted line is a plain average."
    return View(weight_bars(runs[-1].dataset, network, panels), notes=[note])


def neighbours_shown(runs: Sequence[Run], node: int, layer: int = 1, at: At = None) -> list[int]:
    """`node`, then the neighbours that `neighbourhood` draws for the same arguments."""
    network, _ = _panels(list(filter(Run.has_edge_weights, runs)), node, layer, 1, None, at)
    return [link.neighbour for link in network.own_links]


@register("attention-history", needs=[CHECKPOINTS, EDGE_WEIGHTS])
def whole_graph(runs: Sequence[Run], layer: int = 1, at: At = None, narrow: bool = False) -> View:
    """How far the weights in `layer` of each run are from a plain average, through training.

    The sentences are for iteration `at`. The first is about the last of `runs`. `narrow` stacks the panels.
    """
    warnings = warnings_about(runs, at)
    finished = [run for run in runs if run.recorded and run.has_edge_weights()]
    histories = {run: found for run in finished if (found := attention.history.if_ready(run)) is not None}
    if not histories:
        busy = any(map(Run.has_edge_weights, runs))
        return View(
            None, "Attention is measured at every checkpoint, once training has ended." * busy, (), warnings
        )
    sentences = []
    for run, history in reversed(histories.items()):
        stop = run.checkpoint_at(at)
        sentences.append(
            f"At iteration {stop}, {verdict(run.title, *attention.measures_at(history, stop, layer - 1))}"
        )
    shown = sorted(histories, key=order_of)
    figure = attention_history(
        shown, [histories[run] for run in shown], layer - 1, runs[-1].checkpoint_at(at), narrow
    )
    note = "The dashed line is a plain average. A model with several heads shows the mean over them."
    return View(figure, sentences[0], [*sentences[1:], note], warnings)


def verdict(title: str, ours: Measures, plain: Measures) -> str:
    """Says how the `ours` of the model `title` differ from a `plain` average's."""
    kind = "close to" if ours.moved < NEARLY_PLAIN else "far from"
    sentence = (
        f"the weights of {title} are {kind} a plain average: {ours.moved:.1%} of a node’s weight has moved."
    )
    if not np.isnan(gain := ours.same_class - plain.same_class):
        direction = (
            "about the same as" if abs(gain) < CLEAR_GAIN else "more than" if gain > 0 else "less than"
        )
        sentence += (
            f" Of the weight on neighbours of known class, {ours.same_class:.1%} goes to a node’s own class, "
            f"{direction} a plain average’s {plain.same_class:.1%}."
        )
    if abs(ours.unknown - plain.unknown) >= CLEAR_GAIN:
        sentence += (
            f" Nodes of unknown class get {ours.unknown:.0%} of all weight, against {plain.unknown:.0%}."
        )
    return sentence


def how_much_moves(run: Run, at: At = None) -> Question:
    """Asks how far the first layer of `run`, at iteration `at`, is from a plain average."""

    def answer() -> Answer:
        stop = run.checkpoint_at(at)
        ours, plain = attention.first_layer_measures(run, stop)
        right = int(np.digitize(ours.moved, [0.03, NEARLY_PLAIN]))
        return Answer(right, f"At iteration {stop}, {verdict(run.title, ours, plain)}")

    return Question(
        "A plain average gives all neighbours the same weight. How much of a node’s weight does the first "
        "layer move to other neighbours?",
        ["Under 3%", "3% to 10%", "Over 10%"],
        answer,
    )


def order_of(run: Run) -> tuple[int, int, int]:
    """Sorts runs from the simplest weights to the richest: by model, then by what goes into the score."""
    weighting = run.spec.weighting
    steps = (weighting.learned, weighting.uses_labels, not weighting.static) if weighting else ()
    return run.spec.entry.order, sum(steps), len(run.spec.differences)


def warnings_about(runs: Sequence[Run], at: At) -> list[str]:
    """Names the `runs` that have no weights on edges, or that do not use them at iteration `at`."""
    return [
        f"{run.title} has no attention, so there are no weights to draw."
        if not run.has_edge_weights()
        else f"Here {run.title} chose to ignore the edges, so its weights play no part."
        for run in runs
        if not run.has_edge_weights() or run.ignores_edge_weights(run.checkpoint_at(at))
    ]


def _panels(
    runs: Sequence[Run], node: int, layer: int, hops: int, head: int | None, at: At
) -> tuple[ego.Ego, list[Panel]]:
    graph, stops = runs[-1].dataset.graph, [run.checkpoint_at(at) for run in runs]
    all_layers = [attention.edge_weights(run, stop) for run, stop in zip(runs, stops, strict=True)]
    weights = [attention.pick(layers, layer - 1, head and head - 1) for layers in all_layers]
    network = ego.ego_network(graph, node, weights, hops)
    in_order = sorted(runs, key=order_of)
    colours = dict(zip(in_order, theme.model_colours([run.spec.model for run in in_order]), strict=True))
    panels = []
    for run, stop, layers, values in zip(runs, stops, all_layers, weights, strict=True):
        subtitle, heads = f"iteration {stop}", len(layers[min(layer, len(layers)) - 1])
        if heads > 1:
            subtitle += f", head {head}" if head and head <= heads else f", mean of {heads} heads"
        shares = ego.weigh(graph, network, values)
        panels.append(Panel(run.title, subtitle, shares, run.predictions(stop), colours[run]))
    return network, panels


def _describe(graph: Graph, network: ego.Ego, title: str, weights: ego.Weights) -> str:
    own = network.own_links
    if len(own) == 1:
        return f"Node {graph.node_id(network.centre)} has no neighbours, so it listens to itself alone."
    shares, plain = weights.shares[: len(own)], weights.uniform[0]
    most, least = (
        "itself" if own[k].neighbour == network.centre else f"node {graph.node_title(own[k].neighbour)}"
        for k in (shares.argmax(), shares.argmin())
    )
    among = f"Among the {len(own) - 1} neighbours shown, " if network.left_out else ""
    if np.abs(shares / plain - 1).max() < 0.1:
        return (
            f"{among}{title} listens to all about equally: its weights run from {shares.min():.3f} to "
            f"{shares.max():.3f}, and a plain average gives {plain:.3f}."
        )
    return (
        f"{among}{title} listens most to {most} ({shares.max():.3f}) and least to {least} "
        f"({shares.min():.3f}). A plain average gives each {plain:.3f}."
    )


def _notes(graph: Graph, network: ego.Ego, panels: Sequence[Panel], hops: int) -> list[str]:
    notes = [
        "Fill: true class. Ring: predicted class, with ✗ where wrong. Square: training node. "
        "The loop is the node’s weight on itself."
    ]
    if network.left_out:
        notes.append(
            "Only the neighbours with the most weight are drawn: "
            f"{network.left_out:,} of {graph.degrees[network.centre]:,} are left out."
        )
    if hops == 2:
        notes.append(
            "The other edges show whom each neighbour listens to, in the same layer. Where two nodes listen "
            "to each other, each has the half of the edge that is nearer to it."
        )
    if network.outer_left_out:
        notes.append(
            f"Only the {ego.MOST_OUTER} heaviest edges of each neighbour are drawn, so most are purple: "
            f"{network.outer_left_out:,} are left out."
        )
    notes += [
        f"The weights of {panel.title} here sum to {panel.weights.total:.2f}, not to one, so they are drawn "
        "as shares of that sum."
        for panel in panels
        if abs(panel.weights.total - 1) > 0.005
    ]
    return notes

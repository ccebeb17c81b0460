"""What the label does in SLGAT's score, tanh(u_i + v_j): at one node, and over the whole graph."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from slgat_core.analysis import attention
from slgat_core.analysis.ego import Ego, Weighting, ego_network, weigh
from slgat_core.analysis.pseudo_labels import lead
from slgat_core.analysis.traces import forward, trace
from slgat_core.memory import cached
from slgat_core.models.base import WhatIf
from slgat_core.models.settings import Attention
from slgat_core.models.slgat import SLGATTrace
from slgat_core.runs.record import Run

KINDS: tuple[Attention, ...] = ("uniform", "features-only", "label-guided")


@dataclass(frozen=True)
class Slide:
    """For the K shown edges of one centre."""

    centre_term: float  # u_i
    neighbour_terms: np.ndarray  # v_j  [K]
    extremes: np.ndarray  # the least and the greatest v_j, of all the centre's edges
    other_centre_terms: np.ndarray  # values that u_i might have had  [U]
    weights: np.ndarray  # the weights that each would give  [U, K]


def at_node(
    run: Run, checkpoint: int, layer: int, node: int, push: float = 0
) -> tuple[Ego, list[Weighting], Slide]:
    """A node's ego-network, its weights under each of KINDS, and its slide."""
    graph = run.dataset.graph
    weights = [_scored_by(run, checkpoint, kind)[0][layer] for kind in KINDS]
    ego = ego_network(graph, node, weights)
    return ego, [weigh(graph, ego, values) for values in weights], slide(run, checkpoint, layer, ego, push)


@cached
def _scored_by(run: Run, checkpoint: int, kind: Attention) -> tuple[list[np.ndarray], np.ndarray]:
    """Each layer's weights [E], and which held-out nodes are right. Three whole traces of a large graph
    would push each other out of the cache."""
    passed = trace(run, checkpoint) if kind == run.spec.attention else forward(run, checkpoint, WhatIf(kind))
    right = passed.logits.argmax(dim=1).numpy() == run.dataset.graph.labels
    return [weights[0].numpy() for weights in passed.edge_weights], right[run.dataset.held_out]


def slide(run: Run, checkpoint: int, layer: int, ego: Ego, push: float = 0) -> Slide:
    """`push` is added to the centre's real label term, to see what another label would do."""
    passed, graph = trace(run, checkpoint), run.dataset.graph
    assert isinstance(passed, SLGATTrace)
    terms = passed.layers[layer]
    first, end = graph.looped.indptr[ego.centre : ego.centre + 2]
    u, v = float(terms.centre[ego.centre]) + push, terms.neighbour.numpy()[graph.looped.indices[first:end]]
    reach = max(3.0, abs(u) + 0.5)
    others = np.sort([*np.linspace(-reach, reach, 61), u])
    shown = [link.edge - first for link in ego.own_links]
    return Slide(
        u,
        v[shown],
        np.array([v.min(), v.max()]),
        others,
        softmax(np.tanh(others[:, None] + v), axis=1)[:, shown],
    )


def describe_slide(found: Slide, pushed: bool = False) -> str:
    if len(found.neighbour_terms) < 2:
        return "This node has no neighbours, so its label has nothing to choose between."
    without, with_label = (float(np.exp(np.ptp(np.tanh(u + found.extremes)))) for u in (0, found.centre_term))
    change = (
        "leaves them as they were"
        if abs(with_label / without - 1) < 0.02
        else "spreads them"
        if with_label > without
        else "bunches them"
    )
    if abs(found.centre_term) < 0.02 and not pushed:
        return (
            "This node’s label term is almost zero, so its label does next to nothing: the features alone "
            f"make the largest weight {without:.2f} times the smallest. Push the term to see what a label "
            "could do."
        )
    return (
        f"{'Pushed to' if pushed else 'At'} {found.centre_term:+z.2f}, "
        "the label term slides all the neighbours along the tanh together, and "
        f"{change}: the largest weight is {with_label:.2f} times the smallest, "
        f"against {without:.2f} without the label. "
        "No label could change their order."
    )


@cached
def describe_graph(run: Run, checkpoint: int, layer: int) -> str:
    """The same trained weights, with one term of the score taken out at a time."""
    graph, held_out = run.dataset.graph, run.dataset.held_out
    weights, right = zip(*(_scored_by(run, checkpoint, kind) for kind in KINDS), strict=True)
    plain, features, guided = (layers[layer] for layers in weights)
    gain = lead(int((right[2] & ~right[1]).sum()), int((right[1] & ~right[2]).sum()))
    return (
        f"Over the whole graph, the features move {attention.moved(graph, features, plain).mean():.1%} of a "
        "node’s weight away from uniform, and adding the label moves "
        f"{attention.moved(graph, guided, features).mean():.1%}. On {len(held_out):,} held-out nodes these "
        f"same weights score {right[0].mean():.1%} with uniform attention, {right[1].mean():.1%} with "
        f"features only and {right[2].mean():.1%} with the label: "
        + {
            1: "here the label adds something.",
            0: "the label makes no clear difference.",
            -1: "here the label does harm.",
        }[gain]
    )

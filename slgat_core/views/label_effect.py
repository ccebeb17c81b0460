"""What the soft label does in attention, what the paper's formula lets it do, and when it does nothing."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from slgat_core.analysis import label_effect
from slgat_core.analysis.label_effect import Terms, can_switch_off
from slgat_core.analysis.pairs import Pair, pair_of
from slgat_core.data.graph import Graph
from slgat_core.figures.icons import called
from slgat_core.figures.label_term import tanh_slide
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, Need, register
from slgat_core.views.view import Answer, At, Question, View

NOTHING = 0.01  # a label that moves less of the weight than this does nothing
MOST_PUSH = 10.0


def has_label_term(run: Run) -> bool:
    """Whether `run` scores its edges by the paper's tanh(u + v)."""
    return can_switch_off(run) and bool(run.spec.weighting and run.spec.weighting.additive)


@register("label-term", needs=[CHECKPOINTS, Need(has_label_term, "Its score is not the paper’s.")])
def label_term(
    run: Run,
    node: int,
    layer: int = 1,
    push: Annotated[float, Field(ge=-MOST_PUSH, le=MOST_PUSH)] = 0.0,
    at: At = None,
    narrow: bool = False,
) -> View:
    """How the label term u slides a centre's neighbours along the tanh.

    Args:
        run: An SLGAT with the paper's score.
        node: A centre. The node that shares the most neighbours with it is shown too.
        layer: From 1.
        push: Is added to the label term of `node`, to show what another label would do.
        at: The iteration.
        narrow: Whether to stack the panels.
    """
    graph, stop = run.dataset.graph, run.checkpoint_at(at)
    pair = pair_of(graph, node)
    if len(pair.neighbours) < 2:
        return View(None, f"Node {graph.node_id(node)} has fewer than two neighbours to choose between.")
    terms = label_effect.terms(run, stop, layer - 1, pair)
    terms = replace(terms, label=terms.label + push * (np.array(pair.centres) == node))
    sentences = [
        _slide(graph, pair, terms, k, bool(push) and centre == node) for k, centre in enumerate(pair.centres)
    ]
    notes = [
        "The score is tanh(u + v). The label term u belongs to the centre, and the feature term v to a "
        "neighbour. ○ is a neighbour without the label, and ● with it. The label moves them all by the same "
        "distance. Neighbours at the same height get the same weight, and a higher one gets more.",
        over_the_graph(run, layer, at),
    ]
    finding = f"Iteration {stop}. {' '.join(sentences)} No label can change the order of the neighbours."
    return View(tanh_slide(graph, pair, terms, narrow), finding, notes, why_nothing(run, layer, at))


def over_the_graph(run: Run, layer: int, at: At) -> str:
    """Says how much weight the label moves in `layer` of `run` at iteration `at`."""
    moved = label_effect.label_effect(run, run.checkpoint_at(at)).moved[:layer][-1]
    return f"Over the whole graph, the label moves {moved:.0%} of a node’s weight in this layer, on average."


def does_it_help(run: Run, at: At) -> str:
    """Says what `run` loses at iteration `at` when its label is switched off."""
    effect = label_effect.label_effect(run, run.checkpoint_at(at))
    outcome = {
        1: "This model has learned to depend on its label, so it can do worse than one that never had it.",
        0: "That is no clear difference.",
        -1: "So the label does harm here.",
    }
    return (
        f"Test accuracy is {effect.accuracy_on:.0%} with the label, and {effect.accuracy_off:.0%} when it is "
        f"switched off after training. {outcome[effect.gain]}"
    )


def why_nothing(run: Run, layer: int, at: At) -> list[str]:
    """If the label does nothing in `layer` of `run` at iteration `at`, a sentence that says why."""
    stop = run.checkpoint_at(at)
    effect = label_effect.label_effect(run, stop)
    k = min(layer, len(effect.moved)) - 1
    if effect.moved[k] >= NOTHING:
        return []
    first = label_effect.label_effect(run, run.checkpoints[0]).sizes[k]
    if stop == 0:
        why = "The model is not trained yet."
    elif not has_label_term(run):
        why = "The weights are about the same with it and without it."
    elif effect.sizes[k] < first / 10 and run.spec.weight_decay:
        why = (
            f"Its term has shrunk from {first:.2f} before training to {effect.sizes[k]:.4f}. It did not "
            "help to lower the loss, so the L2 penalty, which pulls every weight towards zero, removed it."
        )
    else:
        why = "Its term is still there, but it changes every neighbour’s score by about the same amount."
    return [f"In layer {k + 1} of {run.title}, the label does almost nothing. {why}"]


def switched_off(run: Run, at: At = None) -> Question:
    """Asks what `run`, at iteration `at`, loses when its label is switched off."""

    def answer() -> Answer:
        gain = label_effect.label_effect(run, run.checkpoint_at(at)).gain
        return Answer(1 - gain, does_it_help(run, at))

    return Question(
        "After training, we take the soft label out of the attention score. What happens to the accuracy?",
        ["It falls", "It stays about the same", "It rises"],
        answer,
    )


def a_huge_label(run: Run, node: int, at: At = None) -> Question:
    """Asks what a very large label term would do to the first-layer weights of `node` in `run` at `at`."""

    def answer() -> Answer:
        terms = label_effect.terms(run, run.checkpoint_at(at), 0, pair_of(run.dataset.graph, node))
        huge = np.ceil(10 - terms.feature.min(initial=0))
        shares = terms.shares(np.array([huge]))[0]
        why = f"With u = {huge:+.0f}, all the neighbours are on the flat top of the tanh"
        return Answer(
            int(np.ptp(shares) < NOTHING), f"{why}, and each gets {shares.max():.0%} of the weight."
        )

    return Question(
        "Suppose that the label term u becomes very large. What happens to the weights?",
        ["The favourite neighbour gets nearly all", "They become equal", "Their order is reversed"],
        answer,
    )


def _slide(graph: Graph, pair: Pair, terms: Terms, k: int, pushed: bool) -> str:
    """What the label term of centre `k` does to the share of its favourite neighbour."""
    without, with_label = terms.shares(np.array([0, terms.label[k]]))
    favourite = int(terms.feature.argmax())
    centre, neighbour = called(graph, pair.centres[k]), called(graph, pair.neighbours[favourite])
    start = f"For {centre}, u is {'pushed to ' * pushed}{terms.label[k]:+z.1f}"
    gets = f"{with_label[favourite]:.0%} of the weight goes to {neighbour}"
    if np.abs(with_label - without).sum() / 2 < NOTHING:
        return f"{start}, which leaves the weights as they were: {gets}."
    return f"{start}: {gets}, against {without[favourite]:.0%} with no label."

"""The stages of GAT, one attention head at a time."""

from dataclasses import dataclass

import numpy as np

from slgat_core.models.gat import GAT, GATTrace
from slgat_core.walkthrough import operations, shared
from slgat_core.walkthrough.notation import LEARNED, Quantity, number, summed
from slgat_core.walkthrough.step import Choice, Step, Working
from slgat_core.walkthrough.walk import Walk, numbers

GATWalk = Walk[GATTrace, GAT]


@dataclass(frozen=True)
class _Head:
    """The chosen head of one layer, at one node."""

    index: int
    columns: slice  # its part of the layer's output
    choices: list[Choice]  # of the head, and of the entry
    values: Quantity
    scores: Quantity
    weights: Quantity


def _head(walk: GATWalk, layer: int) -> _Head:
    traced = walk.trace.layers[layer]
    count = len(traced.by_head)
    head, width = walk.choose("head", [str(k + 1) for k in range(count)]), traced.values.shape[1] // count
    columns, edges = (
        slice(head.chosen * width, (head.chosen + 1) * width),
        traced.by_head[head.chosen, walk.edges],
    )
    return _Head(
        head.chosen,
        columns,
        [head, walk.choose_entry(numbers(traced.output[walk.node, columns]), are_classes=layer == 1)],
        Quantity("h′_j", "projection h′", "project", numbers(traced.values[walk.around, columns])),
        Quantity("e_ij", "score e", "score", numbers(traced.score[edges])),
        Quantity("α_ij", "attention α", "softmax", numbers(traced.weights[edges])),
    )


def _project(walk: GATWalk, layer: int) -> Step:
    head, learned = _head(walk, layer), (walk.model.first, walk.model.last)[layer]
    before = Quantity("h^(1)_i", "h of layer 1", "weighted-sum", numbers(walk.trace.hidden[0][walk.node]))
    w = Quantity("W", "W", LEARNED, numbers(learned.w[:, head.columns]))
    working = operations.projection(walk, before if layer else None, w, head.values.own, head.choices[1])
    return operations.project_step(walk, working, head.values, head.choices)


def _score(walk: GATWalk, layer: int) -> Step:
    head, traced = _head(walk, layer), walk.trace.layers[layer]
    learned, k = (walk.model.first, walk.model.last)[layer], head.index
    a_centre = Quantity("a_centre", "a_centre", LEARNED, numbers(learned.a_centre[k]))
    a_neighbour = Quantity("a_neighbour", "a_neighbour", LEARNED, numbers(learned.a_neighbour[k]))
    workings, curve, v = operations.two_term_score(
        walk,
        "LeakyReLU",
        (head.values.own, a_centre, float(traced.centre[walk.node, k])),
        (head.values, a_neighbour, numbers(traced.neighbour[walk.around, k])),
        head.scores,
    )
    return Step(
        "An edge’s <b>score</b> says how much the node should listen to that neighbour. GAT makes it from "
        "the features at both ends, with no labels. A layer does this several times, in <b>heads</b>.",
        head.scores,
        workings,
        operations.score_range(walk, head.scores),
        head.choices[:1],
        curve,
        scores=head.scores,
        at_nodes=v,
    )


def _weights(walk: GATWalk, layer: int) -> Step:
    head = _head(walk, layer)
    return operations.weights_step(walk, head.scores, head.weights, head.choices[:1])


def _weighted_sum(walk: GATWalk, layer: int) -> Step:
    head, learned = _head(walk, layer), (walk.model.first, walk.model.last)[layer]
    output = numbers(walk.trace.layers[layer].output[walk.node, head.columns])
    total = Quantity(f"h^({layer + 1})_i", f"h of layer {layer + 1}", "weighted-sum", output)
    bias, function = numbers(learned.bias[head.columns]), "" if layer else "elu"
    adding, result = operations.aggregation(
        walk, head.weights, head.values, total, head.choices[1], function, bias
    )
    ending = "The results of all heads go to layer 2 as one vector; elu is a smooth relu."
    idea = (
        "The node averages its neighbours’ projections. It is a GCN’s sum, with attention weights in place "
        f"of the fixed ones. {operations.ONE_FOR_EACH_CLASS if layer else ending}"
    )
    return operations.sum_step(walk, idea, [adding], result, head.weights, head.values, head.choices)


def _prediction(walk: GATWalk, layer: int) -> Step:
    logits, last = shared.logits_of(walk), walk.trace.layers[-1]
    if (count := len(last.by_head)) == 1:
        return shared.prediction(walk)
    by_class = numbers(last.output[walk.node]).reshape(count, -1).T
    lines = [
        f"{logits.entry(k)} = ({summed(by_class[k], np.arange(count), map(number, by_class[k]))}) / {count} "
        f"= {logits.at(k)}"
        for k in walk.choose_entry(logits.values, are_classes=True).worked
    ]
    mean = Working("Mean", f"{logits} = the mean of the {count} heads", lines)
    return shared.prediction(
        walk, how="The mean of the last layer’s heads is the <b>logits</b>.", workings=[mean]
    )


STAGES = {
    "project": _project,
    "score": _score,
    "softmax": _weights,
    "weighted-sum": _weighted_sum,
    "prediction": _prediction,
}

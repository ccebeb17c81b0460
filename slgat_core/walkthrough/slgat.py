"""The stages of SLGAT, with any of its scores."""

from dataclasses import replace

import numpy as np

from slgat_core.models.slgat import SLGAT, SLGATTrace
from slgat_core.walkthrough import gcn, operations, shared
from slgat_core.walkthrough.notation import LEARNED, Quantity, largest, math, number, summed
from slgat_core.walkthrough.step import Choice, Step, Working, table
from slgat_core.walkthrough.walk import Walk, entry_names, numbers

SLGATWalk = Walk[SLGATTrace, SLGAT]
STEERS = (
    "It is not the model’s answer. It goes into each edge’s <b>score</b>: the number that says how much the "
    "node listens to that neighbour."
)
SCORE_IDEAS = {
    "label-guided": f"<b>The soft label enters here.</b> Each edge’s score has two terms: {math('u_i')} from "
    f"the labels near the centre, and {math('v_j')} from the neighbour’s features. {math('u_i')} slides all "
    "the neighbours along the curve, together.",
    "dynamic": "<b>The soft label enters here.</b> The inputs are the paper’s, but the learned vector "
    f"{math('a')} is now outside the tanh. So the label and the features mix entry by entry, and the label "
    "can change which neighbour comes first.",
    "features-only": "An edge’s <b>score</b> says how much the node listens to that neighbour. Here it comes "
    "from the neighbour’s features alone.",
    "gat": "An edge’s <b>score</b> says how much the node listens to that neighbour. Here it is GAT’s: "
    f"{math('u_i')} comes from the centre’s features, not its soft label.",
    "uniform": "An edge’s <b>score</b> says how much the node listens to that neighbour. Here all are zero.",
}
OWN_SCORE = (
    "This run has its own <b>score</b>: a Python function, whose inner steps cannot be shown. It is given "
    "the labels near the centre and the projections at both ends of the edge. These are its results."
)


def _gcn(walk: SLGATWalk, layer: int) -> Step:
    a_hat = gcn.fixed_weights(walk, walk.trace.normalised)
    worked = gcn.convolve(walk, walk.trace.convolutions, layer, walk.model.w_f[layer], a_hat, "gcn")
    idea = (
        f"Every node multiplies its vector by one learned matrix. Node {math('i')} adds up the results over "
        f"{gcn.AROUND}. {worked.ending}"
    )
    workings = [worked.projecting, gcn.weighing(walk, a_hat, walk.drawn[:2]), worked.adding]
    return operations.sum_step(walk, idea, workings, worked.result, a_hat, worked.messages, [worked.choice])


def _soft_label(walk: SLGATWalk, layer: int) -> Step:
    z, g = _z(walk), _g(walk)
    choice = walk.choose_entry(z.values, are_classes=True)
    if walk.run.spec.guidance == "hard":
        idea = "In this run the <b>soft label</b> is made hard: everything goes to the GCN’s likeliest class."
        working = operations.one_hot(z, g.own, walk.class_names)
    else:
        idea = "The <b>soft label</b> is the GCN’s first guess: a probability for each class."
        working = operations.softmax(z, g.own, choice.worked, walk.class_names)
    finding = f"The GCN guesses {walk.verdict(g.own.values)}."
    return Step(f"{idea} {STEERS}", g.own, [working], finding, [choice], walk.by_class(g.own), at_nodes=g)


def _label_convolution(walk: SLGATWalk, layer: int) -> Step:
    g, total = _g(walk), _labels(walk, layer)
    if layer:
        before = numbers(walk.trace.layers[layer - 1].labels[walk.around].relu())
        g = Quantity(f"relu(g′^({layer})_j)", f"relu(g′ of layer {layer})", "label-convolution", before)
    w_g, choice = _learned(walk, layer, "w_g", "W_g"), walk.choose_entry(total.values)
    messages = Quantity("m_j", "message m", "label-convolution", g.values @ w_g.values)
    a_hat = gcn.fixed_weights(walk, walk.trace.normalised)
    adding, result = operations.aggregation(walk, a_hat, messages, total, choice)
    idea = (
        "The <b>label convolution</b> is one more GCN layer, on the soft labels in place of the features. So "
        f"{total} describes the labels near node {math('i')}. It goes into the score."
    )
    workings = [operations.projection(walk, g.own, w_g, messages.own, choice), adding]
    return operations.sum_step(walk, idea, workings, result, a_hat, messages, [choice])


def _project(walk: SLGATWalk, layer: int) -> Step:
    values, choice, given = _values(walk, layer), _entry(walk, layer), None
    if layer:
        given = replace(before := _output(walk, layer - 1), values=before.values.clip(0))
    working = operations.projection(walk, given, _learned(walk, layer, "w_h", "W_h"), values.own, choice)
    return operations.project_step(walk, working, values, [choice])


def _score(walk: SLGATWalk, layer: int) -> Step:
    kind, e = str(walk.run.spec.attention), _scores(walk, layer)
    step = Step(SCORE_IDEAS.get(kind, OWN_SCORE), e, [], operations.score_range(walk, e), scores=e)
    if kind == "dynamic":
        return replace(step, workings=_dynamic_score(walk, layer))
    if walk.run.spec.weighting and walk.run.spec.weighting.additive:
        return _two_term_score(walk, layer, step)
    lines = [f"{e.symbol_at(k)} = {e.at(k)}" for k in walk.drawn]
    formula = "0" if kind == "uniform" else f"score({math('g′_i W_t')}, {math('h′_i')}, {math('h′_j')})"
    return replace(step, workings=[Working("Score", f"{e} = {formula}", lines, [table(walk.names, e)])])


def _two_term_score(walk: SLGATWalk, layer: int, step: Step) -> Step:
    traced, values, kind = walk.trace.layers[layer], _values(walk, layer), walk.run.spec.attention
    a_label, u = _learned(walk, layer, "a_label", "a_label"), float(traced.centre[walk.node])
    # W_t and a_label are the same for every node, so the model multiplies them first.
    folded = Quantity("W_t a_label", "W_t a_label", LEARNED, numbers(traced.w_t) @ a_label.values)
    centres = {
        "label-guided": (_labels(walk, layer), folded, u),
        "gat": (values.own, replace(a_label, symbol="a_centre", name="a_centre"), u),
    }
    workings, curve, v = operations.two_term_score(
        walk,
        "LeakyReLU" if kind == "gat" else "tanh",
        centres.get(str(kind)),
        (values, _learned(walk, layer, "a_feature", "a_feature"), numbers(traced.neighbour[walk.around])),
        step.result,
    )
    finding = step.finding
    if kind == "label-guided" and len(walk.around) > 1:
        scores, without = step.result.values, np.tanh(v.values)
        k = int(np.abs(scores - without).argmax())
        finding = (
            f"The label term u changes the score of {walk.names[k]} the most: from "
            f"{number(without[k])} to {number(scores[k])}. The curve only rises, so the order cannot change."
        )
        if abs(u) < 0.005:
            finding = "The label term u is about zero here, so the neighbours’ features decide alone."
    return replace(step, workings=workings, finding=finding, picture=curve, at_nodes=v)


def _dynamic_score(walk: SLGATWalk, layer: int) -> list[Working]:
    values, e, labels = _values(walk, layer), _scores(walk, layer), _labels(walk, layer)
    w_t, a = _learned(walk, layer, "w_t", "W_t"), _learned(walk, layer, "a_feature", "a")
    t = Quantity("t_i", "label vector t", labels.source, labels.values @ w_t.values)
    choice = Choice("entry", entry_names(len(t.values)), int(np.abs(t.values).argmax()))

    def line(k: int) -> str:
        h = values.of(k)
        terms = a.values * np.tanh(t.values + h.values)
        shown = largest(terms, 3)
        written = (f"{a.factor(n)}×tanh({t.at(n)} + {h.factor(n)})" for n in shown)
        return f"{e.symbol_at(k)} = {summed(terms, shown, written)} = {e.at(k)}"

    lines = [line(k) for k in operations.extremes(walk, e, 1)]
    tables = [table(choice.names, a), table(walk.names, e, values, entries=choice.names)]
    scoring = Working("Score", f"{e} = {a} · tanh({t} + {values})", lines, tables)
    return [operations.projection(walk, labels, w_t, t, choice), scoring]


def _weights(walk: SLGATWalk, layer: int) -> Step:
    return operations.weights_step(walk, _scores(walk, layer), _alpha(walk, layer))


def _weighted_sum(walk: SLGATWalk, layer: int) -> Step:
    alpha, values, choice = _alpha(walk, layer), _values(walk, layer), _entry(walk, layer)
    last = layer == len(walk.trace.layers) - 1
    adding, result = operations.aggregation(
        walk, alpha, values, _output(walk, layer), choice, "" if last else "relu"
    )
    idea = (
        "The node averages its neighbours’ projections. It is the GCN’s sum again, with attention weights in "
        f"place of the fixed ones. {operations.ONE_FOR_EACH_CLASS if last else operations.TO_THE_NEXT_LAYER}"
    )
    return operations.sum_step(walk, idea, [adding], result, alpha, values, [choice])


def _prediction(walk: SLGATWalk, layer: int) -> Step:
    if not walk.trace.layers:
        return shared.prediction(walk)
    z, h, logits = _z(walk), _output(walk, len(walk.trace.layers) - 1), shared.logits_of(walk)
    worked = walk.choose_entry(z.values, are_classes=True).worked
    lines = [f"{logits.entry(k)} = ({z.at(k)} + {h.factor(k)}) / 2 = {logits.at(k)}" for k in worked]
    mean = Working("Mean", f"{logits} = ({z} + {h}) / 2", lines, [table(walk.class_names, z, h, logits)])
    by_gcn, by_attention = (walk.graph.class_name(int(branch.values.argmax())) for branch in (z, h))
    finding = f"The GCN says {by_gcn}, and attention says {by_attention}."
    step = shared.prediction(
        walk,
        how="Each branch now has one number for each class. Their means are the <b>logits</b>.",
        workings=[mean],
        finding="Both branches agree." if by_gcn == by_attention else finding,
    )
    return replace(step, picture=walk.by_class(z, h, logits))


def _pseudo_label(walk: SLGATWalk, layer: int) -> Step:
    weighting = walk.run.spec.weighting
    return shared.pseudo_label(walk, soft_label=_g(walk).own if weighting and weighting.uses_labels else None)


def _learned(walk: SLGATWalk, layer: int, name: str, symbol: str) -> Quantity:
    return Quantity(symbol, symbol, LEARNED, numbers(walk.model.layers[layer].get_parameter(name)))


def _entry(walk: SLGATWalk, layer: int) -> Choice:
    return walk.choose_entry(_output(walk, layer).values, are_classes=layer == len(walk.trace.layers) - 1)


def _z(walk: SLGATWalk) -> Quantity:
    return Quantity("z_i", "GCN’s z", "gcn", numbers(walk.trace.convolutions[-1].output[walk.node]))


def _g(walk: SLGATWalk) -> Quantity:
    return Quantity("g_j", "soft label g", "soft-label", numbers(walk.trace.soft_labels[walk.around]))


def _labels(walk: SLGATWalk, layer: int) -> Quantity:
    return Quantity(
        "g′_i", "labels g′", "label-convolution", numbers(walk.trace.layers[layer].labels[walk.node])
    )


def _values(walk: SLGATWalk, layer: int) -> Quantity:
    return Quantity("h′_j", "projection h′", "project", numbers(walk.trace.layers[layer].values[walk.around]))


def _scores(walk: SLGATWalk, layer: int) -> Quantity:
    return Quantity("e_ij", "score e", "score", numbers(walk.trace.layers[layer].score[walk.edges]))


def _alpha(walk: SLGATWalk, layer: int) -> Quantity:
    return Quantity("α_ij", "attention α", "softmax", numbers(walk.trace.layers[layer].weights[walk.edges]))


def _output(walk: SLGATWalk, layer: int) -> Quantity:
    values = numbers(walk.trace.layers[layer].output[walk.node])
    if layer == len(walk.trace.layers) - 1:
        return Quantity("h_i", "attention’s h", "weighted-sum", values)
    return Quantity(f"h^({layer + 1})_i", f"h of layer {layer + 1}", "weighted-sum", values)


STAGES = {
    "gcn": _gcn,
    "soft-label": _soft_label,
    "label-convolution": _label_convolution,
    "project": _project,
    "score": _score,
    "softmax": _weights,
    "weighted-sum": _weighted_sum,
    "prediction": _prediction,
    "pseudo-label": _pseudo_label,
}

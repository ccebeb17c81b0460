"""The stages of SLGAT+, which is this project's model and not the paper's."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from slgat_core.analysis import attention
from slgat_core.analysis.traces import inputs_of
from slgat_core.models import slgat_plus
from slgat_core.models.slgat_plus import SLGATPlus, SLGATPlusTrace
from slgat_core.walkthrough import gcn, operations, shared
from slgat_core.walkthrough.notation import (
    LEARNED,
    SUM_OVER_NEIGHBOURS,
    Quantity,
    math,
    number,
    products,
    summed,
    vector,
)
from slgat_core.walkthrough.slgat import STEERS
from slgat_core.walkthrough.step import Step, Working, table
from slgat_core.walkthrough.walk import Walk, numbers

PlusWalk = Walk[SLGATPlusTrace, SLGATPlus]


def _mlp(walk: PlusWalk, layer: int) -> Step:
    s, (x, columns, names) = _own_logits(walk), walk.features()
    scale = slgat_plus.FEATURE_LENGTH / float(inputs_of(walk.graph).feature_lengths[walk.node])
    x = replace(x, name="scaled features", values=x.values * scale)
    w1 = Quantity("W_1", "W_1", LEARNED, numbers(walk.model.w1)[columns])
    w2 = Quantity("W_2", "W_2", LEARNED, numbers(walk.model.w2))
    b = Quantity("b", "bias b", LEARNED, slgat_plus.BIAS_SCALE * numbers(walk.model.b1))
    f = Quantity("f_i", "hidden f", "mlp", numbers(walk.trace.hidden[0][walk.node]))
    units, choice = walk.choose_entry(f.values), walk.choose_entry(s.values, are_classes=True)
    lines = [
        f"{f.entry(k)} = relu({products(x, w1.column(k))} + {b.factor(k)}) = {f.at(k)}" for k in units.worked
    ]
    tables = [table(names, x, w1, entries=units.names), table(units.names, b, f)]
    return Step(
        f"SLGAT+ first reads each node alone, with no edges. It multiplies the features by {number(scale)}, "
        "to give them a standard length, and a small network turns them into one number for each class.",
        s,
        [
            Working("Hidden layer", f"{f} = relu({x} {w1} + {b})", lines, tables),
            operations.projection(walk, f, w2, s, choice),
        ],
        f"From its own features alone, the node looks like {walk.graph.class_name(int(s.values.argmax()))}.",
        [units, choice],
        walk.by_class(s),
    )


def _soft_label(walk: PlusWalk, layer: int) -> Step:
    trace, normalised, g = walk.trace, inputs_of(walk.graph).graph.normalised, _g(walk)
    means = slgat_plus.propagate(normalised, trace.own_logits, min(trace.depth, slgat_plus.GUIDE_DEPTH))
    z = Quantity("z_i", "smoothed z", "mlp", numbers(means[-1][walk.node]))
    a_hat, choice = (
        gcn.fixed_weights(walk, normalised.values, "mlp"),
        walk.choose_entry(z.values, are_classes=True),
    )
    softmax = operations.softmax(z, g.own, choice.worked, walk.class_names, slgat_plus.GUIDE_TEMPERATURE)
    return Step(
        "Those numbers spread a short way over the graph, with a GCN’s fixed weights. A softmax then makes "
        f"them the <b>soft label</b>: a first guess at the class. {STEERS}",
        g.own,
        [*_last_step(walk, a_hat, means, z), softmax],
        f"The soft label says {walk.verdict(g.own.values)}.",
        [choice],
        at_nodes=g,
    )


def _score(walk: PlusWalk, layer: int) -> Step:
    e, g, floor = _scores(walk), _g(walk), number(walk.trace.floor)
    if walk.run.spec.attention == "uniform":
        idea = "An edge’s <b>score</b> says how much the node listens to that neighbour. Here all are 1."
        working = Working("Score", f"{e} = 1", tables=[table(walk.names, e)])
        return Step(idea, e, [working], operations.score_range(walk, e), scores=e)
    lines = [
        f"{e.symbol_at(k)} = {floor} + {products(g.own, g.of(k))} = {e.at(k)}"
        for k in operations.extremes(walk, e, 1)
    ]
    tables = [table(walk.names, g, e, entries=walk.class_names)]
    return Step(
        "<b>The soft label enters here.</b> SLGAT adds a centre’s term to a neighbour’s. SLGAT+ multiplies "
        "their soft labels, class by class, so the centre’s label decides which neighbour scores highest. "
        "The lowest score, ε, is small where many neighbours disagree, and rises to 1 where few do.",
        e,
        [Working("Score", f"{e} = {math('ε')} + {g.own} · {g}", lines, tables)],
        operations.score_range(walk, e),
        scores=e,
        at_nodes=g,
    )


def _weights(walk: PlusWalk, layer: int) -> Step:
    e, alpha = _scores(walk), _alpha(walk)
    totals = attention.by_centre(walk.graph, numbers(walk.trace.score))
    d = Quantity("d_j", "total score d", "score", totals[walk.around])
    total = f"{d.own} = {summed(e.values, walk.drawn, map(e.at, walk.drawn))} = {d.at(0)}"
    lines = [f"{alpha.symbol_at(k)} = {e.at(k)} / √({d.at(0)}×{d.at(k)}) = {alpha.at(k)}" for k in walk.drawn]
    return Step(
        "There is no softmax. Each score is divided by the total scores at both its ends, as a GCN divides "
        "by the degrees. So these <b>attention weights</b> need not add up to one.",
        alpha,
        [
            Working("Total", f"{d.own} = {SUM_OVER_NEIGHBOURS} {e}", [total]),
            Working("Weigh", f"{alpha} = {e} / √({d.own} {d})", lines, [table(walk.names, e, d, alpha)]),
        ],
        operations.against_uniform(walk, alpha.values),
        weights=alpha,
        at_nodes=d,
    )


def _propagation(walk: PlusWalk, layer: int) -> Step:
    trace, name, alpha = walk.trace, walk.graph.class_name, _alpha(walk)
    spread = _spread(walk)
    alone = name(int(trace.own_logits[walk.node].argmax()))
    return Step(
        f"The nodes’ own numbers {math('s')} spread along the weighted edges, for {trace.depth} steps in "
        "this run. The result is the mean of their values at the start and after each step.",
        spread,
        _last_step(walk, alpha, trace.by_depth[: trace.depth + 1], spread),
        f"Alone, the node looked like {alone}. Now it looks like {name(int(spread.values.argmax()))}."
        if trace.depth
        else "This run chose to take no steps, so its attention weights are not used.",
        [walk.choose_entry(spread.values, are_classes=True)],
        weights=alpha,
    )


def _votes(walk: PlusWalk, layer: int) -> Step:
    v, count = _v(walk), len(walk.around) - 1
    shares = Quantity("w_ij", "share w", "votes", (walk.around != walk.node) / max(count, 1))
    p = Quantity("u_j", "corrected soft label u", "soft-label", numbers(walk.trace.voters[walk.around]))
    n = Quantity("n_i", "neighbours’ mean n", "votes", shares.values @ p.values)
    matrix = Quantity("M", "class matrix M", LEARNED, numbers(walk.model.compatibility[-1]))
    choice = walk.choose_entry(v.values, are_classes=True)
    adding, _ = operations.aggregation(walk, shares, p, n, choice)
    finding = f"The neighbours vote most for {walk.graph.class_name(int(v.values.argmax()))}."
    return Step(
        "The neighbours <b>vote</b> on the node’s class. Their mean soft label is multiplied by a learned "
        f"matrix, {math('M')}, which says which classes go beside which. This is the second round of votes. "
        "The first round, made in the same way, has corrected each neighbour’s soft label.",
        v,
        [replace(adding, caption="Mean"), operations.projection(walk, n, matrix, v, choice)],
        (finding if count else f"{walk.title} has no neighbours, so it gets no votes.")
        + " At this iteration the model leaves the votes out." * (not walk.trace.strength),
        [choice],
        weights=shares,
        at_nodes=p,
    )


def _prediction(walk: PlusWalk, layer: int) -> Step:
    logits, spread, v, beta = shared.logits_of(walk), _spread(walk), _v(walk), math("β")
    choice, strength = walk.choose_entry(logits.values, are_classes=True), number(walk.trace.strength)
    lines = [
        f"{logits.entry(k)} = {spread.at(k)} + {strength}×{v.factor(k)} = {logits.at(k)}"
        for k in choice.worked
    ]
    adding = Working(
        "Add the votes", f"{logits} = {spread} + {beta} {v}", lines, [table(choice.names, spread, v, logits)]
    )
    if not walk.run.spec.compatibility:
        return shared.prediction(
            walk, how="The results of propagation are the <b>logits</b>, one for each class."
        )
    how = (
        f"The votes are added to the results of propagation, with a strength {beta} that is 0 unless they "
        "help on the validation nodes. That gives the <b>logits</b>."
    )
    return shared.prediction(walk, how=how, workings=[adding])


def _pseudo_label(walk: PlusWalk, layer: int) -> Step:
    more = "SLGAT+ takes it from a running average of the model, and trusts a confident one more."
    more += " It also scales the classes, so that none outgrows its share." * walk.run.spec.match_shares
    return shared.pseudo_label(walk, soft_label=_g(walk).own, more=more)


def _last_step(walk: PlusWalk, weights: Quantity, means: Sequence[Tensor], result: Quantity) -> list[Working]:
    """The last of `means`, which is `result`, from the one before it."""
    steps, s = len(means) - 1, _own_logits(walk)
    choice = walk.choose_entry(s.values, are_classes=True)
    if not steps:
        return [Working("No steps", f"{result} = {s}", [vector(result)], [table(choice.names, s, result)])]
    m = Quantity("m_j", "mean so far m", result.source, numbers(means[-2][walk.around]))
    r = Quantity("r_i", "received r", result.source, weights.values @ m.values)
    adding, _ = operations.aggregation(walk, weights, m, r, choice)
    lines = [
        f"{result.entry(k)} = ({s.at(k)} + {steps}×{r.factor(k)}) / {steps + 1} = {result.at(k)}"
        for k in choice.worked
    ]
    equation = f"{result} = ({s} + {steps} {r}) / {steps + 1}"
    return [
        replace(adding, caption=f"Step {steps}", equation=f"{adding.equation}, where {m} is the mean so far"),
        Working("Add its own", equation, lines, [table(choice.names, s, r, result)]),
    ]


def _own_logits(walk: PlusWalk) -> Quantity:
    return Quantity("s_i", "own numbers s", "mlp", numbers(walk.trace.own_logits[walk.node]))


def _spread(walk: PlusWalk) -> Quantity:
    result = walk.trace.by_depth[walk.trace.depth][walk.node]
    return Quantity("h_i", "propagated h", "propagation", numbers(result))


def _v(walk: PlusWalk) -> Quantity:
    return Quantity("v_i", "votes v", "votes", numbers(walk.trace.votes[walk.node]))


def _g(walk: PlusWalk) -> Quantity:
    return Quantity("g_j", "soft label g", "soft-label", numbers(walk.trace.soft_labels[walk.around]))


def _scores(walk: PlusWalk) -> Quantity:
    return Quantity("e_ij", "score e", "score", numbers(walk.trace.score[walk.edges]))


def _alpha(walk: PlusWalk) -> Quantity:
    return Quantity("α_ij", "attention α", "weights", numbers(walk.trace.weights[walk.edges]))


STAGES = {
    "mlp": _mlp,
    "soft-label": _soft_label,
    "score": _score,
    "weights": _weights,
    "propagation": _propagation,
    "votes": _votes,
    "prediction": _prediction,
    "pseudo-label": _pseudo_label,
}

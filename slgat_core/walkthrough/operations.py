"""The operations that the stages of every model are made of, each as an equation with its numbers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from slgat_core.walkthrough.notation import (
    LEARNED,
    SUM_OVER_CLASSES,
    SUM_OVER_NEIGHBOURS,
    Quantity,
    largest,
    math,
    number,
    products,
    summed,
    vector,
)
from slgat_core.walkthrough.step import Choice, Curve, Step, Working, table
from slgat_core.walkthrough.walk import AnyWalk, entry_names

FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: x.clip(0),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x.clip(max=0))),
    "tanh": np.tanh,
    "LeakyReLU": lambda x: np.maximum(x, 0.2 * x),
}
TO_THE_NEXT_LAYER = "Then relu turns each negative number into 0."
ONE_FOR_EACH_CLASS = "This last layer gives one number for each class."


def projection(
    walk: AnyWalk, given: Quantity | None, matrix: Quantity, result: Quantity, choice: Choice
) -> Working:
    """`result` = `given` × `matrix`, for the entries of `choice`. None stands for the node's features."""
    if given is None:
        given, columns, rows = walk.features()
        matrix = replace(matrix, values=matrix.values[columns])
    else:
        rows = entry_names(len(given.values))
    lines = [
        f"{result.entry(k)} = {products(given, matrix.column(k))} = {result.at(k)}" for k in choice.worked
    ]
    tables = [table(rows, given, matrix, entries=choice.names), table(choice.names, result)]
    return Working("Project", f"{result} = {given} {matrix}", lines, tables)


def project_step(walk: AnyWalk, working: Working, values: Quantity, choices: Sequence[Choice]) -> Step:
    """The stage in which every node gets its `values` by the projection `working`."""
    count, k = len(values.own.values), choices[-1].chosen
    return Step(
        "Every node multiplies its vector by the same learned matrix. The result is what it will send to "
        "its neighbours.",
        values.own,
        [replace(working, lines=[*working.lines, vector(values.own)])],
        f"{walk.title} now has {count:,} number{'s' * (count > 1)}. The graph shows number {k + 1} of each "
        "node.",
        choices,
        at_nodes=followed(values, k),
    )


def aggregation(
    walk: AnyWalk,
    weights: Quantity,
    values: Quantity,
    total: Quantity,
    choice: Choice,
    function: str = "",
    bias: np.ndarray | None = None,
) -> tuple[Working, Quantity]:
    """`total` = Σ_j `weights`_j × `values`_j + `bias`. Gives the working, and `function` of the total."""
    result = replace(total, values=FUNCTIONS[function](total.values)) if function else total
    biases = [] if bias is None else [Quantity("b", "bias b", LEARNED, bias)]

    def line(k: int) -> str:
        terms = " + ".join([products(weights, values.column(k), walk.drawn), *(b.factor(k) for b in biases)])
        if function:
            terms = f"{function}({terms}) = {function}({number(total.values[k])})"
        return f"{result.entry(k)} = {terms} = {result.at(k)}"

    terms = " + ".join([f"{SUM_OVER_NEIGHBOURS} {weights} {values}", *map(str, biases)])
    tables = [table(walk.names, weights, values, entries=choice.names), table(choice.names, *biases, result)]
    equation = f"{result} = {function}({terms})" if function else f"{result} = {terms}"
    return Working("Add up", equation, [line(k) for k in choice.worked], tables), result


def sum_step(
    walk: AnyWalk,
    idea: str,
    workings: Sequence[Working],
    result: Quantity,
    weights: Quantity,
    values: Quantity,
    choices: Sequence[Choice],
) -> Step:
    """A stage that ends in an `aggregation` of `values` by `weights`. The last of `choices` is the entry."""
    at_nodes = followed(values, choices[-1].chosen)
    terms = weights.values * at_nodes.values
    k = int(np.abs(terms).argmax())
    if len(terms) == 1:
        finding = f"{walk.title} has no neighbours: the sum has one term, its own."
    elif number(terms[k]) == "0":
        finding = "Every term of this sum is zero, to five decimals."
    else:
        finding = (
            f"For entry {choices[-1].chosen + 1}, the {len(terms):,} terms add up to {number(terms.sum())}. "
            f"The largest in size is {number(terms[k])}, from {walk.names[k] if k else 'the node itself'}."
        )
    return Step(idea, result, workings, finding, choices, weights=weights, at_nodes=at_nodes)


def followed(values: Quantity, k: int) -> Quantity:
    """Entry `k` of each node's `values`."""
    return replace(values.column(k), name=f"{values.name}[{k + 1}]")


def softmax(
    scores: Quantity, result: Quantity, worked: Sequence[int], rows: Sequence[str], tau: float | None = None
) -> Working:
    """`result` = softmax(`scores` / `tau`), over N(i) or over the classes, for the positions `worked`."""
    over_edges, top = "j" in scores.symbol, int(scores.values.argmax())
    # Taking the largest from every score changes no result, and keeps the numbers readable.
    shifted = not -2 <= scores.values[top] / (tau or 1) <= 3
    terms = np.exp((scores.values - shifted * scores.values[top]) / (tau or 1))

    def power(score: str, highest: str, temperature: str) -> str:
        exponent = f"{score} − {highest}" if shifted else score
        if tau is not None:
            exponent = f"({exponent})/{temperature}" if shifted else f"{exponent}/{temperature}"
        return f"exp({exponent})"

    def power_at(k: int) -> str:
        return power(scores.at(k), scores.factor(top), f"{tau or 1:g}")

    shown = worked if over_edges else largest(terms, 3 if shifted else 4).tolist()
    total, general = number(terms.sum()), power(str(scores), f"max {scores}", math("τ"))
    symbol = result.symbol_at if over_edges else result.entry
    return Working(
        "Softmax",
        f"{result} = {general} / {math('S')}, &emsp;"
        f'<span class="term">{math("S")} = {SUM_OVER_NEIGHBOURS if over_edges else SUM_OVER_CLASSES} '
        f"{general}</span>",
        [
            f"{math('S')} = {summed(terms, shown, map(power_at, shown))} = {total}",
            *(f"{symbol(k)} = {power_at(k)} / {total} = {result.at(k)}" for k in worked),
        ],
        [table(rows, scores, result)],
    )


def one_hot(scores: Quantity, result: Quantity, rows: Sequence[str]) -> Working:
    """`result` is 1 for the largest of `scores`, and 0 for the other `rows`."""
    lines = [vector(scores), vector(result)]
    return Working(
        "One class only", f"{result} = one-hot(argmax {scores})", lines, [table(rows, scores, result)]
    )


def two_term_score(
    walk: AnyWalk,
    function: str,
    centre: tuple[Quantity, Quantity, float] | None,
    neighbour: tuple[Quantity, Quantity, np.ndarray],
    e: Quantity,
) -> tuple[list[Working], Curve, Quantity]:
    """The score `e` = `function`(u_i + v_j). Gives its workings, its picture and v.

    `centre` and `neighbour` each hold the two vectors whose product is that term, and then the term.
    """
    values, a, terms = neighbour
    v = Quantity("v_j", "neighbour’s term v", values.source, terms)
    equations, lines, tables = [f"{v} = {values} · {a}"], [], []
    inside, lefts, shift = str(v), "", 0.0
    if centre:
        given, a_centre, shift = centre
        u = Quantity("u_i", "centre’s term u", given.source, np.array([shift]))
        equations.insert(0, f"{u} = {given} · {a_centre}")
        lines.append(f"{u} = {products(given, a_centre)} = {u.at(0)}")
        tables.append(table(entry_names(len(given.values)), given, a_centre))
        inside, lefts = f"{u} + {v}", f"{u.at(0)} + "
    k = min(1, len(terms) - 1)  # one neighbour shows how all get their v
    lines.append(f"{v.symbol_at(k)} = {products(values.of(k), a)} = {v.at(k)}")
    tables.append(table(entry_names(len(a.values)), values.own, a))
    scores = [
        f"{e.symbol_at(k)} = {function}({lefts}{v.factor(k) if centre else v.at(k)}) = {e.at(k)}"
        for k in extremes(walk, e, 2)
    ]
    workings = [
        Working("Two terms" if centre else "One term", ", &emsp;".join(equations), lines, tables),
        Working("Score", f"{e} = {function}({inside})", scores, [table(walk.names, v, e)]),
    ]
    drawn = list(walk.drawn)
    reach = max(2, 1.15 * np.abs([*terms[drawn], *(shift + terms[drawn])]).max())
    x = np.linspace(-reach, reach, 61)
    return workings, Curve(function, x, FUNCTIONS[function](x), shift, terms[drawn], e.values[drawn]), v


def extremes(walk: AnyWalk, e: Quantity, count: int) -> list[int]:
    """Of the drawn nodes, the centre and those with the `count` highest and lowest scores `e`."""
    ranked = sorted(walk.drawn[1:], key=lambda k: e.values[k])
    return sorted({0, *ranked[:count], *ranked[-count:]})


def weights_step(walk: AnyWalk, e: Quantity, alpha: Quantity, choices: Sequence[Choice] = ()) -> Step:
    """The stage that turns the scores `e` into the attention weights `alpha`."""
    return Step(
        "A softmax turns the scores into <b>attention weights</b>, which are positive and add up to one. "
        "Only the differences between the scores matter.",
        alpha,
        [softmax(e, alpha, walk.drawn, walk.names)],
        against_uniform(walk, alpha.values),
        choices,
        weights=alpha,
    )


def against_uniform(walk: AnyWalk, weights: np.ndarray) -> str:
    """Says how the node's shares of `weights` differ from a plain average's."""
    shares = weights / weights.sum()
    if len(shares) == 1:
        return f"{walk.title} has no neighbours, so all its weight is on itself."
    uniform, low, high = (f"{share:.1%}" for share in (1 / len(shares), shares.min(), shares.max()))
    if low == high:
        return f"These weights are uniform: {uniform} each."
    if np.abs(shares * len(shares) - 1).max() < 0.1:
        return f"These weights are almost uniform: {low} to {high}, where a plain average gives {uniform}."
    return (
        f"{walk.title} listens most to {walk.names[shares.argmax()]}, {high}, and least to "
        f"{walk.names[shares.argmin()]}, {low}. A plain average gives each {uniform}."
    )


def score_range(walk: AnyWalk, e: Quantity) -> str:
    """Says which of the scores `e` are the highest and the lowest."""
    if len(e.values) == 1:
        return f"{walk.title} has no neighbours: its one score makes no difference."
    low, high = number(e.values.min()), number(e.values.max())
    if low == high:
        return f"All {len(e.values):,} scores are {low}."
    lowest, highest = walk.names[e.values.argmin()], walk.names[e.values.argmax()]
    return f"The scores run from {low} for {lowest} to {high} for {highest}."

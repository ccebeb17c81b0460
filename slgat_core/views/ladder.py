"""The ladder from GCN to SLGAT: two centres that share neighbours, under one model after another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slgat_core.analysis import attention, label_effect, pairs
from slgat_core.analysis.finder import first_node
from slgat_core.analysis.pairs import Pair, order_flips, pair_of
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph
from slgat_core.experiments.lessons import over_seeds
from slgat_core.figures import ladder as figures
from slgat_core.figures.icons import called
from slgat_core.figures.ladder import Rung
from slgat_core.runs.background import background
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store
from slgat_core.views.attention import order_of, warnings_about
from slgat_core.views.label_effect import can_switch_off, over_the_graph, why_nothing
from slgat_core.views.registry import CHECKPOINTS, Need, register
from slgat_core.views.view import Answer, At, Question, View

__all__ = ["MOST_RUNGS", "can_it_reorder", "first_node", "label_on_and_off", "ladder", "plain_average"]

MOST_RUNGS = 8
SAME = 0.03  # two centres have the same weights if no share differs by more


@register("ladder", needs=[CHECKPOINTS])
def ladder(runs: Sequence[Run], node: int, layer: int = 1, label: bool = True, at: At = None) -> View:
    """A column for each run, from the simplest score to the richest, with its accuracy over seeds.

    Args:
        runs: The sentence is about the last.
        node: A centre. The other centre is the node of another class that shares the most neighbours with it.
        layer: From 1. A model with fewer layers shows its last.
        label: False switches the soft label off in the trained models that use it.
        at: The iteration.
    """
    run, graph = runs[-1], runs[-1].dataset.graph
    pair = pair_of(graph, node)
    rungs = {shown: _rung(shown, pair, layer, label, at) for shown in sorted(runs, key=order_of)}
    rungs[run] = replace(rungs[run], chosen=len(runs) > 1)
    sentences = [_shares(graph, pair, run.title, rungs[run])]
    if len(pair.centres) == 2 and len(runs) > 1:
        flipping = [shown.title for shown, rung in rungs.items() if _flips(rung)]
        sentences.append(
            f"The two centres put the neighbours in a different order under: {'; '.join(flipping)}."
            if flipping
            else "No model here puts the neighbours in a different order for the two centres."
        )
    notes, warnings = _notes(graph, pair, list(rungs), layer, at), warnings_about(runs, at)
    if can_switch_off(run):
        notes.insert(0, over_the_graph(run, layer, at))
        warnings += why_nothing(run, layer, at)
    if not label:
        warnings += [
            f"The label cannot be switched off in {shown.title}."
            for shown, rung in rungs.items()
            if rung.soft_labels is not None and not rung.label_off
        ]
    return View(figures.ladder(graph, pair, list(rungs.values())), " ".join(sentences), notes, warnings)


@register("label-on-and-off", needs=[CHECKPOINTS, Need(can_switch_off, "It has no label to switch off.")])
def label_on_and_off(run: Run, node: int, layer: int = 1, at: At = None) -> View:
    """`node` and another centre, in `layer` of `run` at iteration `at`, without and with the label."""
    graph, effect = run.dataset.graph, label_effect.label_effect(run, run.checkpoint_at(at))
    pair = pair_of(graph, node)
    off, on = (
        replace(
            _rung(run, pair, layer, label, at),
            title=title,
            subtitle="",
            accuracy=f"{accuracy:.0%} of the test nodes right",
            accuracies=[accuracy],
        )
        for label, title, accuracy in [
            (False, "Label switched off", effect.accuracy_off),
            (True, "With the soft label", effect.accuracy_on),
        ]
    )
    drawing = figures.ladder(graph, pair, [off, replace(on, chosen=True)])
    finding = f"{_shares(graph, pair, run.title, off)} {_shares(graph, pair, run.title, on)}"
    note = f"One trained {run.spec.entry.title}, layer {layer}, iteration {run.checkpoint_at(at)}."
    return View(drawing, finding, [f"{note} {over_the_graph(run, layer, at)}"], why_nothing(run, layer, at))


def plain_average(dataset: Dataset, node: int) -> View:
    """The two centres of `ladder` for `node` under a plain average. It needs no run, and no torch."""
    graph = dataset.graph
    pair = pair_of(graph, node)
    shares = pair.shares(attention.uniform(graph))
    rung = Rung("A plain average", "before any training", None, shares, [], _order_in_words(shares), "", [])
    return View(figures.ladder(graph, pair, [rung]), _shares(graph, pair, "a plain average", rung))


def can_it_reorder(run: Run, at: At = None) -> Question:
    """Asks whether two centres ever rank two neighbours differently in the first layer of `run` at `at`."""

    def answer() -> Answer:
        found = _reordering(run, run.checkpoint_at(at), 0)
        why = f"Two centres disagree on {found.flipped:,} of the {found.pairs:,} pairs that they share."
        if (weighting := run.spec.weighting) and weighting.static:
            why += f" They never can: {weighting.formula} keeps the order of the neighbours for every centre."
        return Answer(0 if found.flipped else 1, why)

    return Question(
        f"Two centres share two neighbours. Under {run.title}, does one centre ever prefer the first "
        "neighbour while the other prefers the second?",
        ["Yes", "No"],
        answer,
    )


def _rung(run: Run, pair: Pair, layer: int, label: bool, at: At) -> Rung:
    stop, weighting = run.checkpoint_at(at), run.spec.weighting
    is_off = not label and can_switch_off(run)
    if is_off:
        effect = label_effect.label_effect(run, stop)
        layers, classes, accuracies = effect.weights, effect.classes, [effect.accuracy_off]
        accuracy = f"{effect.accuracy_off:.0%} with no label"
    else:
        layers = attention.edge_weights(run, stop) if run.has_edge_weights() else []
        classes, accuracies = run.predictions(stop).classes, _accuracies(run)
        seeds = f"{len(accuracies)} seeds" if len(accuracies) > 1 else "one seed"
        accuracy = f"{np.mean(accuracies):.0%} right, {seeds}" if accuracies else "still training"
    shares = pair.shares(attention.pick(layers, layer - 1, head=0)) if layers else None
    uses_labels = weighting and weighting.uses_labels and run.spec.entry.has_soft_labels
    return Rung(
        run.title.removesuffix(" attention"),
        weighting.change if weighting else "",
        weighting,
        shares,
        classes[pair.centres].tolist(),
        _order_in_words(shares),
        accuracy,
        accuracies,
        label_effect.soft_labels(run, stop, pair.centres) if uses_labels else None,
        is_off,
    )


def _accuracies(run: Run) -> list[float]:
    """The test accuracy of the finished runs among those that differ from `run` in their seed alone."""
    store = Store()
    others = [store.get_anyones(spec.run_id(run.dataset)) for spec in over_seeds(run.spec)[1:]]
    return [found.summary.test_accuracy for found in (run, *others) if found and found.summary]


def _flips(rung: Rung) -> bool:
    return rung.shares is not None and order_flips(rung.shares)


def _order_in_words(shares: np.ndarray | None) -> str:
    if shares is None:
        return "No attention"
    if len(shares) < 2 or shares.shape[1] < 2:
        return ""
    if order_flips(shares):
        return "The order flips"
    return "Same weights" if np.abs(shares[0] - shares[1]).max() < SAME else "New weights, same order"


def _shares(graph: Graph, pair: Pair, title: str, rung: Rung) -> str:
    """Says what each centre gives the neighbour on which they differ the most."""
    if rung.shares is None:
        return f"{title} has no attention, so there are no weights to draw."
    if len(pair.neighbours) < 2:
        return f"Node {graph.node_id(pair.centres[0])} has fewer than two neighbours to choose between."
    first, last = rung.shares[0], rung.shares[-1]
    same = np.abs(first - last).max() < SAME
    k = int((np.abs(first - 1 / len(first)) if same else np.abs(first - last)).argmax())
    start = (
        "With the label off"
        if rung.label_off
        else "With the label"
        if rung.soft_labels is not None
        else f"In {title}"
    )
    one, other = (called(graph, centre) for centre in (pair.centres[0], pair.centres[-1]))
    neighbour = called(graph, pair.neighbours[k])
    if len(pair.centres) == 1:
        return f"{start}, {one} gives {neighbour} {first[k]:.0%} of this weight."
    if same:
        return f"{start}, both centres give {neighbour} about the same: {first[k]:.0%} and {last[k]:.0%}."
    return (
        f"{start}, {one} gives {neighbour} {first[k]:.0%} of this weight, but {other} gives it {last[k]:.0%}."
    )


def _notes(graph: Graph, pair: Pair, runs: Sequence[Run], layer: int, at: At) -> list[str]:
    reading = ["Each centre’s weight on the neighbours shown counts as 100%. It also listens to itself."]
    if len(pair.centres) == 1:
        reading.append(
            "No other node shares two neighbours with this one, so there is one centre. Try a neighbour."
        )
    if pair.left_out:
        reading.append(f"{pair.left_out:,} more neighbours did not fit.")
    weighted = {run: run.checkpoint_at(at) for run in runs if run.has_edge_weights()}
    if any(len(attention.edge_weights(run, stop)[:layer][-1]) > 1 for run, stop in weighted.items()):
        reading.append("A model with several heads shows its first.")
    stops = Counter(run.checkpoint_at(at) for run in runs)
    reading.append(
        f"Iteration{'s' * (len(stops) > 1)} "
        + ", ".join(str(run.checkpoint_at(at)) for run in (runs if len(stops) > 1 else runs[:1]))
        + ". Each dot is one seed’s test accuracy, at its best validation iteration."
    )
    found = {run.title: _reordering(run, stop, layer - 1) for run, stop in weighted.items()}
    if not any(counts.pairs for counts in found.values()):
        return [" ".join(reading)]
    shares = "; ".join(f"{title} {counts.flipped / counts.pairs:.0%}" for title, counts in found.items())
    pair_count = next(iter(found.values())).pairs
    return [
        f"Can a centre reorder its neighbours? Of {pair_count:,} pairs of nodes that two centres share, the "
        f"centres clearly disagree on the order of: {shares}.",
        " ".join(reading),
    ]


@background(small_in_place=True)
def _reordering(run: Run, checkpoint: int, layer: int) -> pairs.Reordering:
    layers = attention.edge_weights(run, checkpoint)
    return pairs.reordering(run.dataset.graph, layers[min(layer, len(layers) - 1)])

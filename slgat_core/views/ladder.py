"""The ladder from GCN to SLGAT: two centres that share neighbours, under one model after another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from slgat_core.analysis import attention, label_effect, pairs
from slgat_core.analysis.how_trained import lesson_settings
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
from slgat_core.views.label_effect import can_switch_off, does_it_help, over_the_graph, why_nothing
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import At, View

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
    if flipping := [rung.title for rung in rungs.values() if _flips(rung)]:
        sentences.append(
            f"In {' and in '.join(flipping)}, the two centres put the neighbours in opposite orders."
        )
    notes, warnings = _notes(graph, pair, list(rungs), layer, at), warnings_about(runs, at)
    if can_switch_off(run):
        notes.insert(0, f"{_about_the_soft_label(run, at)} {over_the_graph(run, layer, at)}")
        warnings += why_nothing(run, layer, at)
    if not label:
        sentences += [does_it_help(run, at)] if can_switch_off(run) else []
        warnings += [
            f"The label cannot be switched off in {shown.title}."
            for shown, rung in rungs.items()
            if rung.soft_labels is not None and not rung.label_off
        ]
    return View(figures.ladder(graph, pair, list(rungs.values())), " ".join(sentences), notes, warnings)


def at_a_glance(runs: Sequence[Run], node: int, at: At = None, label: bool = True) -> View:
    """The `ladder` for the same arguments, with only the notes that a first look needs."""
    whole, ordered = ladder(runs, node, label=label, at=at), sorted(runs, key=order_of)
    first_look = (
        f"Iteration {runs[-1].checkpoint_at(at)}. {_how_common(ordered, at)} {lesson_settings(runs[-1].spec)}"
    )
    notes = [_about_the_soft_label(runs[-1], at)] if can_switch_off(runs[-1]) else []
    return View(whole.figure, whole.finding, [*notes, first_look.strip()])


def plain_average(dataset: Dataset, node: int) -> View:
    """The two centres of `ladder` for `node` under a plain average. It needs no run, and no torch."""
    graph = dataset.graph
    pair = pair_of(graph, node)
    shares = pair.shares(attention.uniform(graph))
    rung = Rung("A plain average", "before any training", None, shares, [], _order_in_words(shares), "", [])
    return View(figures.ladder(graph, pair, [rung]), _shares(graph, pair, "a plain average", rung))


def _rung(run: Run, pair: Pair, layer: int, label: bool, at: At) -> Rung:
    stop, weighting = run.checkpoint_at(at), run.spec.weighting
    is_off = not label and can_switch_off(run)
    if is_off:
        effect = label_effect.label_effect(run, stop)
        layers, classes, accuracies = effect.weights, effect.classes, [effect.accuracy_off]
        accuracy = f"accuracy {effect.accuracy_off:.0%}, label off"
    else:
        layers = attention.edge_weights(run, stop) if run.has_edge_weights() else []
        classes, accuracies = run.predictions(stop).classes, _accuracies(run, at)
        seeds = f"{len(accuracies)} seeds" if len(accuracies) > 1 else "one seed"
        accuracy = f"accuracy {np.mean(accuracies):.0%}, {seeds}" if accuracies else "still training"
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


def _accuracies(run: Run, at: At) -> list[float]:
    """The test accuracy at `at` of `run`, and of the finished runs that differ from it only in seed."""
    store, stop = Store(), run.checkpoint_at(at)
    others = [store.get_anyones(spec.run_id(run.dataset)) for spec in over_seeds(run.spec)[1:]]
    curves = [
        found.metrics
        for found in (run, *others)
        if found and found.metrics and (found.summary or found == run)
    ]
    own_best = at in (None, "best") and run.summary
    return [
        float(curve.test_accuracy[curve.best_iteration if own_best else min(stop, curve.last_iteration)])
        for curve in curves
    ]


def _flips(rung: Rung) -> bool:
    return rung.shares is not None and order_flips(rung.shares)


def _order_in_words(shares: np.ndarray | None) -> str:
    if shares is None:
        return "No attention"
    if len(shares) < 2 or shares.shape[1] < 2:
        return ""
    if order_flips(shares):
        return "Opposite orders"
    if np.abs(shares[0] - shares[1]).max() < SAME:
        return "Both choose alike"
    return "Only one has a favourite" if np.ptp(shares, axis=1).min() < SAME else "Differ, but same order"


def _shares(graph: Graph, pair: Pair, title: str, rung: Rung) -> str:
    """Says what each centre gives the neighbour on which they differ the most."""
    if rung.shares is None:
        return f"{title} has no attention, so there are no weights to draw."
    if len(pair.neighbours) < 2:
        return f"Node {graph.node_id(pair.centres[0])} has fewer than two neighbours to choose between."
    first, last = rung.shares[0], rung.shares[-1]
    same = np.abs(first - last).max() < SAME
    k = int((np.abs(first - 1 / len(first)) if same else np.abs(first - last)).argmax())
    start = f"In {title}{' with the label off' * rung.label_off}"
    one, other = (called(graph, centre) for centre in (pair.centres[0], pair.centres[-1]))
    gives = f"{first[k]:.0%} of this weight to {called(graph, pair.neighbours[k])}"
    if len(pair.centres) == 1:
        return f"{start}, {one} gives {gives}."
    if same:
        return f"{start}, the two choose alike: {one} gives {gives}, and {other} gives it {last[k]:.0%}."
    why = " The neighbours are the same, so the soft labels make this difference."
    why *= rung.soft_labels is not None
    return f"{start}, {one} gives {gives}, but {other} gives it {last[k]:.0%}.{why}"


def _notes(graph: Graph, pair: Pair, runs: Sequence[Run], layer: int, at: At) -> list[str]:
    reading = [
        _how_common(runs, at),
        "A centre also listens to itself and to any other neighbours. Here its weight on the neighbours "
        "shown counts as 100%.",
    ]
    if len(pair.centres) == 1:
        reading.append("No other node shares two neighbours with this one, so there is only one centre.")
    if pair.left_out:
        reading.append(f"{pair.left_out:,} more neighbours did not fit.")
    weighted = {run: run.checkpoint_at(at) for run in runs if run.has_edge_weights()}
    if any(len(attention.edge_weights(run, stop)[:layer][-1]) > 1 for run, stop in weighted.items()):
        reading.append("A model with several heads shows its first.")
    stops = [str(run.checkpoint_at(at)) for run in runs]
    when = (
        f"iteration {stops[0]}" if len(set(stops)) == 1 else f"iterations {', '.join(stops)}, from the left"
    )
    reading.append(f"Layer {layer}, {when}. A dot is one seed’s accuracy on the test nodes.")
    found = {run: _reordering(run, stop, layer - 1) for run, stop in weighted.items()}
    return [
        note for note in (_who_reorders(found), " ".join(reading), lesson_settings(runs[-1].spec)) if note
    ]


def _about_the_soft_label(run: Run, at: At) -> str:
    dataset, title = run.dataset, run.spec.entry.title
    guesses = label_effect.soft_labels(run, run.checkpoint_at(at), dataset.held_out.tolist()).argmax(axis=1)
    right = (guesses == dataset.graph.labels[dataset.held_out]).mean()
    return (
        f"The soft label comes from a GCN that is trained inside {title}. It is only a first guess: here it "
        f"is right for {right:.0%} of the nodes that are held out from training."
    )


def _how_common(runs: Sequence[Run], at: At) -> str:
    """Sets the example among all held-out nodes. `runs` go from the simplest to the richest."""
    if len(runs) < 2:
        return "This is one example."
    simplest, richest, dataset = runs[0], runs[-1], runs[-1].dataset
    first, last = (
        (run.predictions(run.checkpoint_at(at)).classes == dataset.graph.labels)[dataset.held_out]
        for run in (simplest, richest)
    )
    return (
        f"This is one chosen example. Of the {len(first):,} held-out nodes, "
        f"{(last & ~first).sum():,} are right in {richest.title} and wrong in {simplest.title}, and "
        f"{(first & ~last).sum():,} are the other way round."
    )


def _who_reorders(found: Mapping[Run, pairs.Reordering]) -> str:
    """Says which runs let two centres disagree on the order of two neighbours."""
    if not (count := max((counts.pairs for counts in found.values()), default=0)):
        return ""
    some = [f"{run.title} ({counts.flipped:,})" for run, counts in found.items() if counts.flipped]
    unused = [
        run.title
        for run, counts in found.items()
        if not counts.flipped
        and run.spec.weighting
        and run.spec.weighting.change
        and not run.spec.weighting.static
    ]
    return (
        f"Do two centres ever put two neighbours in opposite orders? Of {count:,} pairs in the graph, that "
        + (
            f"happens {'only ' * (len(some) < len(found))}in {' and in '.join(some)}."
            if some
            else "never happens."
        )
        + f" The formula of {' and of '.join(unused)} allows it, but training did not find it." * bool(unused)
    )


@background(small_in_place=True)
def _reordering(run: Run, checkpoint: int, layer: int) -> pairs.Reordering:
    layers = attention.edge_weights(run, checkpoint)
    return pairs.reordering(run.dataset.graph, layers[min(layer, len(layers) - 1)])

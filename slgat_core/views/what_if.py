"""What if one thing were different? The trained model is run again with that change."""

from collections.abc import Sequence
from dataclasses import replace

from slgat_core.analysis import what_if as changes
from slgat_core.analysis.nodes import search
from slgat_core.analysis.what_if import Change, kinds, listened_to
from slgat_core.errors import InputError
from slgat_core.figures.what_if import before_and_after, rankings
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import Answer, At, Question, View

__all__ = ["IDEAS", "chosen_change", "kinds", "label_readers", "listened_to", "question", "what_if"]

Target = str | int | list[str | int] | None
IDEAS = {
    "label": "The paper says that a node’s soft label guides whom it listens to. Here are its neighbours, "
    "heaviest first, before and after it is given another soft label. Lines cross where they change places.",
    "true-labels": "This is cheating: every known class, the test nodes’ too, replaces its soft label. It "
    "shows how much this attention can gain from perfect labels.",
    "uniform": "Every edge gets the same score, in every layer. The model is not trained again, so this "
    "shows how much it depends on its attention.",
    "cut": "A cut edge is removed in both directions. The weights at both its ends are computed again.",
    "add": "The node gets one more neighbour, which it did not have in training.",
    "blank": "The neighbour keeps its edges, but all its features become zero.",
}


@register("what-if", needs=[CHECKPOINTS])
def what_if(
    runs: Sequence[Run],
    node: int,
    change: str | None = None,
    to: Target = None,
    layer: int = 1,
    at: At = None,
    narrow: bool = False,
) -> View:
    """One node before and after a change, with the same trained weights.

    Args:
        runs: The last is shown. The others are shown beside it for the change "label".
        node: The centre.
        change: One of `kinds(run.spec)`; by default the first.
        to: The class's name for "label", or the other node's id or name. For "cut" it may be a list of
            neighbours. By default, a likely one.
        layer: Whose edge weights are shown, from 1.
        at: The iteration.
        narrow: Whether to stack the panels.
    """
    run, graph = runs[-1], runs[-1].dataset.graph
    chosen = chosen_change(runs, node, change, to, at)
    if len(runs) > 1 and chosen.kind != "label":
        raise InputError("Only the change 'label' shows several runs side by side.")
    panels, sentences = [], []
    for shown in run, *runs[:-1]:
        result = changes.apply(shown, shown.checkpoint_at(at), chosen)
        its_layer = min(layer, len(result.before.shares)) - 1
        panels.append((shown.title, result, its_layer))
        sentences.append(f"{shown.title}: {changes.describe(shown, result, its_layer)}")
    iterations = "; ".join(f"{shown.title} at iteration {shown.checkpoint_at(at)}" for shown in runs)
    notes = [IDEAS[chosen.kind], f"Node {graph.node_title(node)}. {iterations}."]
    notes += [
        f"{one.spec.entry.title}: {one.spec.entry.about}"
        for one in runs
        if one.spec.entry.origin == "project"
    ]
    notes += [
        f"{one.title} takes no steps along the edges at this iteration, so its weights change no prediction."
        for one in runs
        if one.ignores_edge_weights(one.checkpoint_at(at))
    ]
    if chosen.kind != "label":
        return View(before_and_after(graph, result, its_layer, narrow), sentences[0], notes)
    return View(rankings(graph, panels, narrow) if graph.degrees[node] else None, " ".join(sentences), notes)


def chosen_change(
    runs: Sequence[Run], node: int, kind: str | None = None, to: Target = None, at: At = None
) -> Change:
    """The change that `what_if` makes for the same arguments. Raises an InputError if it cannot be made."""
    run, graph = runs[-1], runs[-1].dataset.graph
    kind = kind or next(iter(kinds(run.spec)))
    # A run that can reorder neighbours picks the label, so that the picture has the best chance to show it.
    picks = next((one for one in runs if one.spec.weighting and not one.spec.weighting.static), run)
    change = changes.suggest(picks, picks.checkpoint_at(at), kind, node)
    names = [] if to is None else [str(name) for name in (to if isinstance(to, list) else [to])]
    if len(names) > 1 and kind != "cut":
        raise InputError("Only the change 'cut' takes a list.")
    if names and change.target is not None:
        if kind == "label" and names[0] not in graph.class_names:
            raise InputError(f"The graph has no class “{names[0]}”.")
        first, *more = [graph.class_names.index(n) if kind == "label" else search(graph, n) for n in names]
        change = replace(change, target=first, more=tuple(more))
    changes.check(run, change)
    return change


def label_readers(spec: RunSpec) -> list[RunSpec]:
    """The other built-in models whose scores read soft labels, on the data and seed of `spec`."""
    return [
        spec.changed(model=model).changed(attention=kind)
        for model, entry in NETWORKS.items()
        for kind, weighting in entry.weightings.items()
        if weighting.uses_labels and entry.origin != "user" and (model, kind) != (spec.model, spec.attention)
    ]


def question(run: Run, kind: str, node: int, at: At = None) -> Question | None:
    """A question about the change `kind` ("label" or "uniform") at `node`; None if `run` has no such one."""
    checkpoint = run.checkpoint_at(at)

    def answer() -> Answer:
        result = changes.apply(run, checkpoint, chosen_change([run], node, kind, at=at))
        if kind == "uniform":
            return Answer(changes.effect(result), changes.describe(run, result))
        given = run.dataset.graph.class_name(result.change.target or 0)
        return Answer(
            int(not result.reordered(0)), f"We gave it {given}. {changes.describe_order(run, result)}"
        )

    if kind not in kinds(run.spec):
        return None
    if kind == "uniform":
        return Question(
            "If every edge had the same score, what would happen to this node’s prediction?",
            ["Nothing much", "The same class, with more or less confidence", "Another class"],
            answer,
        )
    return Question(
        "Sort this node’s neighbours by their scores in layer 1. Would another soft label change that order?",
        ["Yes, their order would change", "No, they would keep their order"],
        answer,
    )

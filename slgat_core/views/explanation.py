"""Why this prediction, and was attention the reason?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from slgat_core.analysis.explaining.attention_check import FEWEST_NEIGHBOURS, agreement
from slgat_core.analysis.explaining.explanation import explain
from slgat_core.analysis.explaining.feature_names import POSITION, feature_groups, has_structural_features
from slgat_core.figures import explanation as figures
from slgat_core.runs.record import Run
from slgat_core.views import explanation_findings as findings
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import At, View

PROMISED = 0.02  # how much of margin − base the contributions may miss


@register("explanation", needs=[CHECKPOINTS])
def explanation(run: Run, node: int, at: At = None) -> View:
    """Which nodes and which features made `run` predict what it does for `node`, at iteration `at`."""
    graph, checkpoint = run.dataset.graph, run.checkpoint_at(at)
    found = explain(run, checkpoint, node)
    notes = [
        "The margin is how far one class’s logit is ahead of the other’s. All features fade in from blank "
        "(zero), and each gets the part of the margin that it adds on the way. This method is called "
        f"integrated gradients. {run.title} at iteration {checkpoint}."
    ]
    if run.spec.entry.holds_attention:
        notes.append(f"While the features fade in, {run.spec.entry.title} keeps its attention as it is now.")
    if has_structural_features(graph):
        notes.append(
            f"This graph came with no features, so they were made from its edges. “{POSITION.capitalize()}” "
            "is a set of numbers that are alike for nodes in one community."
        )
    elif not graph.feature_names:
        notes.append("This graph’s files give the features no names, so they are numbered from 0.")
    warnings = [wrong] if (wrong := findings.why_wrong(run.dataset, found)) else []
    if abs(found.unexplained) > max(PROMISED * abs(found.margin - found.base), 1e-4):
        warnings.append(
            f"The contributions miss {found.unexplained:+.3f} of the margin, because this model’s output "
            "jumps as the features fade in. The cuts are exact."
        )
    return View(
        figures.contributions(run.dataset, found), findings.one_sentence(graph, found), notes, warnings
    )


@register("edge-effects", needs=[CHECKPOINTS])
def edge_effects(run: Run, node: int, at: At = None) -> View:
    """The weight that `node` gives each neighbour at iteration `at`, beside the effect of that edge."""
    graph, found = run.dataset.graph, explain(run, run.checkpoint_at(at), node)
    note = (
        "An edge’s effect is the margin that is lost when it is cut. A cut also stops the nodes behind that "
        "neighbour, and gives the other edges more weight, so it can differ from the bar above."
    )
    if found.weights is not None:
        note += " A weight is the mean over layers and heads: purple above a plain average’s, teal below."
    if len(found.neighbours) < graph.degrees[node]:
        note += (
            f" These are {len(found.neighbours)} of its {graph.degrees[node]:,} neighbours: those with the "
        )
        note += "largest contributions or weights."
    figure = figures.weights_and_effects(graph, found) if len(found.neighbours) else None
    return View(figure, findings.attention_here(run, found), [note] if figure else [])


@register("attention-check", needs=[CHECKPOINTS])
def attention_check(runs: Sequence[Run], at: At = None) -> View:
    """Whether the edges that each of `runs` weighs most are those that matter most, at iteration `at`."""
    weighing = [
        run for run in runs if run.has_edge_weights() and not run.ignores_edge_weights(run.checkpoint_at(at))
    ]
    unweighted = [f"{run.title} uses no weights on edges." for run in runs if run not in weighing]
    checked = [(run, agreement(run, run.checkpoint_at(at))) for run in weighing]
    if not checked:
        return View(None, " ".join(unweighted))
    if not len(checked[-1][1].nodes):
        return View(None, f"No node has {FEWEST_NEIGHBOURS} neighbours, so there is no order to compare.")
    rows = [
        figures.Checked(run.title, run.spec.model, found, findings.verdict(found)) for run, found in checked
    ]
    iterations = [f"{run.title} at iteration {run.checkpoint_at(at)}" for run in weighing]
    note = (
        f"A dot is one of {len(rows[0].found.nodes)} random nodes with {FEWEST_NEIGHBOURS} or more "
        "neighbours. Its edges are sorted by weight, and by the size of their effect. The rank correlation "
        "is 1 if the two orders are the same; equal weights count as 0. The bar is the mean’s 95% interval. "
        f"{'; '.join(iterations)}."
    )
    return View(
        figures.correlations(rows), " ".join([findings.attention_overall(checked), *unweighted]), [note]
    )


def flip_of(run: Run, node: int, at: At = None) -> list[str]:
    """The ids of the neighbours whose edges, when cut, change the prediction for `node`. It may be empty."""
    return [run.dataset.graph.node_id(other) for other in explain(run, run.checkpoint_at(at), node).flip]


def as_dict(run: Run, node: int, at: At = None) -> dict[str, Any]:
    """The explanation of `node` at iteration `at`, with ids and names, in the types that JSON has."""
    graph, checkpoint = run.dataset.graph, run.checkpoint_at(at)
    found, names = explain(run, checkpoint, node), feature_groups(graph)[0]
    features = np.argsort(-np.abs(found.by_feature), kind="stable")[: np.count_nonzero(found.by_feature)]
    weights = [None] * len(found.neighbours) if found.weights is None else found.weights.tolist()
    edges = zip(found.neighbours.tolist(), weights, found.effects.tolist(), strict=True)
    return {
        "sentence": findings.one_sentence(graph, found),
        "why_wrong": findings.why_wrong(run.dataset, found) or None,
        "node": graph.node_id(node),
        "iteration": checkpoint,
        "predicted": graph.class_name(found.predicted),
        "against": graph.class_name(found.against),
        "margin": found.margin,
        "base": found.base,
        "by_node": dict(zip(map(graph.node_id, found.nodes.tolist()), found.by_node.tolist(), strict=True)),
        "by_feature": {names[group]: float(found.by_feature[group]) for group in features},
        "flip": [[graph.node_id(node), graph.node_id(other)] for other in found.flip] or None,
        "flips_to": None if found.flips_to is None else graph.class_name(found.flips_to),
        "edges": {
            graph.node_id(other): {"weight": weight, "effect": effect} for other, weight, effect in edges
        },
        "attention": findings.attention_here(run, found),
    }

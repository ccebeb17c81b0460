"""Is the model teaching itself the right answers? All of this is scored on held-out nodes."""

from typing import Annotated

import numpy as np
from pydantic import Field

from slgat_core.analysis import pseudo_labels
from slgat_core.analysis.pseudo_labels import verdict
from slgat_core.figures import curves, predictions
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, ITERATIONS, register
from slgat_core.views.view import Answer, At, Question, View

HELD_OUT = "A held-out node has a known class that the model never trains on, so it can check the model."


@register("pseudo-labels", needs=[ITERATIONS])
def accuracy(run: Run, at: At = None, narrow: bool = False) -> View:
    """How often the predictions of `run` are right, through training. A line marks iteration `at`."""
    checkpoint = run.checkpoint_at(at) if run.recorded else None
    return View(curves.pseudo_label_curves(run, checkpoint, narrow), verdict(run), [HELD_OUT])


def fates(run: Run, at: At = None) -> View:
    checkpoint = run.checkpoint_at(at)
    return View(curves.fate_bands(run, checkpoint), verdict(run, checkpoint))


def nodes_by_fate(run: Run, at: At = None) -> dict[str, np.ndarray]:
    """The held-out nodes of `run` at iteration `at`, by what became of them since pre-training."""
    return pseudo_labels.nodes_by_fate(run, run.checkpoint_at(at))


@register("node-history", needs=[CHECKPOINTS])
def node_history(run: Run, node: int, at: At = None) -> View:
    """What `run` predicts for `node` at each checkpoint. A line marks iteration `at`."""
    graph, history = run.dataset.graph, pseudo_labels.node_history(run, node).classes
    changes = np.flatnonzero(np.diff(history)) + 1
    times = {0: "never changes", 1: "changes once"}.get(len(changes), f"changes {len(changes)} times")
    return View(
        curves.node_history(run, node, run.checkpoint_at(at)),
        f"Over {len(history)} saved iterations, the prediction for node {graph.node_id(node)} {times}. "
        f"From iteration {run.checkpoints[changes[-1]] if len(changes) else 0} to the end it is "
        f"“{graph.class_name(history[-1])}”. The true class is {graph.class_name(graph.labels[node])}.",
    )


@register("node-labels", needs=[CHECKPOINTS])
def node_labels(run: Run, node: int, at: At = None, tau: Annotated[float, Field(gt=0)] | None = None) -> View:
    """The soft label, prediction and pseudo-label of `node` at iteration `at`. `tau` replaces the run's τ."""
    checkpoint, tau = run.checkpoint_at(at), tau or run.spec.tau
    shares = pseudo_labels.node_labels(run, checkpoint, node, tau)
    return View(
        predictions.node_labels(run.dataset.graph, shares),
        f"At iteration {checkpoint}, τ = {tau:g} turns a confidence of {shares['prediction'].max():.0%} into "
        f"a target of {shares['pseudo-label'].max():.0%}, whether the prediction is right or not.",
    )


def sure_of_mistakes(run: Run) -> Question | None:
    """Asks what self-training does to confidence in mistakes. None if `run` cannot answer that."""
    if not (run.metrics and run.spec.self_training) or (end := run.metrics.pre_training_end) is None:
        return None
    before, after = pseudo_labels.curves(run.metrics).confidence_when_wrong[[end, -1]]
    if np.isnan(before + after):  # it made no mistakes
        return None
    why = (
        f"Mean confidence in its wrong predictions is {before:.0%} at iteration {end}, where pre-training "
        f"ends, and {after:.0%} at the last. Sharpening cannot tell a right prediction from a wrong one."
    )
    return Question(
        "What does self-training do to the model’s confidence in its mistakes?",
        ["It raises it", "It changes it little", "It lowers it"],
        lambda: Answer(0 if after > before + 0.03 else 2 if after < before - 0.03 else 1, why),
    )

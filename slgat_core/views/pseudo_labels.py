"""Is the model teaching itself the right answers? All of this is scored on held-out nodes."""

import numpy as np

from slgat_core.analysis import pseudo_labels
from slgat_core.analysis.self_training import effect
from slgat_core.figures import curves
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, ITERATIONS, register
from slgat_core.views.view import Answer, At, Question, View

HELD_OUT = "A held-out node has a known class that the model never trains on, so it can check the model."


def verdict(run: Run) -> str:
    """Whether self-training helped in `run`, as far as it has gone."""
    metrics = run.metrics
    assert metrics is not None
    nodes, last = f"{len(run.dataset.held_out):,} held-out nodes", metrics.last_iteration
    if (found := effect(metrics)) is None:
        state = "Self-training has not begun" if run.spec.self_training else "This run does no self-training"
        return (
            f"{state}. At iteration {last}, {metrics.held_out_accuracy[last]:.1%} of the {nodes} are right."
        )
    cause = "Self-training" if run.spec.self_training else "More training on the labels alone"
    sentence = (
        f"{cause} {found.outcome} {'in this run' if run.summary else 'so far'}. Mean accuracy on the {nodes} "
        f"is {found.before:.1%} at the end of pre-training, and {found.during:.1%} "
        f"from there to iteration {last}."
    )
    if abs(found.at_the_end - found.during) > 0.02:
        sentence += f" It ends near {found.at_the_end:.0%}."
    if found.highest - found.lowest > 0.1:
        sentence += f" It moves between about {found.lowest:.0%} and {found.highest:.0%}"
        sentence += ", so one iteration says little."
    return sentence


@register("pseudo-labels", needs=[ITERATIONS])
def accuracy(run: Run, at: At = None, narrow: bool = False) -> View:
    """How often the predictions of `run` are right, through training. A line marks iteration `at`."""
    checkpoint = run.checkpoint_at(at) if run.recorded else None
    key = "A faint line shows every iteration, and a bold one the mean of those around it."
    if checkpoint is not None and run.metrics:
        share = run.metrics.held_out_accuracy[checkpoint]
        key += f" The grey upright line marks iteration {checkpoint}, where {share:.1%} are right."
    return View(curves.pseudo_label_curves(run, checkpoint, narrow), verdict(run), [key, HELD_OUT])


def nodes_with_fate(run: Run, fate: str, at: At = None) -> tuple[np.ndarray, str]:
    """The held-out nodes of `run` that have that `fate` at iteration `at`, and a title for their list."""
    checkpoint, end = run.checkpoint_at(at), run.checkpoint_at("pre-trained")
    if checkpoint <= end:
        return np.array(
            [], int
        ), f"At iteration {checkpoint} there is nothing to list: move past iteration {end}"
    nodes = pseudo_labels.nodes_by_fate(run, checkpoint)[fate]
    before = "right" if fate in ("stayed right", "broken") else "wrong"
    now = "right" if fate in ("stayed right", "fixed") else "wrong"
    return nodes, f"{len(nodes):,} {fate}: {before} at iteration {end}, and {now} at iteration {checkpoint}"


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

"""How runs on the same data learn, and how they score. There is one seed each, and the sentences say so."""

from collections.abc import Sequence

from slgat_core.analysis.overview import majority_accuracy
from slgat_core.analysis.statistics import mcnemar
from slgat_core.figures.curves import fit_together, learning_curves
from slgat_core.runs.record import Run, Summary
from slgat_core.views.registry import ITERATIONS, register
from slgat_core.views.view import Answer, Question, View


@register("curves", needs=[ITERATIONS])
def curves(runs: Sequence[Run], narrow: bool = False) -> View:
    """The loss of the last of `runs`, and the validation accuracy of them all. They may still be training."""
    run = runs[-1]
    assert run.metrics is not None
    best, accuracy = run.metrics.best_iteration, run.metrics.validation_accuracy
    note = (
        "A faint line shows every iteration, and a bold one the mean of those around it. The loss measures "
        "how far the predictions are from their targets."
    )
    if not fit_together([run, *(other for other in runs[:-1] if other != run)]):
        key = "Each small panel shows one run’s validation accuracy by iteration, and ★ its best."
        note = f"{key} The dotted curve behind is {run.title}. {note}"
    return View(
        learning_curves(run, runs[:-1], narrow),
        f"{run.title} does best on the validation nodes at iteration {best}, with {accuracy[best]:.1%}. "
        f"At iteration {run.metrics.last_iteration} it has {accuracy[-1]:.1%}.",
        [note],
    )


def headline(run: Run, others: Sequence[Run]) -> str:
    """A finished `run` against the one of `others` that does best on the validation nodes.

    Other models with their usual settings come before variants, so a page and the report name the same rival.
    """
    usual = [other for other in others if other.spec.model != run.spec.model and not other.spec.differences]
    rival = max(usual or others, key=lambda other: _summary(other).val_accuracy, default=None)
    return f"{versus(run, rival)} One run proves little: a comparison repeats it over seeds." if rival else ""


def versus(run: Run, other: Run) -> str:
    """Whether `run` is clearly ahead of `other` on the test nodes, each at its best iteration."""
    test = run.dataset.split.test
    ours, theirs = (one.predictions().classes[test] == run.dataset.graph.labels[test] for one in (run, other))
    lead = mcnemar(int((ours & ~theirs).sum()), int((theirs & ~ours).sum()))
    outcome = {1: "it is ahead", 0: "no clear difference", -1: "it is behind"}[lead]
    return (
        f"On {len(test):,} test nodes {run.title} scores {ours.mean():.1%}, against {theirs.mean():.1%} "
        f"for {other.title}: {outcome} on this seed and split."
    )


def score_rows(runs: Sequence[Run]) -> list[dict[str, str]]:
    """A row for each of the finished `runs`, and one for always answering with the commonest class."""
    rows = [
        {
            "model": run.title,
            "validation": f"{summary.val_accuracy:.1%}",
            "test": f"{summary.test_accuracy:.1%}",
            "best iteration": str(summary.best_iteration or ""),
            "test at the last iteration": f"{summary.final_test_accuracy:.1%}",
            "seconds": f"{summary.train_seconds:.1f}",
        }
        for run, summary in zip(runs, map(_summary, runs), strict=True)
    ]
    floor = {"model": "Always the commonest class", "test": f"{majority_accuracy(runs[0].dataset):.1%}"}
    return [*rows, dict.fromkeys(rows[0], "") | floor]


def score_note(run: Run) -> str:
    """What the accuracies in the rows for `run` are measured on."""
    return (
        f"Accuracy on {len(run.dataset.split.validation):,} validation and {len(run.dataset.split.test):,} "
        "test nodes, at each run’s best iteration: the one with the highest validation accuracy."
    )


def best_or_last(run: Run) -> Question:
    """Asks whether choosing an iteration on the validation nodes paid off in a finished `run`."""
    summary = _summary(run)
    gap = summary.test_accuracy - summary.final_test_accuracy
    why = (
        f"Iteration {summary.best_iteration} was chosen on the validation nodes, and scores "
        f"{summary.test_accuracy:.1%} on the test nodes. The last, {summary.last_iteration}, scores "
        f"{summary.final_test_accuracy:.1%}."
    )
    return Question(
        "Which does better on the test nodes: the iteration with the star, or the last one?",
        ["The one with the star", "They are within 1 point", "The last one"],
        lambda: Answer(1 if abs(gap) < 0.01 else 0 if gap > 0 else 2, why),
    )


def _summary(run: Run) -> Summary:
    assert run.summary is not None
    return run.summary

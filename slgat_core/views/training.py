"""How runs on the same data learn, and how they score. There is one seed each, and the sentences say so."""

from collections.abc import Sequence

from slgat_core.analysis import how_trained
from slgat_core.analysis.measures import measures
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
    best, accuracy = run.metrics.best_iteration, run.metrics.validation_score
    by = " by mean recall" * (run.summary.balanced if run.summary else run.spec.is_balanced(run.dataset))
    note = (
        "A faint line shows every iteration, and a bold one the mean of those around it. The loss measures "
        "how far the predictions are from their targets."
    )
    if not fit_together([run, *(other for other in runs[:-1] if other != run)]):
        key = "Each small panel shows one run’s validation accuracy by iteration, and ★ its best."
        note = f"{key} The dotted curve behind is {run.title}. {note}"
    return View(
        learning_curves(run, runs[:-1], narrow),
        f"{run.title} does best on the validation nodes{by} at iteration {best}, with {accuracy[best]:.1%}. "
        f"At iteration {run.metrics.last_iteration} it has {accuracy[-1]:.1%}.",
        [note],
    )


def headline(run: Run, others: Sequence[Run]) -> str:
    """A finished `run` against the one of `others` that does best on the validation nodes.

    Other models with their usual settings come before variants, so a page and the report name the same rival.
    """
    usual = [other for other in others if other.spec.model != run.spec.model and not other.spec.differences]
    rival = max(usual or others, key=validation_score, default=None)
    if rival is None:
        return ""
    caution = "One run proves little: a comparison repeats it over seeds."
    return f"{versus(run, rival)}{_rarest(run, rival)} {caution}"


def validation_score(run: Run) -> float:
    """What chose the best iteration of a finished `run`: its validation accuracy, or its mean recall."""
    assert run.metrics is not None
    return float(run.metrics.validation_score[run.metrics.best_iteration])


def _rarest(run: Run, other: Run) -> str:
    if not run.dataset.is_imbalanced:
        return ""
    ours, theirs = measures(run), measures(other)
    name = min(ours.sizes, key=ours.sizes.__getitem__)
    return (
        f" Accuracy hides a rare class: of the class {name}, {run.title} finds {ours.found(name)} and "
        f"{other.title} finds {theirs.found(name)}."
    )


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
            **measures(run).columns(),
            "best iteration": str(summary.best_iteration or ""),
            "test at the last iteration": f"{summary.final_test_accuracy:.1%}",
            "seconds": f"{summary.train_seconds:.1f}",
        }
        for run, summary in zip(runs, map(_summary, runs), strict=True)
    ]
    floor = {"model": "Always the commonest class", "test": f"{majority_accuracy(runs[0].dataset):.1%}"}
    return [*rows, dict.fromkeys(rows[0], "") | floor]


def recall_rows(runs: Sequence[Run]) -> list[dict[str, str]]:
    """A row for each class among the test nodes, with its recall in each of the finished `runs`."""
    recalls = {run.title: measures(run).recall_columns() for run in runs}
    return [
        {"recall of the class": name} | {title: by_class[name] for title, by_class in recalls.items()}
        for name in measures(runs[0]).recall
    ]


def score_note(runs: Sequence[Run]) -> str:
    """What the rows for the finished `runs` are measured on, and what those runs chose for themselves."""
    split, two_classes = runs[0].dataset.split, measures(runs[0]).auc is not None
    return " ".join(
        [
            f"Accuracy on {len(split.validation):,} validation and {len(split.test):,} test nodes, at the "
            "iteration of each run that does best on the validation nodes. Recall is the share of a class’s "
            "test nodes that a model gets right. Macro-F1 counts every class equally.",
            *["AUC is how often a node of one class ranks above a node of the other."] * two_classes,
            *how_trained.notes((run.title, [run]) for run in runs),
        ]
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

"""How a run's training differs from its paper's: a search, balanced classes, a lesson's settings."""

from collections import Counter
from collections.abc import Iterable, Sequence

from slgat_core.data.catalogue import GRAPHS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec, setting_name

SEARCHED = "Chosen by a small search on the validation nodes"
BALANCED = (
    "Every class has the same weight in the loss, and the best iteration is the one with the highest mean "
    "recall on the validation nodes. That finds more of a rare class, and can lower accuracy."
)


def chosen_words(run: Run) -> str:
    """What the search chose for a finished `run`, such as "learning rate 0.05, weight decay 5e-05"."""
    words = ", ".join(f"{setting_name(name)} {value:g}" for name, value in run.chosen.items())
    return f"its usual {words}" if words and run.chosen == run.spec.usual_values() else words


def lesson_settings(spec: RunSpec) -> str:
    """If the graph of `spec` has training settings of its own, a sentence that gives them."""
    if not (settings := GRAPHS[spec.graph].settings if spec.graph in GRAPHS else {}):
        return ""
    names = {"epochs": "steps of pre-training", "iterations": "steps of self-training"}
    words = ", ".join(
        f"{value} {names[name]}" if name in names else f"{setting_name(name)} {value:g}"
        for name, value in settings.items()
    )
    return f"The formulas are the papers’, but this lesson has its own training settings: {words}."


def notes(runs_by_title: Iterable[tuple[str, Sequence[Run]]]) -> list[str]:
    """Sentences on those differences, if any, in the finished runs of each titled model."""
    choices, balanced, lessons = [], False, set()
    for title, runs in runs_by_title:
        balanced |= any(run.summary and run.summary.balanced for run in runs)
        lessons |= {lesson_settings(run.spec) for run in runs} - {""}
        counts = Counter(chosen_words(run) for run in runs if run.chosen).most_common()
        each = [
            f"{words} ({count} of {len(runs)} runs)" if len(runs) > 1 else words for words, count in counts
        ]
        choices += [f"{title}: {'; '.join(each)}."] if each else []
    return [f"{SEARCHED}. {' '.join(choices)}"] * bool(choices) + [BALANCED] * balanced + sorted(lessons)

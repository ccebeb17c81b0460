"""What a run decided for itself, in words: its searched settings, and whether it balanced the classes."""

from collections import Counter
from collections.abc import Iterable, Sequence

from slgat_core.runs.record import Run
from slgat_core.runs.spec import setting_name

SEARCHED = "Chosen by a small search on the validation nodes"
BALANCED = (
    "Every class has the same weight in the loss, and the best iteration is the one with the highest mean "
    "recall on the validation nodes. That finds more of a rare class, and can lower accuracy."
)


def chosen_words(run: Run) -> str:
    """What the search chose for a finished `run`, such as "learning rate 0.05, weight decay 5e-05"."""
    words = ", ".join(f"{setting_name(name)} {value:g}" for name, value in run.chosen.items())
    return f"its usual {words}" if words and run.chosen == run.spec.usual_values() else words


def notes(runs_by_title: Iterable[tuple[str, Sequence[Run]]]) -> list[str]:
    """Sentences on the search and the balance, if any, in the finished runs of each titled model."""
    choices, balanced = [], False
    for title, runs in runs_by_title:
        balanced |= any(run.summary and run.summary.balanced for run in runs)
        counts = Counter(chosen_words(run) for run in runs if run.chosen).most_common()
        each = [
            f"{words} ({count} of {len(runs)} runs)" if len(runs) > 1 else words for words, count in counts
        ]
        choices += [f"{title}: {'; '.join(each)}."] if each else []
    return [f"{SEARCHED}. {' '.join(choices)}"] * bool(choices) + [BALANCED] * balanced

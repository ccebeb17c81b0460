"""The accuracies of runs on one graph, as tables."""

from collections.abc import Sequence

from slgat_core.figures.templating import drawing
from slgat_core.runs.record import Run
from slgat_core.views import training
from slgat_core.views.compare import FINISHED
from slgat_core.views.registry import register
from slgat_core.views.view import View


@register("scores", needs=[FINISHED])
def scores(runs: Sequence[Run]) -> View:
    """The scores of each of `runs`, and its recall of each class. The last of `runs` comes first."""
    *others, run = runs
    ours = dict.fromkeys(one.spec.entry.title for one in runs if one.spec.entry.origin == "project")
    notes = [
        f"{training.score_note([run, *others])} This is one seed on one split.",
        *(f"{title} is SLGAT Lab’s own model. It is not in the paper." for title in ours),
    ]
    shown = [run, *others]
    table = drawing("scores.html", rows=training.score_rows(shown), recalls=training.recall_rows(shown))
    return View(table, training.headline(run, others), notes)

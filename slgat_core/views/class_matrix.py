"""Which classes listen to which, as a model learns it."""

import numpy as np

from slgat_core.analysis.class_matrix import Learned, correlation, has_class_matrix, learned, true_matrix
from slgat_core.figures.class_matrix import class_matrix as draw
from slgat_core.models.settings import Settings
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec, offered_networks
from slgat_core.views.registry import CHECKPOINTS, Need, register
from slgat_core.views.view import At, View

CLASS_MATRIX = Need(has_class_matrix, "It learns no class-by-class matrix. SLGAT+ does.")
SMALL_COPIES = 6
MOST_CLASSES = 100
NOTES = (
    "Each neighbour votes on the centre’s class. A purple cell is a vote for the row’s class, from a "
    "neighbour whose soft label is the column’s class. A teal cell is a vote against. If like links to "
    "like, the diagonal is purple.",
    "The model fits its matrix to the training nodes. The true edges use every known label, which the model "
    "never sees. Each matrix has its own colour scale, so compare the patterns and not the numbers.",
)
BLURRED = (
    "At this iteration the model also averages along the edges. A neighbour’s soft label then includes some "
    "of the centre’s, which makes the diagonal stronger than the edges alone would."
)


@register("class-matrix", needs=[CHECKPOINTS, CLASS_MATRIX])
def class_matrix(run: Run, at: At = None, narrow: bool = False) -> View:
    """The class-by-class matrix of `run` at iteration `at` and through training, beside the true one."""
    graph, stops = run.dataset.graph, run.checkpoints
    now, true = learned(run, run.checkpoint_at(at)), true_matrix(graph)
    finding = _finding(run, now, true)
    if graph.class_count > MOST_CLASSES:
        return View(None, f"{graph.class_count:,} classes are too many to draw. {finding}")
    shown = np.unique(np.linspace(0, len(stops) - 1, SMALL_COPIES).round().astype(int))
    history = [learned(run, stops[k]) for k in shown]
    blurred = [BLURRED] * (not run.ignores_edge_weights(now.iteration))
    return View(draw(graph.class_names, now, true, history, narrow), finding, [*NOTES, *blurred])


def that_learns_one(spec: RunSpec) -> RunSpec:
    """A model that learns a class-by-class matrix, with its usual settings, on the data of `spec`."""
    model = next(name for name, entry in offered_networks().items() if "compatibility" in entry.settings)
    shared = {name: value for name, value in spec.choices().items() if name not in Settings.model_fields}
    return RunSpec(**shared | {"model": model})


def _finding(run: Run, now: Learned, true: np.ndarray) -> str:
    names, heard = run.dataset.graph.class_names, now.matrix.argmax(axis=1)
    if not now.matrix.any():
        return f"At iteration {now.iteration} the matrix is all zeros: there is nothing to learn from yet."
    alike = heard == np.arange(len(names))
    pattern = "every class listens most to itself."
    if not alike.all():
        centre = int(np.where(alike, -np.inf, now.matrix.max(axis=1)).argmax())
        pattern = (
            f"{(~alike).sum()} of the {len(names)} classes listen{'s' * int((~alike).sum() == 1)} most to "
            f"another class, such as “{names[centre]}” to “{names[heard[centre]]}”."
        )
    use = "The votes do not clearly help on the validation nodes, so the model leaves them out."
    if now.strength:
        use = f"The votes help on the validation nodes, so they count, with strength {now.strength:g}."
    elif now.iteration < run.spec.epochs // 2:
        use = "In the first half of pre-training the model leaves the votes out."
    return (
        f"At iteration {now.iteration}, {pattern} The matrix’s correlation with the true edges is "
        f"{correlation(now.matrix, true):.2f}, where 1 is the same pattern and 0 is none. {use}"
    )

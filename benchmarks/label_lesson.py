"""Does the label work in the label lesson? `python -m benchmarks.label_lesson`

Each seed makes a new graph, split and model. The lesson is checked on seeds 100 to 119 and test accuracy, at
each run's best validation iteration. `--design` takes seeds 0 to 9 and validation accuracy.
"""

import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.report import scratch_store, table
from slgat_core.analysis import attention
from slgat_core.analysis.label_effect import can_switch_off, label_effect
from slgat_core.analysis.statistics import Estimate, Repeat, estimate
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.jobs.execute import train_now
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

CHECK_SEEDS, DESIGN_SEEDS = range(100, 120), range(10)
LABEL_GUIDED, _, _, FEATURES_ONLY, DYNAMIC, _ = FIRST_LESSON
MUCH = 0.1  # of a node's weight


def on_new_graphs(spec: RunSpec, seeds: Sequence[int] = CHECK_SEEDS) -> list[Run]:
    """`spec`, trained once for each of `seeds`."""
    return [train_now(Store(), spec.changed(seed=seed, split_seed=seed, graph_seed=seed)) for seed in seeds]


def accuracies(runs: Sequence[Run], part: str = "test") -> np.ndarray:
    """Each run's accuracy on `part` of the split."""
    curves = [run.metrics for run in runs if run.metrics]
    return np.array([getattr(curve, f"{part}_accuracy")[curve.best_iteration] for curve in curves])


def mean_of(values: np.ndarray) -> Estimate:
    """The mean of one value for each seed, with its 95% interval."""
    found = estimate({Repeat(0, k): float(value) for k, value in enumerate(values)})
    assert found is not None
    return found


def moved_by_label(run: Run) -> float:
    """The share of a node's weight that the label moves, in the layer where it moves the most."""
    return max(label_effect(run, run.checkpoint_at()).moved)


def on_right_critics(run: Run) -> float:
    """Of an item's first-layer weight on critics, the mean share on those of its own field."""
    graph, weights = run.dataset.graph, attention.edge_weights(run, run.checkpoint_at())[0][0]
    names = np.array(graph.names)
    centre, neighbour = names[attention.centres(graph)], names[graph.looped.indices]
    is_right = neighbour == np.where(centre == "film", "film critic", "food critic")
    right, total = (
        attention.by_centre(graph, weights * counts)
        for counts in (is_right, np.char.endswith(neighbour, "critic"))
    )
    items = np.isin(names, ["film", "restaurant"])
    return float(np.mean(right[items] / np.maximum(total[items], 1e-30)))


def swing(run: Run, start: int) -> float:
    """The range of the held-out accuracy from iteration `start` on."""
    assert run.metrics is not None
    return float(np.ptp(run.metrics.held_out_accuracy[start:]))


def main() -> None:
    seeds, part = (DESIGN_SEEDS, "validation") if "--design" in sys.argv else (CHECK_SEEDS, "test")
    trained = {spec: on_new_graphs(spec, seeds) for spec in FIRST_LESSON}
    yardstick = accuracies(trained[FEATURES_ONLY], part)
    rows = [
        [
            spec.title,
            mean_of(accuracies(runs, part)).in_points(),
            mean_of(accuracies(runs, part) - yardstick).in_points(signed=True) * (spec != FEATURES_ONLY),
            f"{np.mean([on_right_critics(run) for run in runs]):.0%}",
            f"{sum(moved_by_label(run) >= MUCH for run in runs)} of {len(runs)}"
            if can_switch_off(runs[0])
            else "",
        ]
        for spec, runs in trained.items()
    ]
    table(
        ["model", f"{part} accuracy", "minus features-only", "on the right critics", "label moves 10%"], rows
    )
    default = train_now(Store(), LABEL_GUIDED)
    for start in LABEL_GUIDED.epochs, (LABEL_GUIDED.epochs + LABEL_GUIDED.iterations) // 2:
        steady = sum(swing(run, start) <= 0.05 for run in trained[LABEL_GUIDED])
        print(
            f"From iteration {start} on, the default run swings by {100 * swing(default, start):.1f} points, "
            f"and {steady} of these {len(seeds)} runs of SLGAT by 5 or less."
        )


if __name__ == "__main__":
    with scratch_store():
        main()

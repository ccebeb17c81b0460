"""A finished run in a few lines. Every accuracy says how many labels it is over."""

from slgat_core.analysis import how_trained
from slgat_core.analysis.measures import measures
from slgat_core.analysis.overview import majority_accuracy
from slgat_core.data import catalogue
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

MOST_CLASSES = 20


def yardstick_spec(spec: RunSpec) -> RunSpec | None:
    """On one's own graph, an MLP shows whether the edges helped."""
    if spec.graph in catalogue.GRAPHS or spec.model == "mlp":
        return None
    return spec.changed(model="mlp", device="cpu")


def finished_beside(run: Run, model: str) -> Run | None:
    """That model's run on the same data and seed, if it has been trained."""
    spec = run.spec.changed(model=model, device="cpu" if model == "mlp" else run.spec.device)
    other = Store().get_anyones(spec.run_id(run.dataset))
    return other if other and other.summary else None


def yardsticks(run: Run) -> dict[str, float]:
    """What simpler answers score on the same test nodes."""
    scores = {"majority": majority_accuracy(run.dataset)}
    if run.spec.model != "mlp" and (mlp := finished_beside(run, "mlp")) and mlp.summary:
        scores["mlp"] = mlp.summary.test_accuracy
    return scores


def describe(run: Run) -> str:
    summary, scores = run.summary, yardsticks(run)
    assert summary is not None
    lines = [f"{run.spec.title} on {run.dataset.graph.title}: run {run.id}, {summary.train_seconds:.1f} s"]
    lines += how_trained.notes([(run.spec.entry.title, [run])])
    if summary.last_iteration:
        lines.append(f"Best validation at iteration {summary.best_iteration} of {summary.last_iteration}:")
    lines += [
        f"  validation  {summary.val_accuracy:6.1%} of {summary.validation_nodes:,} held-out labels",
        f"  test        {summary.test_accuracy:6.1%} of {summary.test_nodes:,} held-out labels",
        *_by_class(run),
        "On the same test nodes:",
    ]
    if summary.last_iteration:
        lines.append(f"  {summary.final_test_accuracy:6.1%}  at the last iteration")
    lines.append(f"  {scores['majority']:6.1%}  by always saying the commonest class")
    if "mlp" in scores:
        lines.append(f"  {scores['mlp']:6.1%}  by an MLP, which sees each node’s features alone")
    return "\n".join(lines)


def _by_class(run: Run) -> list[str]:
    found = measures(run)
    worst = sorted(found.recall, key=found.recall.__getitem__)[:MOST_CLASSES]
    return [
        *(f"  {title:10}  {value:>6}" for title, value in found.columns().items()),
        "Recall by class:" if len(worst) == len(found.recall) else f"The {len(worst)} lowest recalls:",
        *(
            f"  {found.recall[name]:6.1%}  {name} ({found.found(name)})"
            for name in found.recall
            if name in worst
        ),
    ]

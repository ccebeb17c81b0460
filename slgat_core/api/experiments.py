"""Comparisons from Python: `compare("cora", ["slgat", "gcn"], seeds=10)`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from slgat_core.analysis.measures import RECALL
from slgat_core.analysis.statistics import difference, verdict
from slgat_core.api import own_code
from slgat_core.api.keywords import graph_and_settings
from slgat_core.data.dataset import load_graph_of
from slgat_core.errors import InputError
from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.comparison import Comparison, default_models
from slgat_core.experiments.design import Arm, Design, plan
from slgat_core.experiments.experiment import Experiment, ResultTable, measure_named
from slgat_core.experiments.results import LAST, Results, collect, on_validation
from slgat_core.experiments.sweep import Sweep
from slgat_core.exports.results import as_markdown
from slgat_core.jobs.batch import train_all
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from slgat_core.views.view import View


@dataclass(frozen=True)
class Report:
    """An experiment and its results. It shows as tables, in Jupyter and when printed."""

    experiment: Experiment
    results: Results

    @property
    def tables(self) -> list[ResultTable]:
        """The tables that `slgat compare` prints."""
        return self.experiment.tables(self.results)

    def view(self) -> "View":
        """What the Compare page shows: a `figure`, its `finding`, `notes` and `warnings`."""
        from slgat_core.views.compare import experiment_view

        return experiment_view(self.experiment, self.results)

    def figure(self) -> "Figure":
        """The figure alone of `view`."""
        return self.view().figure

    def summary(self) -> list[dict[str, Any]]:
        """One item a model (in a sweep, a model and a value). Accuracies are fractions."""
        experiment = self.experiment
        if isinstance(experiment, Sweep):
            return [
                self._item(arm, arms[0]) | {experiment.setting: value}
                for value, arms in experiment.grid.items()
                for arm in arms
            ]
        return [self._item(arm, experiment.arms[0]) for arm in experiment.arms]

    def _item(self, arm: Arm, first: Arm) -> dict[str, Any]:
        outcome, measure = self.results[arm], self.experiment.measure
        mean, part = outcome.estimate(measure), "val" if measure == on_validation(measure) else "test"
        classes = [name for run in list(outcome.runs.values())[:1] for name in run.dataset.graph.class_names]

        def mean_of(other_measure: str) -> float | None:
            estimate = outcome.estimate(other_measure)
            return estimate.mean if estimate else None

        gap = difference(outcome.scores(measure), self.results[first].scores(measure))
        against_first = {
            "mean": gap and gap.mean,
            "interval": gap and gap.interval,
            "verdict": verdict(gap, "ahead", "behind"),
        }
        return {
            "model": arm.name,
            "runs": len(outcome.runs),
            "mean": mean and mean.mean,
            "std": mean and mean.std,
            "interval": mean and mean.interval,
            "measure": measure,
            "val_mean": mean_of(on_validation(measure)),
            "final_test_mean": mean_of(LAST) if part == "test" else None,  # settings are not chosen on test
            "macro_f1": mean_of(f"{part}_macro_f1"),
            "auc": mean_of(f"{part}_auc"),
            "recall": {name: mean_of(f"{part}_{RECALL}{name}") for name in classes},
            "against_first": None if arm == first else against_first,
            "run_ids": [run.id for run in outcome.runs.values()],
            "failures": [{**repeat._asdict(), "cause": cause} for repeat, cause in outcome.failures.items()],
        }

    def __repr__(self) -> str:
        return as_markdown(self.tables)

    _repr_markdown_ = __repr__


def compare(
    graph: Any,
    models: str | Sequence[Any] | None = None,
    *,
    seeds: int | None = None,
    splits: int | None = None,
    first_seed: int = 0,
    sweep: str | None = None,
    values: Sequence[Any] | None = None,
    ablation: bool = False,
    soft_hard: bool = False,
    measure: str = "accuracy",
    label: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Report:
    """Trains models over the same splits and seeds, as `slgat compare` does. Stored runs are not repeated.

    Args:
        graph: anything that `load` takes. `label` names its class column.
        models: names, or variants such as "slgat:tau=0.5"; your own `nn.Module` classes; or pairs such as
            ("slgat", {"attention": score}). The first is compared with each of the others.
        seeds, first_seed: how many seeds on each split, and the first. By default ten, or one on each
            published split.
        splits: how many splits. They are random, unless the graph came with several of its own.
        sweep, values: a setting to vary, and its values.
        ablation, soft_hard: run one of these two experiments on SLGAT.
        measure: "accuracy", "macro-f1", "auc" or "recall:CLASS".
        workers, scheduler: how many local processes train, or the address of a Dask cluster.
        settings: any keyword of `load`, and any setting of `train`, which goes to the models that use it.
    """
    store, (name, given) = Store(), graph_and_settings(graph, label, settings)
    design = Design.of(store, name, seeds, splits, first_seed, given)
    models = models.split(",") if isinstance(models, str) else models
    experiment = experiment_of(design, models, sweep, values, ablation, soft_hard, measure)
    failures = train_all(store, plan(experiment.arms), workers, scheduler)
    return Report(experiment, collect(store, experiment.arms, failures))


def experiment_of(
    design: Design,
    models: Sequence[Any] | None,
    sweep: str | None,
    values: Sequence[Any] | None,
    ablation: bool,
    soft_hard: bool,
    measure: str,
) -> Experiment:
    """The experiment over `design` that the other arguments, which are those of `compare`, ask for."""
    if (sweep is not None) + ablation + soft_hard > 1:
        raise InputError("Ask for one of a sweep, the ablation and soft against hard at a time.")
    if values is not None and sweep is None:
        raise InputError("Values need a setting to sweep.")
    if (ablation or soft_hard) and models is not None and list(models) != ["slgat"]:
        raise InputError("This experiment varies SLGAT alone, so it takes no models.")
    measure = measure_named(measure, load_graph_of(RunSpec.of(design.graph)))
    if ablation or soft_hard:
        return (Ablation if ablation else SoftOrHard)(design, measure)
    models = default_models(design.graph) if models is None else list(map(own_code.variant, models))
    if sweep == "attention" and values is not None:
        values = [own_code.name_of(value, "score") for value in values]
    return (
        Comparison(design, models, measure)
        if sweep is None
        else Sweep(design, sweep, values, models, measure)
    )

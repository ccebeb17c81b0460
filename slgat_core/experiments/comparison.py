"""Models side by side, and the first against each of the others."""

from collections.abc import Sequence

from slgat_core.analysis import measures
from slgat_core.analysis.statistics import difference
from slgat_core.experiments.design import Arm, Design
from slgat_core.experiments.experiment import Cell, Experiment, Gap, ResultTable
from slgat_core.experiments.lessons import usual_models
from slgat_core.experiments.results import (
    LAST,
    PAPER_TEST,
    TEST,
    ArmResults,
    Results,
    on_validation,
    part_and_name,
    runs_each,
)
from slgat_core.runs.spec import RunSpec

MAIN_MODELS = ("slgat", "gcn", "gat")


def default_models(graph: str) -> list[str]:
    """The models that are compared on `graph` if none are named."""
    return [spec.model for spec in usual_models(RunSpec.of(graph))]


class Comparison(Experiment):
    """Each of `models` over the splits and seeds of `design`, judged by `measure`."""

    def __init__(self, design: Design, models: Sequence[str] = MAIN_MODELS, measure: str = TEST) -> None:
        super().__init__(design, measure)
        self.arms = design.arms(models)
        self.subject = measures.title(part_and_name(measure)[1])

    def gap(self, results: Results, first: Arm, second: Arm) -> Gap:
        """The arm `first` minus the arm `second`, in `results`."""
        points = difference(results[first].scores(self.measure), results[second].scores(self.measure))
        return Gap(
            f"{first.title} − {second.title}", points, f"{first.title} is ahead", f"{second.title} is ahead"
        )

    def gaps(self, results: Results) -> list[Gap]:
        """The first model minus each other one, in `results`."""
        return [self.gap(results, self.arms[0], other) for other in self.arms[1:]]

    def tables(self, results: Results) -> list[ResultTable]:
        """The scores in `results`, their differences, and the recall of each class."""
        tables = [self._accuracies(results)]
        if gaps := self.gaps(results):
            tables.append(self._gap_table(f"{self.subject}, differences", gaps))
        return tables + self._recalls(results)

    def _recalls(self, results: Results) -> list[ResultTable]:
        """Left out by the paper's rule, since the predictions of the iteration that it picks are not kept."""
        runs = [run for arm in self.arms for run in results[arm].runs.values()]
        if not runs or self.measure == PAPER_TEST:
            return []
        rows: list[dict[str, Cell]] = [
            {"class": name}
            | {arm.title: results[arm].estimate(f"test_{measures.RECALL}{name}") for arm in self.arms}
            for name in runs[0].dataset.graph.class_names
        ]
        meaning = (
            "Recall is the share of a class's test nodes that a model gets right, in percent. "
            "Macro-F1 counts every class equally, so it is low if a rare class is missed."
        )
        return [self._table("recall by class", rows, meaning)]

    def _accuracies(self, results: Results) -> ResultTable:
        def row(outcome: ArmResults) -> dict[str, Cell]:
            others = {"validation": on_validation(self.measure)}
            others |= {"test at the end": LAST} if self.measure == TEST else {}
            others |= {
                title: f"test_{name}" for name, title in measures.TITLES.items() if title != self.subject
            }
            means = {column: outcome.estimate(measure) for column, measure in others.items()}
            return self._row(outcome, "test") | {column: mean and mean.mean for column, mean in means.items()}

        rows = [row(results[arm]) for arm in self.arms]
        if not any(each.get("AUC") is not None for each in rows):
            rows = [{column: cell for column, cell in each.items() if column != "AUC"} for each in rows]

        variants = len({arm.base.model for arm in self.arms}) < len(self.arms)
        notes = (
            ["Choose between a model's settings by the validation column, not by test."] if variants else []
        )
        return self._main_table(self.subject, rows, results, *notes)

    def _row(self, outcome: ArmResults, column: str) -> dict[str, Cell]:
        mean = outcome.estimate(self.measure)
        return {
            "model": outcome.arm.title,
            "runs": runs_each(outcome),
            column: mean,
            "std": mean and mean.std,
        }

"""One setting over several values, for each model."""

from collections.abc import Sequence
from typing import Any

from slgat_core.analysis.statistics import difference
from slgat_core.data.dataset import DataSpec
from slgat_core.errors import InputError
from slgat_core.experiments.comparison import MAIN_MODELS
from slgat_core.experiments.design import Design, parse_variant
from slgat_core.experiments.experiment import (
    PAPER_GRAPHS,
    Cell,
    Experiment,
    Gap,
    ResultTable,
    training_labels,
)
from slgat_core.experiments.results import TEST, Results, on_validation, runs_each
from slgat_core.models.settings import Settings

# The usual sweeps: each setting's name in words, and its values. Any other setting needs values given.
SWEEPS: dict[str, tuple[str, tuple[Any, ...]]] = {
    "labels_per_class": ("labels per class", (1, 2, 5, 10, 20)),
    "noise_edges": ("noise edges for each real one", (0, 0.25, 0.5, 1, 2)),
    "homophily": ("homophily", (0.2, 0.4, 0.6, 0.8, 0.95)),
    "tau": ("temperature τ", (0.03, 0.1, 0.3, 0.6, 1)),
    "lam": ("unlabelled weight λ", (0, 0.3, 1, 2, 4)),
    "lam_schedule": ("schedule of λ", ("constant", "rising", "falling")),
    "layers": ("layers", (2, 3, 4, 6)),
}


class Sweep(Experiment):
    """Each of `models` at each of the `values` of `setting`, judged by `measure`.

    People choose a model's own settings from the result, so those are scored on validation nodes.
    A model that does not use the setting is trained once, as a yardstick.
    """

    def __init__(
        self,
        design: Design,
        setting: str,
        values: Sequence[Any] | None = None,
        models: Sequence[str] = MAIN_MODELS,
        measure: str = TEST,
    ) -> None:
        self.setting = setting = {"lambda": "lam"}.get(setting, setting.replace("-", "_"))
        self.on_validation = setting in Settings.model_fields
        super().__init__(design, on_validation(measure) if self.on_validation else measure)
        if setting not in {*Settings.model_fields, *DataSpec.model_fields} - {"graph", "split_seed"}:
            raise InputError(f"There is no setting {setting!r} to sweep. Try {', '.join(SWEEPS)}.")
        if setting in design.settings or any(setting in parse_variant(model)[1] for model in models):
            raise InputError(f"The sweep varies {setting}, so that cannot be set as well.")
        self.words, usual = SWEEPS.get(setting, (setting.replace("_", " "), ()))
        if not (swept := list(usual if values is None else values)):
            raise InputError(f"Give the values of {setting} to sweep over.")
        self.notes: list[str] = []
        if setting == "labels_per_class":
            design, swept = self._with_one_test_set(
                swept, design.arms(models)[0].name, chosen_by_user=values is not None
            )

        by_value = [design.with_settings(**{setting: value}).arms(models) for value in swept]
        self.first_using = next(k for k, arm in enumerate(by_value[0]) if design.uses(arm.name, setting))
        self.grid = {
            getattr(arms[self.first_using].base, setting): arms for arms in by_value
        }  # values as checked
        self.titles = [design.arm(arm.name).title for arm in by_value[0]]
        self.arms = list(dict.fromkeys(arm for arms in self.grid.values() for arm in arms))

    def _with_one_test_set(
        self, values: list[Any], model: str, chosen_by_user: bool
    ) -> tuple[Design, list[int]]:
        """The numbers of labels that the graph can give, and a design that scores all on the same nodes."""
        specs = [self.design.with_settings(labels_per_class=value).arm(model).base for value in values]
        asked = [spec.labels_per_class or 0 for spec in specs]
        counts = training_labels(specs[asked.index(max(asked))])
        most = max(asked) if counts is None else int(counts.max())
        if too_many := ", ".join(str(count) for count in asked if count > most):
            limit = f"No class of this graph can give more than {most} training labels"
            if chosen_by_user:
                raise InputError(f"{limit}, so leave out {too_many}.")
            self.notes.append(f"{limit}, so the sweep leaves out {too_many}.")
        possible = [count for count in asked if count <= most]
        self.notes.append("Every value is scored on the same test nodes.")
        if self.design.graph in PAPER_GRAPHS and specs[0].split != "random":  # a standard split fixes them
            return self.design, possible
        return self.design.with_settings(label_pool=max(possible)), possible

    def gaps(self, results: Results) -> list[Gap]:
        """At each value, the first model against each other one."""
        first_title, *other_titles = self.titles
        return [
            Gap(
                f"{self.words} {value_text(value)}: {first_title} − {title}",
                difference(results[first].scores(self.measure), results[other].scores(self.measure)),
                f"{first_title} is ahead",
                f"{title} is ahead",
            )
            for value, (first, *others) in self.grid.items()
            for title, other in zip(other_titles, others, strict=True)
        ]

    def changes(self, results: Results) -> list[Gap]:
        """For each model that uses the setting, every other value against its default (or the first)."""
        gaps = []
        for title, arms in zip(self.titles, zip(*self.grid.values(), strict=True), strict=True):
            line = dict(zip(self.grid, arms, strict=True))
            default = getattr(self.design.arm(arms[0].name).base, self.setting)
            start = default if default in line else next(iter(line))
            gaps += [
                Gap(
                    f"{title}: {self.words} {value_text(value)} − {value_text(start)}",
                    difference(results[arm].scores(self.measure), results[line[start]].scores(self.measure)),
                )
                for value, arm in line.items()
                if arm != line[start]
            ]
        return gaps

    def tables(self, results: Results) -> list[ResultTable]:
        """The scores in `results` at each value, and their differences."""
        rows: list[dict[str, Cell]] = [
            {
                self.words: value_text(value),
                "runs": runs_each(*(results[arm] for arm in arms)),
                **{
                    title: results[arm].estimate(self.measure)
                    for title, arm in zip(self.titles, arms, strict=True)
                },
            }
            for value, arms in self.grid.items()
        ]
        tables = [self._main_table(f"sweep of {self.words}", rows, results, *self.notes)]
        if gaps := self.changes(results) if self.on_validation else self.gaps(results):
            tables.append(self._gap_table("differences", gaps))
        return tables


def value_text(value: Any) -> str:
    """A swept `value`, as tables and axes show it."""
    return f"{value:g}" if isinstance(value, float) else str(value)

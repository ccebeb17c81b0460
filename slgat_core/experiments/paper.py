"""The paper's four experiments, scored by the paper's own rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from slgat_core.baselines.catalogue import BASELINES, PUBLISHED
from slgat_core.errors import InputError
from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.comparison import MAIN_MODELS, Comparison
from slgat_core.experiments.design import Arm, Design
from slgat_core.experiments.experiment import PAPER_GRAPHS, Cell, Experiment, ResultTable
from slgat_core.experiments.results import PAPER_TEST, Results

THIRTEEN = ("gcn", "gat", *(name for name in BASELINES if name != "mlp"))
# Seeds of each experiment. The paper gives none for the last two.
SEEDS = {"standard": 100, "random-splits": 10, "ablation": 20, "soft-hard": 20}
RANDOM_SPLITS = 10


class StandardSplit(Comparison):
    """The paper's first table. Published figures have their own column, beside those measured here."""

    def __init__(self, design: Design, models: Sequence[str], baseline_seeds: int | None = None) -> None:
        super().__init__(design, models, PAPER_TEST)
        self.subject = "standard split" if design.graph in PAPER_GRAPHS else "default split"
        fewer = replace(design, seeds=design.seeds if baseline_seeds is None else baseline_seeds)
        self.arms = [fewer.arm(arm.name) if arm.name in (*THIRTEEN, "mlp") else arm for arm in self.arms]

    def published(self, arm: Arm) -> float | None:
        """The published accuracy of `arm`. None if its settings or data differ from the published ones."""
        if arm.base.choices().keys() - {"graph", "model", "device"}:
            return None
        return PUBLISHED.get(arm.base.model, {}).get(self.design.graph)

    def _accuracies(self, results: Results) -> ResultTable:
        rows: list[dict[str, Cell]] = []
        for arm in self.arms:
            ours, published = results[arm].estimate(self.measure), self.published(arm)
            excess = ours.mean - published if ours and published else None
            rows.append(
                self._row(results[arm], "measured here")
                | {"published": published, "here − published": excess}
            )
        source = (
            "Published figures are from each method's paper, or the Planetoid, GCN and GAT papers; "
            "SLGAT's is GAT's plus the gain that its paper states. None is shown for changed settings."
        )
        fewer = ["A method with fewer runs has the first of these seeds."]
        uneven = len({arm.repeats for arm in self.arms}) > 1
        return self._main_table(self.subject, rows, results, *(fewer if uneven else []), source)


class RandomSplits(Comparison):
    """The paper's second table: `models` on random splits of the standard sizes."""

    def __init__(self, design: Design, models: Sequence[str]) -> None:
        super().__init__(design, models, PAPER_TEST)
        self.subject = "random splits"

    def _accuracies(self, results: Results) -> ResultTable:
        return self._main_table(self.subject, [self._row(results[arm], "test") for arm in self.arms], results)


@dataclass(frozen=True)
class Protocol:
    """How the paper's experiments are run. The defaults are the paper's own."""

    seeds: int | None = None
    splits: int = RANDOM_SPLITS
    first_seed: int = 0
    baseline_seeds: int | None = None  # on the standard split
    models: Sequence[str] | None = None  # on the standard and random splits
    settings: Mapping[str, Any] = field(default_factory=dict)

    def experiment(self, name: str, graph: str) -> Experiment:
        """The experiment `name`, one of SEEDS, on `graph`."""
        if name not in SEEDS:
            raise InputError(f"There is no experiment {name!r}. Choose from {', '.join(SEEDS)}.")
        if "split" in self.settings:
            raise InputError("Each of the paper's experiments chooses its split, so that cannot be set.")
        seeds = SEEDS[name] if self.seeds is None else self.seeds
        design = Design(graph, seeds, None, self.first_seed, self.settings)
        if name == "standard":
            return StandardSplit(design, self.models or ("slgat", *THIRTEEN, "mlp"), self.baseline_seeds)
        if name == "random-splits":
            return RandomSplits(replace(design, splits=self.splits), self.models or MAIN_MODELS)
        return (Ablation if name == "ablation" else SoftOrHard)(design, PAPER_TEST)

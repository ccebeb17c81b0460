"""SLGAT with one part changed at a time: the kind of attention, self-training, and soft or hard labels."""

from collections.abc import Sequence

from slgat_core.analysis.statistics import Scores, contrast, deviations, difference, estimate
from slgat_core.errors import InputError
from slgat_core.experiments.design import Design
from slgat_core.experiments.experiment import Cell, Experiment, Gap, ResultTable
from slgat_core.experiments.results import LAST, PAPER_TEST, TEST, ArmResults, Results, runs_each
from slgat_core.runs.spec import entry_of

KINDS = entry_of("slgat").attentions
PAPERS_KIND, *OTHER_KINDS = KINDS
OFF_AND_ON = {False: "self-training off", True: "self-training on"}
HARD_LABELS = (
    "A hard label gives all its probability to one class. "
    "Guidance is the labels that steer attention, and targets are the pseudo-labels that the model trains on."
)
STEADINESS = (
    "Scatter is how far a run is from the median run of its split, so it needs several seeds. "
    "Fall is the test accuracy that is lost between the best iteration and the last."
)


def kind_title(kind: str) -> str:
    """A `kind` of attention in words, such as "GAT-style attention"."""
    weighting = entry_of("slgat").weightings[kind]
    return f"{'no' if kind == 'none' else weighting.title} attention"


class Ablation(Experiment):
    """Each kind of attention × self-training off and on, over `design`, judged by `measure`."""

    def __init__(self, design: Design, measure: str = TEST) -> None:
        super().__init__(design, measure)
        _refuse_fixed(design, "attention", "self_training")
        self.grid = {
            (kind, on): design.arm(f"slgat:attention={kind}:self_training={on}".lower())
            for kind in KINDS
            for on in OFF_AND_ON
        }
        self.arms = design.arms([arm.name for arm in self.grid.values()])

    def self_training_effect(self, results: Results, kinds: Sequence[str] = KINDS) -> Gap:
        """Self-training on minus off in `results`, averaged over `kinds` of attention."""
        on, off = ([self._scores(results, kind, state) for kind in kinds] for state in (True, False))
        where = f"with {kind_title(kinds[0])}" if len(kinds) == 1 else "averaged over the kinds of attention"
        return Gap(f"Self-training, {where}", contrast(on, off))

    def attention_effect(self, results: Results, against: str, states: Sequence[bool] = (False, True)) -> Gap:
        """The paper's attention minus the kind `against`, averaged over the `states` of self-training."""
        guided, other = (
            [self._scores(results, kind, on) for on in states] for kind in (PAPERS_KIND, against)
        )
        where = f", {OFF_AND_ON[states[0]]}" if len(states) == 1 else ""
        return Gap(
            f"{PAPERS_KIND.capitalize()} against {kind_title(against)}{where}",
            contrast(guided, other),
            f"{PAPERS_KIND} is ahead",
            f"{PAPERS_KIND} is behind",
        )

    def gaps(self, results: Results) -> list[Gap]:
        """Each factor's effect, averaged over the other factor."""
        attention = [self.attention_effect(results, against) for against in OTHER_KINDS]
        return [self.self_training_effect(results), *attention]

    def papers_square(self, results: Results) -> list[Gap]:
        """The four sides of the paper's 2 × 2, with uniform weights as "attention off"."""
        return [
            *(self.attention_effect(results, "uniform", [on]) for on in OFF_AND_ON),
            *(self.self_training_effect(results, [kind]) for kind in ("uniform", PAPERS_KIND)),
        ]

    def tables(self, results: Results) -> list[ResultTable]:
        """The grid of `results`, each factor's effect, and the paper's 2 × 2."""

        def row(kind: str) -> dict[str, Cell]:
            cells = {name: results[self.grid[kind, on]] for on, name in OFF_AND_ON.items()}
            return {
                "attention": kind,
                "runs": runs_each(*cells.values()),
                **{name: outcome.estimate(self.measure) for name, outcome in cells.items()},
                "gain": self.self_training_effect(results, [kind]),
            }

        averaged = "An effect of attention is averaged over self-training off and on."
        attention_off = "Attention off is taken to mean uniform weights."
        return [
            self._main_table("ablation grid", [row(kind) for kind in KINDS], results),
            self._gap_table("each factor's effect", self.gaps(results), averaged),
            self._gap_table("the paper's 2 × 2", self.papers_square(results), attention_off),
        ]

    def _scores(self, results: Results, kind: str, on: bool) -> Scores:
        return results[self.grid[kind, on]].scores(self.measure)


class SoftOrHard(Experiment):
    """One-hot labels in each of the two places where SLGAT uses soft ones."""

    def __init__(self, design: Design, measure: str = TEST) -> None:
        super().__init__(design, measure)
        _refuse_fixed(design, "guidance", "targets")
        self.arms = design.arms(["slgat", "slgat:guidance=hard", "slgat:targets=hard"])
        self.names = dict(zip(self.arms, ["soft", "hard guidance", "hard targets"], strict=True))

    def gaps(self, results: Results) -> list[Gap]:
        """Soft labels minus each kind of hard ones, in `results`."""
        soft, *hard = self.arms
        return [
            Gap(
                f"{self.measure_title.replace('test', 'Test', 1)}, soft − {self.names[arm]}",
                difference(results[soft].scores(self.measure), results[arm].scores(self.measure)),
                "soft is ahead",
                "hard is ahead",
            )
            for arm in hard
        ]

    def stability(self, results: Results) -> list[Gap]:
        """Above zero if soft labels are steadier: between seeds, and until the end of a run."""
        soft, *hard = self.arms
        return [
            Gap(
                f"{name}, {self.names[arm]} − soft",
                difference(unsteadiness(results[arm]), unsteadiness(results[soft])),
                "soft is steadier",
                "hard is steadier",
            )
            for name, unsteadiness in {"Scatter": self._scatter, "Fall": self._fall}.items()
            for arm in hard
        ]

    def tables(self, results: Results) -> list[ResultTable]:
        """The scores in `results`, and their differences in score and in steadiness."""

        def row(outcome: ArmResults) -> dict[str, Cell]:
            mean = outcome.estimate(self.measure)
            return {
                "labels": self.names[outcome.arm],
                "runs": runs_each(outcome),
                "test": mean,
                "std": mean and mean.std,
                "fall": estimate(self._fall(outcome)),
            }

        return [
            self._main_table(
                "soft or hard labels", [row(results[arm]) for arm in self.arms], results, HARD_LABELS
            ),
            self._gap_table("soft against hard", self.gaps(results) + self.stability(results), STEADINESS),
        ]

    def _scatter(self, outcome: ArmResults) -> Scores:
        return deviations(outcome.scores(self.measure))

    def _fall(self, outcome: ArmResults) -> Scores:
        best, last = outcome.scores(PAPER_TEST if self.measure == PAPER_TEST else TEST), outcome.scores(LAST)
        return {repeat: best[repeat] - last[repeat] for repeat in best}


def _refuse_fixed(design: Design, *varied: str) -> None:
    for name in varied:
        if name in design.settings:
            raise InputError(f"This experiment varies {name}, so that cannot be set.")

"""What the store holds for some arms, at this moment."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from slgat_core.analysis import measures, statistics
from slgat_core.analysis.statistics import Estimate, NodeMean, NodeScores, Repeat, Scores
from slgat_core.data import catalogue
from slgat_core.data.dataset import load_dataset
from slgat_core.errors import DamagedFileError, LabError
from slgat_core.experiments.design import Arm, plan
from slgat_core.memory import cached
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

# A measure is test_ or val_, then a name of `analysis.measures`: "test_macro_f1", "val_recall:Theory".
# These four are also fields of a run's `Summary`.
TEST, VALIDATION, LAST = "test_accuracy", "val_accuracy", "final_test_accuracy"
PAPER_TEST = "paper_test_accuracy"
MOST_NAMED = 3  # missing runs; the rest are counted


def part_and_name(measure: str) -> tuple[measures.Part, str]:
    """The part of the split that `measure` scores, and its name in `analysis.measures`."""
    if measure.startswith("val_"):
        return "validation", measure.removeprefix("val_")
    return "test", measure.partition("test_")[2]


def on_validation(measure: str) -> str:
    """The same `measure`, taken on the validation nodes."""
    return f"val_{part_and_name(measure)[1]}"


@dataclass(frozen=True)
class ArmResults:
    """One arm's runs. Each of its repeats is in exactly one of the four other fields."""

    arm: Arm
    runs: dict[Repeat, Run] = field(default_factory=dict)
    failures: dict[Repeat, str] = field(default_factory=dict)
    waiting: dict[Repeat, Run] = field(default_factory=dict)
    not_asked: list[Repeat] = field(default_factory=list)  # never trained, or deleted

    def scores(self, measure: str = TEST) -> Scores:
        """Each finished run's score by `measure`. A run whose nodes do not define it is left out."""
        part, name = part_and_name(measure)

        def by_node(repeat: Repeat) -> NodeMean | None:
            # Only the best iteration's predictions are kept, so they also stand for LAST and PAPER_TEST.
            try:
                return measures.measure(self.runs[repeat], name, part)
            except DamagedFileError as error:
                run = f"{self.arm.run_title(repeat)}, run {self.runs[repeat].id}"
                raise LabError(f"{run}: {error} Delete that run, then train it again.") from error

        if name == "accuracy":
            values = {repeat: getattr(run.summary, measure) for repeat, run in self.runs.items()}
        else:
            values = {repeat: mean.value for repeat in self.runs if (mean := by_node(repeat))}
        return NodeScores(values, by_node)

    def estimate(self, measure: str = TEST) -> Estimate | None:
        """The mean of `measure` over the finished runs, with its interval."""
        return statistics.estimate(self.scores(measure))


def runs_each(*outcomes: ArmResults) -> int | str:
    """The number of runs behind each figure of a row, and how many there should be if some are missing."""
    counts, planned = [len(outcome.runs) for outcome in outcomes], len(outcomes[0].arm.repeats)
    if min(counts) == planned:
        return planned
    return f"{', '.join(map(str, counts if len(set(counts)) > 1 else counts[:1]))} of {planned}"


class Results(dict[Arm, ArmResults]):
    """The results of several arms. Arms may share runs, which are counted once."""

    @property
    def runs(self) -> dict[str, Run]:
        """The finished runs, by id."""
        return {run.id: run for outcome in self.values() for run in outcome.runs.values()}

    @property
    def finished(self) -> int:
        """How many runs have finished."""
        return len(self.runs)

    @property
    def waiting(self) -> list[Run]:
        """The runs that are queued or training."""
        return list({run.id: run for outcome in self.values() for run in outcome.waiting.values()}.values())

    def to_run(self) -> list[RunSpec]:
        """Those that have failed or were never asked for, seed by seed."""
        return plan(
            replace(arm, repeats=(*outcome.not_asked, *outcome.failures)) for arm, outcome in self.items()
        )

    def failures(self) -> list[str]:
        """A sentence for each arm and cause."""
        return [
            f"{arm.title}: {count} of {len(arm.repeats)} runs failed and are in no figure. {cause}"
            for arm, outcome in self.items()
            for cause, count in Counter(outcome.failures.values()).items()
        ]

    def missing(self) -> list[str]:
        """A sentence that names the runs that the figures lack, if there are figures and they lack any."""
        names = [arm.run_title(repeat) for arm, outcome in self.items() for repeat in outcome.not_asked]
        if not names or not self.finished:
            return []
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        return [
            "This comparison is not complete. "
            f"Deleted or never trained: {'; '.join(names[:MOST_NAMED])}{more}. "
            "The means and verdicts use only the other runs."
        ]


def collect(store: Store, arms: Iterable[Arm], failures: Mapping[str, str] | None = None) -> Results:
    """What `store` has of `arms`. `failures` gives, by run id, the causes that the queue no longer holds."""
    return Results({arm: _outcome(store, arm, failures or {}) for arm in arms})


def _outcome(store: Store, arm: Arm, failures: Mapping[str, str]) -> ArmResults:
    store.graphs.check(arm.base.graph)
    if not catalogue.is_ready(arm.base.graph):
        return ArmResults(arm, not_asked=list(arm.repeats))
    store.dataset(arm.spec(arm.repeats[0]))  # a shared server's store may refuse to build it
    outcome = ArmResults(arm)
    for repeat, run_id in zip(arm.repeats, _run_ids(store.home, arm), strict=True):
        run = store.get(run_id)
        if run and run.summary:
            outcome.runs[repeat] = run
        elif (status := store.status(run)).busy and run:
            outcome.waiting[repeat] = run
        elif cause := status.error if status.failed else failures.get(run_id):
            outcome.failures[repeat] = cause
        else:
            outcome.not_asked.append(repeat)
    return outcome


@cached
def _run_ids(home: Path, arm: Arm) -> list[str]:
    splits = {repeat.split for repeat in arm.repeats}
    datasets = {split: load_dataset(arm.spec(Repeat(split, 0)).data) for split in splits}
    return [arm.spec(repeat).run_id(datasets[repeat.split]) for repeat in arm.repeats]

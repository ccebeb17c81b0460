"""What the store holds for some arms, at this moment."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from slgat_core.analysis import statistics
from slgat_core.analysis.statistics import Estimate, Repeat, Scores
from slgat_core.data import catalogue
from slgat_core.data.dataset import load_dataset
from slgat_core.experiments.design import Arm, plan
from slgat_core.memory import cached
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

# Fields of a run's `Summary`.
TEST, VALIDATION, LAST = "test_accuracy", "val_accuracy", "final_test_accuracy"
PAPER_TEST = "paper_test_accuracy"


@dataclass(frozen=True)
class Outcome:
    """Each of an arm's repeats is in exactly one of the four."""

    arm: Arm
    runs: dict[Repeat, Run] = field(default_factory=dict)
    failures: dict[Repeat, str] = field(default_factory=dict)
    waiting: dict[Repeat, Run] = field(default_factory=dict)
    not_asked: list[Repeat] = field(default_factory=list)

    def scores(self, measure: str = TEST) -> Scores:
        return {repeat: getattr(run.summary, measure) for repeat, run in self.runs.items()}

    def estimate(self, measure: str = TEST) -> Estimate | None:
        return statistics.estimate(self.scores(measure))


def runs_each(*outcomes: Outcome) -> int | str:
    """The number of runs behind each figure of a row, and how many there should be if some are missing."""
    counts, planned = [len(outcome.runs) for outcome in outcomes], len(outcomes[0].arm.repeats)
    if min(counts) == planned:
        return planned
    return f"{', '.join(map(str, counts if len(set(counts)) > 1 else counts[:1]))} of {planned}"


class Results(dict[Arm, Outcome]):
    @property
    def finished(self) -> int:
        return len({run.id for outcome in self.values() for run in outcome.runs.values()})

    @property
    def waiting(self) -> list[Run]:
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


def collect(store: Store, arms: Iterable[Arm], failures: Mapping[str, str] | None = None) -> Results:
    """Reads only. `failures` gives, by run id, the causes that the queue no longer holds."""
    return Results({arm: _outcome(store, arm, failures or {}) for arm in arms})


def _outcome(store: Store, arm: Arm, failures: Mapping[str, str]) -> Outcome:
    store.check_graph(arm.base.graph)
    if not catalogue.is_ready(arm.base.graph):
        return Outcome(arm, not_asked=list(arm.repeats))
    store.dataset(arm.spec(arm.repeats[0]))  # a shared server's store may refuse to build it
    outcome = Outcome(arm)
    for repeat, run_id in zip(arm.repeats, _run_ids(store.home, arm), strict=True):
        run = store.get(run_id)
        job = store.job_of(run) if run and not run.summary else None
        if run and run.summary:
            outcome.runs[repeat] = run
        elif run and job and job.state != "failed":
            outcome.waiting[repeat] = run
        elif cause := job.error if job else failures.get(run_id):
            outcome.failures[repeat] = cause
        else:
            outcome.not_asked.append(repeat)
    return outcome


@cached
def _run_ids(home: Path, arm: Arm) -> list[str]:
    splits = {repeat.split for repeat in arm.repeats}
    datasets = {split: load_dataset(arm.spec(Repeat(split, 0)).data) for split in splits}
    return [arm.spec(repeat).run_id(datasets[repeat.split]) for repeat in arm.repeats]

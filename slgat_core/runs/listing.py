"""What a visitor has in the store, in words, for `slgat runs` and the Runs page."""

from dataclasses import dataclass

from slgat_core.runs.disk import GRAPH_COPIES
from slgat_core.runs.queue import Job
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store
from slgat_core.runs.titles import run_titles

UNREADABLE = "A run whose settings cannot be read"
IN_COMPARISON = "It is also in a comparison, which will miss it until it is trained again."


@dataclass(frozen=True)
class ListedRun:
    run: Run
    title: str  # no other run in the list has it
    job: Job | None  # only if this visitor waits for it
    size: int
    is_compared: bool  # whether a comparison of this visitor's uses it

    @property
    def state(self) -> str:
        """Its job's state; with no job, "finished" or "unfinished"."""
        return self.job.state if self.job else "finished" if self.run.summary else "unfinished"

    @property
    def failure(self) -> str:
        """Why it failed, if it has."""
        return self.job.error if self.job and self.job.failed else ""

    @property
    def is_single(self) -> bool:
        """Whether it has, or was to have, checkpoints. Comparisons' runs and baselines keep only scores."""
        if self.run.recorded or (self.job and self.job.payload["record"]):
            return True
        return self.state == "unfinished" and self.run.spec.entry.is_network


@dataclass(frozen=True)
class ListedGraph:
    name: str
    title: str
    size: int


@dataclass(frozen=True)
class Listing:
    """Sizes are in bytes."""

    runs: list[ListedRun]  # the newest first
    graphs: list[ListedGraph]  # the visitor's own
    unreadable: dict[str, int]  # the size of each run whose row cannot be read, by id
    copies: int  # of the other graphs that the runs keep
    total: int

    @property
    def singles(self) -> list[ListedRun]:
        return [listed for listed in self.runs if listed.is_single]

    @property
    def scores_only(self) -> dict[str, list[ListedRun]]:
        """The runs that are not single, by the name of their graph."""
        groups: dict[str, list[ListedRun]] = {}
        for listed in self.runs:
            if not listed.is_single:
                groups.setdefault(listed.run.spec.graph, []).append(listed)
        return groups


def listing(store: Store) -> Listing:
    """All that the visitor of `store` has."""
    store.recover()  # what a killed command asked for is not shown as queued
    ids, runs, sizes = store.ids(), store.runs(), store.disk.sizes(store.visitor)
    titles, compared = run_titles(runs), set(store.ids(compared=True))
    jobs = {job.id: job for job in store.queue.of(store.visitor)}
    return Listing(
        [
            ListedRun(run, titles[run.id], jobs.get(run.id), sizes.get(run.id, 0), run.id in compared)
            for run in runs
        ],
        [ListedGraph(name, title, sizes.get(name, 0)) for name, title in store.graphs.own().items()],
        {run_id: sizes[run_id] for run_id in ids if run_id not in titles and run_id in sizes},
        sizes.get(GRAPH_COPIES, 0),
        sum(sizes.values()),
    )


def in_bytes(size: int) -> str:
    """A `size` in bytes, written in kB, MB or GB."""
    if size < 10**6:
        return f"{size / 1e3:.0f} kB"
    return f"{size / 1e6:.1f} MB" if size < 10**9 else f"{size / 1e9:.2f} GB"

"""Trains many runs, on this machine's cores or on a Dask cluster. Each is stored as soon as it finishes."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing

from slgat_core.errors import InputError
from slgat_core.jobs.execute import Progress
from slgat_core.runs.needs import bytes_needed
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers, affordable, cores

Ended = Generator[tuple[str, str | None], None, None]  # each run's id, and its cause of failure if any
QUEUED_PER_WORKER = 4  # enough that none is idle; few, so that the app's own jobs do not wait behind them


def train_all(
    store: Store,
    specs: Sequence[RunSpec],
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda share_done: None,
) -> dict[str, str]:
    """Trains, without checkpoints, the `specs` that `store` lacks. Returns each failure's cause, by run id.

    Args:
        store: Whose list the runs join.
        specs: What to train.
        workers: The most local processes to start; by default one a core. Fewer start if memory is short.
        scheduler: The address of a Dask scheduler, to train there instead.
        progress: Is told the share of the runs that have ended.
    """
    if workers is not None and workers < 1:
        raise InputError("There must be at least one worker.")
    if workers is not None and scheduler is not None:
        raise InputError("Give a number of local workers or a scheduler, not both.")
    missing = not_in_store(store, specs)
    if not missing:
        return {}
    if scheduler is None:
        largest = max(_memory_needs(store, missing.values()))
        count = affordable(min(workers or cores(), len(missing)), largest)
        ended = _train_here(store, list(missing.values()), count)
    else:
        from slgat_core.jobs.cluster import train_on_cluster

        ended = train_on_cluster(store, missing, scheduler)
    failures = {}
    with closing(ended):  # so that Ctrl-C tidies up at once
        for count, (run_id, cause) in enumerate(ended, 1):
            if cause is not None:
                failures[run_id] = cause
            progress(count / len(missing))
    return failures


def not_in_store(store: Store, specs: Sequence[RunSpec]) -> dict[str, RunSpec]:
    """The `specs` that `store` has not trained, by run id.

    The others are kept for this visitor's comparison. Data that cannot be had stops the batch here, before
    anything has started.
    """
    one_for_each_dataset = {spec.data: spec for spec in specs}
    datasets = {data: store.dataset(spec) for data, spec in one_for_each_dataset.items()}
    wanted = {spec.run_id(datasets[spec.data]): spec for spec in specs}
    missing = {run_id: spec for run_id, spec in wanted.items() if not _is_finished(store, run_id)}
    store.keep_for_comparison(wanted.keys() - missing.keys())
    return missing


def _is_finished(store: Store, run_id: str) -> bool:
    run = store.get(run_id)
    return run is not None and run.summary is not None


def _memory_needs(store: Store, specs: Iterable[RunSpec]) -> Iterator[int]:
    for spec in {spec.model_copy(update={"seed": 0, "split_seed": 0}): spec for spec in specs}.values():
        yield bytes_needed(spec, store.dataset(spec).task(spec.graph))


def _train_here(store: Store, specs: list[RunSpec], workers: int) -> Ended:
    line = deque(specs)
    queued: set[str] = set()
    with store.command() as mine, Workers(["train"] * workers, mine.queue.command):
        while line or queued:
            while line and len(queued) < QUEUED_PER_WORKER * workers:
                queued.add(mine.submit(line.popleft(), record=False).id)
            for run_id in mine.queue.wait(queued, seconds=1):
                queued.remove(run_id)
                cause = mine.queue.status(run_id).error or "The run was cancelled."
                yield run_id, None if _is_finished(mine, run_id) else cause

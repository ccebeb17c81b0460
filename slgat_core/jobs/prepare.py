"""Does beforehand what the pages would ask for, so that nobody waits."""

from collections.abc import Sequence
from typing import Any

from slgat_core.errors import LabError
from slgat_core.jobs.execute import Progress
from slgat_core.runs.background import Call
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers, affordable, cores
from slgat_core.views import embeddings


def prepare(store: Store, shown: Sequence[RunSpec], compared: Sequence[RunSpec], progress: Progress) -> None:
    """Trains the runs that are `shown` and makes their pictures, and trains those `compared` without
    checkpoints. All join the list of `store`. `progress` is told the share that is done."""
    with (
        store.command() as mine,
        Workers(["train"] * affordable(cores()), mine.queue.command),
        Workers(["analysis", "umap"]),
    ):
        runs = [mine.submit(spec) for spec in shown]
        runs += [mine.submit(spec, record=False) for spec in compared]
        pictures: list[Call[Any]] = []
        for done, run in enumerate(runs, 1):
            finished = _wait_for(mine, run)
            for call in pictures_of(finished) if done <= len(shown) else []:
                if not call.is_done():
                    call.submit(mine)
                    pictures.append(call)
            progress(done / len(runs) / 2)
        for done, call in enumerate(pictures, 1):
            mine.queue.wait([call.id])
            if (status := mine.status(call)).failed:
                raise LabError(f"A picture could not be made. {status.error}")
            progress((1 + done / len(pictures)) / 2)
    progress(1)


def pictures_of(run: Run) -> list[Call[Any]]:
    """The slow calls that the pages make about a finished `run`."""
    return embeddings.slow_calls(run)


def _wait_for(store: Store, run: Run) -> Run:
    store.queue.wait([run.id])
    if (status := store.status(run)).failed or (finished := store.get(run.id)) is None:
        raise LabError(f"{run.title} did not finish. {status.error or 'It was cancelled.'}")
    return finished

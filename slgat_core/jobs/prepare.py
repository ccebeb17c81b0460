"""Does beforehand what the pages would ask for, so that nobody waits."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from slgat_core.analysis import attention
from slgat_core.errors import LabError
from slgat_core.jobs.execute import Progress
from slgat_core.runs.background import Call
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers, affordable, cores
from slgat_core.views import embeddings


def prepare(
    store: Store,
    shown: Sequence[RunSpec],
    compared: Sequence[RunSpec],
    progress: Progress,
    with_pictures: bool = True,
) -> None:
    """Trains runs, which join the list of `store`.

    Args:
        store: Where they go.
        shown: Those that are trained with checkpoints.
        compared: Those that are trained without.
        progress: Is told the share that is done.
        with_pictures: Whether to make the slow pictures of all that are `shown`, too.
    """
    with store.command() as mine, ExitStack() as workers:
        runs = [mine.submit(spec) for spec in shown]
        runs += [mine.submit(spec, record=False) for spec in compared]
        if queued := sum(mine.status(run).busy for run in runs):
            workers.enter_context(Workers(["train"] * affordable(min(cores(), queued)), mine.queue.command))
        if with_pictures:
            workers.enter_context(Workers(["analysis", "umap"]))
        pictures: list[Call[Any]] = []
        for done, run in enumerate(runs, 1):
            finished = _wait_for(mine, run)
            is_pictured = with_pictures and done <= len(shown) and finished.recorded
            for call in pictures_of(finished) if is_pictured else []:
                if not call.is_done():
                    call.submit(mine)
                    pictures.append(call)
            progress(done / len(runs) / (1 + with_pictures))
        for done, call in enumerate(pictures, 1):
            mine.queue.wait([call.id])
            if (status := mine.status(call)).failed:
                raise LabError(f"A picture could not be made. {status.error}")
            progress((1 + done / len(pictures)) / 2)
    progress(1)


def pictures_of(run: Run) -> list[Call[Any]]:
    """The slow calls that the pages make about a finished `run`."""
    return [*embeddings.slow_calls(run), *[attention.history.call(run)] * run.has_edge_weights()]


def _wait_for(store: Store, run: Run) -> Run:
    store.queue.wait([run.id])
    if (status := store.status(run)).failed or (finished := store.get(run.id)) is None:
        raise LabError(f"{run.title} did not finish. {status.error or 'It was cancelled.'}")
    return finished

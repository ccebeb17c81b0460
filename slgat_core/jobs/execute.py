"""Doing one job, in a worker or in the process that asked for it."""

import logging
import shutil
from collections.abc import Callable
from typing import Any

from slgat_core import files
from slgat_core.data.dataset import load_dataset
from slgat_core.errors import LabError
from slgat_core.runs import background
from slgat_core.runs.queue import Cancelled, Job
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

Progress = Callable[[float], None]
log = logging.getLogger(__name__)
pre_trained: dict[str, Any] = {}  # this process's latest pre-training in a comparison: see `perform`


def execute(store: Store, job: Job, progress: Progress = lambda share_done: None) -> None:
    """Does a `job` that this process has taken from the queue of `store`.

    `progress` is told the share of a run that is done. An error becomes the job's cause of failure, so the
    next job can run.
    """
    try:
        if job.kind == "run":
            _train(store, job, progress)
        else:
            background.do(store, job)
    except Cancelled:
        pass
    except Exception as error:
        store.queue.fail(job, explain(error))
    except BaseException:  # Ctrl-C, after which a notebook lives on
        store.queue.hand_back(job)
        raise


def explain(error: Exception) -> str:
    """`error` as a cause of failure, in words for the person who asked for the job."""
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, OSError) and error.errno in files.NO_ROOM:
        return str(files.DiskFullError())
    if isinstance(error, MemoryError) or "allocate memory" in str(error) or "out of memory" in str(error):
        return "There was not enough memory. Choose a narrower model or a smaller graph."
    if not isinstance(error, OSError):
        log.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


def _train(store: Store, job: Job, progress: Progress) -> None:
    from slgat_core.runs.perform import perform  # brings in torch

    run, record = store.get_anyones(job.id), job.payload["record"]
    if run is None or (run.recorded if record else run.summary):
        store.queue.succeed(job)
        return

    def report(share_done: float) -> None:
        store.queue.report(job, share_done)
        progress(share_done)

    graphs = [run.graph_fingerprint]
    try:
        dataset = load_dataset(run.spec.data)
        if run.spec.run_id(dataset) != run.id:
            raise LabError("This run was asked for by another version of SLGAT Lab. Ask for it anew.")
        graphs = store.disk.keep_data(run, dataset)
        result = perform(run.spec, dataset, run.folder if record else None, report, pre_trained)
        with store.db.transaction():  # so that it is cancelled, failed or finished, never two of these
            store.queue.report(job, 1)
            store.finish(run, result, record)
            store.queue.succeed(job)
    except BaseException as error:
        if isinstance(error, files.DiskFullError) and (now := store.get_anyones(run.id)) and not now.summary:
            shutil.rmtree(run.folder.path, ignore_errors=True)  # the next job may fit in its room
        store.disk.remove_if_unused(run.id, *graphs)  # in case it was cancelled
        raise


def train_now(store: Store, spec: RunSpec, progress: Progress = lambda share_done: None) -> Run:
    """Trains `spec` in this process, or waits if another is at it, and returns the run from `store`.

    `progress` is told the share that is done. Ctrl-C cancels the run unless someone else waits for it.
    """
    with store.command() as mine:
        if (known := mine.find(spec)) and known.summary and known.is_damaged():
            mine.start_again(known)
        run = mine.submit(spec)
        while (status := mine.status(run)).busy:
            if job := mine.queue.take(run.id):
                execute(mine, job, progress)
            else:
                progress(status.progress)
                mine.queue.wait([run.id], seconds=0.1)
                mine.recover()
        finished = mine.get(run.id)
    if status.failed or finished is None or finished.summary is None:
        raise LabError(status.error or "The run was cancelled.")
    return finished

"""Doing one job, in a worker or in the process that asked for it."""

import logging
import shutil
import time
from collections.abc import Callable

from slgat_core import files
from slgat_core.data.dataset import load_dataset
from slgat_core.errors import LabError
from slgat_core.jobs.chores import Chore
from slgat_core.runs import background
from slgat_core.runs.queue import Cancelled, Job
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

Progress = Callable[[float], None]
log = logging.getLogger(__name__)


def execute(store: Store, job: Job, progress: Progress = lambda share_done: None) -> None:
    """Whatever goes wrong becomes the job's cause of failure, and the next job can run."""
    try:
        if job.kind == "run":
            _train(store, job, progress)
        elif job.kind == "function":
            background.do(job)
        else:
            Chore(job.kind, job.payload).do()
        store.queue.succeed(job)
    except Cancelled:
        pass
    except Exception as error:
        store.queue.fail(job, explain(error))
    except BaseException:  # Ctrl-C, after which a notebook lives on
        store.queue.hand_back(job)
        raise


def explain(error: Exception) -> str:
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

    run, record = store.get_anyones(job.payload["run"]), job.payload["record"]
    if run is None or (run.recorded if record else run.summary):
        return

    def report(share_done: float) -> None:
        store.queue.report(job, share_done)
        progress(share_done)

    try:
        dataset = load_dataset(run.spec.data)
        if run.spec.run_id(dataset) != run.id:
            raise LabError("This run was asked for by another version of SLGAT Lab. Ask for it anew.")
        store.prepare(run, dataset)
        result = perform(run.spec, dataset, run.folder if record else None, report)
        with store.db.transaction():  # so that it is either cancelled or finished, not half of each
            store.queue.report(job, 1)
            store.finish(run, result, record)
    except files.DiskFullError:
        if (now := store.get_anyones(run.id)) and now.summary is None:  # the next job may fit in its room
            shutil.rmtree(run.folder.path, ignore_errors=True)
        raise
    finally:
        store.tidy(run.id, run.graph_fingerprint)  # in case it was cancelled


def train_now(store: Store, spec: RunSpec, progress: Progress = lambda share_done: None) -> Run:
    """Train in this process. If another is already at it, wait for that one."""
    known = store.find(spec)
    if known and known.summary and known.is_damaged():
        store.start_again(known)
    asked_for_elsewhere = known and known.summary is None and store.job_of(known)
    run = store.submit(spec)
    try:
        while job := store.job_of(run):
            if job.state == "failed":
                raise LabError(job.error)
            if taken := store.queue.take(job.id):
                execute(store, taken, progress)
            else:
                progress(job.progress)
                time.sleep(0.1)
                store.queue.recover()
    except BaseException:  # Ctrl-C too
        if not asked_for_elsewhere:
            store.cancel(run.id)
        raise
    finished = store.get(run.id)
    if finished is None or finished.summary is None:
        raise LabError("The run was cancelled.")
    return finished

"""A worker process: `python -m slgat_core.jobs.worker ORDERS`, with the arguments of `main` as JSON.

Its standard input holds the users' models and scores, as `plugins.pack` gives them.
"""

import importlib
import json
import os
import signal
import sys
import threading
import time

from slgat_core import files
from slgat_core.errors import LabError
from slgat_core.jobs.execute import execute, pre_trained
from slgat_core.jobs.housekeeping import tidy_up
from slgat_core.models import plugins
from slgat_core.runs import background, workers
from slgat_core.runs.queue import Job, Lane, Queue, is_alive
from slgat_core.runs.store import Store

IDLE_SECONDS = 0.04
TIDY_SECONDS = 60
HANG_SECONDS = 2.0  # a run that does not hang notices sooner that it was cancelled


def main(lane: Lane, parent: str, command: str, others: list[Lane], warm: bool) -> None:
    """Does jobs until its parent ends.

    Args:
        lane: Whose jobs it takes.
        parent: The process that started it, as `process_name` gives it.
        command: If not empty, it takes only the jobs that this command waits for.
        others: The lanes that its parent has workers for.
        warm: Whether to load its libraries before the first job.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    workers.own_lane = lane
    workers.served += [(files.home(), other) for other in others]
    background.code_version()  # of the source as it is loaded now
    if warm:
        _warm_up(lane)
    store = Store()
    line = Queue(store.db, command)
    next_tidy = 0.0
    while True:
        if job := _next_job(line, lane, parent):
            ended = threading.Event()
            if job.payload.get("own code"):
                threading.Thread(target=_end_if_it_hangs, args=(store, job, ended), daemon=True).start()
            execute(store, job)
            ended.set()
        else:
            time.sleep(IDLE_SECONDS)
        if lane == "analysis" and time.monotonic() > next_tidy:
            tidy_up()
            next_tidy = time.monotonic() + TIDY_SECONDS


def _next_job(line: Queue, lane: Lane, parent: str) -> Job | None:
    try:
        return line.take_next(
            lane, parent, lambda job: all(map(plugins.has, job.payload.get("own code", ()))), pre_trained
        )
    except LabError as error:  # a full disk, say: wait until it passes
        print(f"slgat: {error}", file=sys.stderr)
        time.sleep(2)
        return None


def _warm_up(lane: Lane) -> None:
    if lane == "train":
        importlib.import_module("slgat_core.runs.perform")
        return
    time.sleep(2)  # the first paint and the first runs need the cores more
    if lane == "umap":
        importlib.import_module("slgat_core.analysis.projection").warm_up_umap()
    else:
        importlib.import_module("slgat_core.analysis.traces")


def _end_if_it_hangs(store: Store, job: Job, ended: threading.Event) -> None:
    """A user's code may never return, and then cannot notice that its run was cancelled. Only ending the
    process stops it. The parent starts another worker."""
    run = store.get_anyones(job.id)
    while (now := store.queue.get(job.id)) and now.started == job.started:
        if ended.wait(0.3):
            return
    if not ended.wait(HANG_SECONDS):
        store.disk.remove_if_unused(job.id, *([run.graph_fingerprint] if run else []))
        os._exit(0)


def _end_with(parent: str) -> None:
    """A parent that is killed cannot end its workers, so each one watches for that."""
    while is_alive(parent):
        time.sleep(0.3)
    os._exit(0)


if __name__ == "__main__":
    plugins.receive(sys.stdin.buffer.read())
    main(**json.loads(sys.argv[1]))

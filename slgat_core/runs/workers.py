"""Starts worker processes, replaces those that die, and ends them all."""

import atexit
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from slgat_core import files, memory
from slgat_core.errors import InputError, LabError
from slgat_core.models import plugins
from slgat_core.runs.queue import Lane, process_name
from slgat_core.runs.store import Store

WATCH_SECONDS = 0.5
RESTART_SECONDS = 2.0  # from one start to the next, for a worker that dies at once
NICENESS = {"train": 10, "analysis": 5, "umap": 12}  # a click always comes first
WORKER_BYTES = 400 * 10**6  # Python, torch and a graph, before a run starts
VISITOR = "workers"  # in whose name a process queues what it cannot compute itself
log = logging.getLogger(__name__)
own_lane: Lane | None = None  # set in a worker process
served: list[tuple[Path, Lane]] = []  # the store and lane of each worker that this process knows of


def cores() -> int:
    """Those that this process may use. In a container or on a cluster, the machine may have more."""
    import joblib

    return joblib.cpu_count()


def affordable(wanted: int, run_bytes: int = 0) -> int:
    """How many of the `wanted` workers fit in memory if each run takes `run_bytes`. At least one."""
    return max(1, min(wanted, memory.available_bytes() // (WORKER_BYTES + run_bytes)))


def can_do(lane: Lane) -> bool:
    """Whether this process may do a lane's work. UMAP and torch can crash in one process, so only the UMAP
    worker does UMAP, and it does nothing else."""
    return (lane == "umap") == (own_lane == "umap")


def ensure(lane: Lane) -> None:
    """Starts a worker for a lane, unless this process knows of one. It ends when this process does."""
    if (files.home(), lane) not in served:
        atexit.register(Workers([lane]).__enter__().__exit__)


class Workers:
    """`with Workers(["train", "train"]): ...` runs a worker for each of the `lanes` during the block.
    Given the name of a `command`, they take only the jobs that it waits for."""

    def __init__(self, lanes: Sequence[Lane], command: str = "") -> None:
        if unknown := set(lanes) - NICENESS.keys():
            raise InputError(f"There is no lane {unknown.pop()!r}. Choose from {', '.join(NICENESS)}.")
        self._lanes, self._command = lanes, command
        self._store = Store()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self.processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        served.extend((self._store.home, lane) for lane in self._lanes)
        self.processes = [self._start(lane) for lane in self._lanes]
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self._lanes:
            served.remove((self._store.home, lane))
        self._stopping.set()
        self._watcher.join()
        for process in self.processes:
            process.kill()  # safe at any moment: every write is atomic
        for process in self.processes:
            process.wait()
        with suppress(LabError):  # then the next start recovers them
            for job in self._store.queue.orphans():
                self._store.queue.hand_back(job)

    def _watch(self) -> None:
        started, deaths = [time.monotonic()] * len(self._lanes), [0] * len(self._lanes)
        while True:
            try:
                for k, lane in enumerate(self._lanes):
                    status = self.processes[k].poll()
                    if status is not None and time.monotonic() > started[k] + RESTART_SECONDS:
                        log.warning("A %s worker stopped (status %s). Starting another.", lane, status)
                        started[k], deaths[k] = time.monotonic(), deaths[k] + 1
                        # If warming up is what kills it, a job must meet that, fail, and say so.
                        self.processes[k] = self._start(lane, warm=deaths[k] < 2)
                self._store.recover()
            except (LabError, OSError) as error:  # a full disk, say: keep watching until it passes
                log.warning("Could not look after the workers: %s", error)
            if self._stopping.wait(WATCH_SECONDS):
                return

    def _start(self, lane: Lane, warm: bool = True) -> subprocess.Popen[bytes]:
        # Not multiprocessing, which would run the app's script again in the child.
        orders = {
            "lane": lane,
            "parent": process_name(os.getpid()),
            "command": self._command,
            "others": [other for home, other in served if home == self._store.home],
            "warm": warm,
        }
        command = [sys.executable, "-P", "-m", "slgat_core.jobs.worker", json.dumps(orders)]
        search_path = [
            str(Path(__file__).parents[2]),
            *filter(None, [os.environ.get("PYTHONPATH")]),
        ]
        environment = {
            "NUMBA_CACHE_DIR": str(self._store.home / "cache" / "numba"),
            **os.environ,
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"),
            "MALLOC_ARENA_MAX": "1",  # as in training/machine.py, but before any thread starts
            "PYTHONPATH": os.pathsep.join(search_path),
            "SLGAT_HOME": str(self._store.home),
        }
        with tempfile.TemporaryFile() as code:  # the user's models reach it from here, never from the store
            code.write(plugins.pack())
            code.seek(0)
            process = subprocess.Popen(command, env=environment, stdin=code, stdout=subprocess.DEVNULL)
        with suppress(psutil.Error):
            worker = psutil.Process(process.pid)
            if sys.platform == "win32":
                worker.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                worker.nice(max(worker.nice(), NICENESS[lane]))
        return process

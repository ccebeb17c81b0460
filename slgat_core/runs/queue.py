"""The queue of jobs. People take turns, and a job that many ask for is done once."""

import json
import math
import os
import time
import uuid
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import psutil

from slgat_core.runs.database import Database

# Each lane has workers of its own, so a short job never waits for a run.
Lane = Literal["train", "analysis", "umap"]
LOOK_AHEAD = 16  # places in the line among which a comparison's runs may be reordered
INTERRUPTED = "Its worker stopped without warning, perhaps for lack of memory"

# Each person's first job comes before anyone's second; whoever was served longest ago goes first.
_IN_TURN = """
    SELECT job FROM (
        SELECT job, visitor, jobs.rowid AS arrived,
            ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY rank, waiters.rowid) AS turn
        FROM jobs JOIN waiters ON job = id WHERE state = 'queued' AND lane = ?1
    ) LEFT JOIN (SELECT visitor, served FROM turns WHERE lane = ?1) USING (visitor)
    GROUP BY job ORDER BY MIN(turn * 1e10 + COALESCE(served, 0)), arrived"""
_UNWANTED = "NOT EXISTS (SELECT 1 FROM waiters WHERE job = id)"


class Cancelled(Exception):
    """Nobody is waiting for this job any more."""


@dataclass(frozen=True)
class Job:
    id: str
    lane: Lane
    kind: str
    payload: dict[str, Any]
    title: str
    state: Literal["queued", "running", "failed"]
    progress: float
    worker: str | None  # its process, as `process_name` gives it
    parent: str | None  # the app or command that started that process
    started: float | None
    attempts: int
    error: str  # why it failed, or why it had to start again

    @property
    def failed(self) -> bool:
        return self.state == "failed"

    @property
    def pre_training(self) -> str | None:
        """A run in a comparison has a key here, which is equal for runs that can share their pre-training."""
        return self.payload.get("pre-training")

    @property
    def seconds_left(self) -> float | None:
        if self.state != "running" or self.started is None or self.progress < 0.02:
            return None
        return (time.time() - self.started) * (1 - self.progress) / self.progress


@dataclass(frozen=True)
class Status:
    """How the work on a run or a call stands. If it is neither busy nor failed, nobody waits for it."""

    busy: bool = False  # queued or running
    failed: bool = False
    error: str = ""
    progress: float = 0.0


class Queue:
    """With a `command`, as `new_command` names one, jobs are asked for in that command's name."""

    def __init__(self, database: Database, command: str = "") -> None:
        self._db, self.command = database, command

    def submit(
        self,
        visitor: str,
        job_id: str,
        lane: Lane,
        kind: str,
        payload: dict[str, Any],
        title: str,
        rank: int = 0,
    ) -> None:
        """Queues a job, unless it is there, and makes `visitor` wait for it.

        `job_id`, `lane`, `kind`, `payload` and `title` become the fields of its `Job`. Among one visitor's
        jobs, the lowest `rank` goes first. A failed job stays failed until `retry`.
        """
        with self._db.transaction():
            self._db.query(
                "INSERT OR IGNORE INTO jobs (id, lane, kind, payload, title) VALUES (?, ?, ?, ?, ?)",
                *(job_id, lane, kind, json.dumps(payload), title),
            )
            self.join(visitor, job_id, rank)

    def join(self, visitor: str, job_id: str, rank: int = 0) -> None:
        """Makes `visitor` wait for the job `job_id`, if there is one. `rank` is as in `submit`."""
        self._db.change(
            """INSERT INTO waiters SELECT ?, id, ?, ? FROM jobs WHERE id = ?
            ON CONFLICT (visitor, job, command) DO UPDATE SET rank = MIN(rank, excluded.rank)""",
            *(visitor, rank, self.command, job_id),
        )

    def get(self, job_id: str) -> Job | None:
        """The job with this id, unless it has succeeded or was cancelled."""
        return next(iter(self._jobs("id = ?", job_id)), None)

    def status(self, job_id: str) -> Status:
        """How the job with this id stands."""
        job = self.get(job_id)
        return Status(not job.failed, job.failed, job.error, job.progress) if job else Status()

    def wait(self, job_ids: Collection[str], seconds: float = math.inf) -> list[str]:
        """Waits until any of the jobs has ended, but at most `seconds`. Returns those that have ended."""
        end = time.monotonic() + seconds
        while not (ended := [job for job in job_ids if not self.status(job).busy]) and time.monotonic() < end:
            time.sleep(0.02 if len(job_ids) == 1 else 0.1)
        return ended

    def of(self, visitor: str, lane: Lane = "train") -> list[Job]:
        """The jobs in a lane that a visitor waits for, the oldest first."""
        return self._jobs("lane = ? AND id IN (SELECT job FROM waiters WHERE visitor = ?)", lane, visitor)

    def places(self, lane: Lane = "train") -> dict[str, int]:
        """The place of each queued job in the line of `lane`, from 1."""
        return {row["job"]: place for place, row in enumerate(self._db.query(_IN_TURN, lane), 1)}

    def leave(self, visitor: str, job_id: str) -> None:
        """Ends the wait of `visitor` for `job_id`. The job stops too, unless someone else waits for it."""
        with self._db.transaction():
            self._db.query("DELETE FROM waiters WHERE visitor = ? AND job = ?", visitor, job_id)
            self._db.query(f"DELETE FROM jobs WHERE id = ? AND {_UNWANTED}", job_id)

    def leave_calls(self, visitor: str) -> list[str]:
        """Stops a visitor's waits for background functions, and returns the ids of the jobs that ended."""
        calls = self._jobs("kind = 'function' AND id IN (SELECT job FROM waiters WHERE visitor = ?)", visitor)
        for job in calls:
            self.leave(visitor, job.id)
        return [job.id for job in calls if self.get(job.id) is None]

    def is_waiting(self, command: str) -> bool:
        """Whether a command waits for any job."""
        return bool(self._db.query("SELECT 1 FROM waiters WHERE command = ? LIMIT 1", command))

    def ended_commands(self) -> list[str]:
        """The commands that wait for a job, though their process has ended."""
        rows = self._db.query("SELECT DISTINCT command FROM waiters WHERE command != ''")
        return [command for (command,) in rows if not is_alive(command)]

    def withdraw(self, command: str) -> list[tuple[str, str]]:
        """Ends all of a command's waits. Returns each visitor and job that this leaves with no wait."""
        with self._db.transaction():
            ended = self._db.query(
                "SELECT visitor, job FROM waiters GROUP BY visitor, job HAVING MIN(command = ?)", command
            )
            self._db.query("DELETE FROM waiters WHERE command = ?", command)
            self._db.query(f"DELETE FROM jobs WHERE {_UNWANTED}")
        return [(row["visitor"], row["job"]) for row in ended]

    def restart(self, job_id: str, payload: dict[str, Any]) -> None:
        """Queues a job again, with another payload. A worker that is on it stops at its next report."""
        self._db.change(
            "UPDATE jobs SET payload = ?, state = 'queued', progress = 0, attempts = 0 WHERE id = ?",
            *(json.dumps(payload), job_id),
        )

    def retry(self, job_id: str) -> None:
        """Queues a job again if it has failed."""
        self._db.change(
            """UPDATE jobs SET state = 'queued', progress = 0, attempts = 0, error = ''
            WHERE id = ? AND state = 'failed'""",
            job_id,
        )

    # What a worker does.

    def take_next(
        self,
        lane: Lane,
        parent: str = "",
        accepts: Callable[[Job], bool] = lambda job: True,
        pre_trained: Collection[str] = (),
    ) -> Job | None:
        """Takes the first job in `lane` that the worker `accepts`.

        `parent` is as in `take`. In a command, only jobs that it waits for are taken. `pre_trained` has the
        keys of the pre-training that the worker has at hand.
        """
        while self._db.query("SELECT 1 FROM jobs WHERE state = 'queued' AND lane = ? LIMIT 1", lane):
            asked = {
                job for (job,) in self._db.query("SELECT job FROM waiters WHERE command = ?", self.command)
            }
            jobs = (self.get(job_id) for job_id in self.places(lane) if job_id in asked or not self.command)
            line = (job for job in jobs if job and accepts(job))
            if (job := next(line, None)) is None:
                break
            if job.pre_training:
                job = self._least_work(job, islice(line, LOOK_AHEAD), pre_trained)
            if taken := self.take(job.id, parent):
                return taken
        return None

    def _least_work(self, first: Job, following: Iterable[Job], pre_trained: Collection[str]) -> Job:
        """Reorders the runs of one comparison, so that those that share a pre-training go to one worker."""

        def waiters(job: Job) -> set[str]:
            return {name for (name,) in self._db.query("SELECT visitor FROM waiters WHERE job = ?", job.id)}

        whose, elsewhere = waiters(first), {job.pre_training for job in self._jobs("state = 'running'")}
        theirs = [first, *(job for job in following if job.pre_training and waiters(job) == whose)]
        return min(
            theirs, key=lambda job: (job.pre_training not in pre_trained, job.pre_training in elsewhere)
        )

    def take(self, job_id: str, parent: str = "") -> Job | None:
        """Returns the job if it was still queued; it is then this process's. A worker names its `parent`."""
        me = process_name(os.getpid())
        with self._db.transaction():
            if not self._db.change(
                """UPDATE jobs SET state = 'running', worker = ?, parent = ?, started = ?,
                attempts = attempts + 1 WHERE id = ? AND state = 'queued'""",
                *(me, parent or me, time.time(), job_id),
            ):
                return None
            self._db.query(
                """INSERT OR REPLACE INTO turns SELECT visitor, lane, started
                FROM jobs JOIN waiters ON job = id WHERE id = ?""",
                job_id,
            )
            return self.get(job_id)

    def report(self, job: Job, progress: float) -> None:
        """Records the `progress` of `job`, from 0 to 1. Raises Cancelled if it is no longer wanted."""
        if not self._change(job, "UPDATE jobs SET progress = ?3", progress):
            raise Cancelled

    def succeed(self, job: Job) -> bool:
        """Takes a finished job off the queue. Returns False if it had been cancelled."""
        return self._change(job, "DELETE FROM jobs")

    def fail(self, job: Job, cause: str) -> None:
        """Keeps a job in the queue as failed, with the `cause` that people will read."""
        self._change(job, "UPDATE jobs SET state = 'failed', error = ?3", cause)

    def hand_back(self, job: Job) -> None:
        """Its worker was asked to stop, which is not held against the job."""
        self._change(job, "UPDATE jobs SET state = 'queued', progress = 0, attempts = attempts - 1")

    def orphans(self) -> list[Job]:
        """The running jobs whose worker has died."""
        return [job for job in self._jobs("state = 'running'") if not is_alive(job.worker or "")]

    def recover(self) -> None:
        """A job whose worker has died starts again, once; but always if its app or command was ended."""
        for job in self.orphans():
            if job.parent and not is_alive(job.parent):
                self.hand_back(job)
            elif job.attempts > 1:
                self.fail(job, f"{INTERRUPTED}, and did so again.")
            else:
                cause = f"{INTERRUPTED}, so it starts again."
                self._change(job, "UPDATE jobs SET state = 'queued', progress = 0, error = ?3", cause)

    def _change(self, job: Job, statement: str, *values: object) -> bool:
        """Only while this attempt still holds the job."""
        still_held = "WHERE id = ?1 AND started = ?2 AND state = 'running'"
        return self._db.change(f"{statement} {still_held}", job.id, job.started, *values) > 0

    def _jobs(self, where: str, *values: object) -> list[Job]:
        rows = self._db.query(f"SELECT * FROM jobs WHERE {where} ORDER BY rowid", *values)
        return [Job(**dict(row) | {"payload": json.loads(row["payload"])}) for row in rows]


def process_name(pid: int) -> str:
    """`pid` with its process's starting time. The system reuses the number, but never the pair."""
    return f"{pid} {psutil.Process(pid).create_time()}"


def new_command() -> str:
    """A name for one command or Python call of this process, which `is_alive` understands."""
    return f"{process_name(os.getpid())} {uuid.uuid4().hex}"


def is_alive(name: str) -> bool:
    """Whether the process that `process_name` or `new_command` named is still running."""
    pid, born, *_ = name.split()
    try:
        process = psutil.Process(int(pid))
        # Starting times shift a little when the clock is set.
        return abs(process.create_time() - float(born)) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False

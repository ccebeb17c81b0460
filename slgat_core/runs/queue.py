"""The queue of jobs. People take turns, and a job that many ask for is done once."""

import json
import os
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import psutil

from slgat_core.runs.database import Database

Lane = Literal["train", "chores", "umap"]  # each has workers of its own, so a short job never waits for a run
INTERRUPTED = "Its worker stopped without warning, perhaps for lack of memory"

# Each person's first job comes before anyone's second; whoever was served longest ago goes first.
_IN_TURN = """
    SELECT job FROM (
        SELECT job, visitor, jobs.rowid AS arrived,
            ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY rank, waiters.rowid) AS turn
        FROM jobs JOIN waiters ON job = id WHERE state = 'queued' AND lane = ?1
    ) LEFT JOIN (SELECT visitor, served FROM turns WHERE lane = ?1) USING (visitor)
    GROUP BY job ORDER BY MIN(turn * 1e10 + COALESCE(served, 0)), arrived"""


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
    worker: str | None
    started: float | None
    attempts: int
    error: str  # why it failed, or why it had to start again

    @property
    def failed(self) -> bool:
        return self.state == "failed"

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
    def __init__(self, database: Database) -> None:
        self._db = database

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
        """Among one person's jobs, the lowest rank goes first. A failed job stays failed until `retry`."""
        with self._db.transaction():
            self._db.query(
                "INSERT OR IGNORE INTO jobs (id, lane, kind, payload, title) VALUES (?, ?, ?, ?, ?)",
                *(job_id, lane, kind, json.dumps(payload), title),
            )
            self.join(visitor, job_id, rank)

    def join(self, visitor: str, job_id: str, rank: int = 0) -> None:
        """Wait for a job, if there is one."""
        self._db.change(
            """INSERT INTO waiters SELECT ?, id, ? FROM jobs WHERE id = ?
            ON CONFLICT DO UPDATE SET rank = MIN(rank, excluded.rank)""",
            *(visitor, rank, job_id),
        )

    def get(self, job_id: str) -> Job | None:
        return next(iter(self._jobs("id = ?", job_id)), None)

    def status(self, job_id: str) -> Status:
        """How the job with this id stands."""
        job = self.get(job_id)
        return Status(not job.failed, job.failed, job.error, job.progress) if job else Status()

    def wait(self, job_ids: Collection[str], seconds: float) -> list[str]:
        """Waits until any of the jobs has ended, but at most `seconds`. Returns those that have ended."""
        end = time.monotonic() + seconds
        while not (ended := [job for job in job_ids if not self.status(job).busy]) and time.monotonic() < end:
            time.sleep(0.02)
        return ended

    def of(self, visitor: str, lane: Lane = "train") -> list[Job]:
        return self._jobs("lane = ? AND id IN (SELECT job FROM waiters WHERE visitor = ?)", lane, visitor)

    def places(self, lane: Lane = "train") -> dict[str, int]:
        """Each queued job's place in the line, from 1."""
        return {row["job"]: place for place, row in enumerate(self._db.query(_IN_TURN, lane), 1)}

    def leave(self, visitor: str, job_id: str) -> None:
        """Stop waiting. The job stops too, unless someone else still waits for it."""
        with self._db.transaction():
            self._db.query("DELETE FROM waiters WHERE visitor = ? AND job = ?", visitor, job_id)
            self._db.query(
                "DELETE FROM jobs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM waiters WHERE job = ?1)", job_id
            )

    def retry(self, job_id: str) -> None:
        self._db.change(
            """UPDATE jobs SET state = 'queued', progress = 0, attempts = 0, error = ''
            WHERE id = ? AND state = 'failed'""",
            job_id,
        )

    # What a worker does.

    def take_next(self, lane: Lane) -> Job | None:
        if not self._db.query("SELECT 1 FROM jobs WHERE state = 'queued' AND lane = ? LIMIT 1", lane):
            return None
        with self._db.transaction():
            first = self._db.query(f"{_IN_TURN} LIMIT 1", lane)
            return self.take(first[0]["job"]) if first else None

    def take(self, job_id: str) -> Job | None:
        """The job, if it was still queued; it is then this process's."""
        with self._db.transaction():
            taken = self._db.query(
                """UPDATE jobs SET state = 'running', worker = ?, started = ?, attempts = attempts + 1
                WHERE id = ? AND state = 'queued' RETURNING lane""",
                *(process_name(os.getpid()), time.time(), job_id),
            )
            if not taken:
                return None
            self._db.query(
                "INSERT OR REPLACE INTO turns SELECT visitor, ?, ? FROM waiters WHERE job = ?",
                *(taken[0]["lane"], time.time(), job_id),
            )
            return self.get(job_id)

    def report(self, job: Job, progress: float) -> None:
        if not self._change(job, "UPDATE jobs SET progress = ?3", progress):
            raise Cancelled

    def succeed(self, job: Job) -> None:
        self._change(job, "DELETE FROM jobs")

    def fail(self, job: Job, cause: str) -> None:
        self._change(job, "UPDATE jobs SET state = 'failed', error = ?3", cause)

    def hand_back(self, job: Job) -> None:
        """Its worker was asked to stop, which is not held against the job."""
        self._change(job, "UPDATE jobs SET state = 'queued', progress = 0, attempts = attempts - 1")

    def orphans(self) -> list[Job]:
        return [job for job in self._jobs("state = 'running'") if not is_alive(job.worker or "")]

    def recover(self) -> None:
        """A job whose worker has died starts again, once."""
        for job in self.orphans():
            if job.attempts > 1:
                self.fail(job, f"{INTERRUPTED}, and did so again.")
            else:
                cause = f"{INTERRUPTED}, so it starts again."
                self._change(job, "UPDATE jobs SET state = 'queued', progress = 0, error = ?3", cause)

    def _change(self, job: Job, statement: str, *values: object) -> bool:
        """Only while this attempt still holds the job."""
        still_held = "WHERE id = ?1 AND started = ?2 AND state = 'running' RETURNING id"
        return bool(self._db.change(f"{statement} {still_held}", job.id, job.started, *values))

    def _jobs(self, where: str, *values: object) -> list[Job]:
        rows = self._db.query(f"SELECT * FROM jobs WHERE {where} ORDER BY rowid", *values)
        return [Job(**dict(row) | {"payload": json.loads(row["payload"])}) for row in rows]


def process_name(pid: int) -> str:
    """The system reuses a process's number, but not together with its time of birth."""
    return f"{pid} {psutil.Process(pid).create_time()}"


def is_alive(name: str) -> bool:
    pid, born = name.split()
    try:
        process = psutil.Process(int(pid))
        # Times of birth shift a little when the clock is set.
        return abs(process.create_time() - float(born)) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False

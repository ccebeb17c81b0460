"""Runs and uploads, as one visitor sees them."""

import json
import shutil
import sqlite3
import time
from dataclasses import asdict
from functools import cache
from typing import Protocol

from slgat_core import files, memory
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset, load_dataset
from slgat_core.errors import InputError, LabError
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.settings import Settings
from slgat_core.runs.database import Database
from slgat_core.runs.queue import Job, Queue, Status
from slgat_core.runs.record import Folder, Result, Run, Summary
from slgat_core.runs.spec import RunSpec, settings_of

LOCAL = "local"  # the one visitor of the CLI, of Python, and of an app that is not shared
_SIDE_BY_SIDE = {"gcn": 0, "gat": 1}
_database = cache(Database)


class Work(Protocol):
    """A run, or a call of a background function."""

    @property
    def id(self) -> str: ...


class Store:
    def __init__(self, visitor: str = LOCAL) -> None:
        self.visitor = visitor
        self.home = files.home()
        self.db = _database(self.home / "store.sqlite")
        self.queue = Queue(self.db)

    # Finding runs.

    def dataset(self, spec: RunSpec) -> Dataset:
        self.check_graph(spec.graph)
        return load_dataset(spec.data)

    def find(self, spec: RunSpec) -> Run | None:
        """The run of a spec, if anyone has asked for it."""
        if not catalogue.is_ready(spec.graph):
            return None
        return self.get(spec.run_id(self.dataset(spec)))

    def get(self, run_id: str) -> Run | None:
        run = self.get_anyones(run_id)
        return run if run and self.may_use(run.spec.graph) else None

    def get_anyones(self, run_id: str) -> Run | None:
        """For workers, who serve everyone."""
        return next(iter(self._runs("id = ?2", run_id)), None)

    def runs(self, sweeps: bool = True) -> list[Run]:
        """This visitor's, the newest first. Without `sweeps`, only those with checkpoints, or soon to be."""
        with_checkpoints = "(recorded OR id IN (SELECT id FROM jobs))"
        return self._runs(f"visitor IS NOT NULL AND (?2 OR {with_checkpoints}) ORDER BY added DESC", sweeps)

    def beside(self, spec: RunSpec) -> list[Run]:
        """The runs with checkpoints on the same data and seed, GCN first: what a page sets side by side.
        They are adopted, since this visitor is now using them."""
        if not catalogue.is_ready(spec.graph):
            return []
        dataset = self.dataset(spec)
        mine = [
            run
            for run in self.runs(sweeps=False)
            if (run.spec.graph, run.spec.seed) == (spec.graph, spec.seed)
        ]
        usual = [self.get(spec.changed(model=model).run_id(dataset)) for model in NETWORKS]
        runs = {run.id: run for run in usual if run and (run.recorded or self.queue.get(run.id))}
        for run_id in runs:
            self.adopt(run_id)
        runs |= {run.id: run for run in mine if run.spec.run_id(dataset) == run.id}
        return sorted(runs.values(), key=lambda run: (_SIDE_BY_SIDE.get(run.spec.model, 2), run.spec.title))

    def job_of(self, run: Run) -> Job | None:
        return self.queue.get(_job_id(run.id, True)) or self.queue.get(_job_id(run.id, False))

    def status(self, work: Work | None) -> Status:
        """How the work on a run, or on a call of a background function, stands."""
        job = self.job_of(work) if isinstance(work, Run) else work
        return self.queue.status(job.id) if job else Status()

    def is_training(self, run: Run | None) -> bool:
        """Queued or running; a job that has failed is neither."""
        return run is not None and (job := self.job_of(run)) is not None and job.state != "failed"

    # Asking for runs.

    def submit(self, spec: RunSpec, record: bool = True, queue: bool = True) -> Run:
        """Put a run in this visitor's list, and queue it unless it is done. In a sweep, `record` is False:
        the run keeps no checkpoints and waits behind single runs. Without `queue`, the caller trains it."""
        record = record and bool(settings_of(spec.model))  # a baseline has no checkpoints
        dataset = self.dataset(spec)
        run_id = spec.run_id(dataset)
        stored = spec.model_dump_json(exclude=set(Settings.model_fields) - set(settings_of(spec.model)))
        with self.db.transaction():
            self.db.query(
                "INSERT OR IGNORE INTO runs (id, spec, graph) VALUES (?, ?, ?)",
                run_id,
                stored,
                dataset.graph.fingerprint,
            )
            self.adopt(run_id)
            [run] = self._runs("id = ?2", run_id)
            if queue and not (run.recorded if record else run.summary):
                record = record or self.queue.get(run_id) is not None
                payload = {"run": run_id, "record": record}
                title = f"{spec.title} on {dataset.graph.title}, seed {spec.seed}"
                self.queue.submit(
                    self.visitor, _job_id(run_id, record), "train", "run", payload, title, 1 - record
                )
                self.queue.retry(_job_id(run_id, record))
        return run

    def prepare(self, run: Run, dataset: Dataset) -> None:
        """A run keeps its own data, so that it stays readable whatever becomes of the source."""
        catalogue.keep(dataset.graph)
        run.folder.save_dataset(dataset)

    def finish(self, run: Run, result: Result, recorded: bool) -> None:
        """Files first: a run counts as finished only once all of it is on the disk."""
        run.folder.save_result(result)
        self.db.change(
            "UPDATE runs SET summary = ?, recorded = MAX(recorded, ?) WHERE id = ?",
            *(json.dumps(asdict(result.summary)), recorded, run.id),
        )

    # Changing one's own list. Nobody else's is touched.

    def is_first_visit(self) -> bool:
        """True once."""
        if self.db.query("SELECT 1 FROM visitors WHERE visitor = ?", self.visitor):
            return False
        return bool(self.db.change("INSERT OR IGNORE INTO visitors VALUES (?) RETURNING 1", self.visitor))

    def adopt(self, run_id: str) -> None:
        """Put a run in this visitor's list. Nobody else can then cancel or delete it from under them."""
        if self.db.query("SELECT 1 FROM owners WHERE visitor = ? AND run = ?", self.visitor, run_id):
            return
        with self.db.transaction():
            if self.get(run_id):
                self.db.query(
                    "INSERT OR IGNORE INTO owners VALUES (?, ?, '', ?)", self.visitor, run_id, time.time()
                )
                self.queue.join(self.visitor, run_id)

    def rename(self, run_id: str, name: str) -> None:
        name = " ".join(name.split())[:80]
        self.db.change("UPDATE owners SET name = ? WHERE visitor = ? AND run = ?", name, self.visitor, run_id)

    def cancel(self, run_id: str) -> None:
        """Stop waiting for a run. What had already finished stays, and so does what others wait for."""
        with self.db.transaction():
            for record in (True, False):
                self.queue.leave(self.visitor, _job_id(run_id, record))
            if not self.queue.get(run_id):  # else the page that shows it would adopt it again at once
                self._disown("run IN (SELECT id FROM runs WHERE id = ?2 AND summary IS NULL)", run_id)

    def delete(self, run_id: str) -> None:
        with self.db.transaction():
            self.cancel(run_id)
            self._disown("run = ?2", run_id)

    def start_again(self, run: Run) -> None:
        """For a run whose files are damaged: the same spec writes the same files anew."""
        memory.forget_all()
        dataset = self.dataset(run.spec)
        if run.spec.run_id(dataset) != run.id:
            raise LabError("Another version of SLGAT Lab trained this run. Delete it, and ask for it anew.")
        if files.is_damaged(graph := catalogue.stored_path(run.graph_fingerprint)):
            dataset.graph.save(graph)
        with self.db.transaction():
            current = self.get(run.id)
            if current and current.summary and current.is_damaged():  # not if another was quicker
                self.db.query("UPDATE runs SET summary = NULL, recorded = 0 WHERE id = ?", run.id)
                shutil.rmtree(run.folder.path, ignore_errors=True)
            self.submit(run.spec)

    def _disown(self, where: str, run_id: str) -> None:
        self.db.query(f"DELETE FROM owners WHERE visitor = ?1 AND {where}", self.visitor, run_id)
        unowned = "id = ?1 AND NOT EXISTS (SELECT 1 FROM owners WHERE run = ?1)"
        for row in self.db.query(f"DELETE FROM runs WHERE {unowned} RETURNING graph", run_id):
            self.tidy(run_id, row["graph"])

    def tidy(self, run_id: str | None, graph_fingerprint: str) -> None:
        """Remove a run's files and its graph, if nothing refers to them any more."""
        with self.db.transaction():
            if run_id and not self.db.query("SELECT 1 FROM runs WHERE id = ?", run_id):
                shutil.rmtree(self._folder(run_id).path, ignore_errors=True)
            users = "SELECT 1 FROM runs WHERE graph = ? UNION SELECT 1 FROM uploads WHERE graph = ?"
            if not self.db.query(users, graph_fingerprint, catalogue.OWN + graph_fingerprint):
                catalogue.stored_path(graph_fingerprint).unlink(missing_ok=True)

    # People's own graphs.

    def add_upload(self, name: str, title: str) -> None:
        """`name` is what `catalogue.keep` gave."""
        self.db.change("INSERT OR IGNORE INTO uploads VALUES (?, ?, ?)", self.visitor, name, title)

    def rename_upload(self, name: str, title: str) -> None:
        if title := " ".join(title.split())[:80]:
            self.db.change(
                "UPDATE uploads SET title = ? WHERE visitor = ? AND graph = ?", title, self.visitor, name
            )

    def uploads(self) -> dict[str, str]:
        """Name to title."""
        rows = self.db.query(
            "SELECT graph, title FROM uploads WHERE visitor = ? ORDER BY rowid", self.visitor
        )
        return {row["graph"]: row["title"] for row in rows}

    def may_use(self, graph: str) -> bool:
        return graph in catalogue.GRAPHS or graph in self.uploads()

    def check_graph(self, graph: str) -> None:
        if not self.may_use(graph):
            raise InputError(catalogue.NOT_HERE)

    def delete_upload(self, name: str) -> None:
        """The graph, and this visitor's runs on it."""
        with self.db.transaction():
            for run in self._runs("visitor IS NOT NULL AND json_extract(spec, '$.graph') = ?2", name):
                self.delete(run.id)
            if self.db.query(
                "DELETE FROM uploads WHERE visitor = ? AND graph = ? RETURNING 1", self.visitor, name
            ):
                self.tidy(None, name.removeprefix(catalogue.OWN))

    def bytes_used(self) -> int:
        """By this visitor's runs and uploads."""
        return sum(self.sizes().values())

    def sizes(self) -> dict[str, int]:
        """The bytes of each of this visitor's runs, by id, and uploads, by name."""
        rows = self.db.query("SELECT run FROM owners WHERE visitor = ?", self.visitor)
        paths = {row["run"]: self._folder(row["run"]).path for row in rows}
        paths |= {name: catalogue.stored_path(name.removeprefix(catalogue.OWN)) for name in self.uploads()}
        return {name: files.size_of(path) for name, path in paths.items()}

    def _folder(self, run_id: str) -> Folder:
        return Folder(self.home / "runs" / run_id)

    def _runs(self, where: str, *values: object) -> list[Run]:
        joined = "runs LEFT JOIN owners ON run = id AND visitor = ?1"
        return [
            self._run(row)
            for row in self.db.query(f"SELECT * FROM {joined} WHERE {where}", self.visitor, *values)
        ]

    def _run(self, row: sqlite3.Row) -> Run:
        summary = Summary(**json.loads(row["summary"])) if row["summary"] else None
        spec = RunSpec.model_validate_json(row["spec"])
        return Run(
            row["id"],
            self._folder(row["id"]),
            spec,
            row["graph"],
            summary,
            bool(row["recorded"]),
            row["name"] or "",
        )


def _job_id(run_id: str, record: bool) -> str:
    return run_id if record else f"{run_id}-summary"

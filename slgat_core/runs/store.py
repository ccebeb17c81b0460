"""The runs in the store, as one visitor sees them."""

import copy
import json
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache
from typing import Protocol, Self

from slgat_core import files, memory
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset, load_dataset
from slgat_core.errors import LabError
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.settings import Settings
from slgat_core.runs.database import Database
from slgat_core.runs.disk import Disk
from slgat_core.runs.graphs import Graphs
from slgat_core.runs.queue import Queue, Status, new_command
from slgat_core.runs.record import Result, Run, Summary
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.titles import tidied

LOCAL = "local"  # the one visitor of the CLI, of Python, and of an app that is not shared
_NOT_REMOVED = "id NOT IN (SELECT run FROM removed WHERE visitor = ?1)"
_database = cache(Database)


class Work(Protocol):
    """A run, or a call of a background function. Its id is its job's id too."""

    @property
    def id(self) -> str: ...


class Store:
    """Nothing that one visitor does here changes another's list."""

    def __init__(self, visitor: str = LOCAL) -> None:
        self.visitor = visitor
        self.home = files.home()
        self.db = _database(self.home / "store.sqlite")
        self.queue, self.graphs = Queue(self.db), Graphs(self.db, visitor)
        self.disk = Disk(self.db, self.home)

    @contextmanager
    def command(self) -> Iterator[Self]:
        """This store, for one command or Python call. What it queues is withdrawn when the block ends, or the
        process does, unless the app or another command waits for it too."""
        self.recover()
        mine = copy.copy(self)
        mine.queue = Queue(self.db, new_command())
        try:
            yield mine
        finally:
            self._withdraw(mine.queue.command)

    def recover(self) -> None:
        """Deals with the jobs of commands and workers that were killed."""
        for command in self.queue.ended_commands():
            self._withdraw(command)
        self.queue.recover()

    # Finding runs.

    def dataset(self, spec: RunSpec) -> Dataset:
        """The graph and split that `spec` asks for, if this visitor may use that graph."""
        self.graphs.check(spec.graph)
        return load_dataset(spec.data)

    def find(self, spec: RunSpec) -> Run | None:
        """The run of `spec`, as `get` gives it."""
        return self.get(spec.run_id(self.dataset(spec))) if catalogue.is_ready(spec.graph) else None

    def get(self, run_id: str) -> Run | None:
        """The run with this id, whoever asked for it. None if this visitor removed it, or may not see it."""
        run = next(iter(self._runs(f"id = ?2 AND {_NOT_REMOVED}", run_id)), None)
        return run if run and run.spec.graph in self.graphs else None

    def get_anyones(self, run_id: str) -> Run | None:
        """The run `run_id`, even if this visitor cannot see it. For workers, who serve everyone."""
        return next(iter(self._runs("id = ?2", run_id)), None)

    def runs(self, sweeps: bool = True) -> list[Run]:
        """This visitor's, the newest first. Without `sweeps`, only those with checkpoints, or soon to be."""
        with_checkpoints = "(recorded OR id IN (SELECT job FROM waiters WHERE rank = 0))"
        return self._runs(f"visitor IS NOT NULL AND (?2 OR {with_checkpoints}) ORDER BY added DESC", sweeps)

    def ids(self, compared: bool = False) -> list[str]:
        """The ids of this visitor's runs, even unreadable ones. With `compared`, of those in comparisons."""
        mine = "SELECT run FROM owners WHERE visitor = ? AND compared >= ? ORDER BY added DESC"
        return [row["run"] for row in self.db.query(mine, self.visitor, compared)]

    def beside(self, spec: RunSpec) -> list[Run]:
        """The runs with checkpoints on the data and seed of `spec`, GCN first: what a page sets side by side.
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
        runs = {run.id: run for run in usual if run and (run.recorded or self._will_record(run.id))}
        for run_id in runs:
            self.adopt(run_id)
        runs |= {run.id: run for run in mine if run.spec.run_id(dataset) == run.id}
        return sorted(runs.values(), key=lambda run: (run.spec.entry.order, run.spec.title))

    def status(self, work: Work | None) -> Status:
        """How the work on a run, or on a call of a background function, stands."""
        return self.queue.status(work.id) if work else Status()

    def was_cancelled(self, spec: RunSpec) -> bool:
        """Whether this visitor cancelled the run of `spec`, and has not asked for it since."""
        cancelled = "SELECT 1 FROM removed WHERE visitor = ? AND run = ? AND cancelled"
        return catalogue.is_ready(spec.graph) and bool(
            self.db.query(cancelled, self.visitor, spec.run_id(self.dataset(spec)))
        )

    # Asking for runs.

    def submit(self, spec: RunSpec, record: bool = True, queue: bool = True) -> Run:
        """Puts the run of `spec` in this visitor's list, queues it unless it is done, and returns it.

        Args:
            spec: What to train.
            record: False in a comparison: the run then keeps no checkpoints, and waits behind single runs.
            queue: False if the caller will train it.
        """
        dataset = self.dataset(spec)
        run_id = spec.run_id(dataset)
        stored = spec.model_dump_json(exclude=set(Settings.model_fields) - set(spec.entry.settings))
        with self.db.transaction():
            self.db.query(
                "INSERT OR IGNORE INTO runs (id, spec, graph) VALUES (?, ?, ?)",
                *(run_id, stored, dataset.graph.fingerprint),
            )
            if self.get_anyones(run_id) is None:  # its row cannot be read, so it starts again
                again = "UPDATE runs SET spec = ?, summary = NULL, recorded = 0 WHERE id = ?"
                self.db.query(again, stored, run_id)
            self.db.query("DELETE FROM removed WHERE visitor = ? AND run = ?", self.visitor, run_id)
            self._own(run_id, compared=not record)
            [run] = self._runs("id = ?2", run_id)
            record = record and spec.entry.is_network  # a baseline has no checkpoints
            if queue and not (run.recorded if record else run.summary):
                self._queue(run, record)
        return run

    def submit_all(self, specs: Sequence[RunSpec], record: bool = True) -> list[Run]:
        """Submits all the `specs` or, if one is refused, none. `record` is as in `submit`."""
        for spec in {spec.data: spec for spec in specs}.values():
            self.dataset(spec)  # slow the first time, so not while every other writer waits
        with self.db.transaction():
            runs = [self.submit(spec, record) for spec in specs]
            self.check_queue(record)
        return runs

    def check_queue(self, record: bool) -> None:
        """A store with caps raises an InputError here if too many runs, with `record` or without, wait."""

    def _queue(self, run: Run, record: bool) -> None:
        run.spec.require_code()
        payload = {"run": run.id, "record": record, "own code": run.spec.own_code}
        payload |= {} if record else {"pre-training": run.spec.pre_training_key}
        title = f"{run.spec.title} on {run.graph_title}, seed {run.spec.seed}"
        self.queue.submit(self.visitor, run.id, "train", "run", payload, title, rank=int(not record))
        if record and not self._will_record(run.id):  # a comparison asked first
            self.queue.restart(run.id, payload)
        self.queue.retry(run.id)

    def _will_record(self, run_id: str) -> bool:
        return (job := self.queue.get(run_id)) is not None and job.payload["record"]

    def finish(self, run: Run, result: Result, recorded: bool) -> None:
        """Stores a run's `result`, and whether its checkpoints were `recorded`. The files come first: a run
        counts as finished only once all of it is on the disk."""
        run.folder.save_result(result)
        self.db.change(
            "UPDATE runs SET summary = ?, recorded = MAX(recorded, ?) WHERE id = ?",
            *(json.dumps(asdict(result.summary)), recorded, run.id),
        )

    def start_again(self, run: Run) -> None:
        """For a run whose files are damaged: the same spec writes the same files anew."""
        memory.forget_all()
        dataset = self.dataset(run.spec)
        if run.spec.run_id(dataset) != run.id:
            raise LabError("Another version of SLGAT Lab trained this run. Delete it, and ask for it anew.")
        self.disk.keep_graph(run, dataset.graph, repair=True)
        with self.db.transaction():
            current = self.get(run.id)
            if current and current.summary and current.is_damaged():  # not if another was quicker
                self.db.query("UPDATE runs SET summary = NULL, recorded = 0 WHERE id = ?", run.id)
                shutil.rmtree(run.folder.path, ignore_errors=True)
            self.submit(run.spec)

    # Changing one's own list.

    def is_first_visit(self) -> bool:
        """True once for each visitor."""
        if self.db.query("SELECT 1 FROM visitors WHERE visitor = ?", self.visitor):
            return False
        return self.db.change("INSERT OR IGNORE INTO visitors VALUES (?)", self.visitor) > 0

    def adopt(self, run_id: str, compared: bool = False) -> None:
        """Puts a run that this visitor is looking at in their list, so that nobody else can cancel or delete
        it while they do. `compared` says that they see it in a comparison. One that they removed stays so."""
        mine = "SELECT compared FROM owners WHERE visitor = ? AND run = ?"
        if (row := self.db.query(mine, self.visitor, run_id)) and row[0]["compared"] >= compared:
            return
        with self.db.transaction():
            if run := self.get(run_id):
                self._own(run_id, compared)
                if not row and not (compared and run.summary):
                    self.queue.join(self.visitor, run_id, rank=int(compared or not self._will_record(run_id)))

    def keep_for_comparison(self, run_ids: Iterable[str]) -> None:
        """Adopts the runs of a comparison. It writes nothing if they have been adopted before."""
        if new := set(run_ids).difference(self.ids(compared=True)):
            with self.db.transaction():
                for run_id in sorted(new):
                    self.adopt(run_id, compared=True)

    def rename(self, run_id: str, name: str) -> None:
        """Names a run, for this visitor only. A blank gives it its description back."""
        named = "UPDATE owners SET name = ? WHERE visitor = ? AND run = ?"
        self.db.change(named, tidied(name), self.visitor, run_id)

    def cancel(self, run_id: str) -> None:
        """Stops waiting for a run, which is discarded unless it had finished or others wait for it."""
        with self.db.transaction():
            self.queue.leave(self.visitor, run_id)
            if self._is_unfinished(run_id):
                self._remove(run_id, cancelled=True)

    def delete(self, *run_ids: str) -> None:
        """Takes runs off this visitor's list. Each leaves the disk unless someone else has it."""
        with self.db.transaction():
            for run_id in run_ids:
                self.queue.leave(self.visitor, run_id)
                self._remove(run_id, cancelled=False)

    def delete_graph(self, name: str) -> None:
        """Deletes the own graph `name`, this visitor's runs on it, and all that was computed from them."""
        fingerprint = name.removeprefix(catalogue.OWN)
        with self.db.transaction():
            if name not in self.graphs.own():
                return
            self.delete(*(run.id for run in self.runs() if run.spec.graph == name))
            for (run_id,) in self.db.query("SELECT id FROM runs WHERE ? IN (graph, base)", fingerprint):
                if self.get_anyones(run_id) is None:  # its spec cannot be read
                    self.delete(run_id)
            for job_id in self.queue.leave_calls(self.visitor):  # pages ask again for those that they need
                self.disk.arguments_path(job_id).unlink(missing_ok=True)
            self.graphs.remove(name)
            self.disk.remove_if_unused(None, fingerprint)
            self.disk.remove_answers_about_absent_graphs()

    def bytes_used(self) -> int:
        """By this visitor's runs and graphs."""
        return sum(self.disk.sizes(self.visitor).values())

    def _own(self, run_id: str, compared: bool) -> None:
        self.db.query(
            """INSERT INTO owners VALUES (?, ?, '', ?, ?)
            ON CONFLICT (visitor, run) DO UPDATE SET compared = MAX(compared, excluded.compared)""",
            *(self.visitor, run_id, time.time(), compared),
        )

    def _is_unfinished(self, run_id: str) -> bool:
        return bool(self.db.query("SELECT 1 FROM runs WHERE id = ? AND summary IS NULL", run_id))

    def _remove(self, run_id: str, cancelled: bool) -> None:
        if self._disown(self.visitor, run_id):
            self.db.query("INSERT OR REPLACE INTO removed VALUES (?, ?, ?)", self.visitor, run_id, cancelled)

    def _disown(self, visitor: str, run_id: str) -> bool:
        """Returns whether the visitor had the run."""
        had = self.db.change("DELETE FROM owners WHERE visitor = ? AND run = ?", visitor, run_id) > 0
        unowned = "FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM owners WHERE run = ?1)"
        for row in self.db.query(f"SELECT graph, base {unowned}", run_id):
            self.db.query(f"DELETE {unowned}", run_id)
            self.disk.remove_if_unused(run_id, *row)
        return had

    def _withdraw(self, command: str) -> None:
        if self.queue.is_waiting(command):
            with self.db.transaction():
                for visitor, job_id in self.queue.withdraw(command):
                    if self._is_unfinished(job_id):
                        self._disown(visitor, job_id)

    def _runs(self, where: str, *values: object) -> list[Run]:
        """A row that cannot be read is left out, so that it affects no other run."""
        joined = "runs LEFT JOIN owners ON run = id AND visitor = ?1"
        rows, runs = self.db.query(f"SELECT * FROM {joined} WHERE {where}", self.visitor, *values), []
        titles = self.graphs.titles() if rows else {}
        for row in rows:
            with suppress(ValueError, TypeError, AttributeError):
                runs.append(self._run(row, titles))
        return runs

    def _run(self, row: sqlite3.Row, titles: dict[str, str]) -> Run:
        spec = RunSpec.model_validate_json(row["spec"])
        return Run(
            id=row["id"],
            folder=self.disk.folder(row["id"]),
            spec=spec,
            graph_fingerprint=row["graph"],
            summary=Summary(**json.loads(row["summary"])) if row["summary"] else None,
            recorded=bool(row["recorded"]),
            name=row["name"] or "",
            graph_title=titles.get(spec.graph, spec.graph),
        )

"""The files that runs and graphs take in the store: keeping them, counting them and removing them."""

import shutil
from pathlib import Path

from slgat_core import files
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset, load_graph_of
from slgat_core.data.graph import Graph
from slgat_core.runs.database import Database
from slgat_core.runs.record import Folder, Run

GRAPH_COPIES = "graph copies"  # in `Disk.sizes`: the graphs that runs keep, other than the visitor's uploads


class Disk:
    def __init__(self, database: Database, home: Path) -> None:
        self._db, self._home = database, home

    def folder(self, run_id: str) -> Folder:
        """Where the files of the run with this id are."""
        return Folder(self._home / "runs" / run_id)

    def arguments_path(self, job_id: str) -> Path:
        """Where the arrays among the arguments of the call `job_id` are kept until it has been done."""
        return self._home / "cache" / "arguments" / f"{job_id}.npz"

    def keep_data(self, run: Run, dataset: Dataset) -> list[str]:
        """Stores the `dataset` of `run`, so that it stays readable if its source changes.

        Returns what `keep_graph` does.
        """
        fingerprints = self.keep_graph(run, dataset.graph)
        run.folder.save_dataset(dataset)
        return fingerprints

    def keep_graph(self, run: Run, graph: Graph, repair: bool = False) -> list[str]:
        """Stores a run's graph. One with noise edges shares the features of the graph without them.
        With `repair`, a file that is there but damaged is written again. Returns the files' fingerprints."""
        copies: list[tuple[Graph, Graph | None]] = [(graph, None)]
        if run.spec.noise_edges:
            base = load_graph_of(run.spec.data.model_copy(update={"noise_edges": 0}))
            self._db.change("UPDATE runs SET base = ? WHERE graph = ?", base.fingerprint, graph.fingerprint)
            copies = [(base, None), (graph, base)]
        for stored, its_base in copies:
            path = catalogue.stored_path(stored.fingerprint)
            if not path.exists() or (repair and files.is_damaged(path)):
                stored.save(path, its_base)
        return [stored.fingerprint for stored, _ in copies]

    def remove_if_unused(self, run_id: str | None, *fingerprints: str | None) -> None:
        """Removes the files of a run and of some graphs, and all that was computed from them, unless a run
        or an upload in the store still needs them."""
        with self._db.transaction():
            if run_id and not self._db.query("SELECT 1 FROM runs WHERE id = ?", run_id):
                shutil.rmtree(self.folder(run_id).path, ignore_errors=True)
                for answer in self._answers.glob(f"*/{run_id}-*"):
                    answer.unlink(missing_ok=True)
            users = """SELECT 1 FROM runs WHERE ? IN (graph, base)
                UNION SELECT 1 FROM uploads WHERE graph = ?"""
            for fingerprint in filter(None, fingerprints):
                if not self._db.query(users, fingerprint, catalogue.OWN + fingerprint):
                    catalogue.stored_path(fingerprint).unlink(missing_ok=True)

    def remove_answers_about_absent_graphs(self) -> None:
        """Removes what was computed from own graphs that are not stored, their noisy copies included."""
        for folder in self._answers.glob(f"{catalogue.OWN}*"):
            if not catalogue.stored_path(folder.name.removeprefix(catalogue.OWN)).exists():
                shutil.rmtree(folder, ignore_errors=True)

    def sizes(self, visitor: str) -> dict[str, int]:
        """The bytes of each of a visitor's runs, by id; of each upload, by name; and of GRAPH_COPIES."""
        runs = self._db.query(
            "SELECT id, graph, base FROM runs JOIN owners ON run = id WHERE visitor = ?", visitor
        )
        sizes = {run["id"]: files.size_of(self.folder(run["id"]).path) for run in runs}
        copies = {run[column] for run in runs for column in ("graph", "base")} - {None}
        for (name,) in self._db.query("SELECT graph FROM uploads WHERE visitor = ?", visitor):
            copies.discard(fingerprint := name.removeprefix(catalogue.OWN))
            sizes[name] = files.size_of(catalogue.stored_path(fingerprint))
        if copies:
            sizes[GRAPH_COPIES] = sum(files.size_of(catalogue.stored_path(copy)) for copy in copies)
        return sizes

    @property
    def _answers(self) -> Path:
        return files.answers_folder("")

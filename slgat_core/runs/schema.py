"""The store's tables, and the migration from each older format. All of it runs on SQLite 3.34."""

import json
import sqlite3
from collections import defaultdict
from contextlib import suppress

import numpy as np

from slgat_core import files
from slgat_core.data.catalogue import OWN, stored_path
from slgat_core.errors import DamagedFileError
from slgat_core.runs.titles import unused_title

FORMAT = 2  # of these tables and of the array files; raise it, with a migration, when either changes

TABLES = {
    # `graph` is a graph's fingerprint. If that graph has noise edges, `base` is the one without them.
    "runs": """CREATE TABLE runs (
        id TEXT PRIMARY KEY, spec TEXT NOT NULL, graph TEXT NOT NULL,
        summary TEXT, recorded INTEGER NOT NULL DEFAULT 0, base TEXT)""",
    # Who has a run in their list, under what name, and whether a comparison of theirs uses it.
    # A run is kept as long as someone has it.
    "owners": """CREATE TABLE owners (
        visitor TEXT, run TEXT REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL DEFAULT '',
        added REAL NOT NULL, compared INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (visitor, run))""",
    "owners_by_run": "CREATE INDEX owners_by_run ON owners (run)",
    # Who has deleted or cancelled a run. It stays hidden from them until they ask for it again.
    "removed": """CREATE TABLE removed (
        visitor TEXT, run TEXT, cancelled INTEGER NOT NULL, PRIMARY KEY (visitor, run))""",
    "visitors": "CREATE TABLE visitors (visitor TEXT PRIMARY KEY)",
    "uploads": """CREATE TABLE uploads (
        visitor TEXT, graph TEXT, title TEXT NOT NULL, PRIMARY KEY (visitor, graph))""",
    # The queue. A job is deleted when it succeeds. `parent` is the app or command that started its `worker`.
    "jobs": """CREATE TABLE jobs (
        id TEXT PRIMARY KEY, lane TEXT NOT NULL, kind TEXT NOT NULL, payload TEXT NOT NULL,
        title TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued', progress REAL NOT NULL DEFAULT 0,
        worker TEXT, parent TEXT, started REAL, attempts INTEGER NOT NULL DEFAULT 0,
        error TEXT NOT NULL DEFAULT '')""",
    "jobs_by_state": "CREATE INDEX jobs_by_state ON jobs (state, lane)",
    # Who is waiting for a job: in the app, or in a `command`. A job is kept as long as someone waits.
    "waiters": """CREATE TABLE waiters (
        visitor TEXT, job TEXT REFERENCES jobs ON DELETE CASCADE, rank INTEGER NOT NULL,
        command TEXT NOT NULL DEFAULT '', PRIMARY KEY (visitor, job, command))""",
    "waiters_by_job": "CREATE INDEX waiters_by_job ON waiters (job)",
    "turns": """CREATE TABLE turns (
        visitor TEXT, lane TEXT, served REAL NOT NULL, PRIMARY KEY (visitor, lane))""",
}


def bring_up_to_date(db: sqlite3.Connection, found: int) -> None:
    """Creates the tables in `db` if the format `found` is 0, else migrates them. Needs a transaction."""
    if found == 0:
        for statement in TABLES.values():
            db.execute(statement)
    elif found == 1:
        _from_format_1(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _from_format_1(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE runs ADD COLUMN base TEXT")
    db.execute("ALTER TABLE owners ADD COLUMN compared INTEGER NOT NULL DEFAULT 0")
    db.execute(TABLES["removed"])
    _give_each_run_one_job(db)
    _say_how_runs_were_trained(db)
    titles: dict[str, list[str]] = defaultdict(list)  # two of a visitor's graphs could have one title
    for row in db.execute("SELECT rowid, visitor, title FROM uploads ORDER BY rowid").fetchall():
        titles[row["visitor"]].append(title := unused_title(row["title"], titles[row["visitor"]]))
        db.execute("UPDATE uploads SET title = ? WHERE rowid = ?", (title, row["rowid"]))


def _say_how_runs_were_trained(db: sqlite3.Connection) -> None:
    """Format 1 had no search, no balance and a simpler SLGAT+. Its specs must say so."""
    for row in db.execute("SELECT id, spec, graph FROM runs").fetchall():
        with suppress(ValueError, TypeError, KeyError, AttributeError):  # a damaged row stays as it is
            spec = json.loads(row["spec"])
            if spec["model"] == "slgat-plus":
                spec |= {"compatibility": False, "match_shares": False}
            if spec["graph"].startswith(OWN):
                spec |= {"search": False} | ({"balance": "off"} if _has_a_large_class(row["graph"]) else {})
            db.execute("UPDATE runs SET spec = ? WHERE id = ?", (json.dumps(spec), row["id"]))


def _has_a_large_class(fingerprint: str) -> bool:
    """Whether some split of a stored graph could count as imbalanced."""
    try:
        labels = files.read_arrays(stored_path(fingerprint), "labels")["labels"]
    except DamagedFileError:
        return False
    counts = np.bincount(labels[labels >= 0])
    return bool(counts.max() > 0.75 * counts.sum())


def _give_each_run_one_job(db: sqlite3.Connection) -> None:
    """A run in a comparison had a second job, ID-summary. Other kinds of job go: pages ask again."""
    waits = db.execute(
        """SELECT jobs.*, visitor, rank FROM jobs JOIN waiters ON job = jobs.id
        JOIN runs ON runs.id = REPLACE(jobs.id, '-summary', '')
        WHERE kind = 'run' AND NOT recorded AND (summary IS NULL OR runs.id = jobs.id)
        ORDER BY runs.id != jobs.id, waiters.rowid"""
    ).fetchall()
    db.execute(
        """UPDATE owners SET compared = 1 WHERE run || '-summary' IN (SELECT id FROM jobs)
        OR run IN (SELECT id FROM runs WHERE summary IS NOT NULL AND NOT recorded)"""
    )
    for table in ("waiters", "jobs"):
        db.execute(f"DROP TABLE {table}")
    for name in ("jobs", "jobs_by_state", "waiters", "waiters_by_job"):
        db.execute(TABLES[name])
    for wait in waits:
        run_id, state = json.loads(wait["payload"])["run"], wait["state"].replace("running", "queued")
        db.execute(
            """INSERT OR IGNORE INTO jobs (id, lane, kind, payload, title, state, error)
            VALUES (?, 'train', 'run', ?, ?, ?, ?)""",
            (run_id, wait["payload"], wait["title"], state, wait["error"]),
        )
        db.execute(
            "INSERT OR IGNORE INTO waiters VALUES (?, ?, ?, '')", (wait["visitor"], run_id, wait["rank"])
        )

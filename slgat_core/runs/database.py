"""The store's SQLite file. Every process that shares a store talks through it."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from slgat_core import files
from slgat_core.errors import LabError
from slgat_core.runs.schema import FORMAT, bring_up_to_date

RESERVE_BYTES = 2**20


class Database:
    """One connection, which the threads of a process take in turns."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._path, self._reserve = path, path.with_suffix(".reserve")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._mind_reserve(refill=False)
        except OSError as error:
            raise LabError(f"The store in {path.parent} cannot be opened: {error.strerror}.") from error
        with self._explaining():
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        if (found := self._format()) > FORMAT:
            self._connection.close()
            raise LabError(
                f"The store in {path.parent} was made by a newer SLGAT Lab (format {found}; this one reads "
                f"{FORMAT}), and was left as it is. Upgrade, or set SLGAT_HOME to another folder."
            )
        self.query("PRAGMA foreign_keys = ON")
        self.query("PRAGMA synchronous = NORMAL")
        if found < FORMAT:
            self._upgrade(path)

    def _format(self) -> int:
        return self.query("PRAGMA user_version")[0][0]

    def _upgrade(self, path: Path) -> None:
        # SQLite does not wait its turn to change the journal mode, so two first starts would collide.
        with FileLock(path.with_suffix(".lock")):
            if (found := self._format()) < FORMAT:
                self.query("PRAGMA journal_mode = WAL")
                with self.transaction():
                    bring_up_to_date(self._connection, found)
                shutil.rmtree(path.parent / "cache" / "chores", ignore_errors=True)  # format 1's answers

    def query(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """Runs one `statement` with its `values`, and returns its rows."""
        with self._lock, self._explaining():
            return self._connection.execute(statement, values).fetchall()

    def change(self, statement: str, *values: object) -> int:
        """Runs one `statement` that writes, with its `values`. Returns the number of rows that it changed."""
        with self.transaction(), self._explaining():
            return self._connection.execute(statement, values).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and no other writer meanwhile. One inside another joins it."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._explaining(), self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                self._mind_reserve()
                yield

    def _mind_reserve(self, refill: bool = True) -> None:
        """Recording a failure or a deletion takes room. A file holds some, and is removed on a full disk."""
        free = shutil.disk_usage(self._path.parent).free
        with suppress(OSError, files.DiskFullError):
            if free < RESERVE_BYTES / 4:
                self._reserve.unlink()
            elif refill and free > 4 * RESERVE_BYTES and not self._reserve.exists():
                with files.replacing(self._reserve, durable=False) as file:
                    file.write(os.urandom(RESERVE_BYTES))  # some file systems store zeros in no space

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turns trouble with the disk into a LabError. A mistake in a statement keeps its traceback."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
            if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
                raise
            if code == sqlite3.SQLITE_FULL:
                raise files.DiskFullError from error
            advice = (
                "Restore it from a backup, or set SLGAT_HOME to another folder."
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
                else "Check that its disk has room and can be written to."
            )
            raise LabError(f"The store {self._path} cannot be used: {error}. {advice}") from error

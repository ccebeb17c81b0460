"""Each fault leaves finished runs whole, says what happened, and lets the next job run."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from slgat_core import files, memory
from slgat_core.data import catalogue
from slgat_core.errors import DamagedFileError, LabError
from slgat_core.jobs import housekeeping, scratch
from slgat_core.jobs.execute import execute, train_now
from slgat_core.jobs.housekeeping import tidy_up
from slgat_core.runs.database import Database
from slgat_core.runs.schema import FORMAT
from slgat_core.runs.store import Store
from tests.jobs.helpers import is_whole, quick, upload, work


@pytest.fixture
def store():
    """Has a finished run, which must outlive the test; and afterwards it must train another."""
    store = Store()
    before = train_now(store, quick(1000))
    yield store
    after = store.submit(quick(1001))
    work(store)
    assert is_whole(store, before) and is_whole(store, after)


def failure_of(store, spec):
    run = store.submit(spec)
    work(store)
    job = store.queue.get(run.id)
    assert job.state == "failed" and store.get(run.id).summary is None
    return job


def test_a_loss_that_turns_nan(store):
    job = failure_of(store, quick(learning_rate=10, layers=16, hidden=256, weight_decay=0, epochs=300))
    assert "The loss became" in job.error and "lower learning rate" in job.error


def test_a_run_that_cannot_fit_in_memory_is_refused_before_it_starts(store):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
        job = failure_of(store, quick(layers=16, hidden=1024))
    assert "GB of memory, and 0.1 GB is free" in job.error


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_in_mid_run(store, library):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("slgat_core.training.adam.Adam.step", lambda *_: sys.modules[library].empty(2**55))
        job = failure_of(store, quick())
    assert "not enough memory" in job.error


@pytest.mark.parametrize("writes_that_fit", [0, 3, 8])
def test_a_disk_that_fills_in_mid_run_and_a_retry(store, home, writes_that_fit):
    room = iter(range(writes_that_fit))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        job = failure_of(store, quick())
    assert job.error.startswith("The disk is full")
    assert store.disk.sizes(store.visitor)[job.id] == 0 and not list(home.rglob("*.draft"))
    store.queue.retry(job.id)
    work(store)
    assert is_whole(store, store.get(job.id))


def test_no_room_for_sqlite(store):
    pages = store.db.query("PRAGMA page_count")[0][0]
    store.db.query(f"PRAGMA max_page_count = {pages}")
    with pytest.raises(files.DiskFullError):
        for seed in range(100):
            store.submit(quick(seed), record=False)
    waiting = [run for run in store.runs() if run.summary is None]
    assert waiting and all(store.queue.get(run.id) for run in waiting)  # nothing is half asked for
    for run in waiting:
        store.delete(run.id)
    store.db.query("PRAGMA max_page_count = 1000000")


def test_a_really_full_disk(home):
    """On a file system of 8 MB that only the child process can see."""
    home.mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=8m tmpfs "$SLGAT_HOME"'
    if not shutil.which("unshare") or subprocess.run([*private, mount], capture_output=True).returncode:
        pytest.skip("This system lets a process mount no file system of its own")
    script = [*private, f'{mount} && exec "$0" -m tests.jobs.full_disk', sys.executable]
    done = subprocess.run(script, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_any_wrong_byte_in_a_file_is_noticed_or_harmless(tmp_path):
    arrays, path = {"a": np.arange(1200.0).reshape(40, 30), "b": np.arange(3)}, tmp_path / "file.npz"
    files.write_arrays(path, arrays)
    whole = path.read_bytes()
    for place in [*range(250), *range(len(whole) - 450, len(whole))]:  # the headers, and some of the data
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x09]) + whole[place + 1 :])
        if not files.is_damaged(path):
            np.testing.assert_equal(files.read_arrays(path), arrays)
    for length in range(0, len(whole), 97):
        path.write_bytes(whole[:length])
        assert files.is_damaged(path)


def test_a_write_waits_while_windows_holds_the_old_file_open(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 3, Path.replace

    def reluctant(draft, path):
        if refusals:
            raise refusals.pop()
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", reluctant)
    files.write_arrays(tmp_path / "file.npz", {"a": [1]})
    assert not refusals and files.read_arrays(tmp_path / "file.npz")["a"] == [1]


@pytest.mark.parametrize("victim", ["result", "split", "checkpoint", "graph"])
def test_a_damaged_run_is_trained_again_to_the_same_numbers(store, victim):
    spec = quick(graph="pencil")
    run = train_now(store, spec)
    best, weights = run.summary.best_iteration, run.weights(run.summary.best_iteration)
    paths = {"checkpoint": run.folder.checkpoint(best), "graph": catalogue.stored_path(run.graph_fingerprint)}
    path = paths.get(victim, run.folder.path / f"{victim}.npz")
    path.write_bytes(path.read_bytes()[:200])
    memory.forget_all()
    with pytest.raises(DamagedFileError, match=path.name):
        damaged = store.get(run.id)
        _ = damaged.metrics, damaged.dataset, damaged.weights(best)

    again = train_now(store, spec)
    assert is_whole(store, again)
    np.testing.assert_equal(again.weights(best), weights)


def test_ctrl_c_cancels_ones_own_run_but_not_one_that_the_app_asked_for(store):
    def interrupt(share_done):
        raise KeyboardInterrupt

    in_app = store.submit(quick(1))
    for spec in (quick(0), quick(1)):
        with pytest.raises(KeyboardInterrupt):
            train_now(store, spec, interrupt)
    assert store.find(quick(0)) is None
    assert (store.queue.get(in_app.id).state, store.queue.get(in_app.id).attempts) == ("queued", 0)


def test_an_interrupted_job_starts_again_once_and_can_then_be_retried(store):
    run = store.submit(quick())
    for state in ("queued", "failed"):
        stale = store.queue.take_next("train")
        store.queue.recover()
        assert store.queue.get(run.id).state == "running"
        store.db.change("UPDATE jobs SET worker = ?", f"{os.getpid()} 0")  # its number has a new owner
        store.queue.recover()
        assert (
            store.queue.get(run.id).state == state
            and "stopped without warning" in store.queue.get(run.id).error
        )
    execute(store, stale)
    assert store.queue.get(run.id).state == "failed" and store.get(run.id).summary is None
    store.queue.retry(run.id)
    work(store)
    assert is_whole(store, run)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_store_from_a_newer_format_is_refused_untouched(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "store.sqlite")) as newer:
        newer.executescript(
            f"PRAGMA journal_mode = WAL; CREATE TABLE t (x); PRAGMA user_version = {FORMAT + 1}"
        )
    before = contents(home)
    with pytest.raises(LabError, match="newer SLGAT Lab"):
        Store()
    assert contents(home) == before


def test_a_damaged_store_is_refused_untouched(home):
    home.mkdir()
    (home / "store.sqlite").write_bytes(b"not a database " * 100)
    before = contents(home)
    with pytest.raises(LabError, match="Restore it from a backup"):
        Store()
    assert contents(home) == before


def test_a_home_that_is_a_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LabError, match="cannot be opened"):
        Database(tmp_path / "file" / "store.sqlite")


def test_tidying_caps_the_cache_and_removes_stale_leftovers_but_nothing_that_people_made(store, home):
    upload(store)
    made = set(contents(home))
    [run] = store.runs()
    cache = files.answers_folder("karate")
    stale = [run.folder.path / "a.draft", home / "graphs" / "b.draft", home / "downloads/Cora/raw/tmpc"]
    stale += [scratch.folder("upload-d") / "nodes.csv", cache / "old.npz"]
    fresh = [run.folder.path / "e.draft", scratch.folder("upload-f") / "nodes.csv", cache / "new.npz"]
    for path in stale + fresh:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for path in cache.iterdir():
        os.truncate(path, housekeeping.CACHE_BYTES * 2 // 3)
    closed = [path for path in made if not path.name.startswith("store.sqlite")]  # Windows locks open files
    for path in [*stale, *closed, scratch.folder("upload-d")]:
        os.utime(path, (time.time() - 86400,) * 2)
    tidy_up()
    assert {path for path in home.rglob("*") if path.is_file()} == made | set(fresh)
    (cache / "new.npz").unlink()

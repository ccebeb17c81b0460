"""What test_a_really_full_disk runs, with SLGAT_HOME on a small file system."""

import shutil
from contextlib import suppress

import pytest

from slgat_core import files
from slgat_core.jobs.execute import execute, train_now
from slgat_core.runs.store import Store
from tests.jobs.helpers import is_whole, quick, work


def fill_the_disk(share_done=None):
    with suppress(OSError), (files.home() / "someone else's").open("ab", buffering=0) as file:
        while True:
            file.write(b"x" * 4096)
    assert shutil.disk_usage(files.home()).free == 0


def main():
    store = Store()
    assert shutil.disk_usage(files.home()).total < 10**7
    kept, spare = train_now(store, quick(0)), train_now(store, quick(1, hidden=256))

    run = store.submit(quick(2))
    execute(store, store.queue.take_next("train"), fill_the_disk)
    assert store.queue.get(run.id).error.startswith("The disk is full")

    fill_the_disk()  # the reserve's room too
    with pytest.raises(files.DiskFullError):
        store.submit(quick(3))
    assert is_whole(store, kept) and store.find(quick(3)) is None

    store.delete(spare.id)
    store.queue.retry(run.id)
    work(store)
    assert is_whole(store, run) and is_whole(store, kept)
    assert store.db.query("PRAGMA integrity_check")[0][0] == "ok"


if __name__ == "__main__":
    main()

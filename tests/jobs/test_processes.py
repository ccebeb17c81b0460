"""Real workers and servers, stopped and killed."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import psutil
import pytest

from benchmarks import browser
from slgat_core.analysis.embedding_layouts import pca_film, umap_of_features
from slgat_core.errors import LabError
from slgat_core.jobs.execute import train_now
from slgat_core.runs import workers as pool
from slgat_core.runs.store import Store
from tests.jobs.helpers import APP, SLGAT, family, is_whole, quick, until, until_gone

# As sitecustomize.py, this stops a worker with a file half written, and says so.
STALL_IN_MID_WRITE = """
import os, pathlib, time
writes, fsync = iter(range(3)), os.fsync
def stall(file):
    if next(writes, None) is None:
        os.ftruncate(file, 100)
        pathlib.Path(__file__).with_name("stalled").touch()
        time.sleep(600)
    fsync(file)
os.fsync = stall
"""


@pytest.fixture
def store():
    store = Store()
    store.is_first_visit()  # so that a server does not start the lesson's runs
    return store


@pytest.fixture
def eager_pool(monkeypatch):
    monkeypatch.setattr(pool, "RESTART_SECONDS", 0)
    monkeypatch.setattr(pool, "WATCH_SECONDS", 0.05)


def serve(home, **environment):
    return browser.server(home, {"SLGAT_LANES": "train", **environment}, APP)


def endless():
    return quick(graph="pencil", epochs=20_000, iterations=20_000)


def worker_on(store, run, attempt):
    job = until(lambda: (job := store.queue.get(run.id)).attempts == attempt and job.progress > 0 and job)
    return psutil.Process(int(job.worker.split()[0]))


def test_a_killed_workers_job_starts_again_once_and_the_next_job_runs(store, eager_pool):
    before, victim, after = train_now(store, quick(0)), store.submit(endless()), store.submit(quick(1))
    with pool.Workers(["train"]) as workers:
        worker_on(store, victim, attempt=1).kill()
        second = worker_on(store, victim, attempt=2)
        assert "so it starts again" in store.queue.get(victim.id).error
        second.kill()
        until(lambda: store.queue.get(after.id) is None)
        assert (
            store.queue.get(victim.id).state == "failed"
            and "did so again" in store.queue.get(victim.id).error
        )

        store.queue.retry(victim.id)
        worker_on(store, victim, attempt=1)
    assert all(process.poll() is not None for process in workers.processes)
    job = store.queue.get(victim.id)
    assert (job.state, job.attempts, job.error) == ("queued", 0, "")  # an orderly stop is not its fault
    assert is_whole(store, before) and is_whole(store, after)


def test_a_umap_process_that_keeps_dying_fails_its_job_and_no_other(store, eager_pool, tmp_path, monkeypatch):
    (tmp_path / "umap.py").write_text("import os\nos._exit(11)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    run = train_now(store, quick())
    with pool.Workers(["umap", "analysis"]):
        with pytest.raises(LabError, match="stopped without warning"):
            umap_of_features(run.dataset.graph)
        (pca := pca_film.call(run)).submit(store)  # what the page falls back on
        until(pca.is_done)
        assert pca.answer()[0].positions.shape == (34, 2)
    assert is_whole(store, run)


def test_a_server_killed_in_mid_write_then_two_apps_and_the_cli_on_its_store(store, home, tmp_path):
    before, victim = train_now(store, quick(0)), store.submit(quick(1))
    (tmp_path / "sitecustomize.py").write_text(STALL_IN_MID_WRITE)
    with serve(home, PYTHONPATH=str(tmp_path)) as server:
        until((tmp_path / "stalled").exists)
        processes = family(server.process)
        server.process.kill()
        until_gone(processes)
    assert len(processes) > 1 and list(victim.folder.path.glob("*.draft"))
    assert is_whole(store, before) and store.get(victim.id).summary is None and not victim.is_damaged()

    with serve(home) as first, serve(home) as second:
        runs = [victim, *(store.submit(quick(seed)) for seed in range(2, 10))]
        command = [*SLGAT, "train", "karate", "--seed=9", "--set=epochs=3", "--set=iterations=3", "--json"]
        printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        until(lambda: not store.queue.of(store.visitor))
        processes = [*family(first.process), *family(second.process)]
        if sys.platform != "win32":  # Ctrl-C for one, which reaches its workers too
            for name in family(first.process):
                os.kill(int(name.split()[0]), signal.SIGINT)
            first.process.wait(60)
    until_gone(processes)
    assert printed["run_id"] == runs[-1].id and all(is_whole(store, run) for run in [before, *runs])
    assert "Traceback" not in first.log.read_text() + second.log.read_text()


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_twenty_kills_at_random_moments_lose_nothing(store, home, tmp_path, monkeypatch):
    seed = int(os.environ.get("SLGAT_SOAK_SEED", random.randrange(10**6)))
    print(f"SLGAT_SOAK_SEED={seed}")
    rng, runs, finished = random.Random(seed), [], set()

    def running():
        return [job for job in store.queue.of(store.visitor) if job.state == "running"]

    with ExitStack() as servers:
        server = servers.enter_context(serve(home))
        for target in rng.sample(["worker", "server", "both", "worker"] * 5, 20):
            # A checkpoint at almost every iteration, so that much of the time is spent in writing.
            while sum(job.state == "queued" for job in store.queue.of(store.visitor)) < 6:
                runs.append(store.submit(quick(len(runs), epochs=20, iterations=20)))
            since = time.time()
            until(lambda since=since: any(job.started > since for job in running()))
            time.sleep(rng.uniform(0, 0.4))
            names = family(server.process)
            victims = {"worker": names[1:], "server": names[:1], "both": names}[target]
            for process in [psutil.Process(int(name.split()[0])) for name in victims]:
                process.kill()
            until_gone(victims if target == "worker" else names)

            now = {run for run in runs if store.get(run.id).summary}
            assert finished <= now and all(is_whole(store, run) for run in now)
            assert all(store.queue.get(run.id) for run in runs if run not in now)
            assert store.db.query("PRAGMA integrity_check")[0][0] == "ok"
            finished = now
            if target != "worker":
                server = servers.enter_context(serve(home))

        def all_done():
            for job in store.queue.of(store.visitor):
                if job.state == "failed":  # killed twice
                    assert "did so again" in job.error
                    store.queue.retry(job.id)
            return not store.queue.of(store.visitor)

        until(all_done)

    survivors = [store.get(run.id) for run in runs]
    monkeypatch.setenv("SLGAT_HOME", str(tmp_path / "undisturbed"))
    for run in survivors:
        calm = train_now(Store(), run.spec)
        assert replace(run.summary, train_seconds=0) == replace(calm.summary, train_seconds=0)
        assert run.checkpoints == calm.checkpoints
        for checkpoint in run.checkpoints:
            np.testing.assert_equal(run.weights(checkpoint), calm.weights(checkpoint))

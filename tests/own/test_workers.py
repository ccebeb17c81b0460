"""A user's code reaches worker processes, and one that hangs can be cancelled."""

import time

import numpy as np
import pytest

from slgat_core.api.own_code import name_of
from slgat_core.data.dataset import load_dataset
from slgat_core.jobs.batch import train_all
from slgat_core.models import plugins
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers
from tests.own import students
from tests.own.test_code import CELL, notebook


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def specs(tmp_path):
    """From a notebook, from a module whose layer PyG has compiled, and from files that have since gone."""
    students.Dot(3, 2)
    (tmp_path / "helper.py").write_text("def total(h):\n    return h.sum(1)\n")
    (tmp_path / "work.py").write_text(
        "def mine(label, centre, neighbour):\n    import helper\n    return helper.total(label * neighbour)\n"
    )
    fields = [
        {"model": name_of(notebook(CELL)["Net"], "model")},
        {"model": name_of(students.Dot, "model")},
        {"model": name_of(f"{students.__file__}:Dot", "model"), "seed": 1},
        {"attention": name_of(f"{tmp_path}/work.py:mine", "score"), "iterations": 0},
    ]
    for name in ("helper.py", "work.py"):
        (tmp_path / name).unlink()
    return [RunSpec.of("karate", epochs=4, **one) for one in fields]


def assert_as_trained_here(specs):
    for spec in specs:
        here = perform(spec, load_dataset(spec.data)).metrics.validation_loss
        np.testing.assert_allclose(Store().find(spec).metrics.validation_loss, here, rtol=1e-6)


def test_local_workers_train_a_users_code(specs):
    assert train_all(Store(), specs, workers=1) == {}
    assert_as_trained_here(specs)


def test_a_dask_cluster_trains_a_users_code(specs):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert train_all(Store(), specs, scheduler=cluster.scheduler_address) == {}
    assert_as_trained_here(specs)


def test_a_model_that_hangs_is_cancelled_and_a_worker_leaves_code_that_it_lacks(tmp_path):
    started = tmp_path / "started"
    (tmp_path / "work.py").write_text(
        f"def hang(label, centre, other):\n    open({str(started)!r}, 'w').close()\n    while True: pass\n"
    )
    store = Store()
    hanging = store.submit(RunSpec.of("karate", attention=name_of(f"{tmp_path}/work.py:hang", "score")))
    with Workers(["train"]) as workers:
        first = workers.processes[0]
        wait_for(started.exists)
        unknown = store.submit(RunSpec.of("karate", model=plugins.add(students.Sage, "model")))
        plugins._plugins.clear()  # so the next worker is not given it
        plain = store.submit(RunSpec.of("karate", epochs=2, iterations=0))
        store.cancel(hanging.id)
        wait_for(lambda: store.get(plain.id).summary)
        assert first.poll() == 0
        assert store.queue.get(unknown.id).state == "queued"
    assert not hanging.folder.path.exists()

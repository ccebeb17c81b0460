"""One person's or command's trouble touches nobody else's runs, and deleting leaves nothing behind."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import slgat_core
from slgat_core import files, memory
from slgat_core.analysis import picture
from slgat_core.cli import app as cli
from slgat_core.data import catalogue
from slgat_core.errors import LabError
from slgat_core.jobs import downloads
from slgat_core.jobs.execute import execute, train_now
from slgat_core.runs.queue import Queue
from slgat_core.runs.store import Store
from slgat_core.runs.titles import run_titles
from tests.driver import open_page, settled, words
from tests.jobs.helpers import is_whole, quick, upload, work

# A command asks for two runs, starts on the first, and is killed.
KILLED_COMMAND = """
import os
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
with Store().command() as store:
    runs = [store.submit(RunSpec.of("karate", seed=seed, epochs=3, iterations=3)) for seed in (0, 1)]
    store.queue.take(runs[0].id)
    os._exit(9)
"""


def slgat(*arguments):
    done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


@pytest.mark.parametrize(
    ("column", "text"), [("spec", "{"), ("spec", '{"graph": "karate", "model": "gone"}'), ("summary", "[1]")]
)
def test_a_row_that_cannot_be_read_affects_that_run_alone_and_can_be_deleted(column, text, tmp_path):
    store = Store()
    good, bad, worse, repaired = (train_now(store, quick(seed)) for seed in range(4))
    store.db.change(f"UPDATE runs SET {column} = ? WHERE id != ?", text, good.id)
    states = {row["id"]: row["state"] for row in json.loads(slgat("runs", "--json"))["runs"]}
    assert (states[good.id], states[bad.id]) == ("finished", "unreadable") and bad.id in slgat("runs")
    slgat("export", good.id, "--only", "predictions.csv", "--out", str(tmp_path / "out"))
    assert not open_page("start").error
    slgat("runs", "delete", bad.id[:8])
    settled(open_page("runs").button(key=f"delete {worse.id}").click().run())
    assert is_whole(store, train_now(store, repaired.spec))
    assert set(store.ids()) == {good.id, repaired.id} and not bad.folder.path.exists()


def test_ctrl_c_in_one_command_leaves_the_run_to_the_other():
    def interrupt(share_done):
        other.submit(quick())  # it asks second, when the first is already at it
        raise KeyboardInterrupt

    with Store().command() as other:
        with pytest.raises(KeyboardInterrupt):
            train_now(Store(), quick(), interrupt)
        [job] = work(other)
        assert other.get(job.id).recorded


def test_a_killed_commands_jobs_go_and_one_that_the_app_wants_blames_nothing():
    in_app = Store().submit(quick(0))
    subprocess.run([sys.executable, "-c", KILLED_COMMAND])
    assert len(Store().runs()) == 2
    [row] = json.loads(slgat("runs", "--json"))["runs"]
    assert (row["id"], row["state"], row["error"]) == (in_app.id, "queued", "")


def test_a_commands_workers_take_only_its_jobs():
    Store().submit(quick(0))
    with Store().command() as store:
        mine = store.submit(quick(1), record=False)
        assert [job.id for job in work(store)] == [mine.id]


def test_a_run_whose_last_write_fails_is_not_both_finished_and_failed(monkeypatch):
    def full(*_):
        raise files.DiskFullError

    run = (store := Store()).submit(quick())
    with monkeypatch.context() as patch:
        patch.setattr(Queue, "succeed", full)
        work(store)
    assert store.status(run).failed and store.get(run.id).summary is None
    assert is_whole(store, train_now(store, quick()))


def test_asking_for_checkpoints_while_a_comparison_trains_the_run_gives_them():
    run = (store := Store()).submit(quick(), record=False)
    execute(store, store.queue.take_next("train"), lambda _: store.submit(quick()))
    assert len(work(store)) == 1 and is_whole(store, run)


def test_a_comparison_stays_for_someone_who_is_looking_and_their_stop_works():
    ada, ben = Store("ada"), Store("ben")
    done = ada.submit(quick(0), record=False)
    work(ada)
    waiting = ada.submit(quick(1), record=False)
    ben.keep_for_comparison([done.id, waiting.id])
    ada.delete(done.id, waiting.id)
    assert ben.get(done.id).metrics and ben.status(waiting).busy
    ben.cancel(waiting.id)
    assert work(ben) == [] and ben.was_cancelled(waiting.spec) and not ada.was_cancelled(waiting.spec)
    ben.submit(waiting.spec)
    assert not ben.was_cancelled(waiting.spec)


def test_a_deleted_run_that_another_still_has_does_not_return():
    run = train_now(Store("ben"), quick())
    Store().submit(run.spec)
    Store().delete(run.id)
    for page in ("train", "attention"):
        open_page(page, run.spec)
    assert Store().runs() == [] and Store().submit(run.spec).recorded


def test_deleting_a_run_of_a_comparison_says_so():
    store = Store()
    compared, alone = train_now(store, quick(0)), train_now(store, quick(1))
    store.keep_for_comparison([compared.id])
    assert words(open_page("runs")).count("also in a comparison") == 1
    assert "A comparison used it" not in slgat("runs", "delete", alone.id)
    assert "A comparison used it" in slgat("runs", "delete", compared.id)


def test_a_deleted_graph_leaves_no_export_and_no_picture(home):
    store = Store()
    name = upload(store)
    run = train_now(store, quick(graph=name, noise_edges=0.5))
    downloads.export(run, "predictions.csv", [])
    picture.layout(run.dataset.graph)
    picture.layout(store.dataset(quick(graph=name, noise_edges=1)).graph)  # seen, but never trained on
    picture.layout.call(store.dataset(quick(graph=name)).graph).submit(store)
    assert len(list(home.glob("cache/**/*.npz"))) == 4
    store.delete_graph(name)
    assert not list(home.rglob("*.npz")) and store.queue.take_next("analysis") is None


def test_a_noise_sweep_stores_the_features_once_and_counts_all_that_it_stores(home):
    store = Store()
    runs = [train_now(store, quick(graph="attention-lesson", noise_edges=level)) for level in (0.1, 0.2, 0.3)]
    assert store.bytes_used() == files.size_of(home / "runs") + files.size_of(home / "graphs")
    assert sum("feature_values" in files.read_arrays(path) for path in (home / "graphs").iterdir()) == 1
    store.delete(runs[0].id)
    memory.forget_all()
    assert store.get(runs[1].id).dataset.fingerprint == store.dataset(runs[1].spec).fingerprint
    store.delete(runs[1].id, runs[2].id)
    assert not list((home / "graphs").iterdir())


def test_graphs_titles_differ_and_a_new_one_reaches_the_runs():
    store, karate = Store(), catalogue.load_graph("karate")
    twins = [replace(karate, title="Your graph", labels=np.roll(karate.labels, shift)) for shift in (1, 2)]
    first, second = (slgat_core.train(twin, "gcn", epochs=2).record for twin in twins)
    assert list(store.graphs.own().values()) == ["Your graph", "Your graph (2)"]
    assert "Delete Your graph (2), and" in words(open_page("runs"))
    store.graphs.rename(first.spec.graph, "cora")
    store.graphs.rename(second.spec.graph, "Club")
    assert [store.get(run.id).graph_title for run in (first, second)] == ["cora (2)", "Club"]
    for run in (first, second):
        store.rename(run.id, "Best")
    assert len(set(run_titles(store.runs()).values())) == len(store.runs())


def test_a_run_that_is_cancelled_in_the_app_ends_the_command_that_trains_it():
    with pytest.raises(LabError, match="The run was cancelled"):
        train_now(Store(), quick(), lambda _: Store().cancel(Store().find(quick()).id))

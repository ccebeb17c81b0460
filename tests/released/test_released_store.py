"""A store that the released commit wrote opens whole. That commit's code comes from the git history."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import slgat_core
from slgat_core.runs import schema
from slgat_core.runs.database import Database
from slgat_core.runs.listing import listing
from slgat_core.runs.store import Store
from tests.driver import charts, open_page, words
from tests.jobs.helpers import work

RELEASED = "1d2deae"
HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", "--output", folder / "code.zip", RELEASED, "slgat_core"]
    if not shutil.which("git") or subprocess.run(archive, cwd=HERE.parents[1]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The git history does not have {RELEASED}")
    shutil.unpack_archive(folder / "code.zip", folder / "code")
    environment = os.environ | {"PYTHONPATH": str(folder / "code"), "SLGAT_HOME": str(folder / "home")}
    printed = subprocess.check_output([sys.executable, HERE / "fill_store.py"], cwd=folder, env=environment)
    made = json.loads(printed)
    assert Path(made["source"]).is_relative_to(folder)
    return folder / "home", made


@pytest.fixture
def made(written, home):
    shutil.copytree(written[0], home)
    return written[1]


def test_its_runs_keep_their_numbers_and_ids_and_are_drawn_and_exported(made, tmp_path):
    for run_id, then in made["finished"].items():
        run = slgat_core.open_run(run_id)
        assert run.test_accuracy == then["test"]
        # SLGAT+ now trains in another way, so its old run opens by its id and is not served for its spec.
        assert Store().find(run.spec) == (None if run.spec.model == "slgat-plus" else run.record)
        assert run.record.predictions().classes.tolist() == then["classes"]
        assert all(path.stat().st_size for path in run.export(tmp_path / run_id, "csv", "graph"))
        assert not run.chosen and run.spec.searched == ()
    first = slgat_core.open_run(next(iter(made["finished"])))
    assert first.attention()["layer_1"].tolist() == pytest.approx(made["attention"], abs=1e-5)
    assert "My first" in first.export(tmp_path, "report")[0].read_text(encoding="utf-8")
    for page in ("pseudo_labels", "attention", "embeddings"):
        app = open_page(page, run=first.id, view="node")
        assert charts(app) and not app.main.error
    assert "The disk is full." in words(open_page("runs").main)


def test_its_slgat_plus_is_todays_with_no_votes(made):
    run = next(run for run in map(slgat_core.open_run, made["finished"]) if run.spec.model == "slgat-plus")
    data, then = run.graph.to_pyg(), run.record.predictions()
    confidence, classes = run.model()(data.x, data.edge_index).detach().softmax(dim=1).max(dim=1)
    assert classes.tolist() == then.classes.tolist()
    assert confidence.tolist() == pytest.approx(then.confidence.tolist(), abs=1e-6)
    assert run.predictions().filter(like="probability_").max(axis=1).tolist() == pytest.approx(
        confidence.tolist()
    )
    page = open_page("step_through", run=run.id, view="prediction")
    assert not page.exception and not page.main.error


def test_its_uploads_names_and_lists_are_kept(made, home):
    store, student = Store(), Store("student")
    assert store.graphs.own() == dict(zip(made["graphs"], ["Your graph", "Your graph (2)"], strict=True))
    assert len(store.runs()) == 10 and not listing(store).unreadable and not store.is_first_visit()
    assert [run.name for run in student.runs()] == ["", ""] and not (home / "cache" / "chores").exists()
    assert store.ids(compared=True)[:2] == [made["both"], made["compared"]]
    store.delete_graph(made["graphs"][1])
    assert len(store.runs()) == 9 and len(list((home / "graphs").iterdir())) == 2


def test_its_queue_goes_on(made):
    store = Store()
    assert store.queue.status(made["failed"]).error == "The disk is full."
    assert [job.id for job in store.queue.of("student")] == [made["both"]]
    assert store.queue.take_next("analysis") is None and len(work(store)) == 3
    runs = [store.get(made[name]) for name in ("running", "both", "compared")]
    assert all(run.summary for run in runs) and [run.recorded for run in runs] == [True, True, False]


def columns(path):
    with closing(sqlite3.connect(path)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {name: db.execute(f"PRAGMA table_info({name})").fetchall() for name in names}


def test_a_migration_gives_a_new_stores_tables_or_if_it_is_cut_short_changes_nothing(made, home, tmp_path):
    def cut_short(*_):
        raise KeyboardInterrupt

    before = columns(path := home / "store.sqlite")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schema, "unused_title", cut_short)  # its last step
        Database(path)
    assert columns(path) == before
    Database(path)
    Database(tmp_path / "new" / "store.sqlite")
    assert columns(path) == columns(tmp_path / "new" / "store.sqlite") != before

import json
import sqlite3
from contextlib import closing

import pytest

from slgat_core import cli
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from tests.jobs.helpers import quick, upload


@pytest.fixture
def slgat(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["slgat", *arguments])
        with pytest.raises(SystemExit) as end:
            cli.main()
        printed = capsys.readouterr()
        assert end.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


def test_list_rename_and_delete(slgat):
    store = Store()
    assert "No runs." in slgat("runs")
    graph = upload(store)
    run, on_graph = train_now(store, quick()), train_now(store, quick(graph=graph))
    failed = store.submit(quick(1))
    store.queue.fail(store.queue.take_next("train"), "The disk is full.")
    Store("student").submit(quick(2))

    slgat("runs", "rename", run.id[:8], "007")
    slgat("runs", "rename", graph, "Club")
    listed = json.loads(slgat("runs", "--json"))
    assert [(row["id"], row["name"], row["state"]) for row in listed["runs"]] == [
        (failed.id, "", "failed"),
        (on_graph.id, "", "finished"),
        (run.id, "007", "finished"),
    ]
    assert listed["runs"][2]["bytes"] == sum(file.stat().st_size for file in run.folder.path.iterdir())
    assert listed["bytes"] == store.bytes_used() and listed["graphs"][0]["name"] == "Club"
    table = slgat("runs", "list")
    assert "007" in table and f"{failed.id} failed. The disk is full." in table

    slgat("runs", "delete", graph, failed.id)
    assert store.runs() == [run] and store.graphs.own() == {} and not on_graph.folder.path.exists()


def test_an_unclear_id_deletes_nothing(slgat):
    runs = [Store().submit(quick(seed)) for seed in range(17)]
    firsts = [run.id[0] for run in runs]
    assert "ids begin with" in slgat("runs", "delete", runs[0].id, max(firsts, key=firsts.count), status=2)
    for wrong in ("", "nonsense", Store("student").submit(quick(99)).id):
        assert "No id of yours" in slgat("runs", "delete", wrong, status=2)
    assert len(Store().runs()) == 17


def test_the_app_is_not_opened_to_the_network_without_a_door(slgat):
    assert "--address needs --shared" in slgat("app", "--address", "127.0.0.1", status=2)


@pytest.mark.parametrize("command", [["app"], ["runs"], ["train", "karate"]])
def test_a_newer_store_is_refused_in_one_line(slgat, home, command):
    home.mkdir()
    with closing(sqlite3.connect(home / "store.sqlite")) as newer:
        newer.execute("PRAGMA user_version = 99")
    [line] = slgat(*command, status=1).splitlines()
    assert "newer SLGAT Lab" in line

import json
import shlex
import sys

import pytest
from typer.testing import CliRunner

import slgat_core
from slgat_core import cli
from slgat_core.exports import bundle, repeat
from slgat_core.runs import perform
from slgat_core.runs.store import Store
from tests.exports.odd_graph import odd_files
from tests.helpers import trained

QUICK = ["--set", "epochs=5", "--set", "iterations=5"]


def slgat(*words):
    return CliRunner().invoke(cli.app, [str(word) for word in words], catch_exceptions=False)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"model": "gcn", "seed": 3, "split": "random", "split_seed": 2, "labels_per_class": 2},
        {"model": "gat", "self_training": False, "heads": 2, "noise_edges": 0.5},
        {"self_training": False, "attention": "features-only", "inner_dropout": False},
        {"tau": 0.25, "lam_schedule": "rising", "weight_decay": 1e-5, "wrong_labels": 0.2},
        {"graph": "attention-lesson", "nodes": 60, "homophily": 0.5, "graph_seed": 4},
    ],
)
def test_the_command_and_the_python_lines_give_the_same_run(fields, tmp_path, monkeypatch):
    run = trained(**fields)
    monkeypatch.setenv("SLGAT_HOME", str(tmp_path / "elsewhere"))
    _, *words = shlex.split(repeat.command(run.spec))
    assert json.loads(slgat(*words, "--json").stdout)["run_id"] == run.id
    names = {}
    exec(repeat.python(run.spec), names)
    assert (names["run"].id, names["run"].test_accuracy) == (run.id, run.summary.test_accuracy)


def test_training_on_files_reports_first_and_gives_yardsticks(tmp_path):
    paths = odd_files(tmp_path)
    result = slgat("train", *paths, *QUICK)
    run = slgat_core.train(paths, epochs=5, iterations=5)
    assert "The class of 2 nodes is unknown" in result.stderr
    assert f"{run.test_accuracy:.1%} of {run.summary.test_nodes} held-out labels" in result.stdout
    assert f"{run.yardsticks['majority']:.1%}  by always saying the commonest class" in result.stdout
    mlp = slgat_core.train(paths, "mlp").test_accuracy
    assert f"{mlp:.1%}  by an MLP" in result.stdout

    again = json.loads(slgat(*shlex.split(run.command)[1:], "--json").stdout)
    assert (again["test_accuracy"], again["mlp_test_accuracy"]) == (run.test_accuracy, mlp)
    assert slgat_core.open_run(again["run_id"]).spec == run.spec


def test_the_mlp_is_trained_only_after_the_result_is_given(tmp_path, monkeypatch):
    paths = odd_files(tmp_path)
    run = slgat_core.train(paths, epochs=5, iterations=5)
    assert [one.spec.model for one in Store().runs()] == ["slgat"] and "MLP" not in repr(run)
    assert f"{run.yardsticks['mlp']:.1%}  by an MLP" in repr(run)

    fit = perform.fit_baseline
    monkeypatch.setattr(
        perform, "fit_baseline", lambda *given, **more: print("MLP starts") or fit(*given, **more)
    )
    printed = slgat("train", *paths, *QUICK, "--seed=1").stdout
    assert printed.index("commonest class") < printed.index("MLP starts") < printed.index("by an MLP")


def test_a_role_can_be_changed(tmp_path):
    paths = odd_files(tmp_path)
    assert json.loads(slgat("inspect", *paths, "--json").stdout)["features"] == 3
    assert json.loads(slgat("inspect", *paths, "--role", "=1+1=ignored", "--json").stdout)["features"] == 2


def test_export_writes_every_file_or_those_asked_for(tmp_path, monkeypatch):
    run = trained()
    monkeypatch.chdir(tmp_path)
    slgat("export", run.id[:6])
    folder = tmp_path / f"slgat-{run.id}"
    assert sorted(path.name for path in folder.iterdir()) == sorted(bundle.FILES)
    assert (folder / "attention.csv").read_bytes() == bundle.as_bytes(run, "attention.csv")
    slgat("export", run.id, "--out", "few", "--only", "predictions,metrics.csv")
    names = sorted(path.name for path in (tmp_path / "few").iterdir())
    assert names == ["metrics.csv", "predictions.csv", "predictions.xlsx"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("export nothing", "There is no run 'nothing'"),
        ("export {id} --only pdf", "There is no export 'pdf'"),
        ("export {id} --out {nodes}", "is a file. Name a folder"),
        ("inspect {nodes} --role class", "--role takes COLUMN=ROLE"),
        ("inspect {nodes} --role class=boss", "must be id, name, class"),
        ("train karate --role a=id", "your own files only"),
    ],
)
def test_bad_input_exits_with_its_cause(words, cause, tmp_path, monkeypatch, capsys):
    values = {"id": trained().id, "nodes": odd_files(tmp_path)[0]}
    monkeypatch.setattr(sys, "argv", ["slgat", *(word.format(**values) for word in words.split())])
    with pytest.raises(SystemExit, match=r"^2$"):
        cli.main()
    assert cause in capsys.readouterr().err

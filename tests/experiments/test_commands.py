import csv
import json
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

from slgat_core.cli import app
from slgat_core.errors import InputError
from slgat_core.experiments.design import plan
from slgat_core.experiments.paper import Protocol
from slgat_core.jobs import batch
from slgat_core.runs.perform import perform

QUICK = ["--set", "epochs=4", "--set", "iterations=3"]
LESSON = "self-training-lesson"


@pytest.fixture
def slgat(store):
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)
    signal.signal(signal.SIGTERM, handler)


def test_compare_gives_what_training_each_run_gives_and_repeats_none(slgat, store, monkeypatch):
    arguments = "compare", LESSON, "--models", "slgat,gcn", "--seeds", "2", "--splits", "2", *QUICK, "--json"
    printed = slgat(*arguments, "--workers", "1").stdout
    for item, model in zip(json.loads(printed), ["slgat", "gcn"], strict=True):
        specs = [store.get(run_id).spec for run_id in item["run_ids"]]
        alone = [perform(spec, store.dataset(spec)).summary.test_accuracy for spec in specs]
        assert {(spec.split_seed, spec.seed) for spec in specs} == {(0, 0), (0, 1), (1, 0), (1, 1)}
        assert (item["model"], item["runs"]) == (model, 4)
        assert (item["mean"], item["std"]) == pytest.approx((np.mean(alone), np.std(alone, ddof=1)))

    monkeypatch.setattr(batch, "Workers", None)
    assert slgat(*arguments).stdout == printed


@pytest.mark.skipif("__import__('torch').cuda.is_available()", reason="asks for CUDA in order to fail")
def test_a_failed_run_is_shown_with_its_cause(slgat, store):
    done = slgat(
        "compare", "karate", "--models", "gcn,lp", "--seeds", "1", "--device", "cuda", "--workers", "1"
    )
    assert done.exit_code == 1
    assert "GCN: 1 of 1 runs failed" in done.stdout and "no CUDA device" in done.stdout
    assert [run.spec.model for run in store.runs()] == ["lp"]
    assert store.queue.of(store.visitor) == []


def test_reproduce_uses_the_papers_rule_and_goes_on_without_pubmed(slgat, train, tmp_path):
    settings = {"epochs": 12, "iterations": 2, "lam": 100}
    protocol = Protocol(seeds=4, models=["slgat"], settings=settings)
    summaries = [run.summary for run in train(plan(protocol.experiment("standard", LESSON).arms))]
    by_the_paper = 100 * np.mean([summary.paper_test_accuracy for summary in summaries])
    assert by_the_paper != pytest.approx(100 * np.mean([summary.test_accuracy for summary in summaries]))

    more = [f"--set={name}={value}" for name, value in settings.items()]
    choice = "--graphs", f"{LESSON},pubmed", "--models", "slgat", "--seeds", "4"
    done = slgat("reproduce", "standard", *choice, *more, "--out", str(tmp_path / "out"))
    assert done.exit_code == 0 and "Going on without pubmed" in done.stderr
    for text in [
        done.stdout,
        *((tmp_path / "out" / f"standard.{end}").read_text("utf-8") for end in ("md", "tex")),
    ]:
        assert f"{by_the_paper:.2f}" in text
    assert len((tmp_path / "out" / "standard-runs.csv").read_text("utf-8").splitlines()) == 5


def test_every_cell_of_the_csv_has_a_place_of_its_own(slgat, tmp_path):
    slgat("reproduce", "--graphs", "karate,pencil", "--seeds", "1", "--no-train", "--out", str(tmp_path))
    cells = [tuple(line[:3]) for line in csv.reader((tmp_path / "paper.csv").read_text("utf-8").splitlines())]
    assert len(set(cells)) == len(cells)
    assert sum(column == "verdict" and table.endswith("claims") for table, _, column in cells) == 12


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["compare", "karate"], "compare.csv"),
        (["reproduce", "standard", "--graphs", "karate"], "standard.md"),
    ],
)
def test_a_users_file_is_replaced_only_when_asked(slgat, tmp_path, command, file):
    (folder := tmp_path / "mine").mkdir()
    (folder / file).write_text("my notes")
    command = [*command, "--seeds", "1", "--no-train", "--out", str(folder)]
    with pytest.raises(InputError, match=f"different {file}"):
        slgat(*command)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {file: "my notes"}
    assert slgat(*command, "--overwrite").exit_code == 0
    assert "Karate club" in (folder / file).read_text("utf-8")


def test_reproduce_brings_its_own_folder_up_to_date(slgat, home):
    for seeds in "12":
        slgat("reproduce", "standard", "--graphs", "karate", "--seeds", seeds, "--no-train")
    assert "0 of 2" in (home / "results" / "standard.md").read_text("utf-8")


def test_compare_reads_columns_in_the_roles_given(slgat, tmp_path, monkeypatch):
    edges, nodes = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    edges.write_text("source,target\n" + "".join(f"n{k},n{(k + 2) % 20}\n" for k in range(20)))
    nodes.write_text(
        "id,topic,a,b\n" + "".join(f"n{k},{'xy'[k % 2]},{k % 3}.5,{k % 7}.5\n" for k in range(20))
    )
    planned = []
    monkeypatch.setattr(
        batch, "train_all", lambda store, specs, *rest: planned.append(store.dataset(specs[0]))
    )
    for roles in ([], ["--role", "b=ignored"]):
        slgat("compare", str(edges), str(nodes), "--label", "topic", "--seeds", "1", *roles)
    assert [dataset.graph.features.shape[1] for dataset in planned] == [2, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_finished_runs_and_leaves_no_job_and_no_worker(store):
    command = [
        sys.executable,
        "-m",
        "slgat_core",
        "compare",
        LESSON,
        "--seeds",
        "500",
        "--workers",
        "1",
        *QUICK,
    ]
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", preexec_fn=as_in_a_terminal
    ) as process:
        try:
            while process.poll() is None and not any(run.summary for run in store.runs()):
                time.sleep(0.1)
            workers = psutil.Process(process.pid).children()
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and "Finished runs are kept" in said and "Traceback" not in said
    assert workers and not any(worker.is_running() for worker in workers)
    assert store.queue.of(store.visitor) == []
    assert store.runs() and all(run.summary for run in store.runs())

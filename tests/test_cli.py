import json
import os
import subprocess
import sys

import pytest

from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.driver import open_page
from tests.helpers import trained


def slgat(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "slgat_core", *arguments], capture_output=True, encoding="utf-8"
    )


def test_train_prints_json_repeats_python_exactly_and_appears_in_the_app(home, monkeypatch):
    done = slgat(
        "train",
        "karate",
        "--attention",
        "uniform",
        "--seed",
        "2",
        "--set",
        "epochs=12",
        "--set",
        "iterations=12",
        "--json",
    )
    result = json.loads(done.stdout)
    assert "100%" in done.stderr
    assert open_page("train").selectbox(key="Run").value == result["run_id"]
    assert Store().find(RunSpec.of("karate", attention="uniform", seed=2, epochs=12, iterations=12)).recorded

    monkeypatch.setenv("SLGAT_HOME", str(home / "another"))
    here = trained(attention="uniform", seed=2)
    expected = {"run_id": here.id, **vars(here.summary), "train_seconds": result["train_seconds"]}
    assert result.items() >= expected.items()


def test_a_console_with_no_greek_letters_still_gets_the_result(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = slgat("train", "pencil", "--set=tau=0.5", "--set=epochs=2", "--set=iterations=2")
    assert (done.returncode, "\\u03c4 0.5" in done.stdout) == (0, True)


def test_redirected_output_is_utf_8_whatever_the_locale():
    old_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "slgat_core", "train", "pencil", "--set=tau=-1"]
    assert "τ" in subprocess.run(command, env=os.environ | old_locale, capture_output=True).stderr.decode()


def test_inspect():
    facts = json.loads(slgat("inspect", "karate", "--json").stdout)
    expected = {
        "nodes": 34,
        "edges": 78,
        "features": 34,
        "classes": {"Mr. Hi": 17, "Officer": 17},
        "unlabelled": 0,
        "notes": [],
    }
    assert facts.items() >= expected.items()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "corra"], "corra"),
        (["train", "karate", "--split", "standard"], "no standard split"),
        (["inspect", "cora"], "SLGAT_DATA"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, cause):
    done = slgat(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("module", "also"),
    [("slgat_core.cli", ["numpy"]), ("app", []), ("slgat_core.analysis.embedding_layouts", [])],
)
def test_slow_imports_stay_off_the_quick_paths(module, also):
    slow = ["torch", "torch_geometric", "umap", "sklearn", *also]
    check = f"import sys, {module}; print([name for name in {slow} if name in sys.modules])"
    assert (
        subprocess.run([sys.executable, "-c", check], capture_output=True, encoding="utf-8").stdout == "[]\n"
    )

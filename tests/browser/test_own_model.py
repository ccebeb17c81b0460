"""Homework: a notebook's models are seen in the app after it has closed, and a file's are trained there."""

import re
from urllib.parse import urlencode

import nbclient
import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT
from slgat_core.runs.store import Store
from tests.jobs.helpers import SLGAT

pytestmark = pytest.mark.browser


def mean_accuracy(runs, attention, noise_edges=0):
    wanted = {"epochs": 100, "noise_edges": noise_edges}
    chosen = [
        run.summary.test_accuracy
        for run in runs
        if str(run.spec.attention).startswith(attention) and wanted.items() <= dict(run.spec).items()
    ]
    assert len(chosen) == 5
    return np.mean(chosen)


def test_the_homework_beats_the_papers_score_and_is_seen_after_its_notebook_has_closed(
    page, serve, tmp_path, monkeypatch
):
    notebook = nbformat.read(ROOT / "examples" / "write-your-own-attention.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    nbclient.execute(notebook, cwd=str(tmp_path))  # which ends its kernel
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum('class="rungs' in data.get("text/html", "") for data in shown) == 5
    assert sum("application/vnd.plotly.v1+json" in data for data in shown) == 5
    runs = Store().runs()
    assert mean_accuracy(runs, "label-guided") > mean_accuracy(runs, "uniform")
    assert mean_accuracy(runs, "matching", 0.2) > mean_accuracy(runs, "label-guided", 0.2)

    [own] = [run for run in runs if run.spec.model.startswith("Transformer")]
    assert not own.spec.has_code
    page.goto(f"{serve('analysis').url}/attention?{urlencode(own.spec.choices())}")
    expect(page.locator(".rungs")).to_contain_text(re.compile("SLGAT.*Transformer"))


@pytest.mark.soak
def test_a_plugins_model_is_offered_and_trained_in_the_app(page, serve):
    command = (
        *SLGAT,
        "app",
        "--no-browser",
        "--plugins",
        str(ROOT / "tests" / "own" / "students.py"),
        "--port",
    )
    page.goto(f"{serve('train,analysis', command=command).url}/train?graph=karate")
    page.get_by_role("button", name="Other models and settings").click()
    page.get_by_role("combobox", name="Model").first.fill("Transformer")
    page.get_by_role("option", name="Transformer").click()
    page.wait_for_url(re.compile("model=Transformer-"))
    page.get_by_role("button", name="Train only this one").click()
    expect(page.locator(".js-plotly-plot .trace").first).to_be_visible()
    assert Store().runs()[0].spec.model.startswith("Transformer-")

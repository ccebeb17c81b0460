"""A user's model and score in a comparison: from the command line, from Python and on the page."""

import json
import signal

from typer.testing import CliRunner

from slgat_core.api.experiments import experiment_of
from slgat_core.cli import app
from slgat_core.experiments.design import Design
from slgat_core.models import plugins
from tests.driver import charts, open_page, words

HOMEWORK = """
from torch import nn

class Net(nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.layer = nn.Linear(in_channels, out_channels)

    def forward(self, x, edge_index):
        return self.layer(x)

def Alike(label, centre, neighbour):
    return (centre * neighbour).sum(dim=1)
"""


def test_files_are_compared_and_the_page_shows_them_without_their_code(store, tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    (file := tmp_path / "Homework.py").write_text(HOMEWORK)
    models = f"{file}:Net:epochs=3,SLGAT:attention={file}:Alike:epochs=3:iterations=2"
    command = ["compare", "karate", "--models", models, "--seeds", "1", "--workers", "1", "--json"]
    items = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert [item["runs"] for item in items] == [1, 1]
    net, scored = (store.get(item["run_ids"][0]).spec for item in items)
    assert net.title.startswith("Net") and "Alike" in scored.title

    monkeypatch.setattr(plugins, "_plugins", {})
    page = open_page("compare", graph="karate", seeds=2, models=",".join(item["model"] for item in items))
    assert {key for trace in charts(page)[0].data for key in trace.customdata or ()} == {
        item["run_ids"][0] for item in items
    }
    assert "need your own code" in words(page)
    assert not any(button.label.startswith("Train") for button in page.button)


def test_python_takes_a_score_in_a_pair_and_in_a_sweep(monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})

    def flat(label, centre, neighbour):
        return 0 * neighbour.sum(dim=1)

    design, rest = Design("karate"), (False, False, "accuracy")
    paired = experiment_of(design, [("slgat", {"attention": flat}), "gcn"], None, None, *rest)
    swept = experiment_of(design, ["slgat"], "attention", ["uniform", flat], *rest)
    assert paired.arms[0].base == swept.arms[1].base
    assert "flat" in paired.arms[0].title

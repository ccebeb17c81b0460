"""What holds for every view, whoever adds one."""

import plotly.graph_objects as go
import pytest
from torch import nn
from torch_geometric.nn import GATConv

import slgat_core
from slgat_core.errors import InputError
from slgat_core.views.registry import entries
from tests.drawings import parsed
from tests.exports.odd_graph import odd_files
from tests.helpers import SHORT


def check(view):
    """Returns the view's markup, or its Plotly figure as text."""
    assert view.finding or view.notes
    if isinstance(view.figure, go.Figure):
        return go.Figure(view.figure.to_dict()).to_json().replace("\\u003c", "<")  # which validates it
    return view.figure.html if view.figure else ""


@pytest.mark.parametrize("model", ["slgat", "gcn", "slgat-plus", "sage", "lp"])
def test_every_view_shows_a_model_or_says_why_not(model):
    run = slgat_core.train("pencil", model, **SHORT if model != "lp" else {})
    for kind, entry in entries().items():
        if why := entry.why_not(run.record):
            with pytest.raises(InputError) as refusal:
                run.view(kind)
            assert why in str(refusal.value)
        else:
            check(run.view(kind))


class Toy(nn.Module):
    """A model from outside the package, with one layer of attention and no soft labels."""

    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.attend, self.classify = GATConv(in_channels, 4, heads=2), nn.Linear(8, out_channels)

    def forward(self, x, edge_index):
        return self.classify(self.attend(x, edge_index).relu())


def test_a_toy_model_from_outside_has_every_view_that_the_built_in_gat_has():
    toy, gat = (slgat_core.train("karate", model, **SHORT) for model in (Toy, "gat"))
    for kind, entry in entries().items():
        if not entry.why_not(gat.record):
            assert bool(check(toy.view(kind))) == bool(check(gat.view(kind))), kind
    with pytest.raises(InputError, match="layer must be one of 1, not 2"):
        toy.view("attention", layer=2)


def test_a_users_text_stays_text_in_every_view_wide_and_narrow(tmp_path):
    run = slgat_core.train(odd_files(tmp_path), **SHORT)
    for kind, entry in entries().items():
        if not entry.why_not(run.record):
            drawn = check(run.view(kind, **{"narrow": True} if "narrow" in entry.options else {}))
            assert not parsed(drawn).find("img", src="x"), kind


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("curves", {"node": 3}, "has no option 'node'"),
        ("film", {"labels": "hard"}, "labels must be one of pseudo, soft"),
        ("node-labels", {"tau": -1}, "tau cannot be -1"),
    ],
)
def test_a_wrong_option_is_named(kind, options, cause):
    with pytest.raises(InputError, match=cause):
        slgat_core.train("karate", **SHORT).view(kind, **options)


def test_a_view_shows_its_figure_and_its_sentences_in_jupyter(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    monkeypatch.setattr("IPython.display.display_html", lambda html, raw: shown.append(html))
    view = slgat_core.train("karate", **SHORT).view("node-history", node="officer")
    view._ipython_display_()
    assert shown[0] is view.figure
    assert "for node 33" in shown[1]

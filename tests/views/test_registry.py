"""What holds for every view, whoever adds one."""

from functools import partial

import plotly.graph_objects as go
import pytest
from torch_geometric.nn.models import GAT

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


def test_a_users_model_has_its_own_number_of_layers():
    run = slgat_core.train("karate", partial(GAT, hidden_channels=4, num_layers=3), epochs=3)
    assert run.view("attention", layer=3).figure
    with pytest.raises(InputError, match="layer must be one of 1, 2, 3, not 4"):
        run.view("attention", layer=4)


def test_a_view_shows_its_figure_and_its_sentences_in_jupyter(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    monkeypatch.setattr("IPython.display.display_html", lambda html, raw: shown.append(html))
    view = slgat_core.train("karate", **SHORT).view("node-history", node="officer")
    view._ipython_display_()
    assert shown[0] is view.figure
    assert "for node 33" in shown[1]

"""With every graph counted as large, the pages say what they said before, and run no model themselves."""

from unittest.mock import patch

import pytest

from slgat_core import memory
from slgat_core.analysis import traces, what_if
from slgat_core.runs import background
from slgat_core.walkthrough.plans import plan_of
from slgat_ui import linked, waiting
from tests import driver
from tests.controls import control
from tests.drawings import drawings
from tests.driver import charts, in_url, open_page, settled, words
from tests.helpers import trained


@pytest.fixture
def make_large(monkeypatch):
    """Once it has been called, a page that needs a model fails."""
    work_off, model_at = driver.work_off, traces.model_at

    def as_a_worker(lane):
        with monkeypatch.context() as worker:
            worker.setattr(traces, "model_at", model_at)
            done = work_off(lane)
        memory.forget_all()  # a worker's memory is its own
        return done

    def switch():
        memory.forget_all()
        monkeypatch.setattr(background, "SMALL_GRAPH", 0)
        monkeypatch.setattr(background, "GRACE_SECONDS", 0)
        monkeypatch.setattr(traces, "model_at", None)
        monkeypatch.setattr(driver, "work_off", as_a_worker)

    return switch


def seen(page, spec, query):
    """All that is on the page, once its questions have been answered."""
    app = open_page(page, spec, **{"node": 2} | query)
    for question in app.radio:
        if question.label == "Your prediction":
            question.set_value(0)
    settled(app)
    pictures = [*(chart.to_json() for chart in charts(app)), *map(str, drawings(app))]
    assert not app.error and "Running the model" not in words(app)
    return words(app), pictures, [table.value.to_csv() for table in app.dataframe]


def queries_of(page, spec):
    """A link to each of the page's views."""
    if page == "step_through":
        return [{"view": block.name} for block in plan_of(spec).blocks] + [
            {"view": "what-if", "what-if": kind} for kind in what_if.KINDS
        ]
    with patch.object(linked, "tabs", wraps=linked.tabs) as tabs:
        open_page(page, spec)
    return [{"view": view} for view in tabs.call_args.args[0]] + [{"find": "uneven"}]


@pytest.mark.parametrize(
    ("page", "model"),
    [("step_through", "slgat-plus")]
    + [(page, "slgat") for page in ("step_through", "attention", "pseudo_labels", "embeddings")],
)
def test_a_worker_gives_the_same_page(make_large, page, model):
    spec = trained(model=model).spec
    queries = queries_of(page, spec)
    expected = [seen(page, spec, query) for query in queries]
    assert any(pictures for _, pictures, _ in expected)
    make_large()
    assert [seen(page, spec, query) for query in queries] == expected


def test_play_waits_until_an_iteration_has_been_shown(make_large, monkeypatch):
    run = trained()
    app = open_page("step_through", run.spec, node=2, at=run.checkpoints[1])
    make_large()
    polled = []
    monkeypatch.setattr(waiting, "rerun_when", lambda ready, every=0: polled.append(ready))

    def advances():
        with patch("streamlit.session_state", app.session_state):
            return polled[0]()

    app.button("play").click().run()
    assert "Running the model" in words(app)
    assert not advances()
    settled(app)
    assert advances()


def test_the_finder_can_be_emptied_while_it_waits(make_large):
    app = open_page("pseudo_labels", trained().spec, node=2)
    make_large()
    control(app.selectbox, "Find an instructive node").set_value("uneven").run()
    assert "Running the model" in words(app)
    control(app.selectbox, "Find an instructive node").set_value(None).run()
    assert (in_url(app, "find"), in_url(app, "node")) == (None, "2")

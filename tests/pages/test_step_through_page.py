import pytest

from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from slgat_core.walkthrough.pencil import PENCIL
from slgat_core.walkthrough.plans import plan_of
from tests.drawings import drawings, pick
from tests.driver import in_url, open_page, press, settled, words
from tests.helpers import trained

RELEASED_LINKS = {
    "slgat": {
        "features": "Features",
        "gcn": "GCN",
        "soft-label": "Soft label",
        "label-convolution": "Labels nearby",
        "score": "Score",
        "softmax": "Weights",
        "weighted-sum": "Weighted sum",
        "mean": "Prediction",
        "pseudo-label": "Pseudo-label",
    },
    "slgat-plus": {
        "mlp": "Node alone",
        "weights": "Weights",
        "propagation": "Propagation",
        "votes": "Votes",
        "nonsense": "Features",
    },
}


def stage(app):
    return next(drawing for drawing in drawings(app) if drawing.h3)


@pytest.mark.parametrize("model", RELEASED_LINKS)
def test_a_released_link_opens_its_stage(model):
    run = trained(model=model)
    for view, title in RELEASED_LINKS[model].items():
        app = open_page("step_through", run.spec, view=view, layer=99, entry="x", **{"class": 0})
        assert stage(app).h3.text == title
        assert stage(app).select_one(".block.open b").text.startswith(title)


@pytest.mark.parametrize("model", ["slgat", "gcn"])
def test_next_goes_where_the_model_goes_and_ends_at_the_what_ifs(model):
    run = trained(model=model)
    app = open_page("step_through", run.spec)
    for view, layer in plan_of(run.spec).route[1:]:
        pick(app, stage(app).select("nav a")[-1]["data-pick"])
        assert (in_url(app, "view"), in_url(app, "layer")) == (view, str(layer + 1))
    pick(app, "view=what-if")
    assert stage(press(app, "Back to the diagram")).h3.text == "Prediction"


def test_clicks_choose_the_block_the_entry_and_the_node():
    app = open_page("step_through", trained().spec, node=2, view="gcn", entry=5)
    assert stage(pick(app, "entry=6")).select_one(".line").text.startswith("mi[6] =")
    assert stage(pick(app, "view=score")).h3.text == "Score"
    neighbour = stage(app).select_one(".node[data-pick]")["data-pick"]
    assert f"node={in_url(settled(pick(app, neighbour)), 'node')}" == neighbour
    app.session_state["all numbers"] = True
    assert "score e" in settled(app).dataframe[-1].value


def test_the_pencil_graph_is_one_click_away():
    app = press(open_page("step_through", trained().spec, node=5), "Try the pencil graph")
    train_now(Store(), PENCIL)
    assert "of the 3 features" in stage(settled(app)).text


def test_the_question_is_answered_from_the_run():
    app = open_page("step_through", trained().spec, view="soft-label", node=2)
    app.radio[0].set_value(0)
    assert "✗ Not here" in words(settled(app))
    assert "All 10 neighbours keep their order" in words(app)

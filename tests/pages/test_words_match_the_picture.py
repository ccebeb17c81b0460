"""On the Data, Pseudo-labels and Embeddings pages, every sentence and list is about what is drawn."""

import numpy as np
import pytest

from slgat_core.analysis.pseudo_labels import nodes_by_fate
from slgat_core.experiments.lessons import PRESETS
from slgat_core.runs.record import FATES
from slgat_core.views import break_it
from tests.controls import control
from tests.drawings import drawings
from tests.driver import findings, in_url, open_page, press, settled, words
from tests.helpers import trained
from tests.views.films import film_data

LESSON = {"graph": "attention-lesson", "epochs": 40, "iterations": 20}


def test_a_list_of_nodes_holds_the_fate_that_was_asked_for():
    run = trained(**LESSON)
    for fate in FATES:
        app = open_page("pseudo_labels", run.spec, fate=fate, at="last")
        nodes = nodes_by_fate(run, 60)[fate]
        assert app.dataframe[0].value["node"].tolist() == list(map(str, nodes))
        assert f"{len(nodes)} {fate}:" in words(app)
    assert not press(app, "Clear").dataframe


def test_an_old_link_to_the_fates_opens_the_film_at_the_scrubbers_iteration():
    run = trained(**LESSON)
    app = open_page("pseudo_labels", run.spec, view="fates", at=40)
    film = film_data(drawings(app)[0])
    assert film["frames"][film["start"]]["iteration"] == "40"
    assert app.select_slider[0].value == 40
    assert "At iteration 40 there is nothing to list" in words(app)
    assert "fixed: wrong at iteration 40" in words(open_page("pseudo_labels", run.spec, view="fates", at=60))


def test_a_lasso_lists_each_panels_own_predictions_and_can_be_cleared():
    gcn, run = trained(**LESSON, model="gcn"), trained(**LESSON)
    app, nodes = open_page("embeddings", run.spec, at=0), list(range(40))
    app.session_state["lassoed"] = {run.graph_fingerprint: np.array(nodes)}
    table = settled(app).dataframe[0].value
    for shown in gcn, run:
        predicted = [shown.dataset.graph.class_name(k) for k in shown.predictions(0).classes[nodes]]
        assert [cell.split()[0] for cell in table[f"{shown.title}, iteration 0"]] == predicted
    assert not press(app, "Clear").dataframe


def test_the_sidebar_describes_the_graph_as_it_was_changed():
    assert "A quarter are distractors" in words(open_page("data", graph="attention-lesson"))
    app = press(open_page("data", graph="attention-lesson", view="break-it"), "Attention does nothing")
    assert "A quarter are distractors" not in words(app)
    assert "changed: distractors 0." in words(app)


@pytest.mark.parametrize("name", PRESETS)
def test_a_changed_graph_keeps_its_presets_question(name):
    preset = PRESETS[name]
    assert break_it.experiment(preset.spec.changed(noise_edges=0.5), name).without == preset.without


def test_moving_a_slider_after_attention_helps_still_asks_about_attention():
    run, _ = (trained(**LESSON, homophily=0.9, attention=kind) for kind in ("label-guided", "uniform"))
    app = open_page("data", run.spec.changed(homophily=None), view="break-it", preset="attention-helps")
    control(app.slider, "Homophily").set_value(0.9)
    assert in_url(settled(app), "homophily") == "0.9"
    assert "uniform attention" in findings(app)[0]
    assert "Self-training" not in " ".join(findings(app))

"""The ladder and the label's views show the trained model's own numbers."""

import numpy as np
import pytest
from hypothesis import given

import slgat_core
from benchmarks import label_lesson
from slgat_core.analysis import attention, label_effect, pairs
from slgat_core.analysis.traces import forward, trace
from slgat_core.jobs.execute import train_now
from slgat_core.models.base import WhatIf
from slgat_core.runs.store import Store
from slgat_core.views import focus, ladder
from slgat_core.views.label_effect import label_term, why_nothing
from tests.drawings import parsed
from tests.helpers import random_graph, seeds, trained

BRIEF = {"graph": "label-lesson", "epochs": 30, "iterations": 0}


def drawn_shares(column):
    return {
        (int(edge["data-centre"]), int(edge["data-neighbour"])): float(edge["data-share"])
        for edge in column.select("path[data-share]")
    }


def model_shares(graph, weights, edges):
    """For each (centre, neighbour) of `edges`, its part of the centre's weight on all of them."""
    matrix = graph.looped.astype(float)
    matrix.data = weights[0].numpy()
    totals = {centre: sum(matrix[i, j] for i, j in edges if i == centre) for centre, _ in edges}
    return {(i, j): matrix[i, j] / totals[i] for i, j in edges}


@pytest.mark.parametrize("label", [True, False])
def test_each_column_draws_its_own_models_weights_from_the_simplest_to_the_richest(label):
    runs = [trained(**BRIEF, attention="dynamic"), trained(**BRIEF, model="gcn"), trained(**BRIEF)]
    graph = runs[0].dataset.graph
    columns = parsed(ladder.ladder(runs, 0, label=label, at="last").figure.html).select(".rung")
    assert [column.header.b.text.split(",")[0] for column in columns] == ["GCN", "SLGAT", "SLGAT"]
    for column, run in zip(columns, [runs[1], runs[2], runs[0]], strict=True):
        switched_off = not label and run.spec.model == "slgat"
        passed = forward(run, 30, WhatIf(label_off=switched_off))
        drawn = drawn_shares(column)
        assert {centre for centre, _ in drawn} == {0, 1}
        assert drawn == pytest.approx(model_shares(graph, passed.edge_weights[0], drawn), abs=1e-4)
        assert ("off" in column["class"]) == switched_off


def test_the_lesson_opens_on_a_film_and_a_restaurant_whose_critics_disagree():
    dataset = (run := trained(**BRIEF)).dataset
    pair = pairs.pair_of(dataset.graph, focus.focus(run, [], None, None, None).node)
    assert set(pair.centres) <= set(dataset.held_out)
    classes = [dataset.graph.class_name(dataset.graph.labels[centre]) for centre in pair.centres]
    assert classes in (["good film", "bad restaurant"], ["bad film", "good restaurant"])
    assert sorted({dataset.graph.names[node] for node in pair.neighbours}) == ["film critic", "food critic"]
    assert pair.left_out == 0


def test_accuracy_is_shown_over_the_seeds_that_have_been_trained():
    runs = [trained(**BRIEF, seed=seed) for seed in (0, 1, 3)]
    footer = parsed(ladder.ladder(runs[:1], 0).figure.html).footer
    assert len(footer.select("circle")) == 3
    assert f"{np.mean([run.summary.test_accuracy for run in runs]):.0%}, 3 seeds" in footer.text
    early = np.mean([run.metrics.test_accuracy[0] for run in runs])
    assert f"{early:.0%}, 3 seeds" in parsed(ladder.ladder(runs[:1], 0, at=0).figure.html).footer.text


@given(seeds)
def test_a_score_that_adds_a_centres_term_never_reorders_and_a_product_can(seed):
    graph, rng = random_graph(seed, nodes=12), np.random.default_rng(seed)
    centre, neighbour = attention.centres(graph), graph.looped.indices
    u, v = rng.normal(size=(2, 12))
    assert pairs.reordering(graph, np.exp(np.tanh(u[centre] + v[neighbour]))[None]).flipped == 0
    # Even centres rank any two neighbours one way, and odd centres the other way.
    flipping = pairs.reordering(graph, np.exp((-1.0) ** centre * neighbour)[None])
    listens = graph.looped.toarray()
    even, odd = (listens[start::2].T @ listens[start::2] for start in (0, 1))
    assert flipping.flipped == np.triu((even > 0) & (odd > 0), 1).sum()


def test_the_terms_on_the_tanh_give_the_models_weights():
    run = trained(**BRIEF)
    pair = pairs.pair_of(run.dataset.graph, 0)
    terms = label_effect.terms(run, 30, 0, pair)
    weights = trace(run, 30).edge_weights[0][0].numpy()
    np.testing.assert_allclose(terms.shares(terms.label), pair.shares(weights), rtol=1e-4)
    any_label = terms.shares(np.linspace(-5, 5, 21))
    assert (np.diff(any_label[:, terms.feature.argsort()]) >= -1e-9).all()


def test_a_push_that_moves_weight_is_not_said_to_leave_it():
    run = trained("label-lesson", epochs=120, iterations=0)
    assert "pushed to" in (finding := label_term(run, 0, push=10, at="last").finding)
    assert "with no label" in finding


def test_a_label_term_that_has_died_is_named_with_its_cause():
    dead = slgat_core.train("attention-lesson", iterations=0).record
    assert "the L2 penalty" in why_nothing(dead, 1, "last")[0]
    assert "does almost nothing" in ladder.ladder([dead], 0, at="last").warnings[0]


def test_the_first_launch_shows_the_label_at_work_and_is_steady():
    run = train_now(Store(), label_lesson.LABEL_GUIDED)
    assert label_lesson.moved_by_label(run) >= 0.1
    assert label_lesson.swing(run, run.spec.epochs) <= 0.05
    node, at = focus.opening(run.spec, run.dataset)
    view = ladder.ladder([run], node, at=at)
    film, restaurant = np.reshape(list(drawn_shares(parsed(view.figure.html)).values()), (2, -1))
    assert film[0] > 0.5 > restaurant[0]  # the film critic comes first
    assert "the soft labels make this difference" in view.finding
    assert "dropout 0" in view.notes[-1]
    assert "with the label off" in ladder.at_a_glance([run], node, at, label=False).finding

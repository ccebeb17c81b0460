from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from sklearn import metrics

from slgat_core.analysis.measures import auc, macro_f1, measures
from slgat_core.runs.store import Store
from tests.helpers import random_graph, seeds, trained

NODES = np.arange(200)


def weights_with_more_of(node, more=1e-4):
    return np.where(node == NODES, 1 + more, 1), more


@given(seeds)
def test_macro_f1_and_each_nodes_influence_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true, predicted = rng.choice([0, 1, 4], 200), rng.choice([0, 1, 2], 200)
    found, (weights, more) = macro_f1(NODES, true, predicted), weights_with_more_of(7)
    assert found.value == pytest.approx(metrics.f1_score(true, predicted, average="macro"))
    moved = metrics.f1_score(true, predicted, average="macro", sample_weight=weights) - found.value
    assert found.influence[7] == pytest.approx(moved / more, abs=1e-6)


@given(seeds)
def test_auc_and_each_nodes_influence_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true = rng.permutation(NODES < 40).astype(int)
    probability = np.round(rng.random(200) + 0.3 * true, 1)  # with ties
    found, (weights, more) = auc(NODES, true, probability), weights_with_more_of(7)
    assert found.value == pytest.approx(metrics.roc_auc_score(true, probability))
    moved = metrics.roc_auc_score(true, probability, sample_weight=weights) - found.value
    assert found.influence[7] == pytest.approx(moved / more, abs=1e-6)
    assert auc(NODES, true * 0, probability) is None


def test_a_runs_measures_come_from_its_best_iteration():
    run = trained("karate")
    test, predictions = run.dataset.split.test, run.predictions()
    true, predicted = run.dataset.graph.labels[test], predictions.classes[test]
    found = measures(run)
    assert found.accuracy == run.summary.test_accuracy
    assert measures(run, "validation").accuracy == run.summary.val_accuracy
    assert list(found.recall.values()) == pytest.approx(metrics.recall_score(true, predicted, average=None))
    signed = predictions.confidence[test] * (2 * predicted - 1)
    assert found.auc == pytest.approx(metrics.roc_auc_score(true, signed))
    assert measures(trained("self-training-lesson")).auc is None


def test_a_rare_class_that_is_missed_shows_in_all_but_accuracy():
    graph = random_graph(0, nodes=500, classes=2)
    name = Store().graphs.add(replace(graph, labels=(np.arange(500) < 10).astype(np.int64)))
    found = measures(trained(name, model="gcn", balance="off", search=False))
    assert found.accuracy == 0.98 and found.macro_f1 < 0.5
    assert (found.worst_class, found.recall_columns()["class 1"]) == ("class 1", "0.0% (0 of 2)")

"""Where one class has nearly all labels, training is balanced, and every account gives recall by class."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import balanced_accuracy_score

import slgat_core
from slgat_core.data.dataset import load_dataset
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import RunSpec, offered_networks
from slgat_core.runs.store import Store
from slgat_core.training.measure import Measure
from tests.driver import open_page, words
from tests.generated_graphs import rare_positives
from tests.helpers import seeds

BRIEF = {"epochs": 40, "search": False}


def recall(spec):
    dataset = load_dataset(spec.data)
    rare = dataset.split.test[dataset.graph.labels[dataset.split.test] == 1]
    result = perform(spec, dataset)
    return result.best.classes[rare].mean(), result.summary.test_accuracy


@pytest.fixture
def rare():
    return Store().graphs.add(rare_positives())


@pytest.mark.parametrize("model", ["slgat", "gcn", "gat", "slgat-plus", "mlp"])
def test_a_short_run_finds_the_rare_class(model, rare):
    settings = {"search": False} if model == "mlp" else {**BRIEF, "iterations": 20, "self_training": True}
    found, accuracy = recall(RunSpec.of(rare, model=model, **settings))
    assert found >= 0.7 and accuracy >= 0.75


@pytest.mark.soak
@pytest.mark.parametrize("homophily", [0.0, 0.5])
@pytest.mark.parametrize("model", [*offered_networks(), "mlp"])
def test_every_network_finds_the_rare_class_with_nothing_set(model, homophily):
    found, accuracy = recall(
        RunSpec.of(Store().graphs.add(rare_positives(1, homophily=homophily)), model=model)
    )
    print(f"{model}, homophily {homophily}: recall {found:.0%}, accuracy {accuracy:.1%}")
    assert found >= 0.7 and accuracy >= 0.6  # a model that guessed so many positives would score about 30%


def test_without_balance_it_is_missed_and_the_run_is_another(rare):
    on, off = (RunSpec.of(rare, model="gcn", balance=value, **BRIEF) for value in ("auto", False))
    assert recall(off)[0] < 0.5
    assert on.run_id(load_dataset(on.data)) != off.run_id(load_dataset(on.data))


@pytest.mark.parametrize(("commonest", "expected"), [(0.84, False), (0.86, True)])
def test_balance_starts_above_85_percent_whatever_the_test_labels(commonest, expected):
    graph = replace(rare_positives(nodes=1000), labels=(np.arange(1000) >= 1000 * commonest).astype(np.int64))
    dataset = load_dataset(RunSpec.of(Store().graphs.add(graph)).data)
    labels = graph.labels.copy()
    labels[dataset.split.test] = expected
    assert (
        dataset.is_imbalanced
        == replace(dataset, graph=replace(graph, labels=labels)).is_imbalanced
        == expected
    )


@given(seed=seeds)
def test_the_balanced_measure_is_scikit_learns(seed):
    task, rng = load_dataset(RunSpec.of("self-training-lesson").data).task(), np.random.default_rng(seed)
    measure, prediction = Measure(replace(task, balanced=True)), rng.integers(4, size=600)
    expected = balanced_accuracy_score(task.validation_labels, prediction[task.validation_nodes])
    assert measure.score(measure.right(prediction)) == pytest.approx(expected)


def test_the_command_the_page_and_the_report_give_every_measure(rare, tmp_path):
    run = slgat_core.train(rare, "gcn", **BRIEF)
    table = run.metrics()[1:]
    assert table["validation_balanced_accuracy"].idxmax() == run.summary.best_iteration
    page = open_page("train", **run.spec.choices()).main
    on_page = words(page) + "".join(table.value.to_string() for table in page.dataframe)
    for text in (repr(run), on_page, run.export(tmp_path, "report")[0].read_text(encoding="utf-8")):
        for part in (*run.measures.columns().values(), run.measures.found("rare"), "same weight in the loss"):
            assert part in text

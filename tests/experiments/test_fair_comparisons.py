"""A comparison's tables say what was really trained, on which nodes, and by which measure."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import slgat_core
from slgat_core.analysis.measures import measures
from slgat_core.analysis.statistics import estimate
from slgat_core.api.experiments import Report, experiment_of
from slgat_core.data import catalogue, splits
from slgat_core.errors import InputError
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.design import Design, plan
from slgat_core.experiments.results import collect
from slgat_core.experiments.sweep import Sweep
from slgat_core.exports.results import as_csv, runs_as_csv

QUICK = {"epochs": 4}


def lines(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


@pytest.fixture
def report(store, train):
    def trained(experiment):
        train(plan(experiment.arms))
        return Report(experiment, collect(store, experiment.arms))

    return trained


@pytest.fixture
def published(store):
    """The name of a user's graph that came with three splits."""
    graph = catalogue.load_graph("karate")
    own = tuple(splits.random_split(graph, seed, None) for seed in (11, 12, 13))
    return store.graphs.add(replace(graph, title="Club", split=own[0], published_splits=own))


@pytest.mark.parametrize(
    ("graph", "rows"), [("karate", [1, 2, 5]), ("self-training-lesson", [1, 2, 5, 10, 20])]
)
def test_each_row_of_a_labels_sweep_has_its_labels_and_the_same_test_nodes(store, graph, rows):
    sweep = Sweep(Design(graph, seeds=1), "labels_per_class", models=["gcn"])
    datasets = [store.dataset(arms[0].base) for arms in sweep.grid.values()]
    assert list(sweep.grid) == rows
    assert [set(np.bincount(dataset.train_labels)) for dataset in datasets] == [{count} for count in rows]
    assert len({(*dataset.split.validation, *dataset.split.test) for dataset in datasets}) == 1
    notes = " ".join(sweep.tables(collect(store, sweep.arms))[0].notes)
    assert ("more than 9 training labels, so the sweep leaves out 10, 20" in notes) == (graph == "karate")


def test_more_labels_than_the_graph_has_are_refused_in_a_sweep_and_named_in_a_comparison(store):
    with pytest.raises(InputError, match="more than 9 training labels, so leave out 12"):
        Sweep(Design("karate"), "labels_per_class", ["3", "12"])
    comparison = Comparison(Design("karate", settings={"labels_per_class": 20}))
    assert "trained with 9" in " ".join(comparison.tables(collect(store, comparison.arms))[0].notes)


def test_both_csv_files_give_the_data_settings(report):
    design = Design("karate", seeds=1, splits=2, settings={"noise_edges": 0.5, **QUICK})
    done = report(Comparison(design, ["gcn", "lp"]))
    assert {(line["graph"], line["splits"], line["settings"]) for line in lines(as_csv(done.tables))} == {
        ("Karate club", "2 random splits", "noise_edges=0.5, epochs=4")
    }
    run = lines(runs_as_csv(done.results))[0]
    assert (run["noise_edges"], run["wrong_labels"], run["training_nodes"]) == ("0.5", "0", "4")


def test_a_deleted_run_is_named_in_the_table_that_it_leaves(store, report):
    done = report(Comparison(Design("karate", seeds=3, settings=QUICK), ["gcn"]))
    assert not any("not complete" in note for note in done.tables[0].notes)
    store.delete(done.results[done.experiment.arms[0]].runs[0, 1].id)
    [table, _] = done.experiment.tables(collect(store, done.experiment.arms))
    assert any("Deleted or never trained: GCN (seed 1)" in note for note in table.notes)


def test_a_graphs_new_name_reaches_the_tables(store, published):
    store.graphs.rename(published, "Dojo")
    comparison = Comparison(Design.of(store, published))
    assert {table.title.split(":")[0] for table in comparison.tables(collect(store, comparison.arms))} == {
        "Dojo"
    }


def test_published_splits_are_used_unless_others_are_asked_for(store, published):
    def test_nodes(**options):
        specs = plan(Design.of(store, published, **options).arms(["gcn"]))
        return [store.dataset(spec).split.test.tolist() for spec in specs]

    own = [split.test.tolist() for split in catalogue.load_graph(published).published_splits]
    assert test_nodes() == own
    assert test_nodes(splits=2, seeds=2) == own[:2] * 2
    assert test_nodes(settings={"split": "standard"}) == own[:1] * 10
    assert not any(nodes in own for nodes in test_nodes(splits=4, seeds=1, settings={"split": "random"}))
    assert "3 published splits" in Comparison(Design.of(store, published)).method
    with pytest.raises(InputError, match="only 3 published splits"):
        test_nodes(splits=4)


@pytest.mark.parametrize(
    ("typed", "of_run"),
    [
        ("macro-f1", lambda found: found.macro_f1),
        ("AUC", lambda found: found.auc),
        ("recall:Mr. Hi", lambda found: found.recall["Mr. Hi"]),
    ],
)
def test_models_are_compared_by_any_measure(report, typed, of_run):
    design = Design("karate", seeds=2, settings=QUICK)
    done = report(experiment_of(design, ["gcn", "lp"], None, None, False, False, typed))
    gcn, lp = ([measures(run) for run in outcome.runs.values()] for outcome in done.results.values())
    first, second = done.summary()
    assert first["mean"] == pytest.approx(np.mean(list(map(of_run, gcn))))
    assert second["against_first"]["mean"] == pytest.approx(np.mean(list(map(of_run, lp))) - first["mean"])
    assert first["recall"]["Officer"] == pytest.approx(np.mean([found.recall["Officer"] for found in gcn]))
    assert done.tables[-1].rows[1]["GCN"].mean == first["recall"]["Officer"]


def test_a_sweep_of_a_models_setting_takes_any_measure_on_validation_nodes(report):
    done = report(
        experiment_of(Design("karate", seeds=1), ["gcn"], "epochs", [2, 4], False, False, "macro-f1")
    )
    expected = [measures(run, "validation").macro_f1 for run in done.results.runs.values()]
    assert [(item["mean"], item["macro_f1"]) for item in done.summary()] == [
        pytest.approx((value, value)) for value in expected
    ]


@pytest.mark.parametrize(("typed", "cause"), [("auc", "this graph has 4"), ("recall:Cats", "Choose from")])
def test_a_measure_that_the_graph_lacks_is_refused_before_training(store, typed, cause):
    with pytest.raises(InputError, match=cause):
        slgat_core.compare("self-training-lesson", measure=typed)
    assert store.runs() == []


def test_a_file_with_ten_splits_is_compared_on_them(test_data, monkeypatch):
    planned, file = [], test_data / "graphs" / "wisconsin.npz"
    monkeypatch.setattr(
        "slgat_core.api.experiments.train_all",
        lambda store, specs, *rest: planned.extend(store.dataset(spec).split.test.tolist() for spec in specs),
    )
    report = slgat_core.compare(file, ["lp"], title="WebKB")
    assert planned == [np.flatnonzero(mask).tolist() for mask in np.load(file)["test_masks"]]
    assert report.tables[0].title == "WebKB: accuracy"


def test_the_interval_of_stored_runs_counts_their_nodes(report):
    done = report(Comparison(Design("self-training-lesson", seeds=1, splits=4), ["lp"]))
    scores = done.results[done.experiment.arms[0]].scores()
    assert done.tables[0].rows[0]["test"].margin > estimate(dict(scores)).margin

"""The search that every network and the MLP get on a user's graph."""

import shlex
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import slgat_core
from slgat_core.cli import app
from slgat_core.data.dataset import load_dataset
from slgat_core.errors import DivergedError
from slgat_core.runs import search
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import SEARCH, SEARCHABLE, RunSpec, offered_networks
from slgat_core.runs.store import Store
from tests.driver import open_page, words
from tests.generated_graphs import documents

BRIEF = {"epochs": 30}


@pytest.fixture
def starving():
    """Many words and many edges: under its paper's L2 penalty, a GCN learns next to nothing."""
    return Store().graphs.add(documents(nodes=300, words=4000, length=150, signal=0.2, linked=0.4, links=6))


@pytest.fixture
def tried(monkeypatch):
    """The settings of each trial. All predict class 0."""
    seen = []

    def trial(spec, task, epochs, go_on):
        seen.append((spec.learning_rate, spec.weight_decay))
        return np.zeros(task.features.shape[0], dtype=int)

    monkeypatch.setattr(search, "_trial", trial)
    return seen


def chosen(spec):
    return search.search(spec, spec.task(load_dataset(spec.data)), lambda done: None)


@pytest.mark.parametrize("model", [*offered_networks(), "mlp"])
def test_every_model_gets_the_same_trials_and_keeps_its_own_settings_in_a_tie(model, starving, tried):
    usual = RunSpec.of(starving, model=model, search=False)
    assert chosen(RunSpec.of(starving, model=model)) == {name: getattr(usual, name) for name in SEARCHABLE}
    assert set(tried) == {(usual.learning_rate, usual.weight_decay), *(tuple(row.values()) for row in SEARCH)}
    assert not usual.searched and not RunSpec.of("cora", model=model).searched


@pytest.mark.parametrize("given", [5e-4, 0.0, 0.1])
def test_a_setting_that_is_given_is_never_searched_even_at_its_usual_value(given, starving, tried):
    spec = RunSpec.of(starving, model="gcn", weight_decay=given)
    assert chosen(spec.changed(seed=1)) == {"learning_rate": 0.01}
    assert tried == [(0.01, given), (0.05, given)]
    assert Store().submit(spec).spec == spec


def test_the_id_covers_the_search(starving):
    def run_id(**fields):
        spec = RunSpec.of(starving, model="gcn", **fields)
        return spec.run_id(load_dataset(spec.data))

    assert len({run_id(), run_id(search=False), run_id(weight_decay=5e-4), run_id(learning_rate=0.01)}) == 4
    assert run_id(weight_decay=5e-4, learning_rate=0.01) == run_id(search=False)
    assert not RunSpec.of(starving, search=False).changed(model="mlp").searched


def test_a_trial_that_diverges_loses(starving, monkeypatch):
    def trial(spec, task, epochs, go_on):
        if spec.weight_decay != 5e-5:
            raise DivergedError
        return load_dataset(spec.data).graph.labels

    monkeypatch.setattr(search, "_trial", trial)
    assert chosen(RunSpec.of(starving, model="gcn")) == {"learning_rate": 0.05, "weight_decay": 5e-5}


def test_the_search_rescues_a_starved_gcn_and_everything_says_what_it_chose(starving, tmp_path):
    run = slgat_core.train(starving, "gcn", **BRIEF)
    assert run.test_accuracy > slgat_core.train(starving, "gcn", search=False, **BRIEF).test_accuracy + 0.2
    said = f"learning rate 0.05, weight decay {run.spec.weight_decay:g}"
    assert said in repr(run) and said in words(open_page("train", **run.record.spec.choices()).main)
    report = run.export(tmp_path, "report")[0].read_text(encoding="utf-8")
    assert said in report and run.command in report
    assert f"GCN: {said}" in " ".join(slgat_core.compare(starving, ["gcn"], seeds=1, **BRIEF).tables[0].notes)


@pytest.mark.parametrize("model", ["slgat", "mlp", pytest.param("sage", marks=pytest.mark.soak)])
def test_the_repeat_command_gives_the_same_numbers_with_no_search(model):
    settings = {} if model == "mlp" else {"epochs": 4, "iterations": 3, "self_training": True}
    run = slgat_core.train(documents(nodes=60, words=40, length=8), model, **settings)
    assert CliRunner().invoke(app, shlex.split(run.command)[1:]).exit_code == 0
    again = Store().find(run.spec)
    assert run.chosen and not again.spec.searched
    assert np.array_equal(again.predictions().confidence, run.record.predictions().confidence)


@pytest.mark.parametrize(
    "model", ["gcn", *(pytest.param(name, marks=pytest.mark.soak) for name in ("slgat-plus", "mlp"))]
)
def test_scrambled_test_labels_change_no_choice(model, starving):
    spec = RunSpec.of(starving, model=model, **({} if model == "mlp" else {**BRIEF, "iterations": 0}))
    dataset = load_dataset(spec.data)

    def outcome(part):
        labels, nodes = dataset.graph.labels.copy(), getattr(dataset.split, part, [])
        labels[nodes] = np.random.default_rng(0).integers(4, size=len(nodes))
        result = perform(spec, replace(dataset, graph=replace(dataset.graph, labels=labels)))
        summary = result.summary
        return summary.chosen_learning_rate, summary.chosen_weight_decay, result.best.confidence.tolist()

    honest = outcome("nothing")
    assert outcome("test") == honest
    if model == "gcn":  # the check can fail: other labels do change the choice
        assert outcome("validation")[:2] != honest[:2]

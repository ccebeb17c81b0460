"""The figures that take minutes to check."""

import numpy as np
import pytest

from benchmarks import label_lesson as lesson
from benchmarks.presets import effect
from slgat_core.experiments.lessons import PRESETS
from slgat_core.jobs.batch import train_all
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

pytestmark = pytest.mark.soak


@pytest.mark.parametrize(
    ("model", "cora", "citeseer"), [("slgat", 0.835, 0.74), ("gcn", 0.805, 0.695), ("gat", 0.82, 0.715)]
)
def test_accuracy_on_the_standard_split(planetoid, model, cora, citeseer):
    store = Store()
    for graph, least in (("cora", cora), ("citeseer", citeseer)):
        specs = [RunSpec.of(graph, model=model, seed=seed) for seed in range(10)]
        train_all(store, specs)
        assert np.mean([store.find(spec).summary.test_accuracy for spec in specs]) >= least


@pytest.mark.parametrize("name", ["attention-helps", "self-training-helps"])
def test_a_preset_that_helps(name):
    gain = effect(PRESETS[name])
    assert gain.mean >= 0.01
    assert gain.interval[0] > 0


def test_attention_does_nothing():
    low, high = effect(PRESETS["attention-does-nothing"]).interval
    assert -0.01 <= low <= high <= 0.01


def test_self_training_collapses():
    assert effect(PRESETS["self-training-collapses"]).mean <= -0.10


def test_the_label_works_in_the_label_lesson():
    plain, guided, dynamic = map(
        lesson.on_new_graphs, (lesson.FEATURES_ONLY, lesson.LABEL_GUIDED, lesson.DYNAMIC)
    )
    for runs in guided, dynamic:
        gain = lesson.mean_of(lesson.accuracies(runs) - lesson.accuracies(plain))
        assert gain.mean >= 0.03
        assert gain.interval[0] > 0
    assert sum(lesson.moved_by_label(run) >= 0.1 for run in guided) >= 16
    assert np.mean([lesson.on_right_critics(run) for run in dynamic]) >= 0.75

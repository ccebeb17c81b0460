"""What a film holds. tests/browser/test_film.py plays one."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from slgat_core.analysis import class_circles, embedding_layouts
from slgat_core.analysis.traces import trace
from slgat_core.data import splits
from slgat_core.data.dataset import Dataset, DataSpec, load_dataset
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures.film import Mark
from slgat_core.views import embeddings
from slgat_core.views.label_film import label_film
from slgat_core.views.three_labels import three_labels
from tests.drawings import parsed
from tests.helpers import random_graph, seeds, trained
from tests.views.films import film_data

LESSON = {"graph": "attention-lesson", "epochs": 40, "iterations": 20}


def test_every_frame_shows_its_checkpoint_and_its_marks_add_up_to_the_record():
    run = trained(**LESSON, wrong_labels=0.2)
    film, dataset = film_data(label_film(run, 5, at=40).figure.html), run.dataset
    others = dataset.roles != "training"
    assert film["frames"][film["start"]]["iteration"] == "40"
    for k, stop in enumerate(run.checkpoints):
        predictions, caption = run.predictions(stop), film["frames"][k]
        assert np.array_equal(film["classes"][k, others], predictions.classes[others])
        assert np.array_equal(film["classes"][k, dataset.split.train], dataset.train_labels)
        confidence = 0.25 + 0.75 * film["strengths"][k] / 255
        np.testing.assert_allclose(confidence[others], predictions.confidence[others], atol=0.002)
        _, fixed, broken, wrong = run.metrics.fates[stop]
        marked = [(film["marks"][k] == mark).sum() for mark in (Mark.FIXED, Mark.BROKEN, Mark.WRONG)]
        assert marked == [fixed, broken, wrong]
        assert caption["accuracy"] == f"{run.metrics.held_out_accuracy[stop]:.1%}"
        assert caption["broken"] == (str(broken) if stop > 40 else "–")
    assert min(fixed, broken, wrong) > 0
    assert not film["marks"][:, dataset.graph.labels == UNKNOWN].any()


def test_the_film_of_soft_labels_shows_the_gcn_branch():
    run = trained(**LESSON)
    view, held_out = label_film(run, 5, "last", labels="soft"), run.dataset.held_out
    soft = trace(run, 60).soft_labels.argmax(dim=1).numpy()[held_out]
    assert np.array_equal(film_data(view.figure.html)["classes"][-1, held_out], soft)
    assert (soft != run.predictions(60).classes[held_out]).any()
    assert f"right on {(soft == run.dataset.graph.labels[held_out]).mean():.1%}" in view.finding
    assert "makes no soft labels" in label_film(trained(model="gcn"), 5, labels="soft").finding


@given(seeds, st.integers(2, 20), st.sampled_from([0.8, 2.2]))
def test_each_class_has_its_own_circle_with_its_labels_in_the_middle(seed, classes, aspect):
    rng, graph = np.random.default_rng(seed), random_graph(seed, nodes=300, classes=classes)
    labels = np.where(np.arange(300) < 8 * classes, graph.labels, rng.choice([0, 1, UNKNOWN], 300))
    graph = replace(graph, labels=labels)
    split = splits.random_split(graph, seed, 2)
    picture = class_circles.by_class(Dataset(graph, split, labels[split.train]), aspect)
    for first, second in combinations(picture.circles, 2):
        assert np.hypot(first.x - second.x, first.y - second.y) > first.radius + second.radius
    for circle in picture.circles[picture.circles[0].label == UNKNOWN :]:
        out = np.hypot(*(picture.positions - [circle.x, circle.y]).T)
        assert out[labels == circle.label].max() < circle.radius
        assert set(np.argsort(out)[:2]) == {k for k in split.train if labels[k] == circle.label}
    assert pdist(picture.positions).min() > 1.8  # a node's radius is 1
    assert np.array_equal(np.unique(picture.edges, axis=0), graph.edges)


def test_unknown_nodes_join_their_neighbours_but_distractors_stay_apart():
    graph = load_dataset(DataSpec(graph="attention-lesson")).graph
    assert (class_circles.groups_of(graph)[graph.labels == UNKNOWN] == UNKNOWN).all()
    clean = load_dataset(DataSpec(graph="self-training-lesson", homophily=1)).graph
    few = replace(clean, labels=np.where(np.arange(600) < 60, clean.labels, UNKNOWN))
    assert (class_circles.groups_of(few) == clean.labels).mean() > 0.98


def test_a_sample_of_a_large_graph_keeps_the_labelled_nodes():
    dataset = load_dataset(DataSpec(graph="self-training-lesson", nodes=6000))
    picture = class_circles.by_class(dataset, 2.2)
    assert set(dataset.split.train) <= set(picture.nodes)
    assert len(picture.nodes) < 3600


def test_the_embedding_film_moves_each_node_to_its_place():
    run = trained()
    film = film_data(embeddings.through_training(run, 3, at=12).figure.html)
    layouts = np.array([layout.positions for layout in embedding_layouts.pca_film(run)])
    assert (run.checkpoints[film["start"]], film["chosen"]) == (12, 3)
    assert film["neighbours"] == run.dataset.graph.neighbours(3).tolist()
    assert np.corrcoef(film["positions"][..., 0].ravel(), layouts[..., 0].ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("fields", "at", "words"),
    [
        ({}, "last", ["from the GCN branch alone", "steers attention", "the model is trained to predict it"]),
        ({}, 0, ["Not used yet"]),
        ({"attention": "uniform", "self_training": False}, "last", ["does not read it", "never used"]),
        ({"targets": "hard"}, "last", ["keep the largest", "100%"]),
    ],
)
def test_a_soft_label_and_a_pseudo_label_say_what_they_do_in_this_run(fields, at, words):
    run = trained(**fields)
    node = int(run.dataset.split.test[0])
    drawing = parsed(three_labels(run, node, at).figure.html)
    assert all(phrase in drawing.get_text(" ") for phrase in words)
    passed = trace(run, run.checkpoint_at(at))
    q = (passed.logits[node] / (1e-6 if "targets" in fields else run.spec.tau)).softmax(0)
    expected = [*passed.soft_labels[node], *passed.logits[node].softmax(0), q[0], q[1]]
    assert [cell.text for cell in drawing.select(".share")] == [f"{share:.0%}" for share in expected]

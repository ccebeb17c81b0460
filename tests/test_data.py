import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgat_core.analysis.overview import edge_homophily, overview
from slgat_core.data import catalogue, damage, splits
from slgat_core.data.dataset import DataSpec, load_dataset
from slgat_core.data.features import bag_of_words, standardised
from slgat_core.data.graph import UNKNOWN, Graph, simple_edges
from slgat_core.errors import InputError
from tests.helpers import random_graph, seeds


def dataset(graph, **fields):
    return load_dataset(DataSpec(graph=graph, **fields))


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))))
def test_edges_become_simple_and_undirected(pairs):
    expected = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    assert list(map(tuple, simple_edges(np.array(pairs)))) == expected


def test_features_are_made_ready():
    assert bag_of_words(np.array([[3, 0, 1], [0, 0, 0]])).toarray().tolist() == [[0.5, 0, 0.5], [0, 0, 0]]
    assert standardised(np.array([[1, 0.1], [3, 0.1]])).toarray().tolist() == [[-1, 0], [1, 0]]


@given(seeds, st.sampled_from([None, 1, 3, 50]))
def test_a_random_split_is_disjoint_and_trains_every_class(seed, labels_per_class):
    graph = random_graph(seed, nodes=30)
    graph.labels[::7] = UNKNOWN
    split = splits.random_split(graph, seed, labels_per_class)
    nodes = np.concatenate([split.train, split.validation, split.test])
    assert sorted(nodes) == np.flatnonzero(graph.labels != UNKNOWN).tolist()
    assert set(graph.labels[split.train]) == {0, 1, 2}
    assert min(len(split.validation), len(split.test)) > 0
    if labels_per_class in (1, 3):
        assert np.bincount(graph.labels[split.train]).tolist() == [labels_per_class] * 3


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "features", "unknown", "train"),
    [("cora", 2708, 5278, 1433, 0, 140), ("citeseer", 3327, 4552, 3703, 15, 120)],
)
def test_benchmark_graphs(planetoid, name, nodes, edges, features, unknown, train):
    files_before = sorted(planetoid.rglob("*"))
    facts = overview(dataset(name).graph)
    assert [facts[key] for key in ("nodes", "edges", "features", "unlabelled")] == [
        nodes,
        edges,
        features,
        unknown,
    ]
    for kind in ("standard", "random"):
        found = dataset(name, split=kind)
        assert [len(part) for part in vars(found.split).values()] == [train, 500, 1000]
        assert all((found.graph.labels[part] != UNKNOWN).all() for part in vars(found.split).values())
    more = dataset(name, labels_per_class=30)
    assert set(np.bincount(more.train_labels)) == {30}
    assert np.array_equal(more.split.test, dataset(name).split.test)
    assert not np.isin(more.split.train, [*more.split.validation, *more.split.test]).any()
    assert sorted(planetoid.rglob("*")) == files_before


def test_the_attention_lesson_follows_its_recipe():
    graph = dataset("attention-lesson").graph
    distractors = graph.labels == UNKNOWN
    markers = (graph.features[:, 200:] > 0).sum(axis=1)
    assert (distractors.sum(), set(markers[distractors]), set(markers[~distractors])) == (150, {6}, {0})
    assert edge_homophily(graph) == pytest.approx(0.8, abs=0.04)
    assert edge_homophily(dataset("attention-lesson", homophily=0.3).graph) == pytest.approx(0.3, abs=0.05)
    assert graph.fingerprint != dataset("attention-lesson", graph_seed=1).graph.fingerprint


@pytest.mark.parametrize("name", ["karate", "pencil", "digits", "attention-lesson"])
def test_a_stored_graph_comes_back_whole(name):
    graph = catalogue.load_graph(name)
    again = catalogue.load_graph(catalogue.keep(graph))
    assert isinstance(again, Graph)
    assert (again.fingerprint, again.class_names, again.names) == (
        graph.fingerprint,
        graph.class_names,
        graph.names,
    )
    assert (again.features != graph.features).nnz == 0


@given(seeds, st.sampled_from([0.5, 1, 2]))
def test_noise_adds_exactly_so_many_edges_and_keeps_the_real_ones(seed, ratio):
    graph = random_graph(seed, nodes=20)
    noisy = damage.with_noise_edges(graph, ratio, seed)
    assert len(noisy.edges) == len(graph.edges) + round(ratio * len(graph.edges))
    assert set(map(tuple, graph.edges)) <= set(map(tuple, noisy.edges))


def test_a_noisy_copy_is_stored_without_its_features(tmp_path):
    graph = catalogue.load_graph("digits")
    noisy, clean_path = damage.with_noise_edges(graph, 1, 0), tmp_path / f"{graph.fingerprint}.npz"
    graph.save(clean_path)
    noisy.save(tmp_path / "noisy.npz", base=graph)
    assert (tmp_path / "noisy.npz").stat().st_size < clean_path.stat().st_size / 4
    assert Graph.load(tmp_path / "noisy.npz").fingerprint == noisy.fingerprint


def test_wrong_labels_reach_training_only():
    clean, wrong = dataset("attention-lesson"), dataset("attention-lesson", wrong_labels=0.25)
    assert (wrong.task().train_labels != clean.task().train_labels).sum() == 20
    assert np.array_equal(wrong.graph.labels, clean.graph.labels)


def test_impossible_data_is_refused_with_the_cause():
    with pytest.raises(InputError, match="no standard split"):
        dataset("karate", split="standard")
    with pytest.raises(InputError, match="no room"):
        dataset("pencil", noise_edges=5)

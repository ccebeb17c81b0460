from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgat_core.data import catalogue, splits
from slgat_core.data.dataset import Dataset, DataSpec, load_dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.errors import InputError
from tests.helpers import random_graph, seeds


def dataset(graph, **fields):
    return load_dataset(DataSpec(graph=graph, **fields))


def users_graph(seed, nodes=60):
    graph = random_graph(seed, nodes=nodes)
    graph.labels[::8] = UNKNOWN
    return replace(graph, ids=tuple(f"n{k}" for k in range(nodes)), split_by_id=True)


def roles(graph, seed, labels_per_class=None):
    split = splits.random_split(graph, seed, labels_per_class)
    return dict(zip(graph.ids, Dataset(graph, split, graph.labels[split.train]).roles, strict=True))


@given(seeds, st.sampled_from([None, 5]), st.integers(0, 2))
def test_one_more_label_changes_the_role_of_two_other_nodes_at_most(seed, labels_per_class, label):
    graph = users_graph(seed)
    labels = graph.labels.copy()
    labels[8] = label
    before, after = (roles(each, seed, labels_per_class) for each in (graph, replace(graph, labels=labels)))
    assert sum(before[name] != after[name] for name in graph.ids if name != "n8") <= 2


@given(seeds)
def test_the_order_of_rows_changes_no_role(seed):
    graph = users_graph(seed)
    assert roles(graph, seed) == roles(replace(graph, ids=graph.ids[::-1], labels=graph.labels[::-1]), seed)


def test_splits_by_id_are_60_20_20_in_each_class_and_independent_of_each_other():
    graph = users_graph(0, nodes=3000)
    first, second = (splits.random_split(graph, seed, None) for seed in (0, 1))
    for part, share in zip(vars(first).values(), (0.6, 0.2, 0.2), strict=True):
        assert np.bincount(graph.labels[part]) == pytest.approx([875 * share] * 3, abs=1)
    assert np.isin(first.test, second.test).mean() == pytest.approx(0.2, abs=0.05)


@given(seeds)
def test_the_fewest_labels_that_can_be_split_are_split_with_every_seed(seed):
    graph = replace(users_graph(0, nodes=4), labels=np.array([0, 0, 1, 1]), class_names=("a", "b"))
    assert sorted(roles(graph, seed).values()) == ["test", "training", "training", "validation"]


@pytest.mark.parametrize(
    ("name", "fields", "fingerprint"),
    [
        ("karate", {}, "58b2728f9c88e0b5fb6a"),
        ("karate", {"labels_per_class": 20, "split_seed": 3}, "e5c6d6f2a3980f037d3c"),
        ("self-training-lesson", {"labels_per_class": 1}, "a19c4c05f7c999233b3c"),
    ],
)
def test_built_in_graphs_keep_the_splits_of_the_first_release(name, fields, fingerprint):
    assert dataset(name, **fields).fingerprint == fingerprint


def test_a_graph_stored_by_the_first_release_keeps_its_name_and_split():
    name = catalogue.keep(replace(catalogue.load_graph("karate"), labels_per_class=None))
    assert (name, dataset(name).fingerprint) == ("own-2dbbcccf2b85b292c515", "ac9a3287329026bad1a7")


def test_published_splits_are_stored_and_chosen_by_number():
    graph = users_graph(0)
    published = tuple(splits.random_split(graph, seed, None) for seed in (7, 8, 9))
    graph = replace(graph, split=published[0], published_splits=published)
    name = catalogue.keep(graph)
    assert Graph.load(catalogue.stored_path(graph.fingerprint)).fingerprint == graph.fingerprint
    for number, split in enumerate(published):
        found = dataset(name, split="published", split_seed=number).split
        assert np.array_equal(found.masks(60), split.masks(60))
    with pytest.raises(InputError, match="only 3 published splits"):
        dataset(name, split="published", split_seed=3)
    with pytest.raises(InputError, match="did not come with several splits"):
        dataset("karate", split="published")


def test_splits_with_one_label_pool_differ_only_in_their_training_nodes():
    few, many = (dataset("karate", labels_per_class=count, label_pool=5).split for count in (1, 5))
    assert np.array_equal(few.masks(34)[1:], many.masks(34)[1:])
    assert len(few.train) == 2 and set(few.train) < set(many.train)


@pytest.mark.parametrize("size", [3, 25, 51])
def test_the_validation_size_leaves_the_test_nodes_alone(size):
    name = catalogue.keep(replace(users_graph(0), labels=np.where(np.arange(60) < 51, np.arange(60) % 3, -1)))
    usual = dataset(name).split
    size = min(size, 51 - 3 - len(usual.test))
    split = dataset(name, validation_size=size).split
    assert len(split.validation) == size and np.array_equal(split.test, usual.test)
    assert len(split.train) == min(30, 51 - size - len(usual.test))
    assert split.masks(60).sum(axis=0).max() == 1
    assert set(dataset(name).graph.labels[split.train]) == {0, 1, 2}


def test_more_validation_nodes_never_cost_the_labels_that_were_asked_for(planetoid):
    split = dataset("cora", validation_size=1000).split
    assert [len(part) for part in vars(split).values()] == [140, 1000, 1000]
    with pytest.raises(InputError, match="room for 10 validation nodes at most"):
        dataset("karate", validation_size=11)

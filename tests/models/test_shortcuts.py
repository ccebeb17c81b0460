"""Each trick for speed gives the numbers of the plain way."""

import threading
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close

from slgat_core.data.dataset import load_dataset
from slgat_core.models.base import Inputs, build_model
from slgat_core.models.kernels.dense_features import DenseMatrix, feature_matrix
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.kernels.nearby import part_for_pre_training
from slgat_core.models.kernels.sparse import Edges, Pattern
from slgat_core.runs import perform as performing
from slgat_core.runs.perform import perform
from slgat_core.runs.record import Folder
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.training.loop import Training

SHORT = {"nodes": 200, "labels_per_class": 2, "epochs": 5, "iterations": 6, "self_training": True}


def lesson(**fields):
    spec = RunSpec.of("self-training-lesson", **SHORT | fields)
    return spec, load_dataset(spec.data)


def dense_task(task):
    values = np.random.default_rng(0).normal(0, 0.05, (task.features.shape[0], 600)).astype(np.float32)
    return replace(task, features=sparse.csr_array(values))


def logits_and_gradients(spec, task, inputs, nodes, drop):
    torch.manual_seed(0)  # for a stock model
    model = build_model(spec.entry, task.features.shape[1], task.class_count, spec, spec.seed)
    logits = model.logits(inputs, drop)[nodes]
    return logits, torch.autograd.grad(logits.sin().sum(), list(model.parameters()), materialize_grads=True)


def assert_same_run(one, other):
    np.testing.assert_equal(vars(one.metrics), vars(other.metrics))
    np.testing.assert_equal(one.probabilities, other.probabilities)


@pytest.mark.parametrize("model", ["slgat", "gcn", "gat", "slgat-plus", "sage"])
def test_dense_features_give_what_sparse_ones_do(model):
    spec, dataset = lesson(model=model)
    task = dense_task(dataset.task())
    dense = Inputs(Edges.of(task.adjacency), feature_matrix(task.features))
    assert isinstance(dense.features, DenseMatrix)
    assert not isinstance(feature_matrix(dataset.graph.features), DenseMatrix)
    ours, plain = (
        logits_and_gradients(spec, task, inputs, slice(None), Dropout(spec.dropout))
        for inputs in (dense, Inputs.of(task.adjacency, task.features))
    )
    assert_close(ours, plain, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_gat_on_the_part_near_its_labels_has_the_whole_graphs_gradients(seed, dense):
    spec, dataset = lesson(model="gat", graph_seed=seed, seed=seed, heads=3, output_heads=seed + 1)
    task = dense_task(dataset.task()) if dense else dataset.task()
    whole = Inputs(Edges.of(task.adjacency), feature_matrix(task.features))
    model = build_model(spec.entry, task.features.shape[1], task.class_count, spec, seed)
    part, labelled, drop = part_for_pre_training(model, whole, task, Dropout(0.6, seed))
    assert len(part.graph.centre) < len(whole.graph.centre) / 2
    assert_close(
        logits_and_gradients(spec, task, part, labelled, drop),
        logits_and_gradients(spec, task, whole, task.train_nodes, Dropout(0.6, seed)),
        atol=1e-4,
        rtol=1e-4,
    )


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"attention": "dynamic"},
        {"model": "gat"},
        {"model": "slgat-plus"},
        {"model": "gcn", "patience": 1},
    ],
)
def test_two_cores_give_exactly_the_numbers_of_one(fields, tmp_path, monkeypatch):
    spec, dataset = lesson(**fields)
    alone, threads, times = perform(spec, dataset), set(), Pattern.times
    monkeypatch.setattr(Pattern, "times", lambda *given: threads.add(threading.get_ident()) or times(*given))
    monkeypatch.setattr(performing, "is_large", lambda graph: True)
    monkeypatch.setattr(performing, "cores", lambda: 2)
    assert_same_run(perform(spec, dataset, Folder(tmp_path)), alone)
    assert len(threads) == 2


@pytest.mark.parametrize("model", ["slgat", "gat"])
def test_runs_that_differ_only_afterwards_share_their_pre_training(model, monkeypatch):
    first, dataset = lesson(model=model, self_training=False)
    later = {"self_training": True, "iterations": 6}
    specs = [first, first.changed(**later), first.changed(**later, tau=0.5), first.changed(seed=1)]
    alone = [perform(spec, dataset) for spec in specs]
    kept, pre_trained, pre_train = {}, [], Training.pre_train
    monkeypatch.setattr(
        Training, "pre_train", lambda self: pre_trained.append(self.model.seed) or pre_train(self)
    )
    for spec, expected in zip(specs, alone, strict=True):
        assert_same_run(perform(spec, dataset, pre_trained=kept), expected)
    assert pre_trained == [0, 1]


def test_two_workers_each_keep_to_their_own_pre_training():
    ada, bob = Store("ada"), Store("bob")
    off, on, other_off, other_on, bobs = [
        store.submit(RunSpec.of("karate", attention=kind, self_training=lam > 0, lam=lam), record=False).id
        for store, kind, lam in [
            *((ada, kind, lam) for kind in ("gat", "uniform") for lam in (0, 1)),
            (bob, "gat", 2),
        ]
    ]
    queue = ada.queue
    first = queue.take_next("train")
    assert first.id == off
    assert queue.take_next("train", pre_trained=[first.pre_training]).id == bobs  # people still take turns
    second = queue.take_next("train")
    assert second.id == other_off
    assert queue.take_next("train", pre_trained=[second.pre_training]).id == other_on
    assert queue.take_next("train").id == on  # rather than stand idle

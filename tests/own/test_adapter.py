"""A stock PyG module, or a score, trains as it would on its own, and what is drawn is what it computed."""

from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close
from torch_geometric.nn.models import GCN

import slgat_core
from slgat_core.analysis.traces import forward, inputs_of, model_at, trace
from slgat_core.models.base import WhatIf
from tests.helpers import as_matrix
from tests.own.students import QUICK, Bilinear, Dot, Gat, Gatv2, Sage, Transformer, agreement

STOCK_GCN = partial(GCN, hidden_channels=12, num_layers=2, dropout=0.5)


def pyg_inputs(graph):
    both_ways = np.vstack([graph.edges, graph.edges[:, ::-1]])
    shuffled = np.random.default_rng(0).permutation(both_ways)
    return torch.as_tensor(graph.features.toarray()), torch.as_tensor(shuffled.T).long()


def module_at(make, run, checkpoint):
    """The student's own module, with the weights that the run saved."""
    module = make(run.graph.features.shape[1], run.graph.class_count).eval()
    weights = run.record.weights(checkpoint)
    module.load_state_dict(
        {name.removeprefix("net."): torch.tensor(value) for name, value in weights.items()}
    )
    return module


@pytest.mark.parametrize("make", [Gat, Gatv2, Transformer, Sage, STOCK_GCN])
def test_training_equals_a_bare_pyg_loop_with_the_same_seed(make):
    run = slgat_core.train("karate", make, seed=3, **QUICK)
    graph, train = run.graph, run.record.dataset.split.train
    x, edge_index = pyg_inputs(graph)[0], inputs_of(graph).edge_index
    torch.manual_seed(3)
    net = make(in_channels=x.shape[1], out_channels=2) if make is STOCK_GCN else make(x.shape[1], 2)
    net.eval()(x, edge_index)
    optimiser = torch.optim.Adam(net.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(6):
        optimiser.zero_grad()
        F.cross_entropy(net.train()(x, edge_index)[train], torch.tensor(graph.labels[train])).backward()
        optimiser.step()
    assert_close(trace(run.record, 6).logits, net.eval()(x, edge_index), atol=1e-4, rtol=1e-3)
    assert run.record.has_edge_weights() == (make not in (Sage, STOCK_GCN))


@pytest.mark.parametrize("make", [Gat, Gatv2, Transformer])
def test_each_edge_has_the_weight_that_the_layer_returns_for_it(make):
    run = slgat_core.train("karate", make, **QUICK)
    net, (h, edge_index), ours = module_at(make, run, 6), pyg_inputs(run.graph), trace(run.record, 6)
    for layer, weights in zip((net.first, net.last), ours.edge_weights, strict=True):
        embedding = h
        output, ((neighbour, centre), alpha) = layer(h, edge_index, return_attention_weights=True)
        for head in range(alpha.shape[1]):
            theirs = torch.zeros(34, 34).index_put((centre, neighbour), alpha[:, head])
            assert_close(as_matrix(inputs_of(run.graph).graph, weights[head]), theirs)
        h = output.relu()
    assert_close(ours.embedding, embedding)


def test_the_weights_of_a_layer_written_from_scratch_are_found():
    run = slgat_core.train("karate", Dot, **QUICK)
    h = module_at(Dot, run, 6).first.linear(pyg_inputs(run.graph)[0])
    expected = (h @ h.T).masked_fill(torch.tensor(run.graph.looped.toarray()) == 0, -torch.inf).softmax(dim=1)
    assert_close(as_matrix(inputs_of(run.graph).graph, trace(run.record, 6).edge_weights[0][0]), expected)


@pytest.mark.parametrize("fields", [{"model": Gat, "self_training": True}, {"attention": Bilinear}])
def test_a_seed_repeats_exactly_and_leaves_the_generator_alone(fields, tmp_path, monkeypatch):
    def weights(seed, home):
        monkeypatch.setenv("SLGAT_HOME", str(tmp_path / home))
        run = slgat_core.train("karate", seed=seed, iterations=8, **QUICK, **fields)
        assert np.isfinite(run.record.metrics.unlabelled_loss).any()
        return np.concatenate([array.ravel() for array in run.record.weights(14).values()])

    first = weights(0, "a")
    state = torch.manual_seed(123).get_state()
    assert np.array_equal(first, weights(0, "b"))
    assert not np.array_equal(first, weights(1, "b"))
    assert torch.equal(state, torch.get_rng_state())


def test_the_papers_score_as_a_users_code_gives_the_built_in_models_logits():
    settings = {"epochs": 10, "iterations": 10, "hidden": 5}
    built_in = slgat_core.train("attention-lesson", **settings).record

    def vectors(checkpoint):  # by the layer's width
        layers = model_at(built_in, checkpoint).layers
        return {len(layer.a_label): (layer.a_label.data, layer.a_feature.data) for layer in layers}

    start, end = vectors(0), vectors(20)

    class Paper(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.a_label, self.a_feature = (nn.Parameter(vector.clone()) for vector in start[width])

        def forward(self, label, centre, neighbour):
            return torch.tanh(label @ self.a_label + neighbour @ self.a_feature)

    trained_alike = slgat_core.train("attention-lesson", attention=Paper, **settings).record
    assert_close(trace(trained_alike, 20).logits, trace(built_in, 20).logits, atol=1e-4, rtol=1e-3)

    def paper(label, centre, neighbour):
        a_label, a_feature = start[label.shape[1]]
        return torch.tanh(label @ a_label + neighbour @ a_feature)

    untrained = slgat_core.train("attention-lesson", attention=paper, **settings).record
    assert_close(trace(untrained, 0).logits, trace(built_in, 0).logits)
    assert not torch.equal(start[5][0], end[5][0])


def test_the_label_can_be_switched_off_in_a_users_score():
    run = slgat_core.train("karate", attention=agreement, iterations=0, **QUICK).record
    off = forward(run, 6, WhatIf(label_off=True))
    assert_close(off.logits, forward(run, 6, WhatIf("uniform")).logits)
    assert not torch.allclose(off.layers[0].weights, trace(run, 6).layers[0].weights)

"""An explanation is checked against plain forward passes over the whole graph."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from scipy import sparse
from scipy.stats import spearmanr
from torch import nn
from torch_geometric.nn import GCNConv

import slgat_core
from slgat_core import memory
from slgat_core.analysis import attention, what_if
from slgat_core.analysis.explaining import cuts
from slgat_core.analysis.explaining.attention_check import agreement
from slgat_core.analysis.explaining.explanation import explain
from slgat_core.analysis.explaining.feature_names import POSITION, feature_groups
from slgat_core.analysis.explaining.gradients import integrated_gradients
from slgat_core.analysis.explaining.neighbourhood import neighbourhood
from slgat_core.analysis.traces import forward, inputs_of, new_model
from slgat_core.data.graph import Graph, simple_edges
from slgat_core.data.readers.structure import structural_features
from slgat_core.errors import InputError, MissingCodeError
from slgat_core.models import plugins
from slgat_core.models.base import Inputs
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.fading import faded
from slgat_core.runs.store import Store
from tests.helpers import random_graph, seeds, trained

NODES = 60


def ring():
    """A ring with short cuts, so that four hops reach only a part of it. Classes lie in stretches."""
    rng, nodes = np.random.default_rng(0), np.arange(NODES)
    labels = nodes // 5 % 3
    edges = [(k, (k + 1) % NODES) for k in nodes] + [(k, (k + 2) % NODES) for k in nodes[::2]]
    table = (rng.normal(size=(NODES, 6)) + np.eye(6)[labels]) * (rng.random((NODES, 6)) < 0.7)
    features = sparse.csr_array(table.astype(np.float32))
    return Graph("ring", simple_edges(np.array(edges)), features, labels, ("a", "b", "c"))


def on_ring(model="slgat", **fields):
    return trained(Store().graphs.add(ring()), model=model, search=False, **fields)


def margin_on(run, graph, found):
    inputs = Inputs.of(graph.adjacency, graph.features)
    logits = forward(run, run.checkpoints[-1], inputs=inputs).logits[found.node]
    return float(logits[found.predicted] - logits[found.against])


def without(graph, node, other):
    return replace(graph, edges=graph.edges[(graph.edges != sorted([node, other])).any(axis=1)])


def check(run, nodes):
    """Returns how many of `nodes` have a flip."""
    graph, checkpoint, flips = run.dataset.graph, run.checkpoints[-1], 0
    for node in nodes:
        found = explain(run, checkpoint, node)
        assert found.margin == pytest.approx(margin_on(run, graph, found), abs=1e-4)
        for parts in found.by_node, found.by_feature:
            assert parts.sum() == pytest.approx(found.margin - found.base, rel=0.02)
        after = margin_on(run, without(graph, node, found.neighbours[0]), found)
        assert found.effects[0] == pytest.approx(found.margin - after, abs=1e-4)
        if found.flip:
            cut = what_if.apply(run, checkpoint, what_if.Change("cut", node, found.flip[0], found.flip[1:]))
            assert cut.before.predicted == found.predicted != cut.after.predicted == found.flips_to
            flips += 1
    return flips


@pytest.mark.parametrize("model", NETWORKS)
def test_every_network_is_explained_as_the_whole_graph_would_have_it(model):
    run = on_ring(model)
    flips = check(run, range(0, NODES, 5))
    assert flips or run.ignores_edge_weights(run.checkpoints[-1])

    # Against the definition: many equal steps, on the whole graph, with dense features for a stock model.
    found, inputs = explain(run, run.checkpoints[-1], 10), inputs_of(run.dataset.graph)
    logits_of, values = new_model(run, run.checkpoints[-1]).differentiable(inputs), inputs.features.values
    total = torch.zeros_like(values)
    for t in (np.arange(60) + 0.5) / 60:
        logits = logits_of(faded(inputs, point := (t * values).requires_grad_()))[10]
        total += values * torch.autograd.grad(logits[found.predicted] - logits[found.against], point)[0] / 60
    expected = inputs.features.pattern.reduce_rows(total).numpy()
    ours = np.array([found.contribution(node) for node in range(NODES)])
    assert np.abs(ours - expected).sum() < 0.03 * np.abs(expected).sum()

    memory.forget_all()
    again = explain(run, run.checkpoints[-1], 10)
    assert again is not found and np.array_equal(again.by_node, found.by_node) and again.flip == found.flip


@pytest.mark.parametrize(("model", "most"), [("gcn", 13), ("slgat", 21), ("sage", 9), ("gatv2", 9)])
def test_only_the_neighbourhood_is_read(model, most):
    run = on_ring(model)
    assert len(neighbourhood(run, run.checkpoints[-1], 10).nodes) <= most


@pytest.mark.parametrize("fields", [{"layers": 3}, {"guidance": "hard"}, {"attention": "dynamic"}])
def test_slgats_variants_reach_as_far_as_they_say(fields):
    check(on_ring(**fields), [4, 25])


def test_without_a_bias_a_nodes_contribution_is_what_blanking_a_little_of_it_takes_away():
    run = on_ring("gcn")
    graph, found = run.dataset.graph, explain(run, run.checkpoints[-1], 10)
    scale = np.ones(NODES, dtype=np.float32)
    scale[found.nodes[0]] = 0.99
    dimmed = replace(graph, features=sparse.csr_array(sparse.diags_array(scale) @ graph.features))
    assert found.base == 0
    assert 100 * (found.margin - margin_on(run, dimmed, found)) == pytest.approx(found.by_node[0], rel=0.02)


class Plain(nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.layer = GCNConv(in_channels, out_channels)

    def forward(self, x, edge_index):
        return self.layer(x, edge_index)


class Normalises(Plain):
    def forward(self, x, edge_index):
        return self.layer(nn.functional.normalize(x), edge_index)


class ReadsTheWholeGraph(Plain):
    def forward(self, x, edge_index):
        return self.layer(x - x.mean(dim=0), edge_index).tanh()


class HasAWeightForEachNode(Plain):
    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)
        self.own = nn.Parameter(torch.zeros(NODES, out_channels))

    def forward(self, x, edge_index):
        return self.layer(x, edge_index) + self.own


class Jumps(Plain):
    def forward(self, x, edge_index):
        return self.layer(x.sign(), edge_index)


class DividesByZero(Plain):
    def forward(self, x, edge_index):
        return self.layer(x / x.abs().max(), edge_index)


def own(model="slgat", **settings):
    return slgat_core.train("karate" if model is Jumps else ring(), model, epochs=8, search=False, **settings)


def dot(label, centre, neighbour):
    return (label * neighbour).sum(dim=1)


@pytest.mark.parametrize("model", [Normalises, ReadsTheWholeGraph, HasAWeightForEachNode])
def test_a_users_model_is_explained_however_it_reads_the_graph(model):
    check(own(model).record, [4, 25])


def test_a_users_score_is_explained_while_its_code_is_there(monkeypatch):
    run = own(attention=dot, iterations=4)
    check(run.record, [4, 25])
    monkeypatch.setattr(plugins, "_plugins", {})
    with pytest.raises(MissingCodeError):
        run.explain(7)


def test_a_model_that_cannot_be_faded_says_so():
    assert "output jumps" in own(Jumps).view("explanation", node=2).warnings[-1]
    with pytest.raises(InputError, match=r"blank features.*x / x.abs"):
        own(DividesByZero).explain(2)


@given(seeds)
def test_integrated_gradients_match_the_known_answer(seed):
    """With one unit for each input, an input's contribution is the change in its own unit."""
    weight, bias, values = torch.randn(3, 8, generator=torch.Generator().manual_seed(seed))

    def units(x):
        return (3 * weight * x + bias).relu() + (4 * x).tanh()

    parts, base = integrated_gradients(lambda x: units(x).sum(), values)
    expected = units(values) - units(0 * values)
    assert base == pytest.approx(float(units(0 * values).sum()))
    assert float(parts.sum()) == pytest.approx(float(expected.sum()), rel=0.01, abs=1e-4)
    assert (parts - expected).abs().sum() < 0.02 * expected.abs().sum()


@given(seeds)
def test_where_effects_add_up_the_flip_is_the_smallest(seed):
    votes = np.random.default_rng(seed).normal(0.5, 1, size=7)

    def logits(cut):
        return np.array([abs(votes.sum()) - votes[list(cut)].sum(), 0])

    sets = (cut for size in range(1, cuts.MOST_CUTS + 1) for cut in combinations(range(7), size))
    smallest = next((cut for cut in sets if logits(cut).argmax()), ())
    found = cuts.smallest_flip(logits, range(7), 0, 1)
    assert len(found) == len(smallest) and bool(logits(found).argmax()) == bool(found)


def test_the_rank_correlation_is_that_of_the_models_weights_and_real_cuts():
    run = on_ring("gat")
    graph, checkpoint = run.dataset.graph, run.checkpoints[-1]
    sample = agreement(run, checkpoint)
    shares = np.mean([heads.mean(axis=0) for heads in attention.edge_weights(run, checkpoint)], axis=0)
    weights = sparse.csr_array((shares, graph.looped.indices, graph.looped.indptr)).toarray()
    for node, correlation in zip(sample.nodes[:6].tolist(), sample.correlations, strict=False):
        found, around = explain(run, checkpoint, node), graph.neighbours(node)
        effects = [abs(found.margin - margin_on(run, without(graph, node, other), found)) for other in around]
        assert found.weights == pytest.approx(weights[node, found.neighbours], abs=1e-6)
        assert correlation == pytest.approx(spearmanr(weights[node, around], effects).statistic)


def test_equal_weights_explain_nothing():
    run = on_ring(attention="uniform")
    sample = agreement(run, run.checkpoints[-1])
    assert len(sample.nodes) == NODES / 2 and sample.is_even.all() and not sample.correlations.any()
    assert sample.top_found == pytest.approx(sample.top_by_chance)


def test_structural_features_are_grouped_and_named_in_words():
    graph = random_graph(0, nodes=40)
    features, names = structural_features(graph.adjacency)
    words, groups = feature_groups(replace(graph, features=features, feature_names=tuple(names)))
    assert words == ("number of neighbours", "how well linked its neighbours are", POSITION)
    assert groups.tolist() == [0, 1, *[2] * (len(names) - 2)]
    assert feature_groups(graph)[0][:2] == ("feature 0", "feature 1")

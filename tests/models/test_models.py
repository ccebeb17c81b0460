import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import torch
from hypothesis import given
from scipy import sparse
from torch.testing import assert_close

from slgat_core.data.features import bag_of_words
from slgat_core.data.graph import Graph, simple_edges
from slgat_core.models.base import Inputs, build_model
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.settings import Attention, Settings
from slgat_core.runs.spec import RunSpec
from slgat_core.training.losses import cross_entropy, log_probabilities, pseudo_labels, soft_cross_entropy
from tests.helpers import as_matrix, random_graph, seeds


def model_on(graph, name, seed=0, **settings):
    spec = RunSpec.of("karate", model=name, **settings)
    model = build_model(spec.entry, graph.features.shape[1], graph.class_count, spec, seed)
    return model, Inputs.of(graph.adjacency, graph.features)


def test_slgat_matches_the_authors_figures():
    case = json.loads(Path(__file__).with_name("forward-pass.json").read_text())
    features = bag_of_words(np.array(case["features"]))
    graph = Graph("", simple_edges(case["edges"]), features, np.zeros(7, dtype=int), ("a", "b", "c"))
    model, inputs = model_on(graph, "slgat", hidden=4, label_width=3)
    weights = {"W_f1": model.w_f[0], "W_f2": model.w_f[1]}
    for k, layer in enumerate(model.layers, 1):
        weights |= {f"{name.replace('w_', 'W_')}{k}": weight for name, weight in layer.named_parameters()}
    assert weights.keys() == case["weights"].keys()
    for name, weight in weights.items():
        weight.data = torch.tensor(case["weights"][name])

    trace = model(inputs)
    nodes, labels = torch.tensor(case["train_nodes"]), torch.tensor(case["train_labels"])
    log_p = log_probabilities(trace.logits)
    q = pseudo_labels(log_p.detach(), Settings(tau=case["tau"]))
    labelled = cross_entropy(log_p, nodes, labels)
    unlabelled = soft_cross_entropy(log_p, q, ~torch.isin(torch.arange(7), nodes))
    (labelled + unlabelled).backward()
    ours = {
        "z": trace.convolutions[-1].output,
        "soft_labels": trace.soft_labels,
        "attention1": as_matrix(inputs.graph, trace.layers[0].weights),
        "attention2": as_matrix(inputs.graph, trace.layers[1].weights),
        "logits": trace.logits,
        "pseudo_labels": q.T,
        "labelled_loss": labelled,
        "unlabelled_loss": unlabelled,
        **{f"grad_{name}": weight.grad for name, weight in weights.items()},
    }
    for name, expected in case["expected"].items():
        assert_close(ours[name], torch.tensor(expected), atol=1e-5, rtol=0, msg=name)


class RecordedDropout(Dropout):
    def __init__(self, seed):
        super().__init__(0.5, seed)
        self.masks = []

    def mask(self, x):
        self.masks.append(super().mask(x))
        return self.masks[-1]


def dense_slgat(model, graph, masks, kind):
    """The method's equations on dense matrices, given the masks in the order that the model drew them."""
    looped = torch.as_tensor(graph.adjacency.toarray()) + torch.eye(graph.node_count)
    a_hat = looped / (looped.sum(0)[:, None] * looped.sum(0)).sqrt()
    x = torch.as_tensor(graph.features.toarray())

    def drop(matrix):
        mask = masks.pop(0)
        if mask.dim() == 1:  # of a sparse matrix's entries
            mask = torch.zeros_like(matrix).masked_scatter((x if matrix is x else looped) != 0, mask)
        return matrix * mask

    def convolve(f, w):
        projected = drop(f) @ w
        return drop(a_hat) @ drop(projected)

    z = convolve(convolve(x, model.w_f[0]).relu(), model.w_f[1])
    h, g = x, z.softmax(1)
    for k, layer in enumerate(model.layers):
        h = drop(h.relu() if k else h) @ layer.w_h
        v = (h @ layer.a_feature)[None, :]
        if kind in ("label-guided", "dynamic"):
            g = a_hat @ drop(g.relu() if k else g) @ layer.w_g
        if kind == "dynamic":
            score = torch.tanh((g @ layer.w_t)[:, None] + h[None, :]) @ layer.a_feature
        elif kind == "label-guided":
            score = torch.tanh((g @ layer.w_t @ layer.a_label)[:, None] + v)
        elif kind == "gat":
            score = torch.nn.functional.leaky_relu((h @ layer.a_label)[:, None] + v, 0.2)
        else:
            score = torch.tanh(v).expand_as(looped) if kind == "features-only" else torch.zeros_like(looped)
        h = drop(score.masked_fill(looped == 0, -torch.inf).softmax(1)) @ drop(h)
    return z if kind == "none" else (z + h) / 2


@pytest.mark.parametrize("kind", get_args(Attention))
@given(seeds)
def test_training_mode_equals_a_dense_slgat_with_the_same_masks(kind, seed):
    graph = random_graph(seed)  # 9 nodes, 6 features, 3 classes: every width differs
    model, inputs = model_on(graph, "slgat", seed, hidden=5, label_width=4, attention=kind)
    drop = RecordedDropout(seed)
    ours, theirs = model(inputs, drop).logits, dense_slgat(model, graph, drop.masks, kind)
    assert not drop.masks
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    weights = list(model.parameters())
    grads = [
        torch.autograd.grad(logits.sin().sum(), weights, materialize_grads=True) for logits in (ours, theirs)
    ]
    assert_close(*grads, atol=1e-3, rtol=1e-3)


def pyg_inputs(graph):
    return torch.as_tensor(graph.features.toarray()), torch.as_tensor(
        np.array(graph.adjacency.nonzero())
    ).long()


@given(seeds)
def test_gcn_matches_pyg(seed):
    from torch_geometric.nn import GCNConv

    graph = random_graph(seed)
    model, inputs = model_on(graph, "gcn", seed)
    first, last = GCNConv(6, 16, bias=False), GCNConv(16, 3, bias=False)
    first.lin.weight.data, last.lin.weight.data = model.w1.T, model.w2.T
    x, edges = pyg_inputs(graph)
    assert_close(model(inputs).logits, last(first(x, edges).relu(), edges))


@given(seeds)
def test_gat_matches_pyg_in_logits_and_in_every_heads_weights(seed):
    from torch_geometric.nn import GATConv

    graph = random_graph(seed)
    model, inputs = model_on(graph, "gat", seed, heads=4, hidden=5, output_heads=2)
    first, last = GATConv(6, 5, heads=4), GATConv(20, 3, heads=2)
    for theirs, ours in ((first, model.first), (last, model.last)):
        ours.bias.data = torch.linspace(-1, 1, len(ours.bias))
        theirs.lin.weight.data, theirs.bias.data = ours.w.T, ours.bias
        theirs.att_dst.data, theirs.att_src.data = ours.a_centre[None], ours.a_neighbour[None]
    x, edges = pyg_inputs(graph)
    hidden, ((neighbour, centre), alpha) = first(x, edges, return_attention_weights=True)
    trace = model(inputs)
    assert_close(trace.logits, last(torch.nn.functional.elu(hidden), edges).view(9, 2, 3).mean(1))
    for head in range(4):
        assert_close(as_matrix(inputs.graph, trace.edge_weights[0][head])[centre, neighbour], alpha[:, head])


@pytest.mark.parametrize("name", NETWORKS)
@given(seeds)
def test_renumbering_the_nodes_renumbers_the_output(name, seed):
    graph = random_graph(seed)
    model, inputs = model_on(graph, name, seed)
    order = np.random.default_rng(seed).permutation(9)
    renumbered = Inputs.of(sparse.csr_array(graph.adjacency[order][:, order]), graph.features[order])
    assert_close(model(renumbered).logits, model(inputs).logits[order])


@given(seeds)
def test_attention_sums_to_one_and_every_centre_ranks_neighbours_alike(seed):
    model, inputs = model_on(random_graph(seed), "slgat", seed, layers=3)
    for layer in model(inputs).layers:
        alpha = as_matrix(inputs.graph, layer.weights)
        assert_close(alpha.sum(1), torch.ones(9))
        for row in alpha[:, layer.neighbour.argsort()]:
            assert (row[row > 0].diff() >= -1e-6).all()


def test_hard_guidance_is_one_hot():
    model, inputs = model_on(random_graph(0), "slgat", guidance="hard")
    trace = model(inputs)
    assert torch.equal(trace.soft_labels, torch.eye(3)[trace.convolutions[-1].output.argmax(1)])

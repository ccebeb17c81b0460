"""Each baseline is the method that it is named for: checked against its equations or another library."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.linalg import expm
from torch_geometric.nn import ChebConv, GMMConv

from slgat_core.baselines import chebynet, graphheat, gwnn, ica, manireg, monet, planetoid, semiemb, spagan
from slgat_core.baselines.catalogue import fit_baseline
from slgat_core.baselines.common import normalised_adjacency, one_hot, validation_accuracy, word_presence
from slgat_core.baselines.deepwalk import embed
from slgat_core.baselines.memory import kernel_entries
from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.baselines.skipgram import random_walks, walk_pairs
from slgat_core.baselines.spectral import graphheat_kernel, gwnn_bases, heat_kernel
from slgat_core.data.dataset import DataSpec, load_dataset
from slgat_core.models.base import Glorot
from slgat_core.models.kernels.dropout import NO_DROPOUT
from slgat_core.models.kernels.sparse import Edges, SparseMatrix
from slgat_core.training.machine import one_thread


@pytest.fixture(autouse=True)
def _as_in_a_run():
    with one_thread():
        yield


@pytest.fixture
def data():
    """80 documents whose links say much more about their class than their words do."""
    spec = DataSpec(graph="self-training-lesson", nodes=80, homophily=0.95, signal=0.3, links=3)
    return load_dataset(spec)


@pytest.fixture
def task(data):
    return data.task()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def x(rng):
    return torch.tensor(rng.normal(size=(80, 5)), dtype=torch.float32)


def laplacian(task):
    return nx.normalized_laplacian_matrix(nx.from_scipy_sparse_array(task.adjacency)).toarray()


def thresholded(matrix, threshold):
    return np.where(matrix < threshold, 0, matrix)


def test_lp_clamps_the_labels_and_makes_every_other_node_its_neighbours_mean(task):
    f = fit_baseline("lp", task, 0)
    expected = task.adjacency @ f / task.adjacency.sum(axis=1)[:, None]
    expected[task.train_nodes] = one_hot(task.train_labels, 4)
    assert_allclose(f, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "unused"), [("lp", "features"), ("deepwalk", "features"), ("mlp", "adjacency")]
)
def test_an_input_that_a_method_does_not_use_changes_nothing(task, name, unused):
    without = replace(task, **{unused: 0 * getattr(task, unused)})
    assert_array_equal(fit_baseline(name, task, 0), fit_baseline(name, without, 0))


def test_manireg_agrees_with_dense_least_squares(task):
    words = task.features.toarray()
    x = np.column_stack([words / np.linalg.norm(words, axis=1, keepdims=True), np.ones(80)])
    i, j = sparse.triu(task.adjacency).nonzero()
    rows = np.vstack([x[task.train_nodes], 0.1**0.5 * (x[i] - x[j]), 2**0.5 * np.eye(x.shape[1])[:-1]])
    targets = np.zeros((len(rows), 4))
    targets[: len(task.train_nodes)] = one_hot(task.train_labels, 4)
    expected = x @ np.linalg.lstsq(rows, targets)[0]
    assert_allclose(manireg.scores(task, ambient=2, intrinsic=0.1), expected, atol=2e-3)


def test_ica_carries_a_label_along_a_chain_of_nodes_with_no_words(task, monkeypatch):
    chains = sparse.block_diag([nx.to_scipy_sparse_array(nx.path_graph(7))] * 2, "csr", np.float32)
    training = np.array([0, 1, 7, 8])
    features = sparse.csr_array((np.ones(4), (training, [0, 0, 1, 1])), shape=(14, 2))
    task = replace(task, adjacency=chains, features=features, class_count=2)
    task = replace(task, train_nodes=training, train_labels=np.array([0, 0, 1, 1]))
    order = np.setdiff1d(np.arange(14), training)
    before = sparse.csr_array(sparse.triu(chains))  # a node hears only from the one before it
    truth = [0] * 7 + [1] * 7
    assert ica.classify(task, order, before, 0.1).argmax(axis=1).tolist() == truth
    monkeypatch.setattr(ica, "SWEEPS", 0)
    assert ica.classify(task, order, before, 0.1).argmax(axis=1).tolist() != truth


def test_word_presence_undoes_the_division_by_length(task):
    assert_array_equal(word_presence(task.features).toarray(), task.features.toarray() > 0)


def test_walks_follow_edges_and_pairs_keep_to_the_window(task, rng):
    walks = random_walks(task.adjacency, 3, 6, rng)
    assert_array_equal(np.bincount(walks[0]), 3)
    assert task.adjacency[walks[:-1].ravel(), walks[1:].ravel()].all()
    centre, context = walk_pairs(np.arange(10)[:, None], 3, 500, rng)
    assert set(centre - context) == {-3, -2, -1, 1, 2, 3}


def test_deepwalk_puts_a_node_nearest_to_one_of_its_own_community(rng):
    embeddings = embed(nx.to_scipy_sparse_array(nx.ring_of_cliques(4, 10)), rng)
    distances = np.linalg.norm(embeddings[:, None] - embeddings, axis=2)
    assert_array_equal(distances.argsort(axis=1)[:, 1] // 10, np.arange(40) // 10)


def test_semiemb_pulls_neighbours_and_pushes_others_only_to_the_margin():
    h = torch.tensor([[0.0], [0.25], [3.0]])
    neighbours, strangers = torch.tensor([[0, 1], [2, 2]]), torch.tensor([[0, 0], [1, 2]])
    assert semiemb.embedding_loss(h, neighbours, strangers) == pytest.approx((3**2 + 2.75**2 + 0.75**2) / 2)


def test_semiemb_gains_from_the_graph_though_it_predicts_from_features(data, task):
    def right(name):
        return np.mean((fit_baseline(name, task, 0).argmax(axis=1) == data.graph.labels)[data.held_out])

    assert right("semiemb") > right("mlp") + 0.1


def test_planetoid_label_contexts_share_a_class(data, task, rng):
    pairs = planetoid.label_pairs(task, 400, rng)
    assert set(pairs[0]) == set(pairs[1]) == set(task.train_nodes)
    assert_array_equal(*data.graph.labels[pairs])


@pytest.mark.parametrize("inductive", [False, True])
def test_planetoid_embeds_from_features_only_in_its_inductive_form(task, inductive):
    twins = replace(task, features=word_presence(task.features)[[0, 0, *range(2, 80)]])
    network = planetoid.Planetoid(twins, 0, inductive).pretrained()
    embeddings = network.embed().detach()
    assert torch.equal(embeddings[0], embeddings[1]) == inductive
    scores, linked = (embeddings @ network.contexts.detach().T).numpy(), task.adjacency.toarray() > 0
    assert scores[linked].mean() > scores[~linked].mean() + scores[~linked].std()


@pytest.mark.parametrize("order", [1, 2, 3])
def test_chebynet_agrees_with_pyg(task, x, order):
    theirs = ChebConv(5, 3, K=order + 1, bias=False)
    ours = chebynet.ChebyshevFilter(SparseMatrix.of(-normalised_adjacency(task.adjacency)))
    expected = theirs(x, torch.tensor(np.stack(task.adjacency.nonzero())).long(), lambda_max=2.0)
    torch.testing.assert_close(ours(*(linear(x) for linear in theirs.lins)), expected)


def test_monet_agrees_with_pyg(task, x):
    graph = Edges.of(task.adjacency)
    ours = monet.GaussianFilter(graph, Glorot(0))
    theirs = GMMConv(5, 4, monet.DIMENSIONS, monet.KERNELS, bias=False)
    theirs.root.weight.data.zero_()
    ours.inverse_widths.data = 1 + torch.arange(6.0).view(3, 2, 1)
    theirs.mu.data, theirs.sigma.data = ours.means[..., 0], 1 / ours.inverse_widths[..., 0]
    expected = theirs(x, torch.stack([graph.neighbour, graph.centre]).long(), ours.pseudo_coordinates().T)
    torch.testing.assert_close(ours(*(x @ theirs.g).chunk(monet.KERNELS, dim=1)), expected)
    degrees = task.adjacency.sum(axis=1) + 1
    assert_allclose(ours.coordinates, degrees[np.stack(graph.looped.nonzero())] ** -0.5, rtol=1e-6)


@pytest.mark.parametrize(("scale", "threshold"), [(0.5, 1e-7), (1, 1e-2), (4.5, 1e-5)])
def test_the_heat_kernel_is_the_thresholded_matrix_exponential(task, scale, threshold):
    kernel = heat_kernel(scale, threshold)
    ours, exact = kernel.matrix(task.adjacency), expm(-scale * laplacian(task))
    clear = abs(exact - threshold) > threshold / 2  # an entry at the threshold may fall either way
    assert_allclose(ours.toarray()[clear], thresholded(exact, threshold)[clear], atol=threshold / 5 + 3e-7)
    assert kernel_entries(kernel, task) == pytest.approx(ours.nnz, rel=0.1)


def test_gwnn_filters_between_its_two_bases(task, x):
    layer = gwnn.WaveletFilter(*(SparseMatrix.of(basis.matrix(task.adjacency)) for basis in gwnn_bases("")))
    layer.gains.data = x[:, :1]
    heat = expm(-laplacian(task))
    expected = thresholded(expm(heat), 1e-4) @ np.diag(x[:, 0]) @ thresholded(heat, 1e-4) @ x.numpy()
    assert_allclose(layer(x).detach(), expected, atol=2e-3)


def test_graphheat_adds_other_nodes_heat_to_a_nodes_own_term(task, x, monkeypatch):
    monkeypatch.setattr(graphheat, "train", lambda network, schedule: network)
    heat = thresholded(expm(-3.5 * laplacian(task)), graphheat_kernel("").threshold) * (1 - np.eye(80))
    assert_allclose(graphheat.fit(task, 0).filter_1(2 * x, x), 2 * x.numpy() + heat @ x.numpy(), atol=2e-3)


@pytest.mark.parametrize("per_edge", [0.5, 1, 100])
def test_spagan_keeps_each_nodes_cheapest_shortest_paths(task, rng, per_edge):
    costs = task.adjacency.astype(float)
    costs.data = rng.uniform(0.01, 1, costs.nnz)
    graph, expected = nx.from_scipy_sparse_array(costs, create_using=nx.DiGraph), []
    for centre in graph:
        short = nx.all_simple_paths(graph, centre, set(graph) - {centre}, cutoff=2)
        by_end = {}
        for path in sorted(short, key=lambda path: nx.path_weight(graph, path, "weight")):
            by_end.setdefault(path[-1], path)
        expected += [path for path in by_end.values() if len(path) == 3][: int(per_edge * len(graph[centre]))]
    assert spagan.cheapest_paths(costs, per_edge).T.tolist() == expected


def test_spagan_sees_one_edge_further_once_it_has_paths(task, monkeypatch):
    monkeypatch.setattr(spagan, "PATHS_PER_EDGE", 1)
    chain = nx.to_scipy_sparse_array(nx.path_graph(8), dtype=np.float32)
    task = replace(task, adjacency=chain, features=sparse.eye_array(8, format="csr"))

    def nodes_seen_by_the_first(paths):
        network = spagan.SPAGAN(task, 0, paths)
        (gradient,) = torch.autograd.grad(network(NO_DROPOUT)[0, 0], network.w_1)
        return gradient.any(dim=1).nonzero().flatten().tolist()

    assert nodes_seen_by_the_first(None) == [0, 1, 2]
    assert nodes_seen_by_the_first(spagan.Paths.of(chain)) == [0, 1, 2, 3]


def test_a_spagan_path_has_the_greater_of_its_nodes_values(task, x, monkeypatch):
    monkeypatch.setattr(spagan, "FIRST_ORDER", Schedule(epochs=2))
    costs = spagan.edge_costs(task, 0)
    assert_array_equal(costs.toarray() > 0, task.adjacency.toarray() > 0)
    assert costs.data.min() < 1e-5 and costs.data.max() <= 1
    _, middle, end = spagan.cheapest_paths(costs, spagan.PATHS_PER_EDGE)
    expected = torch.cat([torch.maximum(x[middle], x[end]), x])  # then each node's path to itself
    torch.testing.assert_close(spagan.Paths.of(costs).features(x), expected)


def test_training_ends_at_the_best_validation_epoch(task):
    task = replace(task, validation_nodes=task.train_nodes, validation_labels=(task.train_labels + 1) % 4)
    first, kept = (train(TwoLayers(task, 0, torch.nn.Identity), Schedule(epochs=n)) for n in (1, 80))
    assert validation_accuracy(task, kept) >= validation_accuracy(task, first) > 0  # the last epoch has none

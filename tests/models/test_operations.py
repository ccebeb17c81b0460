"""Each fast operation against the plain dense one, values and gradients."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from torch.testing import assert_close

from slgat_core.models.base import Inputs
from slgat_core.models.fading import SparseUntilNeeded
from slgat_core.models.kernels import dense
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.kernels.sparse import Edges, SparseMatrix
from tests.helpers import as_matrix, random_graph, seeds

widths = st.sampled_from([1, 3, 8, 17])


def agree(fast, plain, *shapes, seed, scale=1):
    generator = torch.Generator().manual_seed(seed)
    inputs = [(scale * torch.randn(shape, generator=generator)).requires_grad_() for shape in shapes]
    ours, theirs = fast(*inputs), plain(*inputs)
    assert_close(ours, theirs)
    with torch.no_grad():
        assert torch.equal(fast(*inputs), ours)
    grad = torch.randn(ours.shape, generator=generator)
    assert_close(torch.autograd.grad(ours, inputs, grad), torch.autograd.grad(theirs, inputs, grad))


@given(seeds, widths)
def test_weighted_sum(seed, width):
    edges = Edges.of(random_graph(seed).adjacency)
    shapes = edges.centre.shape, (9, width)
    agree(lambda w, h: edges.weighted(w) @ h, lambda w, h: as_matrix(edges, w) @ h, *shapes, seed=seed)


@given(seeds, widths)
def test_product_with_features(seed, width):
    features = random_graph(seed).features
    x = torch.as_tensor(features.toarray())
    agree(lambda w: SparseMatrix.of(features) @ w, lambda w: x @ w, (6, width), seed=seed)


@given(seeds)
def test_copying_to_the_ends_of_edges(seed):
    edges = Edges.of(random_graph(seed).adjacency)
    for shape in (9,), (9, 4):
        agree(edges.at_centre, lambda u: u[edges.centre], shape, seed=seed)
        agree(edges.at_neighbour, lambda v: v[edges.neighbour], shape, seed=seed)


@given(seeds, st.sampled_from([1, 500]))
def test_edge_softmax_even_of_huge_scores(seed, scale):
    edges = Edges.of(random_graph(seed).adjacency)
    absent = as_matrix(edges, edges.uniform) == 0

    def plain(score):
        return (
            as_matrix(edges, score).masked_fill(absent, -torch.inf).softmax(1)[edges.centre, edges.neighbour]
        )

    agree(edges.softmax, plain, edges.centre.shape, seed=seed, scale=scale)


@given(seeds, widths, widths)
def test_dense_operations(seed, inner, outer):
    agree(dense.matmul, torch.matmul, (9, inner), (inner, outer), seed=seed)
    agree(dense.softmax, lambda z: z.softmax(1), (9, inner), seed=seed)
    agree(dense.elu, torch.nn.functional.elu, (9, inner), seed=seed)


@pytest.mark.parametrize("p", [0.5, 0.6])
def test_dropout_masks_are_unbiased_and_independent(p):
    drop = Dropout(p, seed=0)
    masks = torch.stack([drop(torch.ones(400)) for _ in range(2000)]).numpy()
    assert np.unique(masks) == pytest.approx([0, 1 / (1 - p)])
    assert np.abs(masks.mean(axis=0) - 1).max() < 0.12  # 4.4 standard errors at p = 0.6
    between_entries = np.corrcoef(masks.T) - np.eye(400)
    assert np.abs(between_entries).max() < 0.12  # 5.4 standard errors
    assert abs(np.corrcoef(masks[:-1].ravel(), masks[1:].ravel())[0, 1]) < 0.01


def test_feature_dropout_drops_its_share_and_scales_the_rest():
    torch.manual_seed(0)
    x, drop = torch.rand(200, 100) * (torch.rand(200, 100) < 0.5), torch.nn.Dropout(0.75)
    lazy = SparseUntilNeeded.of(Inputs.of(sparse.csr_array((200, 200)), sparse.csr_array(x.numpy())))
    dropped = drop(lazy) + 0
    assert_close(dropped[dropped != 0], 4 * x[dropped != 0])
    assert abs(dropped.count_nonzero() / x.count_nonzero() - 0.25) < 0.02
    assert drop.eval()(lazy) is lazy

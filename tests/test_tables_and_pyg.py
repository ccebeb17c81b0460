"""A run's tables at any iteration, and its graph and model as PyG code takes them."""

import numpy as np
import pytest
import torch

import slgat_core
from slgat_core.analysis.attention import edge_weights
from slgat_core.errors import InputError
from tests.helpers import SHORT


def probabilities(run, at=None):
    return run.predictions(at).filter(like="probability_").to_numpy()


@pytest.mark.parametrize("model", ["slgat", "slgat-plus", "sage"])
def test_the_model_on_the_pyg_graph_gives_the_probabilities_of_the_table(model):
    run = slgat_core.train("karate", model, **SHORT)
    data = run.graph.to_pyg()
    for at in (None, 0, "pre-trained", "last"):
        found = run.model(at)(data.x, data.edge_index).softmax(dim=1).detach().numpy()
        np.testing.assert_allclose(found, probabilities(run, at), atol=1e-5)
        np.testing.assert_allclose(found.max(axis=1), run.predictions(at)["confidence"], atol=1e-5)
    assert not np.allclose(probabilities(run, 0), probabilities(run, "last"))


def test_changing_the_model_changes_no_run():
    run = slgat_core.train("karate", "gcn", epochs=5)
    data = run.graph.to_pyg()
    before = run.model()(data.x, data.edge_index)
    for weight in run.model().parameters():
        weight.data.zero_()
    assert torch.equal(run.model()(data.x, data.edge_index), before) and before.any()


def test_attention_and_embeddings_are_those_of_the_iteration():
    run = slgat_core.train("karate", **SHORT)
    assert np.array_equal(run.attention(at="last")["layer_1"], edge_weights(run.record, 24)[0][0])
    assert not run.attention(at=0).equals(run.attention(at="last"))
    assert not run.embeddings(at=0).equals(run.embeddings(at="last"))
    assert run.embeddings(at=np.int64(run.summary.best_iteration)).equals(run.embeddings())


@pytest.mark.parametrize("split", [{}, {"split": "random", "split_seed": 3, "labels_per_class": 4}])
def test_the_masks_are_the_runs(split):
    run = slgat_core.train("karate", "lp", **split)
    data, roles = run.graph.to_pyg(), run.predictions()["role"]
    for mask, role in {"train_mask": "training", "val_mask": "validation", "test_mask": "test"}.items():
        assert data[mask].tolist() == (roles == role).tolist()
    assert torch.equal(slgat_core.load("karate").to_pyg().train_mask, data.train_mask) == (not split)
    assert data.is_undirected() and data.num_edges == 2 * 78
    assert slgat_core.train(run.graph, "lp", **split).id == run.id


def test_a_baseline_has_probabilities_and_says_what_it_lacks():
    run = slgat_core.train("karate", "lp")
    np.testing.assert_allclose(probabilities(run).sum(axis=1), 1, atol=1e-5)
    for lacking in (run.model, lambda: run.predictions(at=3)):
        with pytest.raises(InputError, match="LP is a baseline"):
            lacking()
    for wrong in ("first", -1, 1.5):
        with pytest.raises(InputError, match="at must be an iteration"):
            run.predictions(at=wrong)

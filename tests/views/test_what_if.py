import numpy as np
import plotly.graph_objects as go
import pytest
import torch
from scipy import sparse

from slgat_core.analysis import what_if
from slgat_core.analysis.traces import forward, trace
from slgat_core.analysis.what_if import Change
from slgat_core.errors import InputError
from slgat_core.figures.what_if import before_and_after, rankings
from slgat_core.models.base import Inputs
from slgat_core.views import registry
from tests.helpers import trained
from tests.hub_graph import ALONE, HUB, LEAF, hub_graph


@pytest.mark.parametrize("model", ["slgat", "slgat-plus", "gcn", "gat"])
def test_changing_the_graph_equals_a_pass_over_the_changed_graph(model):
    run = trained(model=model)
    graph, checkpoint, node = run.dataset.graph, run.checkpoints[-1], 2
    for kind in "cut", "add", "blank":
        change = what_if.suggest(run, checkpoint, kind, node)
        adjacency, features = graph.adjacency.toarray(), graph.features.toarray()
        if kind == "blank":
            features[change.target] = 0
        else:
            assert adjacency[node, change.target] == (kind == "cut")
            adjacency[node, change.target] = adjacency[change.target, node] = kind == "add"
        inputs = Inputs.of(sparse.csr_array(adjacency), sparse.csr_array(features))
        expected = forward(run, checkpoint, inputs=inputs).logits[node].softmax(0)
        result = what_if.apply(run, checkpoint, change)
        assert result.after.probabilities == pytest.approx(expected.numpy(), abs=1e-6)
        assert not np.allclose(result.after.probabilities, result.before.probabilities, rtol=0, atol=1e-7)
        at_target = [
            side.shares[0, result.nodes == change.target] > 0 for side in (result.before, result.after)
        ]
        assert at_target == [kind != "add", kind != "cut"]
    assert torch.equal(forward(run, checkpoint).logits, trace(run, checkpoint).logits)  # nothing was spoilt


def test_a_label_never_reorders_slgat_and_does_reorder_slgat_plus():
    def reordered(model):
        run = trained("attention-lesson", model=model, epochs=60)
        checkpoint = run.checkpoints[-1]
        changes = [what_if.suggest(run, checkpoint, "label", node) for node in range(0, 600, 15)]
        results = [what_if.apply(run, checkpoint, change) for change in changes]
        assert np.median([result.moved(0) for result in results]) > 0  # the label does reach the weights
        for result in results:
            lines = rankings(run.dataset.graph, [(model, result, 0)]).data
            if len(lines) == len(result.nodes) - 1:
                assert sum(line.y[0] != line.y[1] for line in lines) == result.reordered(0)
        return [result.reordered(0) > 0 for result in results]

    assert not any(reordered("slgat"))
    assert np.mean(reordered("slgat-plus")) > 0.5


def test_what_ifs_on_odd_nodes():
    run = trained(hub_graph())
    graph, checkpoint = run.dataset.graph, run.checkpoints[-1]
    for node in HUB, LEAF, ALONE:
        for kind in what_if.KINDS:
            if node == ALONE and kind in ("cut", "blank"):
                with pytest.raises(InputError, match="no neighbours"):
                    what_if.suggest(run, checkpoint, kind, node)
                continue
            result = what_if.apply(run, checkpoint, what_if.suggest(run, checkpoint, kind, node))
            assert result.after.shares.sum(axis=1) == pytest.approx(1)
            assert f"{result.after.probabilities.max():.1%}" in what_if.describe(run, result)
            assert "<img" not in str(before_and_after(graph, result).to_dict())
    uniform = what_if.apply(run, checkpoint, Change("uniform", HUB))
    assert uniform.after.shares == pytest.approx(1 / 1001)
    assert go.Figure(before_and_after(graph, uniform).to_dict()).data[1].x == pytest.approx([1 / 1001] * 8)
    assert len(go.Figure(rankings(graph, [("hub", uniform, 0)]).to_dict()).data) == 12
    for change in (
        Change("cut", LEAF, 2),
        Change("add", LEAF, HUB),
        Change("add", 2, 2),
        Change("label", 2, 14),
    ):
        with pytest.raises(InputError):
            what_if.apply(run, checkpoint, change)


@pytest.mark.parametrize(
    ("settings", "inside"),
    [
        ({}, ["label", "true-labels", "uniform"]),
        ({"attention": "dynamic"}, ["label", "true-labels", "uniform"]),
        ({"attention": "features-only"}, ["uniform"]),
        ({"attention": "uniform"}, []),
        ({"model": "gat"}, ["uniform"]),
        ({"model": "gcn"}, []),
    ],
    ids=str,
)
def test_a_model_is_offered_the_changes_that_can_matter_to_it_and_refuses_the_rest(settings, inside):
    run = trained(**settings)
    assert list(what_if.kinds(run.spec)) == [*inside, "cut", "add", "blank"]
    for kind in what_if.KINDS:
        if kind not in what_if.kinds(run.spec):
            with pytest.raises(InputError, match="has no what-if"):
                registry.view("what-if", run, node=2, change=kind)
            continue
        result = what_if.apply(run, run.checkpoint_at(), what_if.suggest(run, run.checkpoint_at(), kind, 2))
        assert not np.array_equal(result.before.probabilities, result.after.probabilities)
        assert what_if.describe(run, result) in registry.view("what-if", run, node=2, change=kind).finding

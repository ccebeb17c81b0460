"""`examples/slgat_pyg.py` is the same model as ours."""

import torch
from hypothesis import given
from torch.testing import assert_close

import slgat_core
from examples import slgat_pyg
from slgat_core.models.base import Inputs, build_model
from slgat_core.runs.spec import RunSpec
from tests.helpers import random_graph, seeds


@given(seeds)
def test_its_logits_and_gradients_are_ours(seed):
    graph, spec = random_graph(seed), RunSpec.of("karate", hidden=5, label_width=4)
    ours, theirs = build_model(spec.entry, 6, 3, spec, seed), slgat_pyg.SLGAT(6, 3, 5, 4).eval()
    pairs = [(ours.w_f[0], theirs.w_f1), (ours.w_f[1], theirs.w_f2)]
    for layer, their_layer in zip(ours.layers, (theirs.first, theirs.last), strict=True):
        pairs += [(weight, getattr(their_layer, name)) for name, weight in layer.named_parameters()]
    assert len(pairs) == len(list(theirs.parameters()))
    for weight, linear in pairs:
        linear.weight.data = weight.data.view(len(weight), -1).T

    inputs = Inputs.of(graph.adjacency, graph.features)
    our_logits, their_logits = ours(inputs).logits, theirs(inputs.x, inputs.edge_index)
    assert_close(their_logits, our_logits)
    (our_logits.sin().sum() + their_logits.sin().sum()).backward()
    for weight, linear in pairs:
        assert_close(linear.weight.grad.T.reshape(weight.shape), weight.grad, atol=1e-4, rtol=1e-4)


def test_it_trains_from_its_file_and_its_attention_is_seen():
    run = slgat_core.train(
        "karate", f"{slgat_pyg.__file__}:SLGAT", epochs=3, iterations=3, self_training=True
    )
    assert run.record.layer_count == 2
    assert torch.isfinite(torch.tensor(run.record.metrics.validation_loss)).all()

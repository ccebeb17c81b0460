"""Forward passes from checkpoints. Every picture of a model's insides comes from the pass that trains it.

A run of a stock PyG model or of a user's score keeps what that pass gave, so it is drawn without the code.
"""

import torch

from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.models.base import AS_TRAINED, Inputs, Model, StockTrace, Trace, WhatIf, build_model
from slgat_core.models.own.score import SLGATWithOwnScore
from slgat_core.models.seeding import seeded
from slgat_core.runs.record import Run


@cached
def trace(run: Run, checkpoint: int) -> Trace:
    """The forward pass of `run` at a `checkpoint`, as it was trained."""
    return forward(run, checkpoint)


@torch.no_grad()
def forward(run: Run, checkpoint: int, what_if: WhatIf = AS_TRAINED, inputs: Inputs | None = None) -> Trace:
    """As `trace`, but changed by `what_if` or on other `inputs`. Either needs the user's code, if any."""
    for change in what_if.asks:
        if change not in run.spec.entry.what_ifs:
            raise InputError(f"{run.spec.entry.title} cannot answer the what-if “{change}”.")
    if run.spec.keeps_traces and not what_if.asks and inputs is None:
        return _kept_trace(run, checkpoint)
    run.spec.require_code()
    return model_at(run, checkpoint)(inputs or inputs_of(run.dataset.graph), what_if=what_if)


def model_at(run: Run, checkpoint: int) -> Model:
    """The model of `run`, with the weights of a `checkpoint`. SLGAT can be had without a user's score."""
    return _shared_model(run, checkpoint, run.spec.has_code)


@cached
def inputs_of(graph: Graph) -> Inputs:
    """The tensors that a model takes for `graph`."""
    return Inputs.of(graph.adjacency, graph.features)


@cached
def _shared_model(run: Run, checkpoint: int, has_code: bool) -> Model:
    return new_model(run, checkpoint)


def new_model(run: Run, checkpoint: int) -> Model:
    """As `model_at`, but a copy that is not shared."""
    graph, spec = run.dataset.graph, run.spec
    with seeded(spec.seed):
        model = build_model(spec.entry, graph.features.shape[1], graph.class_count, spec, spec.seed)
    weights = {name: torch.from_numpy(array) for name, array in run.weights(checkpoint).items()}
    model.load_state_dict(weights, strict=spec.has_code)
    return model.requires_grad_(False).eval()


def _kept_trace(run: Run, checkpoint: int) -> Trace:
    kept = {name: torch.from_numpy(array) for name, array in run.kept_trace(checkpoint).items()}
    if run.spec.entry.is_stock:
        return StockTrace.from_kept(kept)
    model = new_model(run, checkpoint)
    assert isinstance(model, SLGATWithOwnScore)
    model.use_kept(kept)
    return model(inputs_of(run.dataset.graph))

"""Forward passes from checkpoints. Every picture of a model's insides comes from the pass that trains it."""

import torch

from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.models.base import AS_TRAINED, Inputs, Model, Trace, WhatIf, build_model
from slgat_core.runs.record import Run


@cached
def trace(run: Run, checkpoint: int) -> Trace:
    return forward(run, checkpoint)


def forward(run: Run, checkpoint: int, what_if: WhatIf = AS_TRAINED, inputs: Inputs | None = None) -> Trace:
    """A forward pass with the weights of a checkpoint, changed by `what_if` or on other `inputs`."""
    for change in what_if.asks:
        if change not in run.spec.entry.what_ifs:
            raise InputError(f"{run.spec.entry.title} cannot answer the what-if “{change}”.")
    with torch.no_grad():
        return model_at(run, checkpoint)(inputs or inputs_of(run.dataset.graph), what_if=what_if)


@cached
def model_at(run: Run, checkpoint: int) -> Model:
    graph = run.dataset.graph
    model = build_model(run.spec.model, graph.features.shape[1], graph.class_count, run.spec, run.spec.seed)
    model.load_state_dict({name: torch.from_numpy(array) for name, array in run.weights(checkpoint).items()})
    return model.requires_grad_(False)


@cached
def inputs_of(graph: Graph) -> Inputs:
    return Inputs.of(graph.adjacency, graph.features)

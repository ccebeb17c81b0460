"""The part of a graph that a model reads for one node, and forward passes on that part alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from slgat_core.analysis import traces
from slgat_core.analysis.nodes import rings
from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.models.base import Inputs, Model
from slgat_core.models.fading import SparseInputs
from slgat_core.models.kernels.sparse import Edges, SparseMatrix
from slgat_core.runs.record import Run


@dataclass(frozen=True)
class Neighbourhood:
    """Enough of the graph to give one node the logits that the whole graph gives it."""

    model: Model
    nodes: np.ndarray  # their numbers in the whole graph, ascending  [K]
    centre: int  # a position in `nodes`
    features: sparse.csr_array  # [K, F]
    inputs: Inputs

    @torch.no_grad()
    def logits(self, cut: Sequence[int] = ()) -> np.ndarray:
        """The centre's logits [C], from a real forward pass without its edges to the neighbours in `cut`."""
        inputs = self._without(self.nodes.searchsorted(cut)) if len(cut) else self.inputs
        return self.model.logits(inputs)[self.centre].double().numpy()

    def _without(self, neighbours: np.ndarray) -> Inputs:
        looped = self.inputs.graph.looped.copy()
        looped[neighbours, self.centre] = looped[self.centre, neighbours] = 0
        looped.eliminate_zeros()
        inputs = type(self.inputs)(Edges(looped, "cpu"), self.inputs.features)
        vars(inputs)["feature_lengths"] = self.inputs.feature_lengths  # the features are the same
        return inputs


def neighbourhood(run: Run, checkpoint: int, node: int) -> Neighbourhood:
    """The smallest neighbourhood of `node` that is enough for the model of `run` at a `checkpoint`."""
    model, graph = _model(run, checkpoint), run.dataset.graph
    reach = model.reach()
    if not run.spec.keeps_traces:
        return _within(model, graph, node, reach, Inputs)
    # How far other people's code reads is a guess, so it is checked against the pass that the run kept.
    # A layer that divides by a neighbour's degree needs that neighbour's edges, which is one hop more.
    expected = traces.trace(run, checkpoint).logits[node].numpy()
    for hops in [] if reach is None else [max(reach - 1, 0), reach, None]:
        part = _within(model, graph, node, hops, SparseInputs)
        with suppress(InputError):  # a model may have a weight for each node of the whole graph
            if np.allclose(part.logits(), expected, rtol=1e-5, atol=1e-5):
                return part
    return _within(model, graph, node, None, Inputs)


def _within(model: Model, graph: Graph, node: int, hops: int | None, kind: type[Inputs]) -> Neighbourhood:
    """The nodes up to `hops` from `node`, with all their edges and the nodes at the other ends."""
    nodes, adjacency, features = np.arange(graph.node_count), graph.adjacency, graph.features
    if hops is not None:
        found = [ring for _, ring in zip(range(hops + 2), rings(graph, node), strict=False)]
        nodes = np.sort(np.concatenate(found))
        is_inner = np.isin(nodes, np.concatenate(found[: hops + 1]))
        adjacency, features = adjacency[nodes][:, nodes], features[nodes]
        adjacency.data *= is_inner.repeat(np.diff(adjacency.indptr)) | is_inner[adjacency.indices]
        adjacency.eliminate_zeros()
    inputs = kind(Edges.of(adjacency), SparseMatrix.of(features))
    return Neighbourhood(model, nodes, int(nodes.searchsorted(node)), features, inputs)


@cached
def _model(run: Run, checkpoint: int) -> Model:
    """A copy that nobody puts hooks on, as drawing does on the shared model."""
    run.spec.require_code()
    return traces.new_model(run, checkpoint)

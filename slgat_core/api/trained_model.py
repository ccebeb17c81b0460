"""A run's model, in the form that PyG code expects."""

import copy

import numpy as np
from scipy import sparse
from torch import Tensor, nn

from slgat_core.analysis.traces import model_at
from slgat_core.data.graph import adjacency_of, simple_edges
from slgat_core.models.base import Inputs, Model
from slgat_core.runs.record import Run


class AsPyG(nn.Module):
    """Gives one of this project's networks the `forward` of a PyG model. It applies no dropout."""

    def __init__(self, network: Model) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """The logits [N, C] for the features `x` [N, F] and the edges `edge_index` [2, E], which count as
        undirected. Gradients reach the weights, and not `x`."""
        adjacency = adjacency_of(simple_edges(edge_index.T.cpu().numpy()), len(x))
        features = sparse.csr_array(x.detach().cpu().numpy().astype(np.float32))
        return self.network.logits(Inputs.of(adjacency, features, str(x.device)))


def trained_model(run: Run, checkpoint: int) -> nn.Module:
    """A copy of the model of `run` at a `checkpoint`. A stock PyG module is given unwrapped."""
    run.spec.require_code()
    model = copy.deepcopy(model_at(run, checkpoint)).requires_grad_()
    return model.get_submodule("net") if run.spec.entry.is_stock else AsPyG(model).eval()

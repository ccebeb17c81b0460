"""APPNP (Gasteiger, Bojchevski and Günnemann, ICLR 2019), in stock PyG. Copy this file to start your own.

Predict, then propagate. An MLP gives each node logits s from its own features. Then, ten times,
z = 0.9 Â z + 0.1 s, which is personalised PageRank.

The paper also drops edges in training. That is left out: in PyG, an edge that is dropped stays dropped in
the later steps, so after ten of them almost none is left.
"""

from torch import Tensor, nn
from torch_geometric import nn as pyg


class APPNP(nn.Module):
    def __init__(self, in_channels: int, out_channels: int, hidden: int = 64, dropout: float = 0.5) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.first = nn.Linear(in_channels, hidden)
        self.last = nn.Linear(hidden, out_channels)
        self.propagate = pyg.APPNP(K=10, alpha=0.1)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        h = self.first(self.drop(x)).relu()  # [N, hidden]
        return self.propagate(self.last(self.drop(h)), edge_index)  # logits  [N, C]

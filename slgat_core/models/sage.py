"""GraphSAGE (Hamilton, Ying and Leskovec, NeurIPS 2017), in stock PyG. Copy this file to start your own.

h_i = W_self h_i + W_neighbours mean(h_j). A node keeps its own features apart from its neighbours', which
helps where neighbours differ from it. The paper samples neighbours; here every neighbour is used.
"""

from torch import Tensor, nn
from torch_geometric.nn import SAGEConv
from torch_geometric.utils import to_torch_csr_tensor


class GraphSAGE(nn.Module):
    def __init__(self, in_channels: int, out_channels: int, hidden: int = 128, dropout: float = 0.5) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.first = SAGEConv(in_channels, hidden)
        self.last = SAGEConv(hidden, out_channels)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        # Given a sparse matrix, PyG need not copy each node's many features to all its edges.
        adjacency = to_torch_csr_tensor(edge_index.flip(0), size=len(x))
        h = self.first(self.drop(x), adjacency).relu()  # [N, hidden]
        return self.last(self.drop(h), edge_index)  # logits  [N, C]

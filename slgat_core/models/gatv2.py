"""GATv2 (Brody, Alon and Yahav, ICLR 2022), in stock PyG. Copy this file to start a model of your own.

GAT's score is LeakyReLU(a · [W h_i, W h_j]), so every centre ranks its neighbours alike. GATv2 moves `a`
outside: a · LeakyReLU(W [h_i, h_j]). The sizes are GAT's, as in the paper's comparison.
"""

from torch import Tensor, nn
from torch.nn.functional import elu
from torch_geometric.nn import GATv2Conv


class GATv2(nn.Module):
    def __init__(
        self, in_channels: int, out_channels: int, hidden: int = 8, heads: int = 8, dropout: float = 0.6
    ) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.first = GATv2Conv(in_channels, hidden, heads, dropout=dropout)
        self.last = GATv2Conv(heads * hidden, out_channels, dropout=dropout)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        h = elu(self.first(self.drop(x), edge_index))  # [N, heads × hidden]
        return self.last(self.drop(h), edge_index)  # logits  [N, C]

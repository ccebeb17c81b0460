"""SLGAT (Wang, Zhang, Liu and Guo, PAKDD 2020) in stock PyTorch Geometric, in one file.

It gives the same logits as `slgat_core/models/slgat.py`, which is faster, and uses nothing of this project.

    python examples/slgat_pyg.py                      trains it on the karate club, with the loop below
    slgat train cora --model examples/slgat_pyg.py:SLGAT --self-training --set learning_rate=0.05

N nodes, E edges, C classes, H hidden width, G label width.
"""

import random
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing, SimpleConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import softmax


class Dropout(nn.Dropout):
    """Also takes sparse features, and then drops only their non-zero values, which is much faster."""

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_sparse_csr:
            return super().forward(x)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), self(x.values()), x.shape)


def linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.xavier_uniform_(layer.weight)
    return layer


class LabelGuidedAttention(MessagePassing):
    def __init__(self, h_in: int, h_out: int, g_in: int, g_out: int) -> None:
        super().__init__()
        self.w_g, self.w_h, self.w_t = linear(g_in, g_out), linear(h_in, h_out), linear(g_out, h_out)
        self.a_label, self.a_feature = linear(h_out, 1), linear(h_out, 1)
        self.convolve, self.drop = SimpleConv(), Dropout(0.5)

    def forward(self, h: Tensor, g: Tensor, edges: Tensor, a_hat: Tensor) -> tuple[Tensor, Tensor]:
        j, i = edges  # neighbour and centre  [E]
        g = self.convolve(self.w_g(self.drop(g)), edges, a_hat)  # g' = Â g W_g  [N, G]
        h = self.w_h(self.drop(h))  # h' = h W_h  [N, H]
        u = self.a_label(self.w_t(g)).view(-1)  # the centre's label term  [N]
        v = self.a_feature(h).view(-1)  # the neighbour's feature term  [N]
        score = torch.tanh(u.index_select(0, i) + v.index_select(0, j))  # e_ij  [E]
        alpha = softmax(score, i, num_nodes=len(h))  # α_ij  [E]
        return self.propagate(edges, h=self.drop(h), alpha=self.drop(alpha)), g

    def message(self, h_j: Tensor, alpha: Tensor) -> Tensor:
        return alpha[:, None] * h_j  # PyG sums these for each centre


class SLGAT(nn.Module):
    def __init__(self, in_channels: int, out_channels: int, hidden: int = 32, label_width: int = 16) -> None:
        super().__init__()
        self.w_f1, self.w_f2 = linear(in_channels, hidden), linear(hidden, out_channels)
        self.first = LabelGuidedAttention(in_channels, hidden, out_channels, label_width)
        self.last = LabelGuidedAttention(hidden, out_channels, label_width, label_width)
        self.convolve, self.drop = SimpleConv(), Dropout(0.5)

    def normalise(self, edge_index: Tensor, node_count: int) -> tuple[Tensor, Tensor]:
        """The edges with self-loops, and the entry of Â on each."""
        return gcn_norm(edge_index, num_nodes=node_count)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        drop = self.drop
        edges, a_hat = self.normalise(edge_index, len(x))

        # 1. Soft labels, from a GCN.
        f = self.convolve(drop(self.w_f1(drop(x))), edges, drop(a_hat)).relu()  # [N, H]
        z = self.convolve(drop(self.w_f2(drop(f))), edges, drop(a_hat))  # [N, C]
        g = z.softmax(dim=1)

        # 2. Attention layers, guided by those labels.
        h, g = self.first(x, g, edges, a_hat)
        h, g = self.last(h.relu(), g.relu(), edges, a_hat)

        # 3. The mean of the two branches.
        return (z + h) / 2


def train(
    model: nn.Module,
    data: Data,
    optimiser: torch.optim.Optimizer,
    epochs: int = 200,
    iterations: int = 600,
    tau: float = 0.1,
) -> Iterator[Tensor]:
    """Pre-trains for `epochs`, then self-trains for `iterations`. Yields the logits after every step."""
    labelled, evaluated = data.train_mask, torch.empty(0)
    for step in range(epochs + iterations):
        logits = model.train()(data.x, data.edge_index)
        loss = F.cross_entropy(logits[labelled], data.y[labelled])
        if step >= epochs and random.random() < 0.5:  # the paper's coin
            q = (evaluated[~labelled] / tau).softmax(dim=1)  # sharpened pseudo-labels
            loss = loss + F.cross_entropy(logits[~labelled], q)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        with torch.no_grad():
            evaluated = model.eval()(data.x, data.edge_index)
        yield evaluated


if __name__ == "__main__":
    from torch_geometric.datasets import KarateClub

    club = KarateClub()[0]
    slgat = SLGAT(club.num_features, 4)
    *_, logits = train(slgat, club, torch.optim.Adam(slgat.parameters(), lr=0.05, weight_decay=5e-4))
    right = (logits.argmax(dim=1) == club.y)[~club.train_mask]
    print(f"{int(right.sum())} of the {len(right)} unlabelled members are in the right group.")

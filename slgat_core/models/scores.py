"""Other scores for SLGAT's attention. Each changes one thing in the paper's score, which is in `slgat.py`.

Every score is `score(label, centre, neighbour)`. It takes one row for each edge from a centre i to a
neighbour j, and gives one number for each edge:

    label      g'_i W_t  [E, H]  the label information around the centre
    centre     h'_i      [E, H]  the centre's features
    neighbour  h'_j      [E, H]  the neighbour's features
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

WITHOUT_LABELS = ("uniform", "features-only", "gat")  # for these, the label convolution is skipped


class Ablations(nn.Module):
    """The scores are methods, because they learn the same two vectors as the paper's score does."""

    a_label: Tensor  # [H]
    a_feature: Tensor  # [H]

    def uniform(self, label: Tensor, centre: Tensor, neighbour: Tensor) -> Tensor:
        """Equal scores, so a plain average. It shows what any learned weighting adds."""
        return self.a_feature.new_zeros(len(neighbour))

    def features_only(self, label: Tensor, centre: Tensor, neighbour: Tensor) -> Tensor:
        """The paper's score without its label term. It shows what the label adds."""
        return torch.tanh(neighbour @ self.a_feature)

    def gat(self, label: Tensor, centre: Tensor, neighbour: Tensor) -> Tensor:
        """GAT's score: the centre's features take the place of its label."""
        return leaky_relu(neighbour @ self.a_feature + centre @ self.a_label, 0.2)

    def dynamic(self, label: Tensor, centre: Tensor, neighbour: Tensor) -> Tensor:
        """The paper's inputs with the vector outside the tanh, so that the label can reorder neighbours."""
        return torch.tanh(label + neighbour) @ self.a_feature

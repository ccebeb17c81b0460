"""An [E, H] matrix that is made only if a score needs all of it.

A score reads `neighbour @ a`. Copying each node's row to all its edges first would be slow, so the
product is taken once for each node, and only its result is copied to the edges.
"""

from typing import Literal

from torch import Tensor

from slgat_core.models.kernels.dense import matmul
from slgat_core.models.kernels.sparse import Edges


class EdgeRows:
    """Stands for the row of `rows @ weight` at one end of every edge. It knows `@`, `+` and `len`."""

    def __init__(
        self, graph: Edges, end: Literal["centre", "neighbour"], rows: Tensor, weight: Tensor | None = None
    ) -> None:
        self.to_edges = graph.at_centre if end == "centre" else graph.at_neighbour
        self.rows, self.weight, self.graph = rows, weight, graph
        self.term: Tensor | None = None  # the result of `@` for each node [N], which the trace keeps

    def __len__(self) -> int:
        return len(self.graph.neighbour)

    def __matmul__(self, vector: Tensor) -> Tensor:  # [E]
        self.term = self.rows.mv(vector if self.weight is None else self.weight.mv(vector))
        return self.to_edges(self.term)

    def __add__(self, other: "EdgeRows") -> Tensor:  # [E, H]
        return self.tensor() + other.tensor()

    def tensor(self) -> Tensor:  # [E, H]
        return self.to_edges(self.rows if self.weight is None else matmul(self.rows, self.weight))


def score_terms(label: EdgeRows, centre: EdgeRows, neighbour: EdgeRows) -> tuple[Tensor, Tensor]:
    """u_i and v_j for each node, as the score computed them: zero if it has no such term."""
    u, v = centre.term if label.term is None else label.term, neighbour.term
    if u is not None and v is not None:
        return u, v
    zeros = centre.rows.new_zeros(()).expand(len(centre.rows))
    return zeros if u is None else u, zeros if v is None else v

"""Two runs node by node: who is right where the other is wrong."""

from dataclasses import dataclass

import numpy as np

from slgat_core.analysis.overview import node_homophily
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.runs.record import Run

BOTH_RIGHT, ONLY_FIRST, ONLY_SECOND, BOTH_WRONG = range(4)
# Each group's name, and the least value in it.
DEGREE_GROUPS = {"0": 0, "1": 1, "2": 2, "3–4": 3, "5–8": 5, "9–16": 9, "17+": 17}
HOMOPHILY_GROUPS = {
    "none known": -1,
    "none": 0,
    "under half": 1e-9,
    "half or more": 0.5,
    "all": 1,
}


@dataclass(frozen=True)
class Disagreement:
    """Over the nodes that are held out in both runs, each run at its best iteration. Arrays are [K]."""

    nodes: np.ndarray
    outcomes: np.ndarray  # BOTH_RIGHT, ONLY_FIRST, ONLY_SECOND or BOTH_WRONG
    degrees: np.ndarray
    homophily: np.ndarray  # the share of a node's known neighbours that have its class; NaN if it has none

    @property
    def counts(self) -> np.ndarray:
        """How many nodes have each of the four outcomes."""
        return np.bincount(self.outcomes, minlength=4)

    @property
    def disputed_share(self) -> float:
        """The share of nodes that just one run gets right."""
        return len(self.disputed) / len(self.nodes)

    @property
    def disputed(self) -> np.ndarray:
        """Positions in `nodes` of those that just one run gets right, the best connected first."""
        positions = np.flatnonzero((self.outcomes == ONLY_FIRST) | (self.outcomes == ONLY_SECOND))
        return positions[np.argsort(-self.degrees[positions], kind="stable")]

    def by_degree(self) -> dict[str, np.ndarray]:
        """The four counts for each group of degrees."""
        return self._grouped(self.degrees, DEGREE_GROUPS)

    def by_homophily(self) -> dict[str, np.ndarray]:
        """The four counts, grouped by the share of neighbours that have the node's class."""
        return self._grouped(np.nan_to_num(self.homophily, nan=-1), HOMOPHILY_GROUPS)

    def _grouped(
        self, values: np.ndarray, groups: dict[str, float] | dict[str, int]
    ) -> dict[str, np.ndarray]:
        """The four counts of each group that has a node."""
        group = np.digitize(values, list(groups.values())) - 1
        counts = np.bincount(4 * group + self.outcomes, minlength=4 * len(groups)).reshape(-1, 4)
        return {name: row for name, row in zip(groups, counts, strict=True) if row.any()}


@cached
def disagreement(first: Run, second: Run) -> Disagreement:
    """Where the finished runs `first` and `second`, on one graph, are right and wrong."""
    if first.summary is None or second.summary is None:
        raise InputError("Both runs must have finished.")
    if first.graph_fingerprint != second.graph_fingerprint:
        raise InputError("These two runs are on different graphs, so they have no nodes in common.")
    graph = first.dataset.graph
    nodes = np.intersect1d(first.dataset.held_out, second.dataset.held_out)
    first_wrong, second_wrong = (
        run.predictions().classes[nodes] != graph.labels[nodes] for run in (first, second)
    )
    outcomes = 2 * first_wrong.astype(int) + second_wrong
    return Disagreement(nodes, outcomes, graph.degrees[nodes], node_homophily(graph)[nodes])

"""One prediction, explained. The same run, checkpoint and node always give the same numbers."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse, special

from slgat_core.analysis.explaining import cuts
from slgat_core.analysis.explaining.feature_names import feature_groups
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run

if TYPE_CHECKING:
    from slgat_core.analysis.explaining.neighbourhood import Neighbourhood

MOST_NEIGHBOURS = 10  # each costs a forward pass
MOST_DETAILED = 30  # nodes whose contribution is kept feature by feature


@dataclass(frozen=True)
class Explanation:
    """A positive contribution or effect speaks for `predicted`, and a negative one for `against`."""

    node: int
    predicted: int
    against: int  # the true class if the prediction is wrong; else the runner-up
    probabilities: np.ndarray  # [C]
    margin: float  # the logit of `predicted` minus that of `against`
    base: float  # the margin when every feature of every node is zero

    nodes: np.ndarray  # those that contribute, the largest in size first  [K]
    by_node: np.ndarray  # [K]
    by_feature: np.ndarray  # for each of `feature_groups`  [G]
    by_both: sparse.csr_array  # for the first of `nodes`  [up to MOST_DETAILED, G]

    neighbours: np.ndarray  # all, or a hub's most important  [M]
    weights: np.ndarray | None  # their shares of the node's weight, if the model has weights  [M]
    effects: np.ndarray  # how much the margin falls when the edge to each is cut  [M]

    flip: tuple[int, ...]  # neighbours whose edges, cut together, change the prediction; empty if none found
    flips_to: int | None
    alone: int  # the prediction with all of the node's edges cut

    def contribution(self, node: int) -> float:
        """That of `node`, which is zero if it is out of reach."""
        return float(self.by_node[self.nodes == node].sum())

    def main_features(self, node: int, most: int = 2) -> list[int]:
        """The groups of features that make most of the contribution of `node`, if it is among the largest."""
        rows = np.flatnonzero(self.nodes[: self.by_both.shape[0]] == node)
        parts = self.by_both[rows].sum(axis=0) * np.sign(self.contribution(node))
        largest = np.argsort(-parts, kind="stable")[:most].tolist()
        return [group for group in largest if parts[group] > parts.max() / 3]

    @property
    def unexplained(self) -> float:
        """What the contributions miss of margin − base."""
        return self.margin - self.base - float(self.by_node.sum())


@background("Working out why the model predicts this.", small_in_place=True, passes=20, runs_model=True)
@cached
def explain(run: Run, checkpoint: int, node: int) -> Explanation:
    """Why the model of `run`, with the weights of a `checkpoint`, gives `node` the class that it does."""
    from slgat_core.analysis.explaining.neighbourhood import neighbourhood  # brings in torch
    from slgat_core.training.machine import one_thread

    with one_thread():
        return _explain(run, checkpoint, neighbourhood(run, checkpoint, node))


def _explain(run: Run, checkpoint: int, part: "Neighbourhood") -> Explanation:
    graph, node, logits = run.dataset.graph, int(part.nodes[part.centre]), cache(part.logits)
    predicted, against = rivals(graph, node, logits(()))

    table, base = _contributions(part, predicted, against)
    names, groups = feature_groups(graph)
    by_node = table.sum(axis=1)
    ranked = np.argsort(-np.abs(by_node), kind="stable")[: np.count_nonzero(by_node)]
    detailed = table[ranked[:MOST_DETAILED]].tocoo()

    neighbours = graph.neighbours(node)
    weights = weight_shares(run, checkpoint, part, neighbours)
    kept = _most_important(by_node[part.nodes.searchsorted(neighbours)], weights)
    tried = neighbours[kept].tolist()
    flip = cuts.smallest_flip(logits, tried, predicted, against)
    return Explanation(
        node=node,
        predicted=predicted,
        against=against,
        probabilities=special.softmax(logits(())),
        margin=cuts.margin(logits(()), predicted, against),
        base=base,
        nodes=part.nodes[ranked],
        by_node=by_node[ranked],
        by_feature=np.bincount(groups, table.sum(axis=0), len(names)),
        by_both=sparse.csr_array(
            (detailed.data, (detailed.row, groups[detailed.col])), shape=(detailed.shape[0], len(names))
        ),
        neighbours=neighbours[kept],
        weights=None if weights is None else weights[kept],
        effects=cuts.effects(logits, tried, predicted, against),
        flip=flip,
        flips_to=int(logits(flip).argmax()) if flip else None,
        alone=int(logits(tuple(neighbours.tolist())).argmax()),
    )


def rivals(graph: Graph, node: int, logits: np.ndarray) -> tuple[int, int]:
    """The class that these `logits` predict for `node`; and its true class, or else the runner-up."""
    predicted, runner_up = np.argsort(-logits, kind="stable")[:2].tolist()
    truth = int(graph.labels[node])
    return predicted, runner_up if truth in (predicted, UNKNOWN) else truth


def weight_shares(
    run: Run, checkpoint: int, part: "Neighbourhood", neighbours: np.ndarray
) -> np.ndarray | None:
    """The centre's share of weight on each of `neighbours`, as a mean over layers and heads.
    None if the model of `run` uses no weights on edges at this `checkpoint`."""
    from slgat_core.analysis.traces import forward

    if not run.has_edge_weights() or run.ignores_edge_weights(checkpoint):
        return None
    looped = part.inputs.graph.looped
    edges = slice(*looped.indptr[part.centre : part.centre + 2])
    layers = forward(run, checkpoint, inputs=part.inputs).edge_weights
    weights = np.array([heads[:, edges].double().mean(dim=0).numpy() for heads in layers])
    shares = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)).mean(axis=0)
    return shares[part.nodes[looped.indices[edges]].searchsorted(neighbours)]


def _contributions(part: "Neighbourhood", predicted: int, against: int) -> tuple[sparse.csr_array, float]:
    """The contribution of each feature of each node in `part` [K, F], and the margin without any."""
    import torch

    from slgat_core.analysis.explaining.gradients import integrated_gradients
    from slgat_core.models.fading import faded

    with torch.no_grad():
        logits_of = part.model.differentiable(part.inputs)

    def margin_of(values: torch.Tensor) -> torch.Tensor:
        logits = logits_of(faded(part.inputs, values))[part.centre]
        return logits[predicted] - logits[against]

    try:
        values, base = integrated_gradients(margin_of, part.inputs.features.values)
    except InputError as error:
        raise InputError(
            f"To explain it, the model is run on blank features, and that fails. {error}"
        ) from error
    if not values.isfinite().all():
        raise InputError(
            "This model cannot be explained: its gradients are NaN (not a number) on faint features."
        )
    layout = values.double().numpy(), part.features.indices, part.features.indptr
    return sparse.csr_array(layout, shape=part.features.shape), base


def _most_important(contributions: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The positions of the neighbours worth cutting, by falling contribution. A hub keeps those that speak
    most for the prediction, the two that speak most against it, and the two that it weighs most."""
    ranked = np.argsort(-contributions, kind="stable")
    heaviest = ranked[:0] if weights is None else np.argsort(-weights, kind="stable")[:2]
    kept = list(dict.fromkeys([*heaviest, *ranked[-2:], *ranked]))[:MOST_NEIGHBOURS]
    return ranked[np.isin(ranked, kept)]

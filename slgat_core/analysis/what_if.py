"""Change one thing, run the real forward pass again with the same weights, and say what came of it."""

from dataclasses import dataclass, replace
from functools import cmp_to_key

import numpy as np
from scipy import sparse, special

from slgat_core.analysis import attention
from slgat_core.data.graph import UNKNOWN, Graph, simple_edges
from slgat_core.errors import InputError
from slgat_core.memory import cached
from slgat_core.runs.background import background
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec

KINDS = {
    "label": "the centre had another soft label",
    "true-labels": "every node had its true label",
    "uniform": "attention were uniform",
    "cut": "edges were cut",
    "add": "an edge were added",
    "blank": "a neighbour had no features",
}
SLIGHT = 0.01  # a change in a probability, or a share of the weight, that is not worth a remark
TIED = 1e-5  # weights this close, as a ratio, differ by rounding alone


@dataclass(frozen=True)
class Change:
    kind: str  # one of KINDS
    node: int  # the centre
    target: int | None = None  # the class of "label"; the other node of "cut", "add" and "blank"
    more: tuple[int, ...] = ()  # for "cut": other neighbours, whose edges are cut too

    @property
    def others(self) -> tuple[int, ...]:
        """The nodes besides the centre that the change names."""
        return () if self.kind == "label" or self.target is None else (self.target, *self.more)


@dataclass(frozen=True)
class Side:
    """What the model did before a change, or after it."""

    probabilities: np.ndarray  # the centre's  [C]
    shares: np.ndarray  # of its weight, on each of `BeforeAndAfter.nodes`  [layers, K]
    right: int  # how many held-out nodes it gets right

    @property
    def predicted(self) -> int:
        return int(self.probabilities.argmax())


@dataclass(frozen=True)
class BeforeAndAfter:
    change: Change
    nodes: np.ndarray  # the centre, then its neighbours before or after  [K]
    before: Side
    after: Side
    others_changed: int  # nodes besides the centre whose predicted class changed

    def moved(self, layer: int) -> float:
        """The share of the centre's weight that goes to other nodes than before, in `layer`."""
        return float(np.abs(self.after.shares[layer] - self.before.shares[layer]).sum() / 2)

    def orders(self, layer: int) -> tuple[list[int], list[int]]:
        """The neighbours' positions in `nodes`, the heaviest first, before and after. Ties stay put."""

        def ranked(places: list[int], shares: np.ndarray) -> list[int]:
            def compare(a: int, b: int) -> float:
                return 0 if abs(shares[a] - shares[b]) <= TIED * shares[a] else shares[b] - shares[a]

            return sorted(places, key=cmp_to_key(compare))  # type: ignore[arg-type]

        before, after = self.before.shares[layer], self.after.shares[layer]
        first = ranked((1 + np.argsort(-after[1:], kind="stable")).tolist(), before)
        return first, ranked(first, after)

    def reordered(self, layer: int) -> int:
        """How many neighbours change places."""
        return int(np.not_equal(*self.orders(layer)).sum())


def kinds(spec: RunSpec) -> dict[str, str]:
    """Those of KINDS that can change what the model of `spec` does, by its own description."""
    honoured, weighting = spec.entry.what_ifs, spec.weighting
    labels = "soft-labels" in honoured and bool(weighting and weighting.uses_labels)
    uniform = "uniform" in honoured and bool(weighting and weighting.learned)
    possible = {"label": labels, "true-labels": labels, "uniform": uniform}
    return {kind: words for kind, words in KINDS.items() if possible.get(kind, True)}


@background(small_in_place=True)
def listened_to(run: Run, checkpoint: int, node: int) -> list[int]:
    """The neighbours of `node`, the heaviest first, by the first layer's weights at `checkpoint`."""
    neighbours = run.dataset.graph.neighbours(node)
    shares = _shares(run.dataset.graph, attention.edge_weights(run, checkpoint), node, neighbours)
    return (neighbours[np.argsort(-shares[0], kind="stable")] if len(shares) else neighbours).tolist()


def suggest(run: Run, checkpoint: int, kind: str, node: int) -> Change:
    """The change of this `kind` that is most likely to matter to `node` at `checkpoint`."""
    graph, predictions = run.dataset.graph, run.predictions(checkpoint)
    neighbours, own = graph.neighbours(node), predictions.classes[node]
    if kind == "label":  # the neighbours' commonest other class
        votes = np.bincount(predictions.classes[neighbours], minlength=graph.class_count)
        votes[own] = -1
        return Change(kind, node, int(votes.argmax()))
    if kind in ("cut", "blank"):
        if not len(neighbours):
            raise InputError(f"Node {graph.node_title(node)} has no neighbours. Try adding an edge.")
        return Change(kind, node, listened_to(run, checkpoint, node)[0])
    if kind == "add":  # the most confident node of another class that is not a neighbour yet
        appeal = predictions.confidence + (predictions.classes != own)
        appeal[[node, *neighbours]] = -1
        if appeal.max() < 0:
            raise InputError(f"Node {graph.node_title(node)} is already joined to every other node.")
        return Change(kind, node, int(appeal.argmax()))
    return Change(kind, node)


def check(run: Run, change: Change) -> None:
    """Raises an InputError if `change` cannot be made to `run`."""
    graph, kind, node, target = run.dataset.graph, change.kind, change.node, change.target
    if kind not in (offered := kinds(run.spec)):
        raise InputError(f"{run.spec.title} has no what-if {kind!r}. Choose from {', '.join(offered)}.")
    if kind == "label" and target not in range(graph.class_count):
        raise InputError(f"The class must be a number from 0 to {graph.class_count - 1}.")
    if kind in ("cut", "blank") and not {target, *change.more} <= set(graph.neighbours(node).tolist()):
        raise InputError(f"That is not a neighbour of node {graph.node_title(node)}.")
    if kind == "add" and (target not in range(graph.node_count) or target in (node, *graph.neighbours(node))):
        raise InputError(f"Choose another node, one that is not yet joined to node {graph.node_title(node)}.")


@background(small_in_place=True, runs_model=True)
@cached
def apply(run: Run, checkpoint: int, change: Change) -> BeforeAndAfter:
    """Runs the model of `run`, with the weights of `checkpoint`, without `change` and with it."""
    import torch

    from slgat_core.analysis.traces import forward, trace
    from slgat_core.models.base import Inputs, Trace, WhatIf

    graph, node = run.dataset.graph, change.node
    check(run, change)
    what_if = WhatIf("uniform" if change.kind == "uniform" else None)
    if change.kind in ("label", "true-labels"):
        known = np.flatnonzero(graph.labels != UNKNOWN)
        given = ([node], [change.target]) if change.kind == "label" else (known, graph.labels[known])
        nodes, labels = map(torch.as_tensor, given)
        what_if = WhatIf(nodes=nodes, soft_labels=torch.eye(graph.class_count)[labels])
    other = edited(graph, change)
    inputs = None if other is graph else Inputs.of(other.adjacency, other.features)
    before, after = trace(run, checkpoint), forward(run, checkpoint, what_if, inputs)
    around = np.array([node, *np.union1d(graph.neighbours(node), other.neighbours(node))])

    def side(graph: Graph, traced: Trace) -> Side:
        logits, held_out = traced.logits.numpy(), run.dataset.held_out
        return Side(
            special.softmax(logits[node].astype(np.float64)),
            _shares(graph, [weights.numpy() for weights in traced.edge_weights], node, around),
            int((logits[held_out].argmax(axis=1) == graph.labels[held_out]).sum()),
        )

    changed = before.logits.numpy().argmax(axis=1) != after.logits.numpy().argmax(axis=1)
    return BeforeAndAfter(
        change, around, side(graph, before), side(other, after), int(changed.sum() - changed[node])
    )


def edited(graph: Graph, change: Change) -> Graph:
    """`graph` after `change`. It is the same object if the change is not to an edge or a feature."""
    if change.kind == "blank":
        features = sparse.csr_array(graph.features, copy=True)
        features.data[features.indptr[change.target] : features.indptr[1:][change.target]] = 0
        features.eliminate_zeros()
        return replace(graph, features=features)
    if change.kind == "add":
        return replace(
            graph, edges=simple_edges(np.vstack([graph.edges, np.array([change.node, change.target])]))
        )
    if change.kind == "cut":
        is_cut = (graph.edges == change.node).any(axis=1) & np.isin(graph.edges, change.others).any(axis=1)
        return replace(graph, edges=graph.edges[~is_cut])
    return graph


def _shares(graph: Graph, layers: list[np.ndarray], centre: int, nodes: np.ndarray) -> np.ndarray:
    """The centre's share of weight on each of `nodes`, zero where there is no edge.  [layers, K]"""
    edges = slice(*graph.looped.indptr[centre : centre + 2])
    shares = np.zeros((len(layers), graph.node_count))
    for row, heads in zip(shares, layers, strict=True):
        row[graph.looped.indices[edges]] = heads[:, edges].mean(axis=0)
    return shares[:, nodes] / shares.sum(axis=1, keepdims=True)


def effect(result: BeforeAndAfter) -> int:
    """0: the centre's prediction hardly moves. 1: its confidence moves. 2: its class changes."""
    before, after = result.before, result.after
    if before.predicted != after.predicted:
        return 2
    return int(abs(before.probabilities.max() - after.probabilities.max()) >= SLIGHT)


def describe(run: Run, result: BeforeAndAfter, layer: int = 0) -> str:
    """Says what a change did to the prediction of `run`, and to the weights of `layer` (from 0)."""
    graph, change, before, after = run.dataset.graph, result.change, result.before, result.after
    was, now = graph.class_name(before.predicted), graph.class_name(after.predicted)
    sure, surer = before.probabilities.max(), after.probabilities.max()
    truth = int(graph.labels[change.node])
    words = [
        f"Nothing much happens to the prediction: still {was}, {sure:.1%} before and {surer:.1%} after.",
        f"The prediction stays {was}, but its confidence goes from {sure:.1%} to {surer:.1%}.",
        f"The prediction changes from {was} ({sure:.1%}) to {now} ({surer:.1%}); its true class is "
        f"{graph.class_name(truth)}.",
    ][effect(result)]
    if change.kind == "label":
        return f"{describe_order(run, result, layer)} {words}"
    if len(before.shares):
        words += f" The node moves {result.moved(layer):.1%} of its weight."
    others = f"{result.others_changed:,}" if result.others_changed else "none"
    words += f" Of the other {graph.node_count - 1:,} nodes, {others} got another prediction."
    if change.kind in ("true-labels", "uniform"):
        total = len(run.dataset.held_out)
        words += f" Accuracy on the {total:,} held-out nodes: {before.right / total:.1%} before, "
        words += f"{after.right / total:.1%} after."
    return words


def describe_order(run: Run, result: BeforeAndAfter, layer: int = 0) -> str:
    """Says whether a change reordered the neighbours in `layer` (from 0) of `run`."""
    neighbours, reordered = len(result.nodes) - 1, result.reordered(layer)
    moved = f"{result.moved(layer):.1%} of the weight moves"
    if (kept := result.after.shares[layer, 0] - result.before.shares[layer, 0]) > 0.1:
        moved += f" ({kept:.0%} to the node itself)"
    if neighbours < 2:
        return (
            f"With {'one neighbour' if neighbours else 'no neighbours'} there is no order to change; {moved}."
        )
    if not reordered:
        return f"All {neighbours:,} neighbours keep their order, and {moved}."
    words = f"{reordered:,} of the {neighbours:,} neighbours change places, and {moved}."
    if run.spec.weighting and run.spec.weighting.static:
        words += " The label did not choose them: the layer before changed their features a little."
    return words

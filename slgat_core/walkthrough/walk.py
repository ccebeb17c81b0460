"""One node's view of a forward pass."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar, cast

import numpy as np
from torch import Tensor

from slgat_core.analysis.traces import model_at
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.models.base import Model, Trace
from slgat_core.runs.record import Run
from slgat_core.walkthrough.notation import LETTERS, SHORT, Quantity, largest
from slgat_core.walkthrough.step import Bars, Choice

MOST_BARS = 7
TraceT = TypeVar("TraceT", bound=Trace, covariant=True)
ModelT = TypeVar("ModelT", bound=Model, covariant=True)


def numbers(tensor: Tensor | np.ndarray) -> np.ndarray:
    """The values of `tensor`, in double precision."""
    return np.asarray(tensor, dtype=np.float64)


def entry_names(width: int) -> list[str]:
    """The names of a vector's entries, for a `width`."""
    return [f"[{k + 1}]" for k in range(width)]


@dataclass(frozen=True)
class Walk(Generic[TraceT, ModelT]):
    run: Run
    checkpoint: int
    node: int
    trace: TraceT
    followed: Mapping[str, int]  # the class, entry or head that a person chose, from 0

    @property
    def model(self) -> ModelT:
        """Only the stages that show learned weights ask for it, so a user's code need not be there."""
        return cast(ModelT, model_at(self.run, self.checkpoint))

    @property
    def graph(self) -> Graph:
        return self.run.dataset.graph

    @property
    def title(self) -> str:
        return f"Node {self.graph.node_title(self.node)}"

    @property
    def predicted(self) -> int:
        return int(self.trace.logits[self.node].argmax())

    @cached_property
    def edges(self) -> np.ndarray:
        """The positions of N(i) in a vector over edges: the self-loop, those that are drawn, then the rest.

        Of many neighbours, the heaviest and the two lightest in the first layer are drawn.
        """
        edges = np.arange(*self.graph.looped.indptr[self.node : self.node + 2])
        is_loop = self.graph.looped.indices[edges] == self.node
        others = edges[~is_loop]
        if len(edges) > len(LETTERS) and (layers := self.trace.edge_weights):
            ranked = others[np.argsort(-numbers(layers[0][:, others]).mean(axis=0), kind="stable")]
            drawn = np.union1d(ranked[: len(LETTERS) - 3], ranked[-2:])
            others = np.concatenate([drawn, np.setdiff1d(others, drawn)])
        return np.concatenate([edges[is_loop], others])

    @cached_property
    def around(self) -> np.ndarray:
        """N(i), in the order of `edges`."""
        return self.graph.looped.indices[self.edges].astype(np.int64)

    @property
    def drawn(self) -> range:
        """The positions in `around` of the nodes that are drawn, each of which has a letter."""
        return range(min(len(self.around), len(LETTERS)))

    @cached_property
    def names(self) -> list[str]:
        """What each node of `around` is called in a sentence or a table."""
        names = [f"node {self.graph.node_id(node)}" for node in self.around]
        return ["itself", *(f"{LETTERS[k]} ({names[k]})" for k in self.drawn[1:]), *names[len(LETTERS) :]]

    @cached_property
    def class_names(self) -> list[str]:
        return [f"[{k + 1}] {name}" for k, name in enumerate(self.graph.class_names)]

    def features(self) -> tuple[Quantity, np.ndarray, list[str]]:
        """The node's features, their columns and their names. Of many features, the zeros are left out."""
        row, given = self.graph.features[[self.node]].toarray()[0], self.graph.feature_names
        columns = np.flatnonzero(row) if len(row) > SHORT else np.arange(len(row))
        names = [given[column] if given else f"feature {column + 1}" for column in columns]
        return Quantity("x_i", "features x", "features", numbers(row[columns])), columns, names

    def choose(self, kind: str, names: list[str], default: int = 0) -> Choice:
        """The one of `names` that the person chose under `kind`, or else the `default`."""
        asked = self.followed.get(kind, default)
        return Choice(kind, names, asked if 0 <= asked < len(names) else default)

    def choose_entry(self, output: np.ndarray, are_classes: bool = False) -> Choice:
        """Which entry of `output` to work out: by default the largest, or the predicted class."""
        if are_classes:
            return self.choose("class", self.class_names, self.predicted)
        return self.choose("entry", entry_names(len(output)), int(output.argmax()))

    def by_class(self, *panels: Quantity) -> Bars:
        """Bars for each class. Of many classes, those that lead in the last of `panels` are kept."""
        shown = np.sort(largest(panels[-1].values - panels[-1].values.min(), MOST_BARS)).tolist()
        kept = [replace(panel, values=panel.values[shown]) for panel in panels]
        return Bars([self.class_names[k] for k in shown], kept, shown)

    def verdict(self, probabilities: np.ndarray) -> str:
        """The likeliest class of `probabilities`, and whether it is right."""
        guess, truth = int(probabilities.argmax()), int(self.graph.labels[self.node])
        said = f"{self.graph.class_name(guess)} ({probabilities[guess]:.1%})"
        if truth == UNKNOWN:
            return f"{said}; its true class is unknown"
        if guess == truth:
            return f"{said}, which is right"
        return f"{said}, which is wrong: it is {self.graph.class_name(truth)}"


AnyWalk = Walk[Trace, Model]

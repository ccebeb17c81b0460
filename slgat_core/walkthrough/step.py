"""What one stage of the forward pass gives: its idea, its arithmetic, and the numbers to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slgat_core.walkthrough.notation import Quantity


@dataclass(frozen=True)
class NumberTable:
    title: str
    rows: Sequence[str]
    columns: dict[str, np.ndarray]


@dataclass(frozen=True)
class Working:
    """An equation, and then the same with numbers in it. All are HTML."""

    caption: str
    equation: str
    lines: Sequence[str] = ()
    tables: Sequence[NumberTable] = ()  # all the numbers, of which the lines may show only some


@dataclass(frozen=True)
class Bars:
    rows: list[str]
    panels: list[Quantity]  # one column of bars each, all on one scale
    classes: list[int] | None = None  # each row's class, if the rows are classes


@dataclass(frozen=True)
class Curve:
    """Where each neighbour lands on the function that scores it."""

    function: str
    x: np.ndarray  # points on the function
    y: np.ndarray
    shift: float  # u_i
    terms: np.ndarray  # v_j
    scores: np.ndarray


@dataclass(frozen=True)
class Choice:
    """Which entry of the stage's vectors is worked out, or which head."""

    kind: str  # "class", "entry", "head" or "layer"; its name in a link
    names: list[str]
    chosen: int

    @property
    def worked(self) -> Sequence[int]:
        """The entries that are written out: all of a short vector."""
        return range(len(self.names)) if len(self.names) < 4 else [self.chosen]


@dataclass(frozen=True)
class Step:
    idea: str  # HTML, with no text from a user's file
    result: Quantity  # what the block passes on
    workings: Sequence[Working]
    finding: str  # plain text
    choices: Sequence[Choice] = ()
    picture: Bars | Curve | None = None
    # What the graph shows. Each runs over N(i).
    weights: Quantity | None = None
    scores: Quantity | None = None
    at_nodes: Quantity | None = None  # a number each, or a row of class probabilities each


def table(rows: Sequence[str], *quantities: Quantity, entries: Sequence[str] = ()) -> NumberTable:
    """A table with these `rows`. A vector among `quantities` is a column, and a matrix one for each entry."""
    columns: dict[str, np.ndarray] = {}
    for quantity in quantities:
        if quantity.values.ndim == 1:
            columns[quantity.name] = quantity.values
        else:
            columns |= dict(zip(entries, quantity.values.T, strict=True))
    return NumberTable(", ".join(quantity.name for quantity in quantities), rows, columns)

"""Symbols, numbers and sums, written as plain HTML. Text from a user's file never comes here.

Each symbol and number names the block that computed it, so that pointing at it lights up that block.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

LETTERS = "iABCDEFG"  # the centre, then the neighbours that are drawn
SHORT = 8  # a vector this short is written in full
MOST_TERMS = 4  # of a product of two longer vectors
LEARNED = "learned"  # the source of a weight matrix


@dataclass(frozen=True)
class Quantity:
    """Numbers of the forward pass. `str` gives their symbol."""

    symbol: str  # as `math` reads it; with a j, the first axis of `values` runs over N(i)
    name: str
    source: str  # the name of the block that computed it, or LEARNED
    values: np.ndarray

    def __str__(self) -> str:
        return self._marked(math(self.symbol))

    @property
    def own(self) -> "Quantity":
        """Of a quantity over N(i), the centre's."""
        return self.of(0)

    def of(self, k: int) -> "Quantity":
        """Of a quantity over N(i), that of its k-th node."""
        return replace(self, symbol=self.symbol.replace("j", LETTERS[k]), values=self.values[k])

    def column(self, k: int) -> "Quantity":
        """Column `k` of a matrix."""
        return replace(self, values=self.values[:, k])

    def entry(self, k: int) -> str:
        """The symbol of entry `k`, counted from 1 as people do."""
        return self._marked(f"{math(self.symbol)}[{k + 1}]")

    def symbol_at(self, k: int) -> str:
        """The symbol with the letter of the k-th node of N(i) in place of j."""
        return self._marked(math(self.symbol.replace("j", LETTERS[k])), k)

    def at(self, k: int) -> str:
        """The number `values[k]`."""
        return self._marked(number(self.values[k]), k if "j" in self.symbol else None)

    def factor(self, k: int) -> str:
        """The same, in brackets if it is negative."""
        return f"({self.at(k)})" if number(self.values[k]).startswith("−") else self.at(k)

    def _marked(self, html: str, node: int | None = None) -> str:
        if node is None:
            in_graph = " edges" if "j" in self.symbol else " centre" if "_i" in self.symbol else ""
            return f'<span data-part="{self.source}" data-lights="{self.source}{in_graph}">{html}</span>'
        parts, lights = f"{self.source} node-{node}", f"block-{self.source} node-{node}"
        return f'<span data-part="{parts}" data-lights="{lights}">{html}</span>'


def math(symbol: str) -> str:
    """HTML for a `symbol` such as "α_ij", "a_label" or "f^(1)_i"."""
    raised = re.sub(r"\^(\(\d+\))", r"<sup>\1</sup>", symbol)
    return f"<var>{re.sub(r'_([A-Za-z0-9]+)', lambda found: f'<sub>{found[1]}</sub>', raised)}</var>"


SUM_OVER_CLASSES = "Σ<sub>classes</sub>"
SUM_OVER_NEIGHBOURS = f"Σ<sub>{math('j')} ∈ {math('N')}({math('i')})</sub>"


def number(value: float) -> str:
    """`value` with three decimals, and up to five where a small number needs them."""
    decimals = 3 if abs(value) >= 0.1 else 4 if abs(value) >= 0.01 else 5
    written = f"{value:.{decimals}f}".rstrip("0").rstrip(".")
    return "0" if written == "-0" else written.replace("-", "−")


def largest(sizes: np.ndarray, most: int) -> np.ndarray:
    """The positions of all `sizes`; if there are more than `most`, of the `most` - 1 largest."""
    if len(sizes) <= most:
        return np.arange(len(sizes))
    return np.argsort(-np.abs(sizes), kind="stable")[: most - 1]


def vector(quantity: Quantity) -> str:
    """A line that lists the entries of `quantity`, or the first five of many."""
    count = len(quantity.values)
    entries = [quantity.at(k) for k in range(count if count <= SHORT else 5)]
    more = f" <small>… {count - len(entries):,} more</small>" * (len(entries) < count)
    return f"{quantity} = [{', '.join(entries)}{more}]"


def summed(terms: np.ndarray, shown: Sequence[int] | np.ndarray, written: Iterable[str]) -> str:
    """The `terms` at the positions `shown`, as `written`, and the sum of the others, so that it adds up."""
    parts = list(written)
    if left_out := len(terms) - len(shown):
        rest = number(np.delete(terms, shown).sum())
        parts.append(f"{f'({rest})' if rest.startswith('−') else rest} <small>({left_out:,} more)</small>")
    return " + ".join(f'<span class="term">{part}</span>' for part in parts) or "0"


def products(left: Quantity, right: Quantity, shown: Sequence[int] | None = None) -> str:
    """The product of two vectors, with the terms at the positions `shown`; by default, the largest."""
    terms = left.values * right.values
    kept = largest(terms, SHORT if len(terms) <= SHORT else MOST_TERMS) if shown is None else shown
    return summed(terms, kept, (f"{left.factor(k)}×{right.factor(k)}" for k in kept))

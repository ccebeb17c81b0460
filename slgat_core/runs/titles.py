"""Titles by which a person can tell their graphs and runs apart."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from slgat_core.data.catalogue import GRAPHS
from slgat_core.runs.record import Run

LONGEST = 80  # characters of a name that a person gives


def tidied(name: str) -> str:
    """A name that a person typed, on one line and not too long."""
    return " ".join(name.split())[:LONGEST].rstrip()


def unused_title(title: str, taken: Iterable[str]) -> str:
    """A graph's `title`, numbered if it is among those `taken` or is a built-in graph's."""
    used = {other.casefold() for other in [*taken, *(source.title for source in GRAPHS.values())]}
    numbered = (title if number == 1 else f"{title} ({number})" for number in count(1))
    return next(candidate for candidate in numbered if candidate.casefold() not in used)


def describe(run: Run) -> str:
    """A run's model, graph and data settings."""
    return " · ".join([run.spec.title, run.graph_title, *run.spec.data_words])


def run_titles(runs: Iterable[Run]) -> dict[str, str]:
    """By id, each run's name or else its description. Where two are the same, the start of the id follows."""
    titles = {run.id: run.name or describe(run) for run in runs}
    counts = Counter(titles.values())
    return {key: title if counts[title] == 1 else f"{title} ({key[:6]})" for key, title in titles.items()}

"""Accuracy, macro-F1, recall by class and AUC, from the predictions that every finished run keeps.

Accuracy hides a rare class: with 2% positives, a model that finds none of them scores 98%.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from slgat_core.analysis.statistics import NodeMean
from slgat_core.memory import cached
from slgat_core.runs.record import Run

Part = Literal["validation", "test"]
TITLES = {"accuracy": "accuracy", "macro_f1": "macro-F1", "auc": "AUC"}
RECALL = "recall:"  # and then a class's name


@dataclass(frozen=True)
class Measures:
    """Of one run on one part of its split, at its best iteration. All are fractions."""

    accuracy: float
    macro_f1: float
    auc: float | None  # only with two classes, which both occur in the part
    recall: dict[str, float]  # by class name, for the classes that occur in the part
    sizes: dict[str, int]  # the nodes of each of those classes

    @property
    def worst_class(self) -> str:
        """The class with the lowest recall; of several, the largest."""
        return min(self.recall, key=lambda name: (self.recall[name], -self.sizes[name]))

    def found(self, name: str) -> str:
        """The recall of the class `name` as a count, such as "1 of 11"."""
        return f"{round(self.recall[name] * self.sizes[name]):,} of {self.sizes[name]:,}"

    def columns(self) -> dict[str, str]:
        """Macro-F1, and AUC if there is one, as cells of a table."""
        values = {TITLES["macro_f1"]: self.macro_f1, TITLES["auc"]: self.auc}
        return {title: f"{value:.1%}" for title, value in values.items() if value is not None}

    def recall_columns(self) -> dict[str, str]:
        """Each class's recall, as cells of a table."""
        return {name: f"{recall:.1%} ({self.found(name)})" for name, recall in self.recall.items()}


@cached
def measures(run: Run, part: Part = "test") -> Measures:
    """Every measure of a finished `run` on the nodes of `part`."""
    graph = run.dataset.graph
    counts = np.bincount(graph.labels[getattr(run.dataset.split, part)], minlength=graph.class_count)
    sizes = {name: int(count) for name, count in zip(graph.class_names, counts, strict=True) if count}

    def value(name: str) -> float:
        found = measure(run, name, part)
        assert found is not None
        return found.value

    area = measure(run, "auc", part)
    recalls = {name: value(RECALL + name) for name in sizes}
    return Measures(value("accuracy"), value("macro_f1"), area.value if area else None, recalls, sizes)


def measure(run: Run, name: str, part: Part = "test") -> NodeMean | None:
    """One measure of a finished `run` on the nodes of `part`, or None if those nodes do not define it.

    `name` is one of TITLES, or RECALL and the name of a class.
    """
    graph, predictions, nodes = run.dataset.graph, run.predictions(), getattr(run.dataset.split, part)
    true, predicted = graph.labels[nodes], predictions.classes[nodes]
    if name == "accuracy":
        return NodeMean.of(nodes, predicted == true)
    if name == "macro_f1":
        return macro_f1(nodes, true, predicted)
    if name == "auc":
        # With two classes, the confidence in one gives the probability of the other.
        confidence = predictions.confidence[nodes].astype(float)
        probability = np.where(predicted == 1, confidence, 1 - confidence)
        return auc(nodes, true, probability) if graph.class_count == 2 else None
    in_class = true == graph.class_names.index(name.removeprefix(RECALL))
    return NodeMean.of(nodes[in_class], (predicted == true)[in_class]) if in_class.any() else None


def title(name: str) -> str:
    """The measure `name`, in words."""
    return TITLES.get(name) or f"recall of {name.removeprefix(RECALL)}"


def macro_f1(nodes: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> NodeMean:
    """The mean F1 over the classes that occur among the `true` or the `predicted` classes of `nodes`."""
    class_count, right = max(true.max(), predicted.max()) + 1, true == predicted
    totals = np.bincount(true, minlength=class_count) + np.bincount(predicted, minlength=class_count)
    occurs, totals = totals > 0, np.maximum(totals, 1)
    f1 = 2 * np.bincount(true, right, class_count) / totals
    # A node counts twice: in its true class, and in the class predicted for it.
    influence = (right - f1[true]) / totals[true] + (right - f1[predicted]) / totals[predicted]
    return NodeMean(float(f1[occurs].mean()), nodes, influence / occurs.sum())


def auc(nodes: np.ndarray, true: np.ndarray, probability: np.ndarray) -> NodeMean | None:
    """Among `nodes`, how often one of `true` class 1 has a higher `probability` than one of class 0.

    A tie counts half.
    """
    positive = true == 1
    if positive.all() or not positive.any():
        return None
    wins = _share_below(probability[positive], probability[~positive])
    losses = _share_below(probability[~positive], probability[positive])
    value, influence = float(wins.mean()), np.empty(len(nodes))
    influence[positive] = (wins - value) / len(wins)
    influence[~positive] = (1 - losses - value) / len(losses)
    return NodeMean(value, nodes, influence)


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))

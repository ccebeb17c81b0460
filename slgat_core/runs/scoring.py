"""Scores every iteration against the true labels. Nothing here goes back into training."""

import math
from dataclasses import fields

import numpy as np

from slgat_core.data.dataset import Dataset
from slgat_core.runs.record import Metrics, Summary


class Scorer:
    def __init__(self, dataset: Dataset, most_iterations: int, balanced: bool = False) -> None:
        self._dataset, self._balanced = dataset, balanced
        self._held_out_labels = dataset.graph.labels[dataset.held_out]
        self._right_after_pre_training = np.zeros(len(dataset.held_out), dtype=bool)
        self._rows = 0
        by_class = 2, dataset.graph.class_count
        shapes = {"counts": by_class, "confidence_sums": by_class, "fates": (4,)}
        types = {"pre_training": bool, "counts": np.int32, "fates": np.int32}
        self._table = Metrics(
            **{
                column.name: np.zeros(
                    (most_iterations + 1, *shapes.get(column.name, ())), types.get(column.name, float)
                )
                for column in fields(Metrics)
            }
        )

    def add(
        self,
        prediction: np.ndarray,
        confidence: np.ndarray,
        validation_score: float,
        pre_training: bool = True,
        losses: tuple[float, float, float] = (math.nan, math.nan, math.nan),
    ) -> None:
        """Scores one more iteration, from each node's `prediction` and `confidence`.

        `pre_training` gives its phase, and `losses` are the labelled, unlabelled and validation losses.
        """
        dataset, split, table, row = self._dataset, self._dataset.split, self._table, self._rows
        table.pre_training[row] = pre_training
        table.labelled_loss[row], table.unlabelled_loss[row], table.validation_loss[row] = losses

        is_right = prediction == dataset.graph.labels
        table.train_accuracy[row] = _share(prediction[split.train] == dataset.train_labels)
        table.validation_accuracy[row] = _share(is_right[split.validation])
        table.validation_score[row] = validation_score
        table.test_accuracy[row] = _share(is_right[split.test])

        right, classes = is_right[dataset.held_out], dataset.graph.class_count
        cell = self._held_out_labels + classes * right
        table.counts[row].flat = np.bincount(cell, minlength=2 * classes)
        table.confidence_sums[row].flat = np.bincount(cell, confidence[dataset.held_out], 2 * classes)

        if pre_training:
            self._right_after_pre_training = right
        table.fates[row] = np.bincount(fate_numbers(self._right_after_pre_training, right), minlength=4)
        self._rows += 1

    def metrics(self) -> Metrics:
        return Metrics(**{name: column[: self._rows] for name, column in vars(self._table).items()})

    def summary(self, seconds: float, chosen: dict[str, float]) -> Summary:
        """The summary of a run that took so many `seconds`, and for which the search has `chosen` values."""
        """The summary of the iterations so far, which took `seconds`."""
        metrics = self.metrics()
        best, last, end = metrics.best_iteration, metrics.last_iteration, metrics.pre_training_end
        return Summary(
            val_accuracy=float(metrics.validation_accuracy[best]),
            test_accuracy=float(metrics.test_accuracy[best]),
            final_test_accuracy=float(metrics.test_accuracy[last]),
            pre_training_test_accuracy=float(metrics.test_accuracy[last if end is None else end]),
            paper_test_accuracy=float(
                metrics.test_accuracy[best if end is None else metrics.best_from(end + 1)]
            ),
            best_iteration=best,
            pre_training_end=last if end is None else end,
            last_iteration=last,
            validation_nodes=len(self._dataset.split.validation),
            test_nodes=len(self._dataset.split.test),
            train_seconds=seconds,
            balanced=self._balanced,
            chosen_learning_rate=chosen.get("learning_rate"),
            chosen_weight_decay=chosen.get("weight_decay"),
        )


def fate_numbers(was_right: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Each node's position in FATES, from whether it `was_right` before and `is_right` now."""
    return (~was_right).view(np.uint8) + 2 * (~is_right).view(np.uint8)


def _share(flags: np.ndarray) -> float:
    return np.count_nonzero(flags) / len(flags)

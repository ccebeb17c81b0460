"""What is kept of a run, and how it is read back."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from slgat_core import files
from slgat_core.data.catalogue import stored_path
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph, Split
from slgat_core.errors import DamagedFileError
from slgat_core.memory import cached
from slgat_core.runs.spec import RunSpec

FATES = ("stayed right", "fixed", "broken", "stayed wrong")
MOMENTS = ("pre-trained", "best", "last")


@dataclass(frozen=True)
class Summary:
    """Accuracies are fractions. The first two are of the first iteration with the best validation score."""

    val_accuracy: float
    test_accuracy: float
    final_test_accuracy: float
    pre_training_test_accuracy: float
    paper_test_accuracy: float  # the paper's rule: only iterations after pre-training compete
    best_iteration: int
    pre_training_end: int
    last_iteration: int
    validation_nodes: int
    test_nodes: int
    train_seconds: float  # with any search
    balanced: bool = False  # every class counted the same in the loss and in the validation score
    chosen_learning_rate: float | None = None  # None unless it was searched
    chosen_weight_decay: float | None = None


@dataclass(frozen=True)
class Metrics:
    """One row for every iteration from 0, so [T] unless it says otherwise."""

    pre_training: np.ndarray
    labelled_loss: np.ndarray
    unlabelled_loss: np.ndarray  # NaN where the step did not use it
    validation_loss: np.ndarray
    train_accuracy: np.ndarray
    validation_accuracy: np.ndarray
    validation_score: np.ndarray  # chooses the best iteration: accuracy, or balanced accuracy
    test_accuracy: np.ndarray
    # Held-out nodes, by whether they are wrong (0) or right (1), and by true class:
    counts: np.ndarray  # [T, 2, C]
    confidence_sums: np.ndarray  # [T, 2, C]
    fates: np.ndarray  # [T, 4] as in FATES; until pre-training ends, each iteration is set against itself

    @classmethod
    def of(cls, arrays: files.Arrays) -> "Metrics":
        """The metrics that were saved as `arrays`."""
        arrays = {"validation_score": arrays["validation_accuracy"]} | arrays  # format 1 chose by accuracy
        return cls(**{column.name: arrays[column.name] for column in fields(cls)})

    @property
    def last_iteration(self) -> int:
        return len(self.pre_training) - 1

    @property
    def pre_training_end(self) -> int | None:
        """None until a step has been taken after pre-training."""
        return None if self.pre_training[-1] else int(self.pre_training.sum()) - 1

    @property
    def best_iteration(self) -> int:
        return self.best_from(min(1, self.last_iteration))

    def best_from(self, first: int) -> int:
        """The iteration with the best validation accuracy, from iteration `first` on."""
        return first + int(self.validation_score[first:].argmax())

    @property
    def held_out_accuracy(self) -> np.ndarray:
        return self.counts[:, 1].sum(axis=1) / self.counts.sum(axis=(1, 2))


@dataclass(frozen=True)
class Predictions:
    classes: np.ndarray  # [N]
    confidence: np.ndarray  # [N]

    @classmethod
    def compact(cls, classes: np.ndarray, confidence: np.ndarray) -> "Predictions":
        """Each node's predicted class and `confidence`, in the small types that are stored."""
        return cls(classes.astype(np.int16), confidence.astype(np.float32))


@dataclass(frozen=True)
class Result:
    """All that a run in a sweep keeps."""

    summary: Summary
    metrics: Metrics
    best: Predictions
    probabilities: np.ndarray  # [N, C]  at the best iteration


@dataclass(frozen=True)
class Folder:
    """The files of one run."""

    path: Path

    def save_dataset(self, dataset: Dataset) -> None:
        """Saves the split and the training labels of `dataset`."""
        arrays = {**vars(dataset.split), "train_labels": dataset.train_labels}
        files.write_arrays(self.path / "split.npz", arrays)

    def save_progress(self, metrics: Metrics) -> None:
        """Saves the `metrics` so far, for pages to draw while the run trains."""
        files.write_arrays(self.path / "progress.npz", vars(metrics), durable=False)

    def save_checkpoint(
        self, iteration: int, weights: files.Arrays, predictions: Predictions, trace: files.Arrays
    ) -> None:
        """Saves the `weights` and `predictions` of an `iteration`, and any arrays kept from its `trace`."""
        named = {f"weight.{name}": array for name, array in weights.items()}
        named |= {f"trace.{name}": array for name, array in trace.items()}
        files.write_arrays(self.checkpoint(iteration), named | vars(predictions))

    def save_result(self, result: Result) -> None:
        """Saves the `result` of a finished run."""
        files.write_arrays(self.path / "probabilities.npz", {"probabilities": result.probabilities})
        files.write_arrays(self.path / "result.npz", vars(result.metrics) | vars(result.best))

    def checkpoint(self, iteration: int) -> Path:
        """The file of the checkpoint at `iteration`."""
        return self.path / f"checkpoint-{iteration:05d}.npz"


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was fetched from the store. Fetch it again to see it grow.

    Two are equal if they are the same run, so that what is computed from a checkpoint can be cached.
    """

    id: str
    folder: Folder
    spec: RunSpec = field(compare=False)
    graph_fingerprint: str = field(compare=False)
    summary: Summary | None = field(compare=False)  # None until it has finished
    recorded: bool = field(compare=False)  # finished, with checkpoints
    name: str = field(compare=False, default="")
    graph_title: str = field(compare=False, default="")  # as this visitor has named it

    @property
    def title(self) -> str:
        return self.name or self.spec.title

    @property
    def chosen(self) -> dict[str, float]:
        """The value that the search gave each searched setting. Empty until the run has finished."""
        names = self.spec.searched if self.summary else ()
        return {name: getattr(self.summary, f"chosen_{name}") for name in names}

    @property
    def trained_spec(self) -> RunSpec:
        """The spec with what the search chose written in. It gives the same numbers, with no search."""
        return self.spec.changed(**self.chosen) if self.chosen else self.spec

    @cached_property
    def dataset(self) -> Dataset:
        """The data that it was trained on, whatever its spec would give today."""
        graph = _stored_graph(stored_path(self.graph_fingerprint))
        return Dataset(graph, *_stored_split(self.folder.path / "split.npz"))

    @cached_property
    def metrics(self) -> Metrics | None:
        """None until the first iterations have been written."""
        if self.summary is not None:
            return _result(self.folder.path / "result.npz")[0]
        try:
            return Metrics.of(files.read_arrays(self.folder.path / "progress.npz"))
        except DamagedFileError:  # not written yet; the next one is a moment away
            return None

    @cached_property
    def checkpoints(self) -> list[int]:
        found = sorted(int(path.stem.split("-")[1]) for path in self.folder.path.glob("checkpoint-*.npz"))
        last = self.metrics.last_iteration if self.metrics else -1
        return [iteration for iteration in found if iteration <= last]

    def checkpoint_at(self, at: int | str | None = None) -> int:
        """The last checkpoint up to an iteration or one of MOMENTS; by default the best, or the latest."""
        if not self.checkpoints:
            raise DamagedFileError("This run has no checkpoint.")
        if at in (None, "best") and self.recorded and self.summary:
            return self.summary.best_iteration
        if at == "pre-trained" and self.metrics and self.metrics.pre_training_end is not None:
            at = self.metrics.pre_training_end
        if at is None or at in MOMENTS:
            return self.checkpoints[-1]
        return max((stop for stop in self.checkpoints if stop <= int(at)), default=self.checkpoints[0])

    def moment(self, iteration: int) -> str:
        """Where an iteration stands in the run, in words."""
        end = self.metrics.pre_training_end if self.metrics else None
        if iteration == 0:
            return "untrained"
        if self.summary and iteration == self.summary.best_iteration:
            return "best on validation"
        if not self.spec.self_training:
            return "training on labels"
        if iteration == end:
            return "end of pre-training"
        return "pre-training" if end is None or iteration < end else "self-training"

    @property
    def layer_count(self) -> int:
        """The layers that a picture of the weights can be asked for. A user's model may have any number."""
        if self.spec.entry.origin != "user":
            return self.spec.layers
        return _attention_layers(self.folder.checkpoint(self.checkpoints[0])) if self.checkpoints else 0

    def has_edge_weights(self) -> bool:
        """Whether the model puts weights on edges, learned or fixed. If not, there are none to draw."""
        return self.spec.weighting is not None and self.layer_count > 0

    def ignores_edge_weights(self, checkpoint: int) -> bool:
        """Whether the model has chosen depth 0 at `checkpoint`, so that its edge weights play no part."""
        return "depth" in self.spec.entry.settings and self.weights(checkpoint)["depth"] == 0

    def is_damaged(self) -> bool:
        """Reads every file of the run."""
        paths = [
            self.folder.path / "split.npz",
            *self.folder.path.glob("*.npz"),
        ]
        if self.summary:
            paths.append(self.folder.path / "result.npz")
        if self.summary and self.recorded:
            stops = self.summary.best_iteration, self.summary.pre_training_end, self.summary.last_iteration
            paths += map(self.folder.checkpoint, stops)
        try:
            Graph.load(stored_path(self.graph_fingerprint))
            for path in paths:
                files.read_arrays(path)
        except DamagedFileError:
            return True
        return False

    def predictions(self, checkpoint: int | None = None) -> Predictions:
        """At a checkpoint; by default at the best iteration, which a run in a sweep has too."""
        if checkpoint is None and self.summary is not None:
            return _result(self.folder.path / "result.npz")[1]
        return _predictions(
            self.folder.checkpoint(self.checkpoint_at() if checkpoint is None else checkpoint)
        )

    def kept_probabilities(self) -> np.ndarray | None:
        """Every class's probability at the best iteration, [N, C]. The first release did not keep them."""
        path = self.folder.path / "probabilities.npz"
        return files.read_arrays(path)["probabilities"] if path.exists() else None

    def weights(self, checkpoint: int) -> files.Arrays:
        """The model's weights at a checkpoint, by name."""
        return _part_of(self.folder.checkpoint(checkpoint), "weight.")

    def kept_trace(self, checkpoint: int) -> files.Arrays:
        """What the forward pass gave at a checkpoint. Empty unless `spec.keeps_traces`."""
        return _part_of(self.folder.checkpoint(checkpoint), "trace.")


def _part_of(path: Path, prefix: str) -> files.Arrays:
    stored = files.read_arrays(path)
    return {name.removeprefix(prefix): array for name, array in stored.items() if name.startswith(prefix)}


@cached
def _attention_layers(path: Path) -> int:
    return len(_part_of(path, "trace.attention."))


@cached
def _stored_graph(path: Path) -> Graph:
    return Graph.load(path)


@cached
def _stored_split(path: Path) -> tuple[Split, np.ndarray]:
    stored = files.read_arrays(path)
    return Split(stored["train"], stored["validation"], stored["test"]), stored["train_labels"]


@cached
def _result(path: Path) -> tuple[Metrics, Predictions]:
    stored = files.read_arrays(path)
    return Metrics.of(stored), Predictions(stored["classes"], stored["confidence"])


@cached
def _predictions(path: Path) -> Predictions:
    return Predictions(**files.read_arrays(path, "classes", "confidence"))

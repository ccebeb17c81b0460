"""Trains what a spec names, and records it."""

import time
from collections.abc import Callable

import numpy as np

from slgat_core import files
from slgat_core.baselines import catalogue as baselines
from slgat_core.data.dataset import Dataset, Task
from slgat_core.models.base import build_model
from slgat_core.runs.record import Folder, Predictions, Result
from slgat_core.runs.scoring import Scorer
from slgat_core.runs.spec import RunSpec
from slgat_core.training import loop, machine

CHECKPOINTS = 40
RECORD_BYTES = 190 * 10**6
REPORT_SECONDS = 0.25


def perform(
    spec: RunSpec,
    dataset: Dataset,
    folder: Folder | None = None,
    report: Callable[[float], None] = lambda share_done: None,
) -> Result:
    """With a folder, checkpoints and live metrics are written there. To stop a run, raise in `report`."""
    task = dataset.task(spec.graph)
    with machine.one_thread():
        if not spec.entry.is_network:
            return _fit_baseline(spec, dataset, task)
        machine.require(spec.device, _bytes_needed(spec, task))
        return _train_network(spec, dataset, task, folder, report)


def _fit_baseline(spec: RunSpec, dataset: Dataset, task: Task) -> Result:
    machine.require(spec.device, baselines.bytes_needed(spec.model, task))
    start = time.perf_counter()
    probabilities = baselines.fit_baseline(spec.model, task, spec.seed)
    best = _compact(probabilities.argmax(axis=1), probabilities.max(axis=1))
    scorer = Scorer(dataset, 0)
    scorer.add(best.classes, best.confidence)
    return Result(scorer.summary(time.perf_counter() - start), scorer.metrics(), best)


def _train_network(
    spec: RunSpec, dataset: Dataset, task: Task, folder: Folder | None, report: Callable[[float], None]
) -> Result:
    start = time.perf_counter()
    model = build_model(spec.model, task.features.shape[1], task.class_count, spec, spec.seed)
    most_iterations = spec.epochs + spec.iterations
    scorer = Scorer(dataset, most_iterations)
    checkpoint_bytes = (
        sum(weight.nbytes for weight in model.state_dict().values()) + 6 * dataset.graph.node_count
    )
    early, late = checkpoint_schedule(spec.epochs, spec.iterations, RECORD_BYTES // checkpoint_bytes)
    saved: set[int] = set()
    # Rows of one length, one after another, let the processor foresee where each sparse row ends.
    order = np.lexsort((np.diff(task.features.indptr), dataset.graph.degrees))
    places = order.argsort()

    def snapshot(step: loop.Step) -> tuple[int, files.Arrays, Predictions]:
        state = step.model.state_dict() if folder else {}
        weights = {name: weight.cpu().numpy().copy() for name, weight in state.items()}
        return step.iteration, weights, _compact(step.prediction[places], step.confidence[places])

    def save(iteration: int, weights: files.Arrays, predictions: Predictions) -> None:
        if folder and iteration not in saved:
            folder.save_checkpoint(iteration, weights, predictions)
            saved.add(iteration)

    best_accuracy, pre_training_end, next_report = -1.0, 0, 0.0
    for step in loop.train(model, task.renumbered(order), spec.seed, spec.device):
        losses = step.labelled_loss, step.unlabelled_loss, step.validation_loss
        scorer.add(step.prediction[places], step.confidence[places], step.pre_training, losses)
        if step.iteration > 0 and step.validation_accuracy > best_accuracy:
            best_accuracy, best = step.validation_accuracy, snapshot(step)
        if step.pre_training:
            pre_training_end = step.iteration
        due = step.iteration in early if step.pre_training else step.iteration - pre_training_end in late
        if due or step.ends_phase:
            save(*snapshot(step))
        if time.perf_counter() > next_report:
            report(step.iteration / most_iterations)
            if folder:
                folder.save_progress(scorer.metrics())
            next_report = time.perf_counter() + REPORT_SECONDS * min(step.iteration / 20, 1)
    save(*best)
    return Result(scorer.summary(time.perf_counter() - start), scorer.metrics(), best[2])


def checkpoint_schedule(epochs: int, iterations: int, room: int) -> tuple[set[int], set[int]]:
    """The stops of each phase, counted from its start, closer together early on, when most happens."""
    count = max(min(CHECKPOINTS, room - 3), 2)  # the best and the phases' ends need room too

    def stops(length: int, count: int) -> set[int]:
        return set(np.round(length * np.linspace(0, 1, count + 1)[:-1] ** 2).astype(int).tolist())

    return stops(epochs, count // 2 if iterations else count), stops(iterations, count // 2)


def _compact(classes: np.ndarray, confidence: np.ndarray) -> Predictions:
    return Predictions(classes.astype(np.int16), confidence.astype(np.float32))


def _bytes_needed(spec: RunSpec, task: Task) -> int:
    """Activations and their gradients, a few numbers an edge, and four copies of the weights."""
    nodes, features = task.features.shape
    heads = spec.heads if "heads" in spec.entry.settings else 1
    width, edges = spec.hidden * heads + task.class_count, task.adjacency.nnz + nodes
    numbers = spec.layers * (6 * nodes * width + 10 * edges * heads) + 6 * task.features.nnz
    return 4 * (numbers + 12 * width * (features + spec.layers * width))

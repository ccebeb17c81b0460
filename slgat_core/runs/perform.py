"""Trains what a spec names, and records it."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, cast

import numpy as np
import torch

from slgat_core import files, memory
from slgat_core.baselines.catalogue import fit_baseline
from slgat_core.data.dataset import Dataset, Task, is_large
from slgat_core.models.base import Inputs, build_model
from slgat_core.models.seeding import seeded
from slgat_core.runs.needs import bytes_needed
from slgat_core.runs.record import Folder, Predictions, Result
from slgat_core.runs.scoring import Scorer
from slgat_core.runs.search import search
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.workers import cores
from slgat_core.training import machine, shortcuts
from slgat_core.training.loop import Training
from slgat_core.training.measure import Measure
from slgat_core.training.validation import Step

CHECKPOINTS = 40
RECORD_BYTES = 190 * 10**6
REPORT_SECONDS = 0.25
SEARCH_SHARE = 0.4  # of the progress of a run that has a search
Report = Callable[[float], None]  # takes the share of the run that is done


def perform(
    spec: RunSpec,
    dataset: Dataset,
    folder: Folder | None = None,
    report: Report = lambda share_done: None,
    pre_trained: dict[str, Any] | None = None,
) -> Result:
    """Trains `spec` on `dataset`.

    Args:
        folder: Where to write checkpoints and live metrics. A run in a comparison has none.
        report: Is told the share that is done. To stop the run, it raises an exception.
        pre_trained: Where a run with no folder leaves its pre-training, for the next run to go on from if
            the two differ only afterwards.
    """
    spec.require_code()
    task = spec.task(dataset)
    pre_trained = {} if pre_trained is None else pre_trained
    key = None if folder else spec.pre_training_key
    shared = pre_trained.get(key or "")
    pre_trained.clear()
    machine.require(spec.device, bytes_needed(spec, task))
    with machine.one_thread(), seeded(spec.seed):
        if not spec.entry.is_network:
            return _fit_baseline(spec, dataset, task, report)
        training = _go_on(spec, report, *shared) if shared else _start(spec, dataset, folder, report)
        recorder = cast(Recorder, training.observer)
        # In a comparison, the other cores have runs of their own.
        two_cores = folder and is_large(dataset.graph) and _has_room_for_two_cores(spec, task)
        with shortcuts.on_two_cores(training, spec.trains_plainly) if two_cores else nullcontext():
            if not shared:
                training.pre_train()
            if key:
                pre_trained[key] = shared or (shortcuts.branch(training, dataset, report), recorder.seconds)
            training.self_train()
        return recorder.finish()


def _start(spec: RunSpec, dataset: Dataset, folder: Folder | None, report: Report) -> Training:
    task = spec.task(dataset)
    # Our sparse kernels are faster when rows of one length follow each other. A stock model gets the
    # nodes in their own order, since it may keep a weight for each of them.
    by_length = np.lexsort((np.diff(task.features.indptr), dataset.graph.degrees))
    order = np.arange(len(by_length)) if spec.entry.is_stock else by_length
    recorder = Recorder(spec, dataset, order, folder, report)
    task = task.renumbered(order)
    recorder.chosen = search(spec, task, lambda done: report(SEARCH_SHARE * done))
    settings = spec.model_copy(update=recorder.chosen)
    model = build_model(spec.entry, task.features.shape[1], task.class_count, settings, spec.seed)
    return Training(model, task, spec.seed, recorder, spec.device)


def _go_on(spec: RunSpec, report: Report, shared: Training, seconds: float) -> Training:
    """The run of `spec`, from another's pre-training. The `seconds` that it took count for both."""
    first = cast(Recorder, shared.observer)
    training = shortcuts.branch(shared, first.dataset, first.report)
    recorder = cast(Recorder, training.observer)
    training.model.settings, recorder.spec = spec.model_copy(update=recorder.chosen), spec
    recorder.report, recorder.start = report, time.perf_counter() - seconds
    return training


def _has_room_for_two_cores(spec: RunSpec, task: Task) -> bool:
    """Two passes at once can take twice the memory of one."""
    return spec.device == "cpu" and cores() > 1 and 2 * bytes_needed(spec, task) < memory.available_bytes()


def _fit_baseline(spec: RunSpec, dataset: Dataset, task: Task, report: Report) -> Result:
    start = time.perf_counter()
    chosen = search(spec, task, report)
    probabilities = fit_baseline(spec.model, task, spec.seed, **spec.model_settings | chosen)
    best = Predictions.compact(probabilities.argmax(axis=1), probabilities.max(axis=1))
    scorer = Scorer(dataset, 0, task.balanced)
    measure = Measure(task)
    scorer.add(best.classes, best.confidence, float(measure.score(measure.right(best.classes))))
    return Result(scorer.summary(time.perf_counter() - start, chosen), scorer.metrics(), best, probabilities)


class Recorder:
    """Scores every iteration of a run, and saves its checkpoints. In training, node k is `order[k]`."""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, order: np.ndarray, folder: Folder | None, report: Report
    ) -> None:
        self.spec, self.dataset, self.folder, self.report = spec, dataset, folder, report
        self.positions = order.argsort()
        self.most_iterations = spec.epochs + spec.iterations
        self.scorer = Scorer(dataset, self.most_iterations, spec.is_balanced(dataset))
        self.chosen: dict[str, float] = {}  # by the search
        self.start, self.next_report = time.perf_counter(), 0.0
        self.pre_training, self.best_score = True, -1.0
        self.saved: set[int] = set()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.start

    def after_step(self, step: Step) -> None:
        losses = step.labelled_loss, step.unlabelled_loss, step.validation_loss
        prediction, confidence = step.prediction[self.positions], step.confidence[self.positions]
        self.scorer.add(prediction, confidence, step.validation_score, self.pre_training, losses)
        if step.iteration == 0:
            self._save(step)
            size = files.size_of(self.folder.checkpoint(0)) if self.folder else 1
            self.due, self.due_later = checkpoint_schedule(self.spec, RECORD_BYTES // size)
        elif step.validation_score > self.best_score:
            self.best_score, self.best = step.validation_score, step
            self.best_weights = {name: value.clone() for name, value in step.model.state_dict().items()}
        if step.iteration in self.due:
            self._save(step)
        if time.perf_counter() > self.next_report:
            before, done = SEARCH_SHARE * bool(self.chosen), step.iteration / self.most_iterations
            self.report(before + (1 - before) * done)
            if self.folder:
                self.folder.save_progress(self.scorer.metrics())
            self.next_report = time.perf_counter() + REPORT_SECONDS * min(step.iteration / 20, 1)

    def after_phase(self, last: Step) -> None:
        self._save(last)
        self.pre_training, self.due = False, {last.iteration + done for done in self.due_later}

    def finish(self) -> Result:
        self.best.model.load_state_dict(self.best_weights)
        self._save(self.best)
        summary = self.scorer.summary(self.seconds, self.chosen)
        probabilities = self.best.log_p.exp().T.cpu().numpy()[self.positions]
        return Result(summary, self.scorer.metrics(), self._predictions(self.best), probabilities)

    def _predictions(self, step: Step) -> Predictions:
        return Predictions.compact(step.prediction[self.positions], step.confidence[self.positions])

    @torch.no_grad()
    def _save(self, step: Step) -> None:
        if self.folder is None or step.iteration in self.saved:
            return
        trace = step.model.to_keep(self._inputs_in_order(step)) if self.spec.keeps_traces else {}
        weights = _arrays(step.model.state_dict())
        self.folder.save_checkpoint(step.iteration, weights, self._predictions(step), _arrays(trace))
        self.saved.add(step.iteration)

    def _inputs_in_order(self, step: Step) -> Inputs:
        if self.spec.entry.is_stock:
            return step.inputs
        return Inputs.of(self.dataset.graph.adjacency, self.dataset.graph.features, self.spec.device)


def _arrays(tensors: dict[str, torch.Tensor]) -> files.Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def checkpoint_schedule(spec: RunSpec, room: int) -> tuple[set[int], set[int]]:
    """The iterations to save in each phase, counted from its start, if there is `room` for so many in all.
    They are closer together early on, when most happens."""
    most = CHECKPOINTS // 2 if spec.entry.is_stock else CHECKPOINTS  # its traces make each one larger
    count = max(min(most, room - 3), 2)  # the best and the phases' ends need room too

    def spaced(length: int, count: int) -> set[int]:
        return set(np.round(length * np.linspace(0, 1, count + 1)[:-1] ** 2).astype(int).tolist())

    return spaced(spec.epochs, count // 2 if spec.iterations else count), spaced(spec.iterations, count // 2)

"""Pre-train on the labels, then self-train on the model's own sharpened predictions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.errors import LabError
from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.settings import Settings
from slgat_core.training.adam import Adam
from slgat_core.training.losses import Losses, log_probabilities
from slgat_core.training.teachers import teacher_of


@dataclass(frozen=True)
class Step:
    """The model after `iteration` steps, with no dropout. Iteration 0 is the untrained model."""

    iteration: int
    pre_training: bool
    ends_phase: bool  # the last of pre-training, or the last of all
    model: Model  # the one that made these predictions; the next step changes it
    log_p: Tensor  # [C, N]
    prediction: np.ndarray  # [N]
    confidence: np.ndarray  # [N]
    validation_accuracy: float
    validation_loss: float
    labelled_loss: float  # as this step trained on them, so with dropout;
    unlabelled_loss: float  # NaN where it did not


def train(model: Model, task: Task, seed: int, device: str = "cpu") -> Iterator[Step]:
    """Yields every iteration, from 0. Stop asking, and training stops."""
    settings = model.settings
    model.to(device)
    inputs = Inputs.of(task.adjacency, task.features, device)
    losses = Losses(task, device)
    drop = Dropout(settings.dropout, seed, device)
    optimiser = Adam(model, settings.learning_rate, settings.weight_decay)
    teacher = teacher_of(model, inputs, task, seed)  # in the paper, the model itself
    patience = Patience(settings.patience)
    pre_training_end: int | None = None

    def learn(q: Tensor | None, lam: float) -> tuple[float, float]:
        log_p = log_probabilities(teacher.student_logits(drop))
        labelled = losses.labelled(log_p)
        if q is None:
            optimiser.step(labelled)
            return labelled.item(), math.nan
        unlabelled = losses.unlabelled(log_p, q)
        optimiser.step(labelled + lam * unlabelled)
        return labelled.item(), unlabelled.item()

    @torch.no_grad()
    def evaluate(iteration: int, end: int, trained_on: tuple[float, float]) -> Step:
        log_p = teacher.predict(iteration)
        loss = losses.validation(log_p).item()
        if not math.isfinite(loss):
            raise LabError(f"The loss became {loss} at iteration {iteration}. Try a lower learning rate.")
        best, classes = log_p.max(dim=0)
        prediction, confidence = classes.cpu().numpy(), best.exp().cpu().numpy()
        right = np.count_nonzero(prediction[task.validation_nodes] == task.validation_labels)
        accuracy = right / len(task.validation_nodes)
        pre_training = pre_training_end is None
        ends = iteration == end or (pre_training and patience.has_run_out(iteration, accuracy, loss))
        predicted = teacher.model, log_p, prediction, confidence
        return Step(iteration, pre_training, ends, *predicted, accuracy, loss, *trained_on)

    yield (step := evaluate(0, settings.epochs, (math.nan, math.nan)))
    while not step.ends_phase:
        yield (step := evaluate(step.iteration + 1, settings.epochs, learn(None, 0)))

    pre_training_end = step.iteration
    for done in range(settings.iterations):
        lam = unlabelled_weight(settings, done) * teacher.trust(done)  # λ · b
        q = teacher.pseudo_labels() if lam else None
        yield (step := evaluate(step.iteration + 1, pre_training_end + settings.iterations, learn(q, lam)))


def unlabelled_weight(settings: Settings, done: int) -> float:
    """λ after `done` iterations of self-training."""
    if not settings.self_training:
        return 0.0
    progress = done / max(settings.iterations - 1, 1)
    return (
        settings.lam * {"constant": 1.0, "rising": progress, "falling": 1 - progress}[settings.lam_schedule]
    )


class Patience:
    """GAT's early stopping: neither validation accuracy nor validation loss has been at its best lately."""

    def __init__(self, epochs: int) -> None:
        self.epochs = epochs
        self.accuracy, self.loss, self.last_gain = 0.0, math.inf, 0

    def has_run_out(self, iteration: int, accuracy: float, loss: float) -> bool:
        if accuracy >= self.accuracy or loss <= self.loss:
            self.accuracy, self.loss = max(self.accuracy, accuracy), min(self.loss, loss)
            self.last_gain = iteration
        return 0 < self.epochs <= iteration - self.last_gain

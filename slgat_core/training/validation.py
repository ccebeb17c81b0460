"""After every step, the model is tried on the validation nodes, without dropout."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from slgat_core.errors import DivergedError
from slgat_core.models.base import Inputs, Model
from slgat_core.models.settings import Settings
from slgat_core.training.losses import cross_entropy
from slgat_core.training.teacher import Teacher


@dataclass(frozen=True)
class Step:
    """The model after `iteration` steps. Iteration 0 is the untrained model."""

    iteration: int
    model: Model  # the one that made these predictions; the next step changes it
    inputs: Inputs
    log_p: Tensor  # [C, N]
    prediction: np.ndarray  # [N]
    confidence: np.ndarray  # [N]
    validation_score: float  # accuracy, or balanced accuracy: see `measure.py`
    validation_loss: float
    labelled_loss: float  # as this step trained on them, so with dropout;
    unlabelled_loss: float  # NaN where it did not


class Observer(Protocol):
    """Whoever records a run."""

    def after_step(self, step: Step) -> None: ...

    def after_phase(self, last: Step) -> None:
        """Called twice: when pre-training ends, and when self-training does."""


@torch.no_grad()
def validate(
    teacher: Teacher, iteration: int, labelled: Tensor | None = None, unlabelled: Tensor | None = None
) -> Step:
    """Has the teacher predict every node. `labelled` and `unlabelled` are the losses of the step before."""
    task, log_p = teacher.task, teacher.predict(iteration)
    nodes, labels = task.validation_nodes, task.validation_labels
    loss = cross_entropy(log_p, torch.as_tensor(nodes), torch.as_tensor(labels)).item()
    if not math.isfinite(loss):
        raise DivergedError(f"The loss became {loss} at iteration {iteration}. Try a lower learning rate.")
    best, classes = log_p.max(dim=0)
    prediction, confidence = classes.cpu().numpy(), best.exp().cpu().numpy()
    score = teacher.score(prediction, loss)
    trained_on = [math.nan if part is None else part.item() for part in (labelled, unlabelled)]
    return Step(
        iteration, teacher.model, teacher.inputs, log_p, prediction, confidence, score, loss, *trained_on
    )


class Patience:
    """GAT's early stopping: neither validation accuracy nor validation loss has been at its best lately."""

    def __init__(self, settings: Settings) -> None:
        self.epochs = settings.patience
        self.accuracy, self.loss, self.last_gain = 0.0, math.inf, 0

    def has_run_out(self, step: Step) -> bool:
        """Takes note of `step`, and says whether pre-training should stop there."""
        if step.validation_score >= self.accuracy or step.validation_loss <= self.loss:
            self.accuracy = max(self.accuracy, step.validation_score)
            self.loss = min(self.loss, step.validation_loss)
            self.last_gain = step.iteration
        return 0 < self.epochs <= step.iteration - self.last_gain

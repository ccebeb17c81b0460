"""SLGAT+'s teacher, which is this project's and not the paper's."""

import copy
import math

import numpy as np
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.slgat_plus import SLGATPlus
from slgat_core.training.losses import log_probabilities, pseudo_labels
from slgat_core.training.teacher import Teacher

RAMP = 100  # iterations over which the weight of the pseudo-labels rises from 0 to λ
REFRESH = 5  # iterations for which the predictions, attention and pseudo-labels are kept


class MeanTeacher(Teacher):
    """A moving average of the student's weights. It also sets the student's attention.

    Validation labels steer it in two ways: they choose the depth, and they hold back worse pseudo-labels.
    """

    student: SLGATPlus
    model: SLGATPlus

    def __init__(self, student: SLGATPlus, inputs: Inputs, task: Task) -> None:
        super().__init__(student, inputs, task)
        self.model, self.settings = copy.deepcopy(student), student.settings
        self.recent = np.zeros(self.settings.depth + 1)  # a moving average of each depth's accuracy
        self.best = 0.0

    def predict(self, iteration: int) -> Tensor:
        if iteration % REFRESH == 0:
            self._follow_student(iteration // REFRESH)
            self.trace = self.model(self.inputs)
            self.log_p = log_probabilities(self.trace.logits)
            accuracies = self._validate(self.trace.by_depth)
            self.recent += 0.2 * (accuracies - self.recent)
            accuracy = accuracies[self.trace.depth]
            self.best = max(self.best, accuracy)
            if not self.settings.guard or accuracy >= self._one_error_below(self.best):
                q = pseudo_labels(self.log_p, self.settings)
                weight = q.amax(dim=0) ** self.settings.sureness
                self.q = q * (weight / weight.mean())
        return self.log_p

    def pseudo_labels(self) -> Tensor:
        return self.q

    def trust(self, heads: bool, done: int) -> float:
        """It uses no coin: its pseudo-labels count in every step, more and more."""
        return min(1, (done + 1) / RAMP)

    def student_logits(self, inputs: Inputs, drop: Dropout) -> Tensor:
        return self.student.guided_logits(inputs, drop, self.trace)

    def _follow_student(self, refreshes: int) -> None:
        decay = min(self.settings.teacher_decay, refreshes / (refreshes + 3))  # soon forgets the start
        for average, weight in zip(self.model.parameters(), self.student.parameters(), strict=True):
            average.lerp_(weight, 1 - decay)
        if self.settings.choose_depth:  # the deepest that is not clearly worse than the best
            good_enough = self.recent >= self._one_error_below(self.recent.max())
            self.model.depth.fill_(int(np.flatnonzero(good_enough)[-1]))

    def _validate(self, by_depth: list[Tensor]) -> np.ndarray:
        """The validation accuracy at each depth."""
        nodes = self.task.validation_nodes
        logits = np.stack([at_depth.cpu().numpy().take(nodes, axis=0) for at_depth in by_depth])
        return (logits.argmax(axis=2) == self.task.validation_labels).mean(axis=1)

    def _one_error_below(self, accuracy: float) -> float:
        """A validation accuracy, less its standard error."""
        return accuracy - math.sqrt(accuracy * (1 - accuracy) / len(self.task.validation_nodes))

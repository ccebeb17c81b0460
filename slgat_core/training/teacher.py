"""The teacher makes the predictions and the pseudo-labels. In the paper, it is the model itself."""

import numpy as np
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.training.losses import log_probabilities, pseudo_labels, with_class_totals
from slgat_core.training.measure import Measure


class Teacher:
    """The paper's teacher: the model as it stands, without dropout."""

    def __init__(self, student: Model, inputs: Inputs, task: Task) -> None:
        self.student, self.inputs, self.task = student, inputs, task
        self.model = student  # the one that is validated and saved
        self.measure = Measure(task)

    def predict(self, iteration: int) -> Tensor:
        """log p [C, N] of `self.model`, after the student has taken `iteration` steps."""
        self.log_p = log_probabilities(self.model.logits(self.inputs))
        return self.log_p

    def score(self, prediction: np.ndarray, loss: float) -> float:
        """What chooses the best iteration, from its `prediction` [N] and its validation `loss`."""
        return float(self.measure.score(self.measure.right(prediction)))

    def pseudo_labels(self) -> Tensor:
        """q [C, N], from the latest prediction. In a balanced task, every class counts the same."""
        q = pseudo_labels(self.log_p, self.model.settings)
        return with_class_totals(q, 1 / len(q)) if self.task.balanced else q

    def trust(self, heads: bool, done: int) -> float:
        """The factor b on the unlabelled loss, after `done` iterations of self-training: 1 on heads."""
        return float(heads)

    def student_logits(self, inputs: Inputs, drop: Dropout) -> Tensor:
        """The logits [N, C] that the student is trained on."""
        return self.student.logits(inputs, drop)

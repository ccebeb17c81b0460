"""Two ways to finish sooner, neither of which changes a number. They are no part of the method."""

import copy
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from torch import Tensor

from slgat_core.models.base import Inputs
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.kernels.second_core import second_core
from slgat_core.training.loop import Training
from slgat_core.training.teacher import Teacher


def branch(training: Training, *unchanging: object) -> Training:
    """A copy of `training` that goes on by itself. The two share their data, and anything `unchanging`."""
    shared = training.inputs, training.task, training.model.entry, *unchanging
    return copy.deepcopy(training, {id(one): one for one in shared})


@contextmanager
def on_two_cores(training: Training, look_ahead: bool) -> Iterator[None]:
    """Inside this block, the backward passes of `training` use two cores. With `look_ahead` the forward
    passes do too, which needs the paper's teacher and a model that has no training mode."""
    with second_core() as helper:
        if look_ahead:
            training.teacher = _LookAhead(training.teacher, helper)
        yield


class _LookAhead(Teacher):
    """A prediction and the student's next pass use the same weights, so the two can run side by side."""

    def __init__(self, teacher: Teacher, helper: ThreadPoolExecutor) -> None:
        super().__init__(teacher.student, teacher.inputs, teacher.task)
        self.helper = helper
        self.drop: Dropout | None = None  # set once the student trains on the whole graph
        self.next_logits: Future[Tensor] | None = None

    def predict(self, iteration: int) -> Tensor:
        settings = self.model.settings
        if self.drop and iteration < settings.epochs + settings.iterations:
            self.next_logits = self.helper.submit(self.student.logits, self.inputs, self.drop)
        return super().predict(iteration)

    def student_logits(self, inputs: Inputs, drop: Dropout) -> Tensor:
        self.drop = drop if inputs is self.inputs else None
        started, self.next_logits = self.next_logits, None
        return started.result() if started else super().student_logits(inputs, drop)

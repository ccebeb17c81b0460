"""The small search that every network and the MLP get on a user's graph. It sees a `Task`: no test label.

The papers chose their L2 penalty for citation graphs, and elsewhere it can keep a model from learning.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from slgat_core.baselines.catalogue import fit_baseline
from slgat_core.data.dataset import Task
from slgat_core.errors import DivergedError
from slgat_core.models.base import build_model
from slgat_core.models.seeding import seeded
from slgat_core.runs.spec import SEARCH, RunSpec
from slgat_core.training.loop import Training
from slgat_core.training.measure import Measure
from slgat_core.training.validation import Step

USUAL_EPOCHS = 200  # the longest trial of the paper's settings, whose learning rate may be low
OTHER_EPOCHS = 100
CLEARLY = 1.5  # standard errors by which other settings must beat the paper's


def search(spec: RunSpec, task: Task, report: Callable[[float], None]) -> dict[str, float]:
    """A value for each of `spec.searched`, by trials of pre-training on `task`.

    `report` is told the share of the search that is done, and may raise an exception to stop it.
    """
    if not spec.searched:
        return {}
    usual, measure = spec.usual_values(), Measure(task)
    rows = dict.fromkeys(tuple(row[name] for name in usual) for row in (usual, *SEARCH))
    tried = [dict(zip(usual, row, strict=True)) for row in rows]
    right = np.zeros((len(tried), len(task.validation_nodes)), dtype=bool)
    for k, values in enumerate(tried):
        epochs, go_on = OTHER_EPOCHS if k else USUAL_EPOCHS, partial(report, k / len(tried))
        with seeded(spec.seed), suppress(DivergedError):  # a trial that diverges gets no node right
            right[k] = measure.right(_trial(spec.changed(**values), task, epochs, go_on))
    best = int(measure.score(right).argmax())
    return tried[best] if measure.is_ahead(right[best], right[0], CLEARLY) else usual


def _trial(spec: RunSpec, task: Task, epochs: int, go_on: Callable[[], None]) -> np.ndarray:
    """The classes [N] that `spec` predicts at the best of its first `epochs`."""
    if not spec.entry.is_network:
        return fit_baseline(spec.model, task, spec.seed, **spec.model_settings, epochs=epochs).argmax(axis=1)
    spec = spec.model_copy(update={"epochs": min(spec.epochs, epochs), "iterations": 0})
    model = build_model(spec.entry, task.features.shape[1], task.class_count, spec, spec.seed)
    observer = _KeepBest(go_on)
    Training(model, task, spec.seed, observer, spec.device).pre_train()
    return observer.prediction


class _KeepBest:
    def __init__(self, go_on: Callable[[], None]) -> None:
        self.go_on, self.score = go_on, -1.0

    def after_step(self, step: Step) -> None:
        if step.iteration and step.validation_score > self.score:
            self.score, self.prediction = step.validation_score, step.prediction
        if step.iteration % 20 == 0:
            self.go_on()

    def after_phase(self, last: Step) -> None:
        pass

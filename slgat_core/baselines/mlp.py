"""A multilayer perceptron: GCN with the graph taken out."""

from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.data.dataset import Task

SCHEDULE = Schedule()


def fit(task: Task, seed: int, **settings: Any) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from a `seed`. `settings` replace fields of the schedule."""
    """Class probabilities [N, C] for `task`, from this `seed`."""
    return train(TwoLayers(task, seed, nn.Identity), replace(SCHEDULE, **settings))

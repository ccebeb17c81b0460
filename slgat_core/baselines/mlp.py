"""A multilayer perceptron: GCN with the graph taken out."""

import numpy as np
from torch import nn

from slgat_core.baselines.neural import Schedule, TwoLayers, train
from slgat_core.data.dataset import Task

SCHEDULE = Schedule()


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    return train(TwoLayers(task, seed, nn.Identity), SCHEDULE)

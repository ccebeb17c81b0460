"""The iterative classification algorithm (Lu and Getoor, 2003), set up as in Kipf and Welling (2017).

A local classifier labels every node from its features. A relational one also sees how many neighbours
have each label, and relabels the nodes one at a time.
"""

from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import softmax

from slgat_core.baselines.common import best_on_validation, one_hot, word_presence
from slgat_core.baselines.logistic import logistic_regression
from slgat_core.data.dataset import Task

PENALTIES = (0.1, 1.0, 10.0, 100.0)
SWEEPS = 10


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`. `seed` sets the order in which nodes are visited."""
    unlabelled = np.setdiff1d(np.arange(task.adjacency.shape[0]), task.train_nodes)
    order = np.random.default_rng(seed).permutation(unlabelled)
    counts = task.adjacency
    shares = sparse.csr_array(counts / np.maximum(counts.sum(axis=0), 1))  # column j is divided by j's degree
    settings = product((counts, shares), PENALTIES)
    return best_on_validation(task, (classify(task, order, reach, penalty) for reach, penalty in settings))


def classify(task: Task, order: np.ndarray, reach: sparse.csr_array, penalty: float) -> np.ndarray:
    """Labels the nodes of `task` in `order`, again and again, by logistic regression with this `penalty`.

    `reach[i, j]` is how much node i's label counts in its neighbour j's tally.
    """
    features = word_presence(task.features)
    labels = logistic_regression(task, features, penalty).logits(features).argmax(axis=1)
    labels[task.train_nodes] = task.train_labels

    tallies = reach.T @ one_hot(labels, task.class_count)  # [N, C]
    inputs = sparse.hstack([features, tallies], format="csr")
    relational = logistic_regression(task, inputs, penalty)
    logits = relational.logits(inputs)
    votes = relational.weights[-task.class_count :]  # row c: the logits for a tally of 1 in class c

    for _ in range(SWEEPS):
        before = labels.copy()
        for node in order:
            if (label := logits[node].argmax()) != labels[node]:
                edges = slice(reach.indptr[node], reach.indptr[node + 1])
                logits[reach.indices[edges]] += np.outer(
                    reach.data[edges], votes[label] - votes[labels[node]]
                )
                labels[node] = label
        if np.array_equal(labels, before):
            break
    return softmax(logits, axis=1)

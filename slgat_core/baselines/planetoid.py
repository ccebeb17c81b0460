"""Planetoid (Yang, Cohen and Salakhutdinov, 2016): embeddings that predict a node's class and its context.

A context is a node nearby on a random walk, or a training node of the same class. The transductive form
keeps a free embedding for each node, and the inductive form computes it from the features.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from slgat_core.baselines.common import best_on_validation, word_presence
from slgat_core.baselines.neural import Network, Schedule, train
from slgat_core.baselines.skipgram import NOISE_NODES, random_walks, skipgram_loss, walk_pairs
from slgat_core.data.dataset import Task
from slgat_core.models.kernels.dropout import Dropout

WIDTH, WALKS_PER_NODE, WALK_LENGTH, WINDOW = 50, 10, 11, 3
LABEL_STEPS, LABEL_PAIRS = 50, 28  # pairs a step, for each training node
WALK_STEPS, WALK_PAIRS = 100, 4  # and for each node
CONTEXT_RATE, SHARED_RATE = 0.02, 300.0
LARGEST_MOVE = 0.1  # of a weight in one step: a hub is in so many pairs that it could diverge
SCHEDULE = Schedule(0.1, weight_decay=0, dropout=0, optimiser=partial(torch.optim.SGD, momentum=0.9))


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`, by whichever form validates better."""
    task = replace(task, features=word_presence(task.features))
    forms = (Planetoid(task, seed, inductive) for inductive in (False, True))
    return best_on_validation(task, (train(form.pretrained(), SCHEDULE) for form in forms))


class Planetoid(Network):
    def __init__(self, task: Task, seed: int, inductive: bool) -> None:
        super().__init__(task, seed)
        (nodes, features), classes = task.features.shape, task.class_count
        self.inductive = inductive
        # Every node pushes on the inductive form's shared weights, so more features need a smaller step.
        shared_rate = SHARED_RATE / max(float(np.square(task.features.data).sum()), 1)
        self.rate = min(CONTEXT_RATE, shared_rate) if inductive else CONTEXT_RATE
        self.walks = random_walks(task.adjacency, WALKS_PER_NODE, WALK_LENGTH, self.rng)
        self.table = self.glorot(features if inductive else nodes, WIDTH)
        self.contexts = self.glorot(nodes, WIDTH)
        self.w_features, self.w_embedding = self.glorot(features, classes), self.glorot(WIDTH, classes)
        self.w_both = self.glorot(2 * classes, classes)

    def embed(self) -> Tensor:
        return (self.features @ self.table).relu() if self.inductive else self.table

    def learn_contexts(self, pairs: np.ndarray, candidates: np.ndarray) -> None:
        """One step of plain gradient descent on `pairs`, with noise nodes drawn from `candidates`."""
        loss = skipgram_loss(self.embed(), self.contexts, pairs, self.rng.choice(candidates, NOISE_NODES))
        weights = self.table, self.contexts
        for weight, gradient in zip(weights, torch.autograd.grad(loss, weights), strict=True):
            weight.data -= (self.rate * pairs.shape[1] * gradient).clamp(-LARGEST_MOVE, LARGEST_MOVE)

    def pretrained(self) -> "Planetoid":
        """Classes come first, so that the walks then carry what they taught out along the edges."""
        training, nodes = self.task.train_nodes, np.arange(len(self.contexts))
        for _ in range(LABEL_STEPS):
            self.learn_contexts(label_pairs(self.task, LABEL_PAIRS * len(training), self.rng), training)
        for _ in range(WALK_STEPS):
            self.learn_contexts(walk_pairs(self.walks, WINDOW, WALK_PAIRS * len(nodes), self.rng), nodes)
        return self

    def heads(self, drop: Dropout) -> tuple[Tensor, Tensor, Tensor]:
        """Logits from the features, from the embedding, and from the probabilities of those two."""
        by_features, by_embedding = (
            drop(self.features) @ self.w_features,
            drop(self.embed()) @ self.w_embedding,
        )
        both = torch.cat([by_features.softmax(dim=1), by_embedding.softmax(dim=1)], dim=1) @ self.w_both
        return by_features, by_embedding, both

    def forward(self, drop: Dropout) -> Tensor:
        return self.heads(drop)[-1]

    def loss(self, drop: Dropout) -> Tensor:
        return torch.stack([self.labelled_loss(logits) for logits in self.heads(drop)]).sum()


def label_pairs(task: Task, count: int, rng: np.random.Generator) -> np.ndarray:
    """[2, `count`] pairs of training nodes of `task` that share a class, drawn by `rng`."""
    by_class = task.train_nodes[np.argsort(task.train_labels, kind="stable")]
    sizes = np.bincount(task.train_labels)
    labels = rng.choice(task.train_labels, count)
    return by_class[(sizes.cumsum() - sizes)[labels] + rng.integers(sizes[labels], size=(2, count))]

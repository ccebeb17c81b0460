"""Pre-train on the labels, then self-train on the model's own sharpened predictions."""

import pkgutil
import random

import torch

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dense_features import feature_matrix
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.kernels.nearby import part_for_pre_training
from slgat_core.models.kernels.sparse import Edges
from slgat_core.models.settings import Settings
from slgat_core.training.adam import Adam
from slgat_core.training.losses import cross_entropy, log_probabilities, soft_cross_entropy
from slgat_core.training.measure import equal_class_shares
from slgat_core.training.teacher import Teacher
from slgat_core.training.validation import Observer, Patience, validate


class Training:
    """Trains `model` on `task`: call `pre_train`, then `self_train`.

    `observer` is shown every iteration, from the untrained model on; to stop the training, it raises an
    exception. `seed` fixes the dropout and the coin.
    """

    def __init__(self, model: Model, task: Task, seed: int, observer: Observer, device: str = "cpu") -> None:
        self.model, self.task, self.observer = model, task, observer
        self.inputs = Inputs(Edges.of(task.adjacency, device), feature_matrix(task.features, device))
        model.to(device).prepare(self.inputs)
        self.labelled = torch.as_tensor(task.train_nodes, device=device)
        self.labels = torch.as_tensor(task.train_labels, device=device)
        shares = torch.as_tensor(equal_class_shares(task.train_labels), dtype=torch.float32, device=device)
        self.shares = shares if task.balanced else None  # of each labelled node in the loss
        self.unlabelled = torch.ones(task.features.shape[0], dtype=torch.bool, device=device)
        self.unlabelled[self.labelled] = False

        rate, decay = model.settings.learning_rate, model.settings.weight_decay
        assert rate is not None and decay is not None, "the search comes first"
        self.optimiser = Adam(model, rate, decay)
        self.drop, self.coin = Dropout(model.settings.dropout, seed, device), random.Random(seed)
        self.teacher: Teacher = pkgutil.resolve_name(model.entry.teacher)(model, self.inputs, task)

    def pre_train(self) -> None:
        """Trains on the labelled nodes."""
        teacher, patience = self.teacher, Patience(self.model.settings)
        inputs, labelled, drop = part_for_pre_training(self.model, self.inputs, self.task, self.drop)
        step = validate(teacher, 0)
        self.observer.after_step(step)
        patience.has_run_out(step)

        for _ in range(self.model.settings.epochs):
            log_p = log_probabilities(teacher.student_logits(inputs, drop))
            labelled_loss = cross_entropy(log_p, labelled, self.labels, self.shares)
            self.optimiser.step(labelled_loss)

            step = validate(teacher, step.iteration + 1, labelled_loss)
            self.observer.after_step(step)
            if patience.has_run_out(step):
                break
        self.observer.after_phase(step)
        self.pre_trained = step

    def self_train(self) -> None:
        """The other nodes train too, on the pseudo-labels q."""
        teacher, settings, step = self.teacher, self.model.settings, self.pre_trained
        for done in range(settings.iterations):
            heads = self.coin.random() < 0.5
            b, lam = teacher.trust(heads, done), unlabelled_weight(settings, done)

            log_p = log_probabilities(teacher.student_logits(self.inputs, self.drop))
            labelled_loss = cross_entropy(log_p, self.labelled, self.labels, self.shares)
            if b * lam > 0:
                unlabelled_loss = soft_cross_entropy(log_p, teacher.pseudo_labels(), self.unlabelled)
                self.optimiser.step(labelled_loss + b * lam * unlabelled_loss)
            else:
                unlabelled_loss = None
                self.optimiser.step(labelled_loss)

            step = validate(teacher, step.iteration + 1, labelled_loss, unlabelled_loss)
            self.observer.after_step(step)
        self.observer.after_phase(step)


def unlabelled_weight(settings: Settings, done: int) -> float:
    """λ after `done` iterations of self-training."""
    if not settings.self_training:
        return 0.0
    progress = done / max(settings.iterations - 1, 1)
    return (
        settings.lam * {"constant": 1.0, "rising": progress, "falling": 1 - progress}[settings.lam_schedule]
    )

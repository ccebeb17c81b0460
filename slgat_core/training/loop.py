"""Pre-train on the labels, then self-train on the model's own sharpened predictions."""

import pkgutil
import random

import torch

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.settings import Settings
from slgat_core.training.adam import Adam
from slgat_core.training.losses import cross_entropy, log_probabilities, soft_cross_entropy
from slgat_core.training.teacher import Teacher
from slgat_core.training.validation import Observer, Patience, validate


def train(model: Model, task: Task, seed: int, observer: Observer, device: str = "cpu") -> None:
    """Trains `model` on `task`, and shows every iteration to `observer`, from the untrained model on.

    `seed` fixes the dropout and the coin. To stop the training, raise an exception in the observer.
    """
    settings = model.settings
    inputs = Inputs.of(task.adjacency, task.features, device)
    model.to(device).prepare(inputs)
    labelled = torch.as_tensor(task.train_nodes, device=device)
    labels = torch.as_tensor(task.train_labels, device=device)
    unlabelled = torch.ones(task.features.shape[0], dtype=torch.bool, device=device)
    unlabelled[labelled] = False

    optimiser = Adam(model, settings.learning_rate, settings.weight_decay)
    drop, coin, patience = Dropout(settings.dropout, seed, device), random.Random(seed), Patience(settings)
    teacher: Teacher = pkgutil.resolve_name(model.entry.teacher)(model, inputs, task)
    step = validate(teacher, 0)
    observer.after_step(step)
    patience.has_run_out(step)

    # 1. Pre-training, on the labelled nodes.
    for _ in range(settings.epochs):
        log_p = log_probabilities(teacher.student_logits(drop))
        labelled_loss = cross_entropy(log_p, labelled, labels)
        optimiser.step(labelled_loss)

        step = validate(teacher, step.iteration + 1, labelled_loss)
        observer.after_step(step)
        if patience.has_run_out(step):
            break
    observer.after_phase(step)

    # 2. Self-training: the other nodes train too, on the pseudo-labels q.
    for done in range(settings.iterations):
        heads = coin.random() < 0.5
        b, lam = teacher.trust(heads, done), unlabelled_weight(settings, done)

        log_p = log_probabilities(teacher.student_logits(drop))
        labelled_loss = cross_entropy(log_p, labelled, labels)
        if b * lam > 0:
            unlabelled_loss = soft_cross_entropy(log_p, teacher.pseudo_labels(), unlabelled)
            optimiser.step(labelled_loss + b * lam * unlabelled_loss)
        else:
            unlabelled_loss = None
            optimiser.step(labelled_loss)

        step = validate(teacher, step.iteration + 1, labelled_loss, unlabelled_loss)
        observer.after_step(step)
    observer.after_phase(step)


def unlabelled_weight(settings: Settings, done: int) -> float:
    """λ after `done` iterations of self-training."""
    if not settings.self_training:
        return 0.0
    progress = done / max(settings.iterations - 1, 1)
    return (
        settings.lam * {"constant": 1.0, "rising": progress, "falling": 1 - progress}[settings.lam_schedule]
    )

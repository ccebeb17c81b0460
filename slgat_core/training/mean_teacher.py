"""SLGAT+'s teacher, which is this project's and not the paper's."""

import copy

import numpy as np
import torch
from torch import Tensor

from slgat_core.data.dataset import Task
from slgat_core.models.base import Inputs
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.slgat_plus import SLGATPlus
from slgat_core.training.compatibility import fit_compatibility
from slgat_core.training.losses import log_probabilities, pseudo_labels, with_class_totals
from slgat_core.training.teacher import Teacher

RAMP = 100  # iterations over which the weight of the pseudo-labels rises from 0 to λ
REFRESH = 5  # iterations for which the predictions, attention and pseudo-labels are kept
STRENGTHS = (0.0, 0.5, 1.0)  # β: how much the votes may count
MATCHING_ROUNDS = 3
TIE_BREAK = 1e-9


class MeanTeacher(Teacher):
    """A moving average of the student's weights. It sets the student's attention, and fits the matrices M.

    Validation labels steer it: they choose the depth and the strength of the votes, give the pseudo-labels
    their class shares, and hold back worse pseudo-labels.
    """

    student: SLGATPlus
    model: SLGATPlus

    def __init__(self, student: SLGATPlus, inputs: Inputs, task: Task) -> None:
        super().__init__(student, inputs, task)
        self.model, self.settings = copy.deepcopy(student), student.settings
        # For each strength and depth, how often each validation node has been right lately.
        self.recent = np.zeros((len(STRENGTHS), self.settings.depth + 1, len(task.validation_nodes)))
        self.best = 0.0

        counts, device = np.bincount(task.validation_labels, minlength=task.class_count), student.w2.device
        self.guessing = float(self.measure.score(task.validation_labels == counts.argmax()))
        self.shares = torch.tensor((counts + 1) / (counts + 1).sum(), device=device).float()[:, None]
        self.labelled = torch.as_tensor(task.train_nodes, device=device)
        self.labels = torch.as_tensor(task.train_labels, device=device)

    def predict(self, iteration: int) -> Tensor:
        if iteration % REFRESH == 0:
            self._follow_student(iteration // REFRESH)
            # The first half of pre-training is a plain MLP's, so that the edges must prove their use.
            self._choose(alone=iteration < self.settings.epochs // 2)
            self.trace = self.model(self.inputs, fit=self._fit if self.settings.compatibility else None)
            self.log_p = log_probabilities(self.trace.logits)
            score = self._validate()
            self.best = max(self.best, score)
            if not self.settings.guard or score >= self.measure.one_error_below(self.best):
                self.q = self._weighted_pseudo_labels()
        return self.log_p

    def score(self, prediction: np.ndarray, loss: float) -> float:
        """The loss breaks ties. They are common among few nodes, and while one class is always predicted."""
        return super().score(prediction, loss) - TIE_BREAK * loss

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

    def _fit(self, around: Tensor) -> Tensor:
        return fit_compatibility(around[self.labelled], self.labels)

    def _choose(self, alone: bool) -> None:
        if self.settings.choose_depth:
            self.model.depth.fill_(0 if alone else self._depth())
        if self.settings.compatibility:
            self.model.strength.fill_(0 if alone else self._strength(self.recent[:, int(self.model.depth)]))

    def _depth(self) -> int:
        """The deepest that is not clearly worse than the best, nor at all worse than the features alone."""
        scores, voting_alone = self.measure.score(self.recent[0]), self.measure.score(self.recent[:, 0]).max()
        unlike_links = self.model.compatibility[0].trace() < 0
        if unlike_links and self.measure.one_error_below(voting_alone) > scores.max():
            return 0  # steps would mix the classes that the votes tell apart
        least = self.measure.one_error_below(scores.max())
        if self.measure.one_error_below(scores[0]) > self.guessing:  # else those features are no yardstick
            least = max(least, scores[0])
        return int(np.flatnonzero(scores >= least - 1e-9)[-1])

    def _strength(self, right: np.ndarray) -> float:
        """The best strength, if the votes clearly help; else 0."""
        best = int(self.measure.score(right).argmax())
        return STRENGTHS[best] * self.measure.is_ahead(right[best], right[0], errors=1)

    def _validate(self) -> float:
        """Tries every strength and depth on the validation nodes. Gives the score of those in use."""
        parts = self.trace.votes, *self.trace.by_depth
        votes, *by_depth = (part.cpu().numpy().take(self.measure.nodes, axis=0) for part in parts)
        logits = np.stack(by_depth) + np.multiply.outer(np.array(STRENGTHS, np.float32), votes)[:, None]
        right = logits.argmax(axis=3) == self.measure.labels
        self.recent += 0.2 * (right - self.recent)
        return float(self.measure.score(right[STRENGTHS.index(self.trace.strength), self.trace.depth]))

    def _weighted_pseudo_labels(self) -> Tensor:
        """Left to themselves, the largest classes would grow with every round until they took all nodes."""
        q, match = pseudo_labels(self.log_p, self.settings), self.settings.match_shares
        for _ in range(MATCHING_ROUNDS * match):
            q = with_class_totals(q, self.shares)
            q = q / q.sum(dim=0)
        weight = q.amax(dim=0) ** self.settings.sureness
        q = q * (weight / weight.mean())
        if self.task.balanced:
            return with_class_totals(q, 1 / len(q))
        return with_class_totals(q, self.shares) if match else q

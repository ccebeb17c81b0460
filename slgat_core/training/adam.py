"""Adam, through torch's fused kernel. `torch.optim.Adam` does the same, but takes a second to start."""

import torch
from torch import Tensor

from slgat_core.models.base import Model


class Adam:
    def __init__(self, model: Model, learning_rate: float, weight_decay: float) -> None:
        self.learning_rate = learning_rate
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.weights: list[Tensor] = list(trained.values())
        self.decays = [weight_decay * model.decays(name) for name in trained]
        for weight in self.weights:  # the kernel walks through a weight and its gradient in memory order
            weight.data = weight.data.contiguous()
        # For each weight: the running means of its gradient and of the square of that, and the steps taken.
        self.states = [
            (torch.zeros_like(one), torch.zeros_like(one), one.new_zeros(())) for one in self.weights
        ]

    def step(self, loss: Tensor) -> None:
        grads = torch.autograd.grad(loss, self.weights, allow_unused=True)  # an ablation leaves some unused
        for decay in set(self.decays):
            group = [
                (weight, (grad.to_dense() if grad.is_sparse else grad).contiguous(), *state)
                for weight, grad, state, its_decay in zip(
                    self.weights, grads, self.states, self.decays, strict=True
                )
                if grad is not None and its_decay == decay
            ]
            weights, gradients, means, squares, steps = zip(*group, strict=True)
            with torch.no_grad():
                torch._foreach_add_(steps, 1)
                torch._fused_adam_(
                    weights, gradients, means, squares, (), steps,
                    lr=self.learning_rate, weight_decay=decay, beta1=0.9, beta2=0.999, eps=1e-8,
                    amsgrad=False, maximize=False,
                )  # fmt: skip

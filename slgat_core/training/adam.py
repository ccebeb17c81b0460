"""Adam, through torch's fused kernel. `torch.optim.Adam` does the same, but takes a second to start."""

import torch
from torch import Tensor
from torch.optim.adam import adam

from slgat_core.models.base import Model


class Adam:
    def __init__(self, model: Model, learning_rate: float, weight_decay: float) -> None:
        self.learning_rate = learning_rate
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.weights: list[Tensor] = list(trained.values())
        self.decays = [weight_decay * model.decays(name) for name in trained]
        for weight in self.weights:  # the kernel walks through a weight and its gradient in memory order
            weight.data = weight.data.contiguous()
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = [weight.new_zeros(()) for weight in self.weights]

    def step(self, loss: Tensor) -> None:
        grads = torch.autograd.grad(loss, self.weights, allow_unused=True)  # an ablation leaves some unused
        for decay in set(self.decays):
            group = [
                (
                    self.weights[k].data,
                    grad.to_dense().contiguous(),
                    self.means[k],
                    self.squares[k],
                    self.steps[k],
                )
                for k, grad in enumerate(grads)
                if grad is not None and self.decays[k] == decay
            ]
            weights, gradients, means, squares, steps = map(list, zip(*group, strict=True))
            adam(
                weights, gradients, means, squares, [], steps,
                lr=self.learning_rate, weight_decay=decay, beta1=0.9, beta2=0.999, eps=1e-8,
                fused=True, amsgrad=False, maximize=False,
            )  # fmt: skip

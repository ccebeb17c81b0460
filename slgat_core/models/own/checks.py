"""Trial passes before training, for the mistakes that would otherwise give wrong results in silence."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.module import register_module_module_registration_hook

from slgat_core.models.base import Inputs, Model
from slgat_core.models.kernels.dropout import Dropout
from slgat_core.models.own.mistakes import (
    AfterEachOperation,
    Line,
    Mistake,
    current_line,
    explained,
    first_line_where,
    last_line,
)
from slgat_core.models.seeding import seeded

Pass = Callable[[], Tensor]


def check_passes(title: str, model: Model, inputs: Inputs) -> None:
    """Raises a Mistake about `title` unless `model` can be trained on `inputs`. It is left as it was."""
    state = deepcopy(model.state_dict())
    _check_layers_are_registered(title, model)
    with seeded(0):
        _check_evaluation_repeats(title, lambda: model.logits(inputs))
        _check_gradients(title, model, lambda: model.logits(inputs, Dropout(0)))
    model.load_state_dict(state)


def check_graph_is_not_cached(
    title: str, used: nn.Module, make: Callable[[], nn.Module], x: Tensor, edge_index: Tensor
) -> None:
    """`used` has seen `edge_index`. On another graph, it must agree with a new module from `make`."""
    lines: dict[nn.Module, Line | None] = {}

    def note_line(parent: nn.Module, name: str, layer: nn.Module) -> None:
        lines.setdefault(layer, current_line())

    with register_module_module_registration_hook(note_line):
        new = make().to(x.device)
    other_graph = (edge_index + 1) % len(x)
    with explained(title), torch.no_grad():
        new.load_state_dict(used.state_dict())
        if torch.allclose(used.eval()(x, other_graph), new.eval()(x, other_graph), atol=1e-7, equal_nan=True):
            return
    effect = "the first graph that it sees, so it would ignore an edge that is cut or added."
    for layer in new.modules():
        if getattr(layer, "cached", False) is True:
            cause = f"this {type(layer).__name__} caches {effect} Remove cached=True."
            raise Mistake.at(title, lines.get(layer), cause)
    raise Mistake.at(title, last_line(new), f"it caches something from {effect} Compute that in every call.")


def check_inputs_are_unchanged(title: str, module: nn.Module, *inputs: Tensor) -> None:
    """Every step is given the same `inputs`, so `module` must not write to them."""
    copies = [tensor.clone() for tensor in inputs]

    def changed(result: Any = None) -> bool:
        return any(tensor._version for tensor in copies)  # torch counts the writes to a tensor

    with torch.no_grad():
        line = first_line_where(lambda: module.to(inputs[0].device).train()(*copies), changed)
    if changed():
        cause = "this changes x or edge_index in place, and the next step needs them. Write `x = x + …`, not "
        raise Mistake.at(title, line, cause + "`x += …`, and leave out inplace=True.")


def _check_layers_are_registered(title: str, model: nn.Module) -> None:
    for module in model.modules():
        for name, value in vars(module).items():
            if name in ("_modules", "_parameters") or not isinstance(value, list | tuple | dict):
                continue
            known = set(model.parameters())
            for item in value.values() if isinstance(value, dict) else value:
                weights = item.parameters() if isinstance(item, nn.Module) else [item]
                if any(isinstance(weight, nn.Parameter) and weight not in known for weight in weights):
                    raise Mistake.at(
                        title,
                        None,
                        f"self.{name} is a plain {type(value).__name__}, so the weights in it would not be "
                        "trained. Use nn.ModuleList, nn.ModuleDict or nn.ParameterList.",
                    )


@torch.no_grad()
def _check_evaluation_repeats(title: str, evaluate: Pass) -> None:
    if torch.equal(evaluate(), evaluate()):
        return
    state = torch.get_rng_state()
    line = first_line_where(evaluate, lambda result: not torch.equal(state, torch.get_rng_state()))
    cause = "it gives another answer each time that it is evaluated. If this is F.dropout, give it "
    raise Mistake.at(title, line, cause + "training=self.training.")


def _check_gradients(title: str, model: nn.Module, train: Pass) -> None:
    weights = [weight for weight in model.parameters() if weight.requires_grad]

    def are_finite(logits: Tensor) -> bool:
        grads = torch.autograd.grad(logits.log_softmax(dim=1)[:, 0].mean(), weights, allow_unused=True)
        return all(grad is None or grad.isfinite().all() for grad in grads)

    logits = train()
    if not weights or not logits.requires_grad:
        raise Mistake.at(title, None, "its output depends on no weight that can be trained.")
    cause = "the gradient of this is NaN or infinite. Add a small number under a root or in a divisor."
    try:
        if are_finite(logits):
            return
    except RuntimeError as error:
        cause = f"the gradient of this cannot be computed: {str(error).partition(' Hint:')[0]}"

    # Again, noting each of the user's lines as the backward pass reaches it, until one goes wrong.
    reached: list[Line] = []

    def stop_if_broken(grads: tuple[Tensor | None, ...], _: Any) -> None:
        if not all(grad is None or grad.isfinite().all() for grad in grads):
            raise RuntimeError

    def watch(result: Any) -> None:
        if isinstance(result, Tensor) and result.grad_fn and (line := current_line()):
            result.grad_fn.register_prehook(lambda grads: reached.append(line))
            result.grad_fn.register_hook(stop_if_broken)

    with AfterEachOperation(watch):
        logits = train()
    with suppress(RuntimeError):
        are_finite(logits)
    raise Mistake.at(title, reached[-1] if reached else None, cause)

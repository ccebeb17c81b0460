"""Integrated gradients (Sundararajan, Taly and Yan, ICML 2017).

Fade all features in, from blank (t = 0) to real (t = 1). The contribution of a feature value x is
x ∫ ∂margin/∂x dt, and the contributions add up to margin(1) − margin(0). Nothing is random.

Most networks are nearly linear along that path. So the steps are few, and a step is split only where the
gradients at its ends differ much, or do not account for the real change in the margin.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

STEPS = (1e-4, 1 / 9, 4 / 9, 1.0)  # not from 0, where a ReLU has no slope; closer where networks bend most
EARLIEST = 1e-16  # a model that normalises its input changes only this close to t = 0
TOLERANCE = 0.01  # of the change in the margin: what may stay unexplained
FLAT = 1e-4  # of the same: where the margin moves less than this, nothing contributes
BEND = 0.02  # of all contributions' size: how far a step's two gradients may disagree about them
ROUNDING = 2e-6  # of a margin in single precision
MOST_SPLITS = 7


@dataclass(frozen=True)
class Point:
    t: float
    margin: float
    rates: Tensor  # x ∂margin/∂x, for each feature value x
    slope: float  # their sum, which is d margin / dt


def integrated_gradients(margin_of: Callable[[Tensor], Tensor], values: Tensor) -> tuple[Tensor, float]:
    """Shares out the change in a margin among the feature `values`.

    Args:
        margin_of: Gives one number from feature values, with a gradient.
        values: The real feature values, as a vector.

    Returns:
        The contribution of each value, and the margin when all of them are zero.
    """

    @torch.enable_grad()
    def point(t: float) -> Point:
        faded = (t * values).requires_grad_()
        margin = margin_of(faded)
        rates = torch.zeros_like(values)
        if margin.requires_grad:  # not if the model ignores the features
            rates = values * torch.autograd.grad(margin, faded, materialize_grads=True)[0]
        return Point(t, margin.item(), rates, rates.sum(dtype=torch.float64).item())

    def step(a: Point, b: Point, allowed: float, splits: int) -> Tensor:
        """The contributions between two points, which may miss the real change by `allowed`."""
        width, change = b.t - a.t, b.margin - a.margin
        if max(abs(change), abs(a.t * a.slope), abs(b.t * b.slope)) <= FLAT * total:
            return torch.zeros_like(values)
        # Where one ReLU switches inside the step, a's gradient holds before it and b's after. The real
        # change tells how much of the step is before.
        before = 0.5 if a.slope == b.slope else (change / width - b.slope) / (a.slope - b.slope)
        before = min(max(before, 0), 1)
        missed = abs(width * (before * a.slope + (1 - before) * b.slope) - change)
        bend = width * float((a.rates - b.rates).abs().sum())
        if splits == MOST_SPLITS or (missed <= allowed + noise and bend <= BEND * size):
            return width * torch.lerp(b.rates, a.rates, before)
        middle = point((a.t + b.t) / 2 if b.t > STEPS[0] else math.sqrt(a.t * b.t))
        return step(a, middle, allowed / 2, splits + 1) + step(middle, b, allowed / 2, splits + 1)

    with torch.no_grad():
        base = margin_of(torch.zeros_like(values)).item()
    points = [point(t) for t in STEPS]
    total, noise = abs(points[-1].margin - base), ROUNDING * max(abs(points[-1].margin), abs(base))
    size = max(total, float(points[-1].rates.abs().sum()))
    allowed = TOLERANCE * total / len(STEPS)
    while (first := points[0]).t > EARLIEST and abs(
        first.margin - base - first.t * first.slope
    ) > allowed + noise:
        points.insert(0, point(first.t / 1000))
    return sum((step(a, b, allowed, 0) for a, b in pairwise(points)), first.t * first.rates), base

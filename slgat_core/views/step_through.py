"""Where does a prediction come from? The model's diagram, and one node's forward pass through it."""

from collections.abc import Mapping

from slgat_core.analysis.nodes import facts
from slgat_core.errors import InputError
from slgat_core.figures import stage as figures
from slgat_core.figures.diagram import diagram as diagram_html
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views import what_if
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import At, Question, View
from slgat_core.walkthrough.pencil import PENCIL, PENCIL_NODE
from slgat_core.walkthrough.plans import plan_of
from slgat_core.walkthrough.stages import work_out
from slgat_core.walkthrough.step import NumberTable

__all__ = ["PENCIL", "PENCIL_NODE", "diagram", "outline", "question", "stage_named", "step", "tables"]

# A link keeps its meaning from one model to another, although their blocks differ.
SAME_STAGE = {
    "mean": "prediction",
    "softmax": "weights",
    "weights": "softmax",
    "gcn-project": "gcn",
    "gcn-weights": "gcn",
}


def outline(spec: RunSpec) -> View:
    """The diagram of the model of `spec`, with no numbers. It needs no trained run, and no torch."""
    return View(figures.styled(diagram_html(plan_of(spec))))


@register("diagram", needs=[CHECKPOINTS])
def diagram(run: Run, node: int, layer: int = 1, at: At = None) -> View:
    """The diagram of the model of `run`, with the values of `node` in `layer` at iteration `at`."""
    worked = work_out(run, run.checkpoint_at(at), node, layer=layer - 1)
    html = diagram_html(worked.plan, run.dataset.graph, worked.results, worked.layers)
    return View(figures.styled(html), _about(run, node, at), [_HOW_TO_READ])


@register("step", needs=[CHECKPOINTS])
def step(
    run: Run,
    node: int,
    stage: str = "features",
    layer: int = 1,
    at: At = None,
    follow: Mapping[str, int] = {},
) -> View:
    """The diagram with one block open: its equations with the node's numbers, beside the node's neighbours.

    Args:
        run: Any network's run.
        node: The centre, i.
        stage: The block's name, such as "soft-label" or "score".
        layer: Its layer, from 1.
        at: The iteration.
        follow: Which "class", "entry" or "head" to work out, from 1. By default, one that matters.
    """
    worked = work_out(run, run.checkpoint_at(at), node, stage, layer - 1, _from_zero(follow))
    if (block := worked.plan.get(stage)) is None:
        names = ", ".join(block.name for block in worked.plan.blocks if not block.absent)
        raise InputError(f"{run.spec.title} has no stage {stage!r}. Choose from {names}.")
    return View(figures.stage(run.dataset.graph, worked, block), _about(run, node, at), [_HOW_TO_READ])


def tables(
    run: Run, node: int, stage: str, layer: int = 1, at: At = None, follow: Mapping[str, int] = {}
) -> list[NumberTable]:
    """All the numbers of the stage that `step` shows for the same arguments."""
    worked = work_out(run, run.checkpoint_at(at), node, stage, layer - 1, _from_zero(follow))
    return [table for working in worked.step.workings for table in working.tables] if worked.step else []


def stage_named(spec: RunSpec, name: str) -> str:
    """The stage of the model of `spec` that a link's `name` opens: that one, its like, or else the first."""
    plan = plan_of(spec)
    return next(one for one in (name, SAME_STAGE.get(name, ""), "features") if plan.get(one))


def question(run: Run, node: int, stage: str, at: At = None) -> Question | None:
    """The question to ask at `stage`: after its words have been taught, and before its answer is shown."""
    if not plan_of(run.spec).has(stage):
        return None
    if stage in ("soft-label", "label-convolution"):
        return what_if.question(run, "label", node, at)
    if stage in ("prediction", "pseudo-label") and plan_of(run.spec).has("score"):
        return what_if.question(run, "uniform", node, at)
    return None


_HOW_TO_READ = (
    "The strip in each block holds this node’s values: a small bar for each number or each edge, or the "
    "classes’ probabilities in their colours. Numbers are rounded."
)


def _about(run: Run, node: int, at: At) -> str:
    checkpoint = run.checkpoint_at(at)
    name, *more = facts(run.dataset, run.predictions(checkpoint), node)
    return f"{name} at iteration {checkpoint}: {'; '.join(more)}."


def _from_zero(follow: Mapping[str, int]) -> dict[str, int]:
    return {kind: k - 1 for kind, k in follow.items()}

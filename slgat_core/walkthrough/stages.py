"""Works out a node's stages. This is the one function that runs the model, so a worker can do it."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass

from slgat_core.runs.background import background
from slgat_core.runs.record import Run
from slgat_core.walkthrough.notation import Quantity
from slgat_core.walkthrough.plans import Block, Plan, plan_of
from slgat_core.walkthrough.step import Step


@dataclass(frozen=True)
class WorkedOut:
    plan: Plan
    results: dict[str, Quantity]  # what each block passes on, by its name
    layers: dict[str, int]  # the layer of each result, from 0
    step: Step | None  # the stage that was asked for, if the run has it
    drawn: list[int]  # the centre, then the neighbours that have letters


@background(small_in_place=True)
def work_out(
    run: Run, checkpoint: int, node: int, stage: str = "", layer: int = 0, followed: Mapping[str, int] = {}
) -> WorkedOut:
    """The result of every block for one node, and one stage in full.

    Args:
        run: A run with checkpoints.
        checkpoint: The iteration whose weights are used.
        node: The centre, i.
        stage: The name of the block to give in full.
        layer: Its layer, from 0. The branch before it shows its last layer, and the one after it its first.
        followed: The "class", "entry" or "head" to work out, from 0. By default, one that matters.
    """
    from slgat_core.analysis.traces import trace  # these bring in torch
    from slgat_core.walkthrough import shared
    from slgat_core.walkthrough.walk import AnyWalk

    own = importlib.import_module(f"{__package__}.{run.spec.entry.stages or 'any_model'}".replace("-", "_"))
    functions = shared.STAGES | own.STAGES
    walk = AnyWalk(run, checkpoint, node, trace(run, checkpoint), {**followed, "layer": layer})
    plan = plan_of(run.spec)
    if not walk.trace.edge_weights:
        plan = plan.without(f"{run.spec.entry.title} reports no attention weights.", "softmax")

    opened = plan.get(stage or "score") or plan.blocks[0]

    def layer_of(block: Block) -> int:
        if not block.loop:
            return 0
        if block.loop == opened.loop:
            return min(layer, plan.layers - 1)
        return plan.layers - 1 if plan.blocks.index(block) < plan.blocks.index(opened) else 0

    layers = {block.name: layer_of(block) for block in plan.blocks if not block.absent}
    steps: dict[str, Step] = {name: functions[name](walk, its_layer) for name, its_layer in layers.items()}
    results = {name: step.result for name, step in steps.items()}
    return WorkedOut(plan, results, layers, steps.get(stage), walk.around[: len(walk.drawn)].tolist())

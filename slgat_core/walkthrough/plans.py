"""The blocks of each model, and the wires between them. Imports no torch.

All models share one grid, so that their diagrams can be compared. A point is (column, row): row 0 is the
GCN branch, row 2 is the attention branch, and the soft label passes between them.
"""

from dataclasses import dataclass, replace
from typing import Literal

from slgat_core.runs.spec import RunSpec

Point = tuple[float, float]
Tone = Literal["plain", "gcn", "attention", "label", "target"]


@dataclass(frozen=True)
class Block:
    """One stage of the forward pass."""

    name: str  # in a link, `view=`
    title: str
    about: str  # a few words under the title
    at: Point
    tone: Tone = "plain"
    holds: Literal["numbers", "classes", "scores", "weights"] = "numbers"  # what its result is
    loop: str | None = None  # the blocks of one loop are passed together, once for each layer
    absent: str = ""  # why this run does not have it


@dataclass(frozen=True)
class Wire:
    source: str
    target: str
    corners: tuple[Point, ...] = ()
    ends_at: Point | None = None  # by default, the middle of the target


@dataclass(frozen=True)
class Plan:
    blocks: tuple[Block, ...]  # in the order in which the model computes them
    wires: tuple[Wire, ...]
    branches: dict[int, str]  # their titles, by row
    layers: int = 1

    def get(self, name: str) -> Block | None:
        """The block with this `name`, if the diagram has one."""
        return next((block for block in self.blocks if block.name == name), None)

    def has(self, name: str) -> bool:
        """Whether the run computes the block with this `name`."""
        return bool((block := self.get(name)) and not block.absent)

    def without(self, why: str, *names: str) -> "Plan":
        """This plan with the blocks `names` marked absent, for the reason `why`."""
        blocks = (replace(one, absent=one.absent or why) if one.name in names else one for one in self.blocks)
        return replace(self, blocks=tuple(blocks))

    @property
    def route(self) -> list[tuple[str, int]]:
        """Each block's name and layer (from 0), in the order in which the model computes them."""
        loops: dict[str, list[Block]] = {}
        for block in self.blocks:
            loops.setdefault(block.loop or block.name, []).append(block)
        return [
            (block.name, layer)
            for blocks in loops.values()
            for layer in range(self.layers if blocks[0].loop else 1)
            for block in blocks
            if not block.absent
        ]


FEATURES = Block("features", "Features", "the input", (0, 1))
GCN = Block("gcn", "GCN", "fixed edge weights", (1, 0), "gcn", loop="gcn")
SOFT_LABEL = Block("soft-label", "Soft label", "a first guess", (1, 1), "label", "classes")
LABELS = Block("label-convolution", "Labels nearby", "label convolution", (2, 1), "label", loop="attention")
PROJECT = Block("project", "Project", "× a learned matrix", (1, 2), "attention", loop="attention")
SCORE = Block("score", "Score", "one for each edge", (2, 2), "attention", "scores", "attention")
WEIGHTS = Block("softmax", "Weights", "whom it listens to", (3, 2), "attention", "weights", "attention")
SUM = Block("weighted-sum", "Weighted sum", "of the neighbours", (4, 2), "attention", loop="attention")
PREDICTION = Block("prediction", "Prediction", "the answer", (5, 1), holds="classes")
PSEUDO_LABEL = Block("pseudo-label", "Pseudo-label", "the answer, sharper", (6, 1), "target", "classes")

_LABELLING = ("soft-label", "label-convolution")
_ATTENTION = ("project", "score", "softmax", "weighted-sum")
_SELF_TRAINING = (
    Wire("prediction", "pseudo-label"),
    Wire("pseudo-label", "prediction", ((6, 0.2), (5.2, 0.2)), (5.2, 1)),
)
_BOTH_BRANCHES = (
    Wire("gcn", "prediction", ((4.8, 0),), (4.8, 1)),
    Wire("soft-label", "label-convolution"),
    Wire("label-convolution", "score"),
    Wire("features", "project", ((0, 2),)),
    Wire("project", "score"),
    Wire("score", "softmax"),
    Wire("softmax", "weighted-sum"),
    Wire("weighted-sum", "prediction", ((4.8, 2),), (4.8, 1)),
    *_SELF_TRAINING,
)
_SLGAT = Plan(
    (FEATURES, GCN, SOFT_LABEL, LABELS, PROJECT, SCORE, WEIGHTS, SUM, PREDICTION, PSEUDO_LABEL),
    (Wire("features", "gcn", ((0, 0),)), Wire("gcn", "soft-label"), *_BOTH_BRANCHES),
    {0: "GCN branch", 2: "Attention branch"},
)
# Alone, a GCN has room for its three steps, each above the step of attention that takes its place.
_GCN = Plan(
    (
        FEATURES,
        replace(PROJECT, name="gcn-project", at=(1, 0), tone="gcn", loop="gcn"),
        Block("gcn-weights", "Weights", "fixed by degrees", (3, 0), "gcn", "weights", "gcn"),
        replace(SUM, name="gcn", at=(4, 0), tone="gcn", loop="gcn"),
        *_SLGAT.blocks[2:],
    ),
    (
        Wire("features", "gcn-project", ((0, 0),)),
        Wire("gcn-project", "gcn-weights"),
        Wire("gcn-weights", "gcn"),
        *_BOTH_BRANCHES,
    ),
    {0: "GCN", 2: "Attention branch"},
)
_SLGAT_PLUS = Plan(
    (
        FEATURES,
        Block("mlp", "Node alone", "uses no edges", (1, 0), "gcn"),
        SOFT_LABEL,
        replace(SCORE, loop=None),
        replace(WEIGHTS, name="weights", loop=None),
        Block("propagation", "Propagation", "along the edges", (4, 2), "attention"),
        Block("votes", "Votes", "class by class", (3, 1), "label"),
        PREDICTION,
        PSEUDO_LABEL,
    ),
    (
        Wire("features", "mlp", ((0, 0),)),
        Wire("mlp", "soft-label"),
        Wire("mlp", "propagation", ((4, 0),)),
        Wire("soft-label", "score", ((2, 1),)),
        Wire("score", "weights"),
        Wire("weights", "propagation"),
        Wire("soft-label", "votes"),
        Wire("votes", "prediction"),
        Wire("propagation", "prediction", ((4.8, 2),), (4.8, 1)),
        *_SELF_TRAINING,
    ),
    {0: "Own features", 2: "Attention"},
)
_ANY_MODEL = Plan(
    (
        FEATURES,
        replace(WEIGHTS, loop=None),
        Block("layers", "Its layers", "the embedding", (3, 1)),
        PREDICTION,
        PSEUDO_LABEL,
    ),
    (Wire("features", "layers"), Wire("softmax", "layers"), Wire("layers", "prediction"), *_SELF_TRAINING),
    {},
)


def plan_of(spec: RunSpec) -> Plan:
    """The diagram of the model of `spec`. What SLGAT has and this run lacks is there too, marked absent."""
    title, weighting = spec.entry.title, spec.weighting
    match spec.entry.stages:
        case "slgat" if spec.attention == "none":
            plan = _SLGAT.without("This run has no attention branch.", *_LABELLING, *_ATTENTION)
        case "slgat":
            plan = _SLGAT
        case "gcn":
            why = f"{title} has no attention: the graph fixes its edge weights. GAT and SLGAT learn them."
            plan = _GCN.without(why, *_ATTENTION)
        case "gat":
            plan = replace(_SLGAT, branches={0: "GCN branch", 2: title})
            plan = plan.without(f"{title} has one branch. SLGAT adds a GCN, to make soft labels.", "gcn")
        case "slgat-plus" if not spec.compatibility:
            plan = _SLGAT_PLUS.without("This run learns no class-by-class matrix.", "votes")
        case "slgat-plus":
            plan = _SLGAT_PLUS
        case _:
            plan = _ANY_MODEL if weighting else _ANY_MODEL.without(f"{title} has no attention.", "softmax")
    if not (weighting and weighting.uses_labels) and not plan.has("votes"):
        plan = plan.without("This run uses no soft labels. In SLGAT, they steer attention.", *_LABELLING)
    if not spec.self_training:
        plan = plan.without("This run has no self-training, so it makes no pseudo-labels.", "pseudo-label")
    return replace(plan, layers=spec.layers)

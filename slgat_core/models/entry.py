"""How a model describes itself. Code outside `models/` asks an entry what the model can do, never its name.

Nothing here imports torch, so a page can ask before any model is loaded.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

PAPERS_TEACHER = "slgat_core.training.teacher:Teacher"


@dataclass(frozen=True)
class Weighting:
    """One way to weigh a node's neighbours. The centre is i and the neighbour is j."""

    title: str  # "label-guided"
    words: str  # what the weights are made from, to follow "The weights come from ..."
    formula: str = ""  # the score in plain symbols; for fixed weights, the weight itself
    latex: str = ""  # the same in LaTeX
    new_part: str = ""  # the part of the formula that is new, beside the simpler score before it
    change: str = ""  # that step, in a few words
    learned: bool = True  # False if the graph alone fixes the weights
    uses_labels: bool = False  # the soft labels go into the score
    static: bool = False  # by its form, every centre ranks the same neighbours in the same order
    additive: bool = False  # a function of u_i + v_j, whose two terms are in SLGAT's trace


@dataclass(frozen=True)
class ModelEntry:
    """What a model is called, how it is trained, and what can be asked of it."""

    title: str
    about: str
    source: str  # where its code is, as module:name; imported only when it is run
    # Whose it is: the SLGAT paper's, another paper's, this project's, or a user's.
    origin: Literal["paper", "published", "project", "user"] = "published"
    colour: str | None = None  # None takes a spare colour
    order: int = 9  # side by side, lower numbers come first

    is_stock: bool = False  # a plain PyG module, which `pyg.py` adapts
    settings: tuple[str, ...] = ()  # the fields of `Settings` that it has
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where they differ from `Settings`
    by_graph: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    teacher: str = PAPERS_TEACHER  # the class that makes its pseudo-labels
    arithmetic: int = 0  # raise this when its numbers change, but other models' do not

    # By the value of the setting `attention`, which is None if it has no such setting.
    # A model that puts no weights on edges has none.
    weightings: Mapping[str | None, Weighting] = field(default_factory=dict)
    takes_own_score: bool = False  # a user's score can be its `attention`
    soft_labels_from: str = ""  # to follow "The soft label comes from ..."; empty if it has none
    embeds_neighbours: bool = True  # False if the embedding is made from a node's own features alone
    holds_attention: bool = False  # its gradients treat the attention weights as constants
    stages: str | None = None  # which list of stages steps through its forward pass
    # The changes to one forward pass that it honours: "soft-labels", "label-off", and kinds of attention.
    # Every network honours a change to the graph or to the features.
    what_ifs: tuple[str, ...] = ()

    @property
    def is_network(self) -> bool:
        """A network is trained step by step and has checkpoints. A baseline has a result only."""
        return "epochs" in self.settings

    @property
    def has_soft_labels(self) -> bool:
        return bool(self.soft_labels_from)

    @property
    def attentions(self) -> tuple[str, ...]:
        """The values that the setting `attention` may take."""
        return tuple(kind for kind in self.weightings if kind)

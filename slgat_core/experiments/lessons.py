"""The runs that belong together on the teaching pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from slgat_core.data import catalogue
from slgat_core.data.dataset import MAX_SEED
from slgat_core.models.settings import Attention
from slgat_core.runs.spec import RunSpec

SEEDS = 5  # behind each accuracy of the ladder and of the lecture


def usual_models(spec: RunSpec) -> list[RunSpec]:
    """A run, then those that it is shown beside. On one's own graph, an MLP shows if edges helped."""
    models = ["slgat", "gcn", "gat"] + ([] if spec.graph in catalogue.GRAPHS else ["slgat-plus", "mlp"])
    others = [spec.changed(model=model, device="cpu" if model == "mlp" else spec.device) for model in models]
    return [spec, *(other for other in others if other.model != spec.model)]


def as_in_the_paper(spec: RunSpec) -> RunSpec:
    """SLGAT with the paper's score, on the data and seed of `spec`."""
    return spec.changed(model="slgat").changed(attention="label-guided")


def rungs(spec: RunSpec) -> list[RunSpec]:
    """The ladder on the data and seed of `spec`: the paper's model, then those that it is compared with."""
    slgat = as_in_the_paper(spec)
    return [
        slgat,
        *(spec.changed(model=model) for model in ("gcn", "gat")),
        *(slgat.changed(attention=kind) for kind in ("features-only", "dynamic")),
        spec.changed(model="gatv2"),  # last, since importing PyG takes a while
    ]


def over_seeds(spec: RunSpec) -> list[RunSpec]:
    """`spec`, then the same with each of the next few seeds."""
    return [spec.model_copy(update={"seed": (spec.seed + k) % (MAX_SEED + 1)}) for k in range(SEEDS)]


def ablations(spec: RunSpec) -> list[RunSpec]:
    """SLGAT with each kind of attention, and once without self-training."""
    slgat = as_in_the_paper(spec).changed(self_training=True)
    return [
        *(slgat.changed(attention=kind) for kind in get_args(Attention)),
        slgat.changed(self_training=False),
    ]


FIRST_LESSON = rungs(RunSpec.of("label-lesson"))


@dataclass(frozen=True)
class Preset:
    """A graph on which one effect shows. The effect is the difference between `spec` and its `yardstick`."""

    title: str
    about: str
    spec: RunSpec
    without: Mapping[str, Any]  # the change that takes the ingredient away

    @property
    def yardstick(self) -> RunSpec:
        return self.spec.changed(**self.without)

    @property
    def specs(self) -> list[RunSpec]:
        return [self.spec, self.yardstick, *usual_models(self.spec)[1:]]


_UNIFORM, _NO_SELF_TRAINING = {"attention": "uniform"}, {"self_training": False}
PRESETS = {
    "attention-helps": Preset(
        "Attention helps",
        "Distractors link to anyone, and their marker words give them away.",
        RunSpec.of("attention-lesson"),
        _UNIFORM,
    ),
    "self-training-helps": Preset(
        "Self-training helps",
        "There are five labels a class, and many more unlabelled documents to learn the words from.",
        RunSpec.of("self-training-lesson"),
        _NO_SELF_TRAINING,
    ),
    "attention-does-nothing": Preset(
        "Attention does nothing",
        "With no distractors, nothing marks a neighbour as a bad one.",
        RunSpec.of("attention-lesson", distractors=0),
        _UNIFORM,
    ),
    "self-training-collapses": Preset(
        "Self-training collapses",
        "Most links join different classes, so sharpened averages of neighbours drift into a few classes.",
        RunSpec.of("self-training-lesson", signal=0.4, links=3, homophily=0.4, labels_per_class=20),
        _NO_SELF_TRAINING,
    ),
}

"""Everything that the lecture in docs/teaching.md shows, so that it can be trained before class."""

from slgat_core.experiments.ablation import Ablation
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.design import Design, plan
from slgat_core.experiments.lessons import FIRST_LESSON, PRESETS
from slgat_core.walkthrough.pencil import PENCIL

SEEDS = 5
RUNS = [
    *FIRST_LESSON,
    *dict.fromkeys(spec for preset in PRESETS.values() for spec in preset.specs),
    PENCIL,
    PRESETS["self-training-helps"].spec.changed(model="slgat-plus"),
]
_design = Design(FIRST_LESSON[0].graph, SEEDS)
COMPARISONS = plan([*Comparison(_design).arms, *Ablation(_design).arms])

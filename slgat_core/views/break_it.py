"""Change a graph, and see whether one part of the method still helps on it."""

from dataclasses import replace

from slgat_core.experiments.lessons import PRESETS, Preset
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views.pseudo_labels import verdict
from slgat_core.views.training import versus


def experiment(spec: RunSpec, started_from: str = "") -> Preset:
    """What is tested on the data of `spec`. A changed graph keeps the question of `started_from`."""
    on_this_graph = [preset for preset in PRESETS.values() if preset.spec.graph == spec.graph]
    on_this_graph.sort(key=lambda preset: (preset.spec != spec, preset is not PRESETS.get(started_from)))
    for preset in on_this_graph:
        if preset.spec == spec:
            return preset
        if preset.spec.model == spec.model and spec.changed(**preset.without) != spec:
            return replace(preset, about="", spec=spec)
    return Preset("", "", spec, {"self_training": False})


def needs_yardstick(tested: Preset) -> bool:
    """Whether `tested` needs a second run. Self-training is judged against the run's own pre-training."""
    return "self_training" not in tested.without


def result(tested: Preset, run: Run, yardstick: Run | None) -> str:
    """The answer to `tested` from its finished `run` and its `yardstick`; empty until that has finished."""
    if not needs_yardstick(tested):
        return verdict(run)
    return versus(run, yardstick) if yardstick and yardstick.summary else ""

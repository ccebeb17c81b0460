"""What is to be run. An arm is one model with its settings, repeated over the shared splits and seeds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from slgat_core.analysis.statistics import Repeat
from slgat_core.data.catalogue import GRAPHS
from slgat_core.data.dataset import MAX_SEED
from slgat_core.errors import InputError
from slgat_core.models.settings import Settings
from slgat_core.runs.spec import RunSpec, entry_of, model_name, setting_name, settings_of
from slgat_core.runs.store import Store

MOST_REPEATS = 10_000
USUAL_SEEDS = 10
_TITLED = ("attention", "self_training")
_PSEUDO_LABEL_SETTINGS = ("targets", "tau", "lam", "lam_schedule")


@dataclass(frozen=True)
class Arm:
    name: str  # as it is typed: slgat, or slgat:attention=uniform
    title: str
    base: RunSpec
    repeats: tuple[Repeat, ...]

    @property
    def is_network(self) -> bool:
        """A baseline has no iterations and no checkpoints."""
        return self.base.entry.is_network

    def run_title(self, repeat: Repeat) -> str:
        """Names one `repeat` of this arm, such as "GCN (seed 2, split 0)"."""
        several = self.repeats[0].split != self.repeats[-1].split
        return f"{self.title} (seed {repeat.seed}{f', split {repeat.split}' * several})"

    def spec(self, repeat: Repeat) -> RunSpec:
        """The spec of this arm's run on the split and seed of `repeat`."""
        return self.base.model_copy(update={"split_seed": repeat.split, "seed": repeat.seed})


@dataclass(frozen=True)
class Design:
    """What the arms share. Without `splits` there is one split, the graph's default. With it there are so
    many random ones, or published ones if the setting `split` says so."""

    graph: str
    seeds: int = USUAL_SEEDS
    splits: int | None = None
    first_seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)  # each goes to the models that use it
    graph_title: str = ""  # of a user's graph

    @classmethod
    def of(
        cls,
        store: Store,
        graph: str,
        seeds: int | None = None,
        splits: int | None = None,
        first_seed: int = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> "Design":
        """A design with the defaults of a `graph` in `store`, under the name that its owner last gave it.

        A graph that came with several splits is compared on those, unless `settings` ask for another split:
        on all of them with one seed each, unless `splits` or `seeds` is given.
        """
        settings = dict(settings or {})
        count = published_split_count(store, graph)
        if count and settings.get("split", "published") == "published" and "split_seed" not in settings:
            if splits is not None and splits > count:
                raise InputError(
                    f"This graph has only {count} published splits. Ask for fewer, or for random splits."
                )
            settings["split"] = "published"
            splits, seeds = count if splits is None else splits, 1 if seeds is None else seeds
        seeds = USUAL_SEEDS if seeds is None else seeds
        return cls(graph, seeds, splits, first_seed, settings, store.graphs.own().get(graph, ""))

    def __post_init__(self) -> None:
        if self.seeds < 1 or (self.splits is not None and self.splits < 1):
            raise InputError("The numbers of seeds and of splits must be at least 1.")
        if self.seeds * (self.splits or 1) > MOST_REPEATS:
            raise InputError(f"Seeds × splits may be {MOST_REPEATS:,} at most.")
        if not 0 <= self.first_seed <= MAX_SEED + 1 - self.seeds:
            raise InputError(f"Seeds must lie between 0 and {MAX_SEED}.")
        chosen_here = {"graph", "model", "seed", *(("split_seed",) if self.splits else ())}
        if clash := sorted(chosen_here.intersection(self.settings)):
            raise InputError(f"The comparison itself chooses {clash[0]}, so that cannot be set.")
        if self.splits and self.settings.get("split") == "standard":
            raise InputError("A number of splits asks for random ones. There is only one standard split.")

    def with_settings(self, **settings: Any) -> "Design":
        """This design, with more shared `settings`."""
        return replace(self, settings={**self.settings, **settings})

    def arm(self, variant: str) -> Arm:
        """`variant` is a model, then any settings of its own: `slgat:attention=uniform:tau=0.5`."""
        model, own = parse_variant(variant)
        shared = {**({"split": "random"} if self.splits else {}), **self.settings}
        fields = {**shared, **self._unused_by(variant), **own}
        base = RunSpec.of(self.graph, model=model, **fields)
        # Shared settings are given once, under the table. Those that make an ablation go in the title too.
        named = RunSpec.of(self.graph, model=model, **{name: fields.get(name) for name in (*_TITLED, *own)})
        # A variant that sets a shared setting back to its default must say so in its title.
        unsaid = (own.keys() & shared.keys()) - {*_TITLED, *named.choices()}
        title = ", ".join(
            [title_of(named), *(f"{setting_name(name)} {own[name]}" for name in sorted(unsaid))]
        )
        splits = range(self.splits) if self.splits else [base.split_seed]
        seeds = range(self.first_seed, self.first_seed + self.seeds)
        return Arm(variant, title, base, tuple(Repeat(split, seed) for seed in seeds for split in splits))

    def arms(self, variants: Sequence[str]) -> list[Arm]:
        """An arm for each of `variants`. A shared setting that none of them uses is refused."""
        variants = [variant_name(variant) for variant in variants if variant.strip()]
        if not variants:
            raise InputError("Name at least one model.")
        arms = [self.arm(variant) for variant in dict.fromkeys(variants)]
        for name in self.settings:
            if not any(self.uses(variant, name) for variant in variants):
                raise InputError(f"None of {', '.join(variants)} uses the setting {name}.")
        return arms

    def uses(self, variant: str, setting: str) -> bool:
        """Whether `setting` changes anything in the runs of `variant`."""
        return setting not in self._unused_by(variant)

    def _unused_by(self, variant: str) -> dict[str, None]:
        """Leaving these out keeps a run's id, so that a yardstick such as GCN is trained only once."""
        model, own = parse_variant(variant)
        unused = set(Settings.model_fields) - set(settings_of(model))
        if not entry_of(model).is_network and self.settings.get("device") == "cuda":
            unused.add("device")  # baselines run on the CPU
        if "self_training" not in unused:
            asked = {**self.settings, **own}.get("self_training")
            plain = RunSpec.of(self.graph, model=model, self_training=asked)
            unused.update(() if plain.self_training else _PSEUDO_LABEL_SETTINGS)
            unused.update(() if plain.iterations else ("iterations",))
        return dict.fromkeys(unused)


def published_split_count(store: Store, graph: str) -> int:
    """How many splits a `graph` in `store` came with, if it came with several; else 0."""
    return 0 if graph in GRAPHS else len(store.dataset(RunSpec.of(graph)).graph.published_splits)


def variant_name(typed: str) -> str:
    """A variant as it was `typed`, in small letters. A user's model or score keeps its capitals."""
    return re.sub("[^:=]+", lambda part: model_name(part[0]), typed.strip())


def parse_variant(variant: str) -> tuple[str, dict[str, str]]:
    """The model and the settings in a `variant` such as `slgat:tau=0.5`."""
    model, *items = variant.split(":")
    own = {name.replace("-", "_"): value for name, _, value in (item.partition("=") for item in items)}
    for name, value in own.items():
        if name not in Settings.model_fields or not value:
            raise InputError(
                f"In {variant!r}, each part after the model must be one of its settings, "
                "as in slgat:attention=uniform."
            )
    return model, own


def title_of(spec: RunSpec) -> str:
    """The title of `spec`. This project's own model is marked, so that nobody takes it for the paper's."""
    model, comma, differences = spec.title.partition(", ")
    return f"{model} (this project's){comma}{differences}" if spec.entry.origin == "project" else spec.title


def plan(arms: Iterable[Arm]) -> list[RunSpec]:
    """Every run of `arms` once, seed by seed, so that a plan that is cut short still has whole pairs."""
    specs = dict.fromkeys(arm.spec(repeat) for arm in arms for repeat in arm.repeats)
    return sorted(specs, key=lambda spec: (spec.seed, spec.split_seed))

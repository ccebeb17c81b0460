"""A run is a value: the same spec in a link, on the command line and in Python."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, Self, get_args

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from slgat_core import files
from slgat_core.baselines.catalogue import BASELINES
from slgat_core.data.catalogue import GRAPHS
from slgat_core.data.dataset import MAX_SEED, Dataset, DataSpec, Task, is_dense
from slgat_core.errors import InputError
from slgat_core.models import plugins
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.entry import PAPERS_TEACHER, ModelEntry, Weighting
from slgat_core.models.settings import Settings

# A change that makes a spec give other numbers must give it another id. Raise the narrowest number that
# covers the change, since other runs then keep their ids: one of these, or a model entry's `arithmetic`.
ARITHMETIC = 1
DENSE_ARITHMETIC = 1  # for graphs with dense features
AFTER_PRE_TRAINING = ("self_training", "targets", "tau", "lam", "lam_schedule")
SEARCHABLE = ("learning_rate", "weight_decay")
# What `search.py` tries beside the paper's settings.
SEARCH = tuple({"learning_rate": 0.05, "weight_decay": decay} for decay in (5e-4, 5e-5, 5e-6))
METHODS: dict[str, ModelEntry] = {**NETWORKS, **BASELINES}
_as_bool = TypeAdapter(bool).validate_python  # a link gives text


def entry_of(model: str) -> ModelEntry:
    """The entry of a network, a baseline or a user's model, by its name."""
    if plugins.is_name(model):
        return plugins.model_entry(model)
    if model not in METHODS:
        raise InputError(f"There is no model {model!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[model]


def model_name(typed: str) -> str:
    """A model's name as a spec has it. A built-in name may be typed in capitals; a user's keeps its own."""
    return typed if plugins.is_name(typed) else typed.lower()


def offered_networks() -> dict[str, ModelEntry]:
    """The networks that can be trained in this process, by name: the built-in ones, then the user's."""
    return {name: entry_of(name) for name in (*NETWORKS, *plugins.loaded("model"))}


def settings_of(model: str) -> tuple[str, ...]:
    """The fields of `Settings` that a model has. Most baselines have none: they keep their papers'."""
    return entry_of(model).settings


class RunSpec(Settings, DataSpec):
    """Settings that are left out take the model's defaults for the graph."""

    model: str = "slgat"
    seed: int = Field(0, ge=0, le=MAX_SEED, description="Seed of the weights and of dropout")
    device: Literal["cpu", "cuda"] = "cpu"
    search: bool = Field(
        False,
        description="Try a few learning rates and L2 penalties on the validation nodes, unless they are set",
    )
    balance: Literal["auto", "on", "off"] = Field(
        "auto", description="Give every class the same weight; auto: where one has over 85% of the labels"
    )

    @classmethod
    def of(cls, graph: str, /, **fields: Any) -> Self:
        """Like the constructor, but a None is left out and a mistake is one readable InputError."""
        if "graph" in fields:
            raise InputError("The graph is given first, and is not a setting.")
        try:
            return cls(graph=graph, **{name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            raise InputError.of(error, setting_name) from None

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        model = model_name(str(given.get("model", "slgat")))
        graph = str(given.get("graph")).lower()
        entry = entry_of(model)
        for name, field in Settings.model_fields.items():
            if name not in entry.settings and given.get(name, field.default) != field.default:
                raise ValueError(f"{entry.title} has no setting {setting_name(name)}.")
        of_graph = getattr(GRAPHS.get(graph), "settings", {})
        defaults = {
            **entry.defaults,
            **{name: value for name, value in of_graph.items() if name in entry.settings},
            **entry.by_graph.get(graph, {}),
        }
        # Where the paper has no second phase, there is one only if self-training is asked for.
        if defaults.get("self_training") is False and not _as_bool(given.get("self_training", False)):
            defaults["iterations"] = 0
        defaults["search"] = graph not in GRAPHS
        if _as_bool(given.get("search", defaults["search"])):
            defaults |= {name: None for name in SEARCHABLE if name in entry.settings}
        given = {name: value for name, value in given.items() if value is not None or name not in SEARCHABLE}
        if isinstance(given.get("balance"), bool) or given.get("balance") in ("true", "false"):
            given["balance"] = "on" if _as_bool(given["balance"]) else "off"
        return {**defaults, **given, "model": model, "graph": graph}

    @model_validator(mode="after")
    def _fits_the_model(self) -> Self:
        entry = self.entry
        if self.device != "cpu" and not entry.is_network:
            raise ValueError(f"{entry.title} runs on the CPU only.")
        if entry.attentions and self.attention not in entry.attentions:
            raise ValueError(
                f"{entry.title}'s attention is {' or '.join(entry.attentions)}, not {self.attention}."
            )
        return self

    @property
    def entry(self) -> ModelEntry:
        """What the model is called, and what it can do."""
        entry = entry_of(self.model)
        if entry.takes_own_score and plugins.is_name(self.attention):
            return plugins.score_entry(entry, str(self.attention))
        return entry

    @property
    def own_code(self) -> tuple[str, ...]:
        """The names of the user's model or score in this spec. Empty if all of it is built in."""
        return tuple(str(name) for name in (self.model, self.attention) if plugins.is_name(name))

    @property
    def has_code(self) -> bool:
        """Whether this process can run the model. Without the user's code, only what was kept is drawn."""
        return all(map(plugins.has, self.own_code))

    def require_code(self) -> None:
        """Raises a MissingCodeError, which says what to do, unless `has_code`."""
        for name in self.own_code:
            plugins.require(name)

    @property
    def keeps_traces(self) -> bool:
        """Whether checkpoints also hold what the forward pass gave, so that drawing needs no model."""
        return self.entry.is_stock or bool(self.own_code)

    @property
    def weighting(self) -> Weighting | None:
        """How this run weighs neighbours. None if it puts no weights on edges."""
        return self.entry.weightings.get(self.attention)

    @property
    def model_settings(self) -> dict[str, Any]:
        """The settings that its model has, by name."""
        return {name: getattr(self, name) for name in self.entry.settings}

    @property
    def searched(self) -> tuple[str, ...]:
        """The settings that are left to the search."""
        return tuple(name for name in SEARCHABLE if getattr(self, name) is None)

    def usual_values(self) -> dict[str, float]:
        """What each searched setting would be with no search."""
        return {name: getattr(_plain(self.graph, self.model, False), name) for name in self.searched}

    def is_balanced(self, dataset: Dataset) -> bool:
        """Whether every class of `dataset` gets the same weight. Baselines but the MLP are never balanced."""
        wanted = dataset.is_imbalanced if self.balance == "auto" else self.balance == "on"
        return wanted and bool(self.entry.settings)

    def task(self, dataset: Dataset) -> Task:
        """What this spec's model may see of `dataset`."""
        return replace(dataset.task(self.graph), balanced=self.is_balanced(dataset))

    def options_for(self, field: str) -> tuple[str | bool, ...]:
        """The values that a field may take in this spec. Empty if the field is a number."""
        if field == "attention":
            own = plugins.loaded("score") if self.entry.takes_own_score else []
            return tuple(dict.fromkeys([*self.entry.attentions, *own]))
        annotation = RunSpec.model_fields[field].annotation
        if annotation is bool:
            return True, False
        literals = [annotation, *get_args(annotation)]  # it may be `Literal[...] | None`
        return tuple(value for literal in literals for value in get_args(literal) if isinstance(value, str))

    @property
    def data(self) -> DataSpec:
        return DataSpec(**self.model_dump(include=set(DataSpec.model_fields)))

    def choices(self) -> dict[str, Any]:
        """What differs from the defaults: all that a link or a command has to say."""
        return dict(_choices(self))

    def changed(self, **changes: Any) -> Self:
        """Another model starts from its own defaults, on the same data and seed."""
        fields = self.choices()
        if changes.get("model", self.model) != self.model:
            fields = {name: value for name, value in fields.items() if name not in Settings.model_fields}
        fields |= changes
        return self.of(fields.pop("graph"), **fields)

    @property
    def title(self) -> str:
        return ", ".join([self.entry.title, *self.differences])

    @property
    def differences(self) -> list[str]:
        """How the model's settings differ from its paper's, in words."""
        return [
            _words(name, value) for name, value in self.choices().items() if name in Settings.model_fields
        ]

    @property
    def data_words(self) -> list[str]:
        """How the data, the seed and the device differ from the graph's defaults."""
        named = {"graph", "model", *Settings.model_fields}
        return [_words(name, value) for name, value in self.choices().items() if name not in named]

    def run_id(self, dataset: Dataset) -> str:
        """Covers the data's content, not the words that asked for it."""
        settings = (
            self.model_settings if self.entry.is_network else self.model_settings.keys() & self.choices()
        )
        fields = self.model_dump(include={"graph", "model", "seed", "device", *settings})
        fields |= {"search": (self.searched, SEARCH)} if self.searched else {}
        fields |= {"balanced": True} if self.is_balanced(dataset) else {}
        return files.digest(self.arithmetic(dataset), dataset.fingerprint, fields)

    def arithmetic(self, dataset: Dataset) -> int:
        """The version of the code that makes this run's numbers on `dataset`."""
        return ARITHMETIC + self.entry.arithmetic + DENSE_ARITHMETIC * is_dense(dataset.graph.features)

    @property
    def trains_plainly(self) -> bool:
        """Whether it has the paper's teacher, and a model with no training mode or random state."""
        return self.entry.is_network and self.entry.teacher == PAPERS_TEACHER and not self.keeps_traces

    @property
    def pre_training_key(self) -> str | None:
        """Equal for specs that differ only after pre-training. None if its pre-training cannot be shared."""
        if not (self.trains_plainly and self.iterations):
            return None
        return files.digest(self.model_dump(exclude=set(AFTER_PRE_TRAINING)))


@lru_cache(maxsize=256)
def _plain(graph: str, model: str, search: bool) -> RunSpec:
    return RunSpec(graph=graph, model=model, search=search)


@lru_cache(maxsize=1024)  # a page asks hundreds of times, for titles and links
def _choices(spec: RunSpec) -> dict[str, Any]:
    plain = _plain(spec.graph, spec.model, spec.search)
    plain = plain.model_copy(update={"search": spec.graph not in GRAPHS})
    if spec.self_training != plain.self_training:
        switched = RunSpec(graph=spec.graph, model=spec.model, self_training=spec.self_training)
        plain = plain.model_copy(update={"iterations": switched.iterations})
    return {
        name: value for name, value in spec if name in ("graph", "model") or value != getattr(plain, name)
    }


def setting_name(field: str) -> str:
    """What the pages call a field of the spec."""
    symbols = {
        "tau": "τ",
        "lam": "λ",
        "lam_schedule": "λ schedule",
        "self_training": "self-training",
        "signal": "feature signal",
    }
    return symbols.get(field, field.replace("_", " "))


def option_title(option: str | bool) -> str:
    """What the pages call one of `RunSpec.options_for`."""
    if isinstance(option, bool):
        return "on" if option else "off"
    return plugins.title(option) if plugins.is_name(option) else option


def _words(name: str, value: object) -> str:
    word = setting_name(name)
    if isinstance(value, bool) or value in ("on", "off"):
        return word if value in (True, "on") else f"no {word}"
    if isinstance(value, str):
        return f"{ {'none': 'no', 'gat': 'GAT-style'}.get(value, option_title(value)) } {word}"
    return f"{word} {value}".removesuffix(".0")

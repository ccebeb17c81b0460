"""A run is a value: the same spec in a link, on the command line and in Python."""

from functools import lru_cache
from typing import Any, Literal, Self, get_args

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from slgat_core import files
from slgat_core.baselines.catalogue import BASELINES
from slgat_core.data.catalogue import GRAPHS
from slgat_core.data.dataset import MAX_SEED, Dataset, DataSpec
from slgat_core.errors import InputError
from slgat_core.models.catalogue import NETWORKS
from slgat_core.models.entry import ModelEntry, Weighting
from slgat_core.models.settings import Settings

ARITHMETIC = 1  # raise this whenever a change makes any spec give other numbers
METHODS: dict[str, ModelEntry] = {**NETWORKS, **BASELINES}
_as_bool = TypeAdapter(bool).validate_python  # a link gives text


def entry_of(model: str) -> ModelEntry:
    """The entry of a network or a baseline, by its name."""
    if model not in METHODS:
        raise InputError(f"There is no model {model!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[model]


def offered_networks() -> dict[str, ModelEntry]:
    """The networks that can be trained in this process, by name."""
    return NETWORKS


def settings_of(model: str) -> tuple[str, ...]:
    """The fields of `Settings` that a model has. A baseline has none: it keeps its own paper's."""
    return METHODS[model].settings if model in METHODS else ()


class RunSpec(Settings, DataSpec):
    """Settings that are left out take the model's defaults for the graph."""

    model: str = "slgat"
    seed: int = Field(0, ge=0, le=MAX_SEED, description="Seed of the weights and of dropout")
    device: Literal["cpu", "cuda"] = "cpu"

    @classmethod
    def of(cls, graph: str, /, **fields: Any) -> Self:
        """Like the constructor, but a None is left out and a mistake is one readable InputError."""
        if "graph" in fields:
            raise InputError("The graph is given first, and is not a setting.")
        try:
            return cls(graph=graph, **{name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                message = "There is no such setting"
            raise InputError(f"{first['loc'][0]}: {message}." if first["loc"] else message) from None

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        model = str(given.get("model", "slgat")).lower()
        graph = str(given.get("graph")).lower()
        entry = entry_of(model)
        for name, field in Settings.model_fields.items():
            if name not in entry.settings and given.get(name, field.default) != field.default:
                raise ValueError(f"{entry.title} has no setting {name}.")
        of_graph = getattr(GRAPHS.get(graph), "settings", {})
        defaults = {
            **entry.defaults,
            **{name: value for name, value in of_graph.items() if name in entry.settings},
            **entry.by_graph.get(graph, {}),
        }
        # Where the paper has no second phase, there is one only if self-training is asked for.
        if defaults.get("self_training") is False and not _as_bool(given.get("self_training", False)):
            defaults["iterations"] = 0
        return {**defaults, **given, "model": model, "graph": graph}

    @model_validator(mode="after")
    def _fits_the_model(self) -> Self:
        entry = self.entry
        if self.device != "cpu" and not entry.is_network:
            raise ValueError(f"{entry.title} runs on the CPU only.")
        if entry.attentions and self.attention not in entry.attentions:
            raise ValueError(f"{entry.title}'s attention is {' or '.join(entry.attentions)}.")
        return self

    @property
    def entry(self) -> ModelEntry:
        """What the model is called, and what it can do."""
        return entry_of(self.model)

    @property
    def weighting(self) -> Weighting | None:
        """How this run weighs neighbours. None if it puts no weights on edges."""
        return self.entry.weightings.get(self.attention)

    def options_for(self, field: str) -> tuple[str | bool, ...]:
        """The values that a field may take in this spec. Empty if the field is a number."""
        if field == "attention":
            return self.entry.attentions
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
        plain = _plain(self.graph, self.model)
        if self.self_training != plain.self_training:
            switched = RunSpec(graph=self.graph, model=self.model, self_training=self.self_training)
            plain = plain.model_copy(update={"iterations": switched.iterations})
        return {
            name: value for name, value in self if name in ("graph", "model") or value != getattr(plain, name)
        }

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
        fields = self.model_dump(include={"graph", "model", "seed", "device", *self.entry.settings})
        return files.digest(ARITHMETIC, dataset.fingerprint, fields)


@lru_cache(maxsize=256)
def _plain(graph: str, model: str) -> RunSpec:
    return RunSpec(graph=graph, model=model)


def setting_name(field: str) -> str:
    symbols = {
        "tau": "τ",
        "lam": "λ",
        "lam_schedule": "λ schedule",
        "self_training": "self-training",
        "signal": "feature signal",
    }
    return symbols.get(field, field.replace("_", " "))


def _words(name: str, value: object) -> str:
    word = setting_name(name)
    if isinstance(value, bool):
        return word if value else f"no {word}"
    if isinstance(value, str):
        return f"{ {'none': 'no', 'gat': 'GAT-style'}.get(value, value) } {word}"
    return f"{word} {value}".removesuffix(".0")

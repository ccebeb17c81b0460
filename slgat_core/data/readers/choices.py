"""What a person may decide about their files, and what they are shown in order to decide it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slgat_core.data.graph import Graph
from slgat_core.errors import InputError

Role = Literal[
    "id", "name", "class", "split",  # about a node, and never features
    "number", "category", "text", "list",  # a node's features
    "source", "target", "weight",  # an edge table's
    "feature", "value",  # with an id, features in long form
    "ignored",
]  # fmt: skip
ROLES: tuple[Role, ...] = get_args(Role)
Holds = Literal["edges", "adjacency", "features", "classes", "nothing"]


class Choices(BaseModel):
    """Whatever is left out follows convention. A column is called by its name or by its `Column.key`."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    label: str | None = Field(default=None, description="The class column")
    roles: dict[str, Role] = Field(default={}, description="The role of any column")
    unknown: tuple[str, ...] | None = Field(default=None, description="The classes that mean unknown")
    holds: dict[str, Holds] = Field(default={}, description="What a file holds")
    headers: dict[str, bool] = Field(default={}, description="Whether a file's first row is not data")
    shift: dict[str, int] = Field(default={}, description="What to add to each node number in a file")
    row_order: Literal["from-0", "from-1", "table"] | None = Field(
        default=None, description="Which nodes the rows of a file with no ids are"
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark in 1,234 or 1.234")
    numbers_as: Literal["words", "measurements"] | None = Field(
        default=None, description="Whether numeric features are a bag of words, or are standardised"
    )
    neighbours: int = Field(default=5, ge=1, le=100, description="Nearest rows joined in a plain table")
    mask_set: int = Field(default=1, ge=1, description="Which of several sets of masks is the split")

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Like the constructor, but a mistake is an InputError, and `unknown` may be a single value."""
        if isinstance(fields.get("unknown"), str | int):
            fields["unknown"] = [fields["unknown"]]
        if odd := sorted(set(fields) - set(cls.model_fields)):
            raise InputError(f"There is no choice {odd[0]}. The choices are {', '.join(cls.model_fields)}.")
        try:
            return cls(**fields)
        except ValidationError as error:
            choice, *keys = error.errors()[0]["loc"]
            name = "role" if choice == "roles" else str(choice).replace("_", " ")
            raise InputError.of(error, lambda _: f"the {name} of {keys[0]}" if keys else name) from None

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """With `changes` on top. A choice for each column or file is added to, and None takes one back."""
        fields = self.model_dump()
        for name, value in changes.items():
            if isinstance(value, dict):
                value = {key: item for key, item in (fields[name] | value).items() if item is not None}
            fields[name] = value
        return self.of(**fields)


class Column(BaseModel):
    """A column as it is shown to the person who checks its role."""

    model_config = ConfigDict(frozen=True)

    file: str
    name: str
    role: Role
    samples: tuple[str, ...]

    @property
    def key(self) -> str:
        """Tells this column from its namesakes in other files."""
        return f"{self.file}:{self.name}"


@dataclass(frozen=True)
class Reading:
    """A graph, and how its files were understood."""

    graph: Graph  # its notes are the report
    columns: tuple[Column, ...]
    leaking_features: tuple[str, ...] = ()  # features that tell the class almost without fail


class ColumnError(InputError):
    """The files were parsed but make no graph. Other roles for these columns might."""

    columns: tuple[Column, ...] = ()


class UnusedChoiceError(ColumnError):
    """A choice names a column or file that is not there. `undo` takes it back, in `Choices.updated`."""

    def __init__(self, message: str, undo: dict[str, Any]) -> None:
        super().__init__(message)
        self.undo = undo


class UnclearError(ColumnError):
    """The files can be read in several ways, so the person is asked.

    `answers` maps the words of each answer to the choices that give it. The message spells those out as
    options and as keywords; the upload panel makes a button of each.
    """

    def __init__(self, question: str, answers: dict[str, dict[str, Any]]) -> None:
        lines = [
            f"\n- {words}: {_as_options(chosen)} (in Python, {_as_keywords(chosen)})"
            for words, chosen in list(answers.items())[:8]
        ]
        super().__init__(question + "".join(lines))
        self.question, self.answers = question, answers


def _as_keywords(chosen: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in chosen.items())


def _as_options(chosen: dict[str, Any]) -> str:
    words = []
    for name, value in chosen.items():
        if name == "label":
            words += ["--label", value]
        elif name == "roles":
            words += [word for key, role in value.items() for word in ("--role", f"{key}={role}")]
        elif isinstance(value, dict):
            words += [word for file, item in value.items() for word in ("--read", f"{name}:{file}={item}")]
        else:
            items = (value or [""]) if isinstance(value, list) else [value]
            words += [word for item in items for word in ("--read", f"{name}={item}")]
    return shlex.join(words)

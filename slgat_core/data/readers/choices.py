"""What a person may decide about their files, and what they are shown in order to decide it."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slgat_core.data.graph import Graph
from slgat_core.errors import InputError

Role = Literal[
    "id", "name", "class", "split",  # about a node, and never features
    "number", "category", "text",  # a node's features
    "source", "target", "weight",  # an edge table's
    "feature", "value",  # with an id, features in long form
    "ignored",
]  # fmt: skip
ROLES: tuple[Role, ...] = get_args(Role)


class Choices(BaseModel):
    """Whatever is left out follows convention. A column is called by its name or by its `Column.key`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    label: str | None = Field(default=None, description="The class column")
    roles: dict[str, Role] = Field(default={}, description="The role of any column")
    headers: dict[str, bool] = Field(default={}, description="Whether a file's first row names its columns")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark in 1,234 or 1.234")
    numbers_as: Literal["words", "measurements"] | None = Field(
        default=None, description="Whether numeric features are a bag of words, or are standardised"
    )
    neighbours: int = Field(default=5, ge=1, le=100, description="Nearest rows joined in a plain table")
    mask_set: int = Field(default=1, ge=1, description="Which of several sets of masks is the split")

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Like the constructor, but a mistake is an InputError."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError.of(error) from None


class Column(BaseModel):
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
    graph: Graph  # its notes are the report
    columns: tuple[Column, ...]
    leaking_features: tuple[str, ...] = ()  # features that tell the class almost without fail


class ColumnError(InputError):
    """The files were parsed but make no graph. Other roles for these columns might."""

    def __init__(self, message: str, columns: tuple[Column, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class UnclearClassError(ColumnError):
    """No column, or more than one, looks like the class. Any candidate will do as `Choices.label`."""

    def __init__(
        self, message: str, columns: tuple[Column, ...] = (), candidates: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message, columns)
        self.candidates = candidates

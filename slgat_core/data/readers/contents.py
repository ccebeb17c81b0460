"""What every format is turned into: tables of columns, and matrices of numbers."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from slgat_core.data.readers import cells, limits
from slgat_core.data.readers.choices import Holds, Role
from slgat_core.data.readers.fields import Field, typed
from slgat_core.errors import InputError

Kind = Literal["edges", "nodes", "long form"]


@dataclass(eq=False)
class InputTable:
    """A table as one file gives it."""

    file: str
    fields: list[Field]
    kind: Kind | None = None  # None until `roles` finds out
    has_header: bool = True
    is_array: bool = False  # its columns were arrays, in which a negative class means unknown
    edge_key: Field | None = None  # in a file that holds edges too, the column by which they name nodes
    own_ids: Field | None = None  # the column that the format keeps for real ids, if the key is only a count

    def __len__(self) -> int:
        return len(self.fields[0])

    def having(self, role: Role | None) -> list[Field]:
        return [column for column in self.fields if column.role == role]

    def first(self, role: Role) -> Field | None:
        return next(iter(self.having(role)), None)

    def swap(self, old: Field, new: Field) -> None:
        """Puts the column `new` in the place of `old`."""
        self.fields[self.fields.index(old)] = new


@dataclass(eq=False)
class Matrix:
    """Numbers, dense or sparse, with a row for each node. NaN is a gap."""

    file: str
    values: np.ndarray | sparse.csr_array
    ids: pd.Index | None = None
    names: list[str] = field(default_factory=list)
    holds: Holds | None = "features"  # None until `matrices` finds out
    is_words: bool = False  # the format says so; otherwise the values decide

    def __post_init__(self) -> None:
        if self.values.ndim not in (1, 2) or self.values.dtype.kind not in "biuf":
            raise InputError(f"{self.file} is not a matrix of numbers.")
        if self.values.dtype == np.float16 or not self.values.dtype.isnative:  # SciPy takes neither
            self.values = self.values.astype(float)
        if self.values.ndim == 1:
            self.values = self.values.reshape(-1, 1)
        if sparse.issparse(self.values):
            limits.check("nodes", self.values.shape[0], self.file)
            self.values = sparse.csr_array(self.values)
            self.values.check_format()  # SciPy otherwise trusts the indices
        stored = self.values.size if sparse.issparse(self.values) else np.count_nonzero(self.values)
        limits.check("feature values", int(stored), self.file)


@dataclass
class Contents:
    """All that the files of one graph hold, and the report so far."""

    tables: list[InputTable] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mask_sets: list[InputTable] = field(default_factory=list)  # each is one published split

    @property
    def fields(self) -> list[Field]:
        return [column for table in self.tables for column in table.fields]

    @property
    def files(self) -> list[str]:
        return [table.file for table in self.tables] + [matrix.file for matrix in self.matrices]

    @property
    def adjacencies(self) -> list[Matrix]:
        return [matrix for matrix in self.matrices if matrix.holds == "adjacency"]

    @property
    def linked(self) -> pd.Index:
        """The ids that the edges name."""
        ends = [column.as_ids for _, column in self.having("source", "target")]
        ends += [cells.whole_numbers(matrix.ids) for matrix in self.adjacencies if matrix.ids is not None]
        return cells.union(ends)

    def of_kind(self, kind: Kind | None) -> list[InputTable]:
        return [table for table in self.tables if table.kind == kind]

    def having(self, *roles: Role) -> list[tuple[InputTable, Field]]:
        """Every column with one of `roles`, and its table."""
        return [(table, column) for table in self.tables for column in table.fields if column.role in roles]

    def add_edges(self, file: str, sources: Any, targets: Any, weights: Any = None) -> None:
        """An edge table called `file`, from the ids in `sources` and `targets`, and any `weights`."""
        limits.check_edge_rows(len(sources), file)
        given: dict[Role, Any] = {"source": sources, "target": targets, "weight": weights}
        fields = [
            Field(file, role, cells.as_text(ends), role) for role, ends in given.items() if ends is not None
        ]
        self.tables.append(InputTable(file, fields, "edges"))

    def add_frame(
        self, file: str, frame: pd.DataFrame, kind: Kind | None = None, ids: Any = None
    ) -> InputTable:
        """A table called `file`, from the typed values in `frame`. `ids` become its first column."""
        limits.check("columns", frame.shape[1] - 3, file)
        fields = [] if ids is None else [Field(file, "id", cells.as_text(ids), "id")]
        for name, values in frame.items():
            if values.dtype == object and any(isinstance(value, dict) for value in values):  # nested records
                records = pd.json_normalize([value if isinstance(value, dict) else {} for value in values])
                fields += [typed(file, f"{name}.{part}", column) for part, column in records.items()]
            else:
                fields.append(typed(file, str(name).strip(), values))
        if not fields:
            raise InputError(f"There are no columns in {file}.")
        self.tables.append(InputTable(file, fields, kind))
        return self.tables[-1]

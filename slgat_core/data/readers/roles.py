"""What each table holds and what each of its columns is for: as chosen, else by name, else by its values."""

import numpy as np
import pandas as pd

from slgat_core.data.readers import (
    class_column,
    conventions,
    doubts,
    edge_columns,
    lists,
    matrices,
    own_split,
    real_ids,
)
from slgat_core.data.readers.choices import Choices, Role, UnusedChoiceError
from slgat_core.data.readers.contents import Contents, InputTable, Kind
from slgat_core.data.readers.fields import Field, ListField
from slgat_core.data.readers.wording import quoted, quoted_list
from slgat_core.errors import InputError

MAX_CATEGORIES = 1000
ROLES_OF: dict[Kind, set[Role]] = {
    "edges": {"source", "target", "weight", "ignored"},
    "long form": {"id", "feature", "value", "ignored"},
    "nodes": {"id", "name", "class", "split", "number", "category", "text", "list", "ignored"},
}


def recognise(contents: Contents, choices: Choices) -> list[Field]:
    """Gives every table and matrix of `contents` a kind, and every column a role, as `choices` say or else
    by convention. Returns the columns that were left out though neither a choice nor a name said so."""
    matrices.sort_by_name(contents, choices)
    chosen = _apply(contents, choices)
    for table in contents.of_kind(None):
        table.kind = evident_kind(table)
    if not (contents.of_kind("edges") or contents.adjacencies):
        edge_columns.find_table(contents, choices)
    matrices.sort_by_shape(contents)
    for table in contents.of_kind(None):
        table.kind = "nodes"

    for table in contents.of_kind("edges"):
        edge_columns.find_columns(table, contents)
    for table in contents.of_kind("long form"):
        _fill(table, {"id": conventions.ID, "feature": conventions.FEATURE, "value": conventions.VALUE})
    linked, is_alone = contents.linked, len(contents.tables) + len(contents.matrices) == 1
    for table in contents.of_kind("nodes"):
        _find_id(table, linked, is_alone)
    real_ids.settle(contents, chosen)
    for table in contents.of_kind("nodes"):
        drawing = _drawing(table)
        for column in table.having(None):
            column.role = "ignored" if column.plain_name in drawing else _role_by_name(column)
    open_columns = [column for column in contents.fields if column.role is None]
    for column in open_columns:
        column.role = _role_by_values(column)
    for table in contents.tables:
        _check(table)
    if not contents.having("class"):
        class_column.find(contents, open_columns, choices)
    doubts.ask_about(open_columns)
    arrays = [column for table in contents.tables if table.is_array for column in table.fields]
    guessed = [column for column in open_columns + arrays if column not in chosen]
    return [column for column in dict.fromkeys(guessed) if column.role == "ignored" and column.kinds > 1]


def _apply(contents: Contents, choices: Choices) -> set[Field]:
    """Returns the columns whose role was chosen."""
    for table in contents.tables:
        if holds := choices.holds.get(table.file):
            table.kind = "edges" if holds == "edges" else "nodes"
    chosen = set()
    for key, role in choices.roles.items():
        for column in _called(key, contents.fields, {"roles": {key: None}}):
            column.role = role
            chosen.add(column)
    if choices.label is not None:
        for column in contents.fields:
            column.role = "ignored" if column.role == "class" else column.role
        # In Source,Target beside id,target, only the second target can be meant.
        of_nodes = [
            column for table in contents.tables if evident_kind(table) != "edges" for column in table.fields
        ]
        for column in _called(choices.label, of_nodes, {"label": None}):
            column.role = "class"
    return chosen


def _called(key: str, fields: list[Field], undo: dict) -> list[Field]:
    """The columns with the name `key`, or else the one-hot columns that were made from one of that name."""
    plain_key, prefixes = conventions.plain(key), tuple(key + sign for sign in "_.= ")
    found = (
        [column for column in fields if key in (column.name, column.key)]
        or [column for column in fields if column.plain_name == plain_key]
        or [column for column in fields if column.name.startswith(prefixes) and column.is_binary]
    )
    if not found:
        there = f"The columns are {quoted_list([column.name for column in fields], 20)}." if fields else ""
        raise UnusedChoiceError(f"There is no column {quoted(key)}. {there or 'Add a table of nodes.'}", undo)
    return found


def evident_kind(table: InputTable) -> Kind | None:
    """What `table` holds, if its roles, headings or name tell."""
    if table.kind:
        return table.kind
    if table.first("source") or table.first("target"):
        return "edges"
    if table.first("feature"):
        return "long form"
    if table.first("class"):
        return "nodes"
    by_name = conventions.kind_of_file(table.file)
    leads_with_id = table.fields[0].plain_name in conventions.ID and table.fields[0].is_unique
    # A node may have a source, and its class may be called target.
    if edge_columns.named_ends(table) and not (table.first("id") or (leads_with_id and by_name == "nodes")):
        return "edges"
    if _has_long_names(table):  # or an adjacency matrix that was melted into rows
        is_melted = by_name != "nodes" and set(table.fields[0].as_ids) == set(table.fields[1].as_ids)
        return "edges" if is_melted else "long form"
    if table.first("id") or leads_with_id:
        return "nodes"
    if by_name == "nodes" and not table.has_header and _has_triples(table):
        return "long form"
    return "edges" if by_name == "edges" else "nodes" if by_name else None


def _has_long_names(table: InputTable) -> bool:
    node, feature, value = (
        [column for column in table.fields if column.plain_name in names]
        for names in (conventions.ID, conventions.FEATURE, conventions.VALUE)
    )
    return bool(node and feature and (not node[0].is_unique or (value and len(table.fields) == 3)))


def _has_triples(table: InputTable) -> bool:
    """Whether three columns with no header look like id, feature, value."""
    if len(table.fields) != 3 or table.fields[0].is_unique or not table.fields[2].is_numeric:
        return False
    keys = table.fields[:2]
    repeats = pd.DataFrame({column.name: column.cells for column in keys}).duplicated().mean()
    return repeats < 0.05 and not any(column.has_fractions for column in keys)


def _fill(table: InputTable, names_of: dict[Role, tuple[str, ...]]) -> None:
    """Each role goes to the column of its name or, with no header, to the next one. The rest are ignored."""
    for role, names in names_of.items():
        fitting = [
            column for column in table.having(None) if column.plain_name in names or not table.has_header
        ]
        if fitting and not table.first(role):
            fitting[0].role = role
    for column in table.having(None):
        column.role = "ignored"


def _find_id(table: InputTable, linked: pd.Index, is_alone: bool) -> None:
    """The column whose values the edges name. If several do equally well, the one named as an id."""
    if table.first("id") or table.is_array:
        return
    columns = table.having(None)
    named = [column for name in conventions.ID for column in columns if column.plain_name == name]
    unique = [column for column in columns if column.could_be_id]
    leading = [column for column in unique[:1] if column is columns[0] and len(table.fields) > 1]
    leading = [column for column in leading if not lists.holds_lists(column)]

    if len(linked):
        hits = {column: column.hits(linked) for column in named + unique}
        matching = [column for column in hits if hits[column] > min(len(linked), len(table)) / 2]
        matching.sort(
            key=lambda column: (hits[column] < len(linked), column.plain_name in conventions.ROW_NUMBER)
        )
        # An id that misses only one node may count from 0 where the edges count from 1.
        nearly = [column for column in named if column.is_numeric and hits[column] >= len(linked) - 1]
        by_row = matching and matching[0].plain_name in conventions.ROW_NUMBER
        found = (nearly if by_row else []) or matching or named or leading
    else:
        found = named or [
            column
            for column in unique
            if _is_serial(column)
            or (column in leading and (_is_key(column) or not (is_alone or table.has_header)))
        ]
    if found:
        found[0].role = "id"


def _drawing(table: InputTable) -> set[str]:
    """The names of the columns that certainly say only how a program drew the nodes."""
    names = {column.plain_name for column in table.fields}
    is_network = table.edge_key or conventions.is_network(table.file)
    if is_network and conventions.is_drawn(names):
        return conventions.DRAWING
    return {"selected", "sharedname"} if is_network or names & {"suid", "sharedname"} else set()


def _is_key(column: Field) -> bool:
    return not column.is_numeric and _words_per_cell(column) < 3 and column.plain_name not in conventions.TEXT


def _is_serial(column: Field) -> bool:
    """Row numbers, or an id of another system."""
    return conventions.is_serial(column.name) and column.is_mostly_distinct


def _counts_rows(column: Field) -> bool:
    """Whether it holds 0, 1, 2 and so on, or 1, 2, 3, in any order. In a few rows that may be chance."""
    if len(column) < 10 or not (column.is_unique and column.is_numeric):
        return False
    numbers = np.sort(column.numbers(strict=False))
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _role_by_name(column: Field) -> Role | None:
    if isinstance(column, ListField) or (column.has_fractions and not column.plain_name.endswith("id")):
        return None
    if not column.is_numeric and column.distinct.str.match(r"\[\s*-?\d*\.\d").any():  # a title's embedding
        return None
    if conventions.mask_part(column.name) and column.kinds <= 2 and own_split.is_mask(column):
        return "split"
    if column.plain_name == "split" and column.filled:
        return "split"
    if column.kinds < 12 and not column.is_numeric:
        parts = {conventions.part(text) for text in column.distinct} - {""}
        if "train" in parts and parts != {"train", None}:  # beside bus and car, train is no part
            return "split"
    # A label is a class in machine learning, but a name in Gephi. A class_name is no name either.
    is_name = column.plain_name in conventions.NAME and column.plain_name != "label"
    is_name |= (
        column.plain_name == "label" or column.plain_name.endswith("name")
    ) and column.is_mostly_distinct
    if is_name and column.filled:
        return "name"
    is_other_id = _is_serial(column) or _counts_rows(column) or column.plain_name in conventions.ID
    return "ignored" if is_other_id else None


def _role_by_values(column: Field) -> Role:
    kinds = column.kinds
    if column.is_numeric and not isinstance(column, ListField):
        return "number"
    if lists.holds_lists(column):
        return "list"
    if kinds and column.plain_name in conventions.TEXT:
        return "text"
    if kinds == 1 and column.filled == len(column):
        return "ignored"
    if 0 < kinds <= min(column.filled / 2, MAX_CATEGORIES):
        return "category"
    if _words_per_cell(column) >= 3:
        return "text"
    return "category" if kinds < column.filled and kinds <= 20 else "ignored"


def _words_per_cell(column: Field) -> float:
    return float(pd.Series(column.distinct.str.count(r"[^\s\d,;|/:.-]{2,}")).mean()) if column.filled else 0


def _check(table: InputTable) -> None:
    assert table.kind is not None
    for column in table.fields:
        if column.role not in ROLES_OF[table.kind]:
            raise InputError(f"{column} cannot have the role {column.role} in a table of {table.kind}.")
    needed: dict[Kind, list[Role]] = {
        "edges": ["source", "target"],
        "long form": ["id", "feature"],
        "nodes": [],
    }
    for role in ("id", "source", "target", "feature", "value"):
        count = len(table.having(role))
        if count > 1 or (count == 0 and role in needed[table.kind]):
            raise InputError(f"{table.file} needs one {role} column, and has {count or 'none'}.")

"""Which column is a node's real id, when the edges call it by its position and a node table by its name."""

import numpy as np

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import UnclearError
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import quoted


def settle(contents: Contents, chosen: set[Field]) -> None:
    """Makes the edges and the node tables of `contents` use one id. The roles of `chosen` are kept."""
    ends, tables = contents.linked, contents.of_kind("nodes")
    for table in tables:
        key = table.edge_key or table.first("id")
        if picked := [column for column in table.having("id") if column in chosen]:
            # A name that is chosen as the id renames the nodes, even if its numbers could be the edges' too.
            is_name = picked[0].plain_name in conventions.NAME or len(tables) > 1
            usual = [column for column in table.fields if column.plain_name in conventions.ID and is_name]
            fitting = (
                column
                for column in (*usual, *picked, *table.fields)
                if column.could_be_id and column.hits(ends) == len(ends)
            )
            key, real = table.edge_key or next(fitting, None), picked[0]
        elif key and key.hits(ends) == len(ends) > 0:
            names = (_name_that_fits(table, key, other, chosen) for other in tables if other is not table)
            is_joined = any(other.first("id") for other in tables if other is not table)
            real = next(filter(None, names), None) or (key if is_joined else _own_ids(table, key))
        else:
            continue
        if key and real is not key:
            _rename(contents, table, key, real)


def _own_ids(table: InputTable, key: Field) -> Field:
    """With no table to join, the id is the `key`, unless that is a position and the name is a number."""
    names = [column for column in table.having(None) if column.plain_name in ("name", "label")]
    numbers = [column for column in names if column.is_unique and cells.are_integers(column.as_ids)]
    if table.own_ids in names:
        return table.own_ids
    return numbers[0] if numbers and table.edge_key and conventions.counts_off(key.cells.tolist()) else key


def _name_that_fits(table: InputTable, key: Field, other: InputTable, chosen: set[Field]) -> Field | None:
    """The column of `table` that `other` calls the nodes by, if that is not the edges' `key`.

    Many programs number the nodes as they save a network, and move the real id to `name` or `label`. So if
    the keys are only positions, a name that fits as well as they do wins.
    """
    names = [
        column
        for column in table.fields
        if column is not key
        and column not in chosen
        and column.role in (None, "ignored")
        and (
            column.is_mostly_distinct
            if conventions.may_identify(column.name)
            else table.edge_key and column.could_be_id
        )
    ]
    old = other.first("id")
    rivals = [column for column in other.having(None) if names and old not in chosen and column.could_be_id]
    pairs = [(name, column) for column in (old, *rivals) if column for name in names]
    fit = {(name, column): column.hits(name.as_ids) for name, column in pairs}
    best = max(pairs, key=lambda pair: (fit[pair], pair[0].plain_name == pair[1].plain_name), default=None)
    by_key = old.hits(key.as_ids) if old else 0
    # A name that a few nodes lack or share is still what the table means.
    if (
        best is None
        or fit[best] + len(table) - best[0].kinds < by_key
        or fit[best] < min(len(table), len(other)) / 2
    ):
        return None
    name, column = best
    if old and fit[best] <= by_key:
        if np.array_equal(column.places(name.distinct), old.places(key.distinct)):
            return name if name is table.own_ids else None  # both ways give the same nodes
        is_positions = table.edge_key and conventions.counts_off(key.cells.tolist())
        if not (
            old.plain_name in conventions.ROW_NUMBER or (is_positions and conventions.may_identify(name.name))
        ):
            raise UnclearError(
                f"The ids in {other.file} fit both {key} and {name}. Which do they mean?",
                {quoted(own.name): {"roles": {own.key: "id"}} for own in (key, name)},
            )
    if old:
        old.role = None
    column.role = "id"
    return name


def _rename(contents: Contents, table: InputTable, old: Field, new: Field) -> None:
    """Makes `new` the id of `table`, and renames the nodes wherever `old` is used for them."""
    if not new.is_unique:
        raise UnclearError(
            f"{new} seems to be the id, but is blank or the same for some nodes. Mend it, or use {old}?",
            {f"Use {quoted(old.name)}": {"roles": {new.key: "name", old.key: "id"}}},
        )
    old.role, new.role = "ignored" if old.role in ("id", None) else old.role, "id"
    for other, column in contents.having("id", "source", "target"):
        if other is not table and (column.role != "id" or column.hits(old.as_ids) > column.hits(new.as_ids)):
            other.swap(column, column.mapped(column.distinct, column.as_ids).mapped(old.as_ids, new.cells))
    for matrix in contents.matrices:
        if matrix.ids is not None and cells.among(ids := cells.whole_numbers(matrix.ids), old.as_ids).all():
            matrix.ids = new.distinct[old.as_ids.get_indexer(ids)]
    contents.notes.append(f"The edges name nodes by {old}, and {quoted(new.name)} is used as their id.")

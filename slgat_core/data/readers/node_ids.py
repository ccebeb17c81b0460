"""Makes the files agree on what each node is called: by position or by name, 3 or 3.0, from 0 or from 1."""

import numpy as np
import pandas as pd

from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.choices import Choices, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import quoted
from slgat_core.errors import InputError

KEYS = ("id", "source", "target")


def linked(contents: Contents) -> pd.Index:
    """The ids that the edges of `contents` name."""
    ends = [column.as_ids for _, column in contents.having("source", "target")]
    return cells.union(ends + [matrix.ids for matrix in contents.adjacencies if matrix.ids is not None])


def _hits(column: Field, ids: pd.Index) -> int:
    return int(cells.among(column.as_ids, ids).sum())


def _could_be_ids(column: Field) -> bool:
    return column.is_unique and not column.has_fractions


def join_on_names(contents: Contents, chosen: set[Field]) -> None:
    """Where the edges call a node by one column and another table by its name, makes the name the id.

    Many programs number the nodes as they save them, and move the real id to `name` or `label`. So if the
    ids are only positions, a name that fits as well as they do wins. Roles in `chosen` are left alone.
    """
    ends, tables = linked(contents), contents.of_kind("nodes")
    for table in tables:
        key = table.edge_key or table.first("id")
        if key is None or chosen.intersection(table.having("id")) or _hits(key, ends) < max(1, len(ends)):
            continue
        names = [
            name for name in table.having(None) if name.plain_name in conventions.NAME and _could_be_ids(name)
        ]
        for other in tables:
            if other is table or key.role != "id":
                continue
            old = other.first("id")
            columns = (
                [old]
                if old in chosen
                else [c for c in other.fields if c is old or (c.role is None and _could_be_ids(c))]
            )
            pairs = [(name, column) for name in names for column in columns if column]
            fit = {(name, column): _hits(column, name.as_ids) for name, column in pairs}
            best = max(
                pairs, key=lambda pair: (fit[pair], pair[0].plain_name == pair[1].plain_name), default=None
            )
            by_id = _hits(old, key.as_ids) if old else 0
            if best is None or fit[best] < max(by_id, 0.5 * min(len(table), len(other))):
                continue
            name, column = best
            if fit[best] == by_id and old is not None:
                if np.array_equal(column.places(name.distinct), old.places(key.distinct)):
                    continue  # both ways give the same nodes
                if table.edge_key is None and old.plain_name not in conventions.ROW_NUMBER:
                    continue  # two tables that one person wrote, with an id in each
                if table.edge_key and not conventions.counts_off(key.cells.tolist()):
                    raise UnclearError(
                        f"The ids in {other.file} fit both {key} and {name}. Which do they mean?",
                        {quoted(own.name): {"roles": {own.key: "id"}} for own in (key, name)},
                    )
            if old is not None:
                old.role = None
            table.edge_key, key.role, name.role, column.role = key, "ignored", "id", "id"
        if (
            key.role == "id"
            and table.own_ids in names
            and (len(tables) == 1 or table.own_ids.cells.equals(key.cells))
        ):
            key.role, table.own_ids.role = "ignored", "id"


def follow_chosen_id(contents: Contents) -> None:
    """If a node table's id is not the column that the edges name, renames the edges' ends to match."""
    for table in contents.of_kind("nodes"):
        old, ids = table.edge_key, table.having("id")
        if old is not None and len(ids) > 1 and old in ids:
            old.role = "ignored"
            ids.remove(old)
        if len(ids) != 1 or old is (new := ids[0]):
            continue
        if old is None:
            ends = linked(contents)
            fitting = (
                column
                for column in table.fields
                if _could_be_ids(column) and _hits(column, ends) == len(ends)
            )
            if _hits(new, ends) == len(ends) or (old := next(fitting, None)) is None:
                continue
        if not new.is_unique:
            raise UnclearError(
                f"{new} cannot be the id, as it is blank or the same for some nodes. Use {quoted(old.name)}?",
                {f"Use {quoted(old.name)}": {"roles": {new.key: "name", old.key: "id"}}},
            )
        old.role = old.role or "ignored"
        for other, column in contents.having(*KEYS):
            if other is not table and (
                column.role != "id" or _hits(column, old.as_ids) > _hits(column, new.as_ids)
            ):
                written = column.mapped(column.distinct, column.as_ids)
                other.swap(column, written.mapped(old.as_ids, new.cells))
        for matrix in contents.matrices:
            if matrix.ids is not None and cells.among(matrix.ids, old.as_ids).all():
                matrix.ids = new.distinct[old.as_ids.get_indexer(matrix.ids)]
        contents.notes.append(f"The edges name nodes by {old}, and {quoted(new.name)} is used as their id.")


def unify_numbers(contents: Contents, choices: Choices) -> None:
    """Writes 3.0 as 3, except where a node table that has other ids too spells it so. Applies any shift."""
    ids = [column for _, column in contents.having("id")]
    kept = cells.union(
        [
            column.distinct
            for column in ids
            if not (cells.are_integers(column.as_ids) and column.as_ids.is_unique)
        ]
    )
    for table, column in contents.having(*KEYS):
        texts = column.as_ids.where(~cells.among(column.distinct, kept), column.distinct)
        if (shift := choices.shift.get(table.file)) and cells.are_integers(texts):
            texts = (texts.astype(np.int64) + shift).astype(str)
            contents.notes.append(f"Added {shift} to each node number in {table.file}.")
        if not texts.equals(column.distinct):
            table.swap(column, column.mapped(column.distinct, texts))


def check_first_number(contents: Contents, choices: Choices) -> None:
    """Asks if the edges seem to count the nodes from 1 and a node table from 0, or the other way round."""
    edge_tables, ends = contents.of_kind("edges"), linked(contents)
    if not edge_tables or not len(ends) or not cells.are_integers(ends):
        return
    keys = [(table, key) for table, key in contents.having("id") if cells.are_integers(key.distinct)]
    numbers, edges = ends.astype(np.int64).to_numpy(), edge_tables[0]
    for table, key in keys:
        listed = key.distinct.astype(np.int64).to_numpy()
        shift = 1 if 0 in numbers else -1
        # The edges' own file says how they count, so then it is the table that must change.
        are_settled = any(_hits(other, ends) == len(ends) for _, other in keys if other is not key)
        file, sign = (table.file, -1) if are_settled else (edges.file, 1)
        if file in choices.shift or (shift == 1 and 0 in listed) or min(numbers.min(), listed.min()) < 0:
            continue
        fits_better = np.isin(numbers + shift, listed).all() and not np.isin(numbers, listed).all()
        if fits_better or _agrees_better(edges, table, key, shift):
            raise UnclearError(
                f"The edges in {edges.file} name nodes {numbers.min()} to {numbers.max()}, and "
                f"{table.file} has {listed.min()} to {listed.max()}. "
                "Is one numbered from 1, and the other from 0?",
                {
                    f"Yes, node 1 in the edges is node {1 + shift} in the table": {
                        "shift": {file: sign * shift}
                    },
                    "No, a number means the same node in both": {"shift": {file: 0}},
                },
            )


def _agrees_better(edges: InputTable, table: InputTable, key: Field, shift: int) -> bool:
    """Whether, with `shift`, edges stay within a class far more often than without, and than by chance."""
    if len(table.having("class")) != 1 or not key.is_unique:
        return False
    column = table.having("class")[0]
    labels, listed = np.append(column.places(column.distinct), -1), key.distinct.astype(np.int64)
    ends = [edges.having(end)[0].numbers(strict=False) for end in ("source", "target")]

    def within_class(by: int) -> np.ndarray:
        first, second = (labels[listed.get_indexer(nodes + by)] for nodes in ends)
        return (first == second)[(first >= 0) & (second >= 0)]

    shifted, unshifted = within_class(shift), within_class(0)
    if min(len(shifted), len(unshifted)) < 20:
        return False
    chance = ((np.bincount(labels[labels >= 0]) / column.filled) ** 2).sum()
    # Twice the reciprocal root is at least four standard errors.
    return shifted.mean() - max(unshifted.mean(), chance) > max(0.1, 2 / np.sqrt(len(shifted)))


def number_rows(contents: Contents, choices: Choices) -> None:
    """Gives ids to the tables and matrices that have none: numbers, or those of a table of equal length."""
    given = {key.file: pd.Index(key.cells) for table, key in contents.having("id") if table.kind == "nodes"}
    given |= {matrix.file: matrix.ids for matrix in contents.matrices if matrix.ids is not None}
    named = cells.union([linked(contents), *given.values()])

    def ids_for(file: str, count: int) -> pd.Index:
        limits.check("nodes", count, file)
        orders = {
            f"from-{first}": pd.Index(np.arange(first, first + count).astype(str), dtype=str)
            for first in (0, 1)
        }
        orders = {name: ids for name, ids in orders.items() if cells.among(named, ids).all()}
        words = {name: f"nodes {name[-1]}, {int(name[-1]) + 1} and so on" for name in orders}
        if not len(named):
            del orders["from-1"]
        tables = {other: ids for other, ids in given.items() if len(ids) == count}
        for other, ids in list(tables.items())[:1]:
            is_new = (
                not any(ids.equals(numbers) for numbers in orders.values()) or choices.row_order == "table"
            )
            if is_new and (orders or all(map(ids.equals, tables.values()))):
                orders["table"], words["table"] = ids, f"matched in order to {other}"
        if not orders:
            raise InputError(
                f"{file} has no id column, and its {count:,} rows do not match the nodes. Add one."
            )
        if choices.row_order not in orders and len(orders) > 1:
            raise UnclearError(
                f"{file} has no ids, and its rows could be in more than one order. Which nodes are they?",
                {f"They are {words[name]}": {"row_order": name} for name in orders},
            )
        order = choices.row_order if choices.row_order in orders else next(iter(orders))
        contents.notes.append(f"{file} has no ids, so its rows are {words[order]}.")
        return orders[order]

    for table in contents.of_kind("nodes"):
        if not table.first("id"):
            table.fields.append(Field(table.file, "row", pd.Series(ids_for(table.file, len(table))), "id"))
    for matrix in contents.matrices:
        if matrix.ids is None:
            matrix.ids = ids_for(matrix.file, matrix.values.shape[0])

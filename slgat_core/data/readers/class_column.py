"""Which column is the class, and what the classes are."""

import re

import numpy as np
import pandas as pd

from slgat_core.data.graph import UNKNOWN
from slgat_core.data.readers import cells, conventions, limits, lists, matrices
from slgat_core.data.readers.choices import Choices, UnclearError
from slgat_core.data.readers.contents import Contents, InputTable
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

Candidate = list[Field]  # one column, or a one-hot column for each class


def find(contents: Contents, columns: list[Field], choices: Choices) -> None:
    """Of `columns`, makes the class the one that is named so, or the only one that could be. Or asks."""
    chosen, named, in_class_file, possible = [], [], [], []
    has_x = any(column.plain_name == "x" for column in columns)
    for table in contents.of_kind("nodes"):
        own, holds = (
            [column for column in columns if column.file == table.file],
            choices.holds.get(table.file),
        )
        if holds == "features":
            continue
        binary = [column for column in own if column.is_binary]
        prefixed = [column for column in binary if conventions.class_prefix(column.name)]
        named += [[column] for column in own if _is_named_as_class(column, has_x)] or [prefixed] * (
            len(prefixed) > 1
        )
        is_one_hot = 1 < len(binary) <= limits.LIMITS["classes"] and matrices.could_be_classes(_marks(binary))
        here = [binary] if is_one_hot else []
        if not (is_one_hot and binary == own):
            here += [[column] for column in own if _could_be_class(column)]
        possible += here
        if len(own) == 1 or (own and binary == own):
            chosen += [own] * (holds == "classes")
            in_class_file += [own] * (
                conventions.array_holds(table.file) == "classes" and bool(here or own[0].role == "list")
            )
    candidates = chosen or named or in_class_file or possible
    # Namesakes are one column, unless the name is only a place, such as "column 2".
    headless = {table.file for table in contents.tables if not table.has_header}
    names = {
        (first.key if first.file in headless else first.plain_name, len(rest)) for first, *rest in candidates
    }
    if len(names) == 1 and (
        candidates is not possible
        or len(columns) == 1
        or candidates[0][0].kinds <= candidates[0][0].filled / 2
    ):
        for column in (column for candidate in candidates for column in candidate):
            column.role = "class"
        if not (chosen or named):
            contents.notes.append(
                f"{_title(candidates[0])} is all that looks like a class, so it is used as one."
            )
        return
    if not candidates:
        raise InputError(
            "No column looks like a class. Add a table of node ids and classes, or give a column the role "
            "“class” (--label COLUMN on the command line)."
        )
    elsewhere = {column.name for table in contents.tables if table.kind != "nodes" for column in table.fields}
    answers: dict[str, dict] = {}
    for first, *rest in sorted(candidates, key=lambda group: len(group) == 1 and group[0].is_numeric):
        key = first.key if first.name in elsewhere or first.file in headless else first.name
        if rest:
            answers[_title([first, *rest])] = {"roles": {column.key: "class" for column in (first, *rest)}}
        else:
            answers[key] = {"label": key}
    raise UnclearError(f"Which column holds the class? It could be {quoted_list(answers, 8)}.", answers)


def _title(candidate: Candidate) -> str:
    first = candidate[0]
    return (
        str(first)
        if len(candidate) == 1
        else f"One-hot {quoted_list([c.name for c in candidate], 3)} in {first.file}"
    )


def _is_named_as_class(column: Field, has_x: bool) -> bool:
    if column.plain_name == "y":  # or a coordinate
        return not column.has_fractions and not has_x
    if column.plain_name == "label":  # Gephi writes one even if it is empty
        return column.filled > 0
    return column.plain_name in conventions.CLASS


def _could_be_class(column: Field) -> bool:
    is_few = 1 < column.kinds <= limits.LIMITS["classes"] and column.kinds < column.filled
    return is_few and not column.has_fractions and column.role != "list"


def _marks(columns: list[Field]) -> np.ndarray:
    return np.column_stack([column.numbers(strict=False) == 1 for column in columns])


def from_one_hot(file: str, marks: np.ndarray) -> np.ndarray:
    """The place of the mark in each row of `marks`, which `file` holds, or UNKNOWN if it has none."""
    if np.count_nonzero(marks, axis=1).max(initial=0) > 1:
        raise InputError(f"Some nodes in {file} have several classes. Each node may have one.")
    return np.where(marks.any(axis=1), marks.argmax(axis=1), UNKNOWN)


def _as_one_column(columns: list[Field], ids: pd.Index) -> Field:
    first = columns[0]
    if len(columns) > 1:
        if not all(column.is_binary for column in columns):
            raise InputError(f"Only one column can be the class, not both {first} and {columns[1]}.")
        names = [column.name.removeprefix(conventions.class_prefix(column.name)) for column in columns]
        if all(name.startswith("column ") for name in names):
            names = [str(place) for place in range(len(names))]
        marks, title = _marks(columns), f"{first.name} … {columns[-1].name}"
    elif first.distinct.str.match(r"[\[(01][\d.\s,;]{2}").all() and lists.holds_lists(first):
        vectors = lists.as_matrix(first, ids)
        marks, title = np.zeros((len(ids), len(vectors.names)), dtype=bool), first.name
        marks[ids.get_indexer(vectors.ids)] = matrices.dense(vectors.values) != 0
        names = [name.rpartition(": ")[2] for name in vectors.names]
    else:
        return first
    return Field(
        first.file,
        title,
        pd.Series([*names, ""], dtype=str).take(from_one_hot(first.file, marks)).reset_index(drop=True),
    )


def read(
    columns: list[Field], ids: pd.Index, tables: list[InputTable], choices: Choices, notes: list[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The label of each of `ids`, and the names of the classes, from the class `columns` of `tables`."""
    column = _as_one_column(columns, ids)
    if choices.unknown is not None:
        chosen = cells.whole_numbers(pd.Index(choices.unknown, dtype=str)).map(cells.loosely)
        unknown = [name for name in column.distinct if cells.loosely(name) in chosen]
    else:
        limits.check("classes", column.kinds // 10, f"The class column {column}")
        is_array = any(table.is_array and table.file == column.file for table in tables)
        unknown = _placeholders(column, is_array)
    if unknown := sorted(unknown):
        notes.append(f"The class {quoted_list(unknown)} is read as unknown.")
        column = column.mapped(pd.Index(unknown), [""] * len(unknown))
    column = column.respelled(notes)
    limits.check("classes", column.kinds, f"The class column {column}")
    names = cells.in_order(column.distinct)
    if len(names) < 2:
        found = (
            f"has only one class, {quoted(names[0])}" if len(names) else "is empty, so there are no labels"
        )
        raise InputError(f"The class column {column} {found}. At least two classes are needed.")
    labels = column.places(names).astype(np.int64)  # a blank has no place, and -1 is UNKNOWN
    sizes = np.bincount(labels[labels != UNKNOWN])
    each = ", ".join(f"{quoted(name)} {size:,}" for name, size in zip(names[:15], sizes, strict=False))
    notes.append(
        f"The class is {column}, with {len(names)} classes: {each}{' and others' * (len(names) > 15)}."
    )
    if choices.unknown is None and (odd := [name for name in names if conventions.means_unknown(name)]):
        notes.append(f"Warning: {quoted_list(odd)} is read as a class, not as unknown.")
    if count := np.count_nonzero(labels == UNKNOWN):
        notes.append(f"The class of {counted(count, 'node')} is unknown, and will be predicted.")
    return labels, tuple(names)


def _placeholders(column: Field, is_array: bool) -> list[str]:
    """The values that stand for an unknown class. One that may be a real class is asked about."""
    names = column.distinct.tolist()
    words = [name for name in names if conventions.means_unknown(name) and not (name == "-" and "+" in names)]
    real = [name for name in names if name not in words]
    if len(real) < 2:  # such as NA and null alone: there would be nothing to learn
        return []
    negative = [name for name in real if re.fullmatch(r"[-−]\d+", name)]
    if len(real) - len(negative) >= 2 and (is_array or len(negative) == 1):  # not -1 and 1, nor -2 to 2
        words += negative
    elif len(real) - len(negative) >= 1 and len(real) > 2:
        words += [name for name in negative if re.fullmatch(r"-(9{2,}|100)", name)]
    words += [name for name in real if re.fullmatch(r"9{2,}|255", name) and len(real) < 50 and len(real) > 2]
    real = [name for name in real if name not in words]
    if doubtful := [word for word in words if _fits_in(word, real, is_array)]:
        certain = [word for word in words if word not in doubtful]
        raise UnclearError(
            f"Is {quoted_list(doubtful)} of {column} a class like {quoted_list(sorted(real), 3)}, "
            "or does it mean unknown?",
            {"It means unknown": {"unknown": sorted(words)}, "It is a class": {"unknown": sorted(certain)}},
        )
    return words


def _fits_in(word: str, classes: list[str], is_array: bool) -> bool:
    """Whether `word` is written as the `classes` are, so that it may be one of them."""
    if word == "-1":  # negative, neutral and positive
        return not is_array and set(classes) == {"0", "1"}
    if word.casefold() == "na":  # North America, Namibia, sodium
        return any(
            1 < len(name) <= (4 if word.isupper() else 2) and name.isalpha() and _case(name) == _case(word)
            for name in classes
        )
    if word.casefold() == "none":  # none, mild and severe
        return all(len(name) > 1 and name[0].isalpha() and _case(name) == _case(word) for name in classes)
    return word.isdigit()


def _case(word: str) -> tuple[bool, bool]:
    return word[0].isupper(), word.isupper()

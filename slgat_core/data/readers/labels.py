"""Which column is the class, what the classes are, and the split that the files give."""

import numpy as np

from slgat_core.data import splits
from slgat_core.data.graph import UNKNOWN, Graph, Split
from slgat_core.data.readers import cells, conventions, limits
from slgat_core.data.readers.choices import UnclearClassError
from slgat_core.data.readers.contents import Contents, Field
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

YES, NO = {"1", "1.0", "true", "t", "yes", "y", "x"}, {"0", "0.0", "false", "f", "no", "n", ""}
PLACEHOLDERS = {*cells.GAPS, "-1", "unknown", "unlabelled", "unlabeled"}


def find_class(contents: Contents, columns: list[Field]) -> None:
    """The one column that is named as a class, or else the only one that could be. Otherwise, ask."""
    named = [column for column in columns if _is_named_as_class(column, columns)]
    possible = [column for column in columns if _could_be_class(column)]
    candidates = named or [column for column in possible if _is_a_file_of_labels(column, columns)] or possible
    # Namesakes are one column, unless the name is only a place, such as "column 2".
    headless = {table.file for table in contents.tables if not table.has_header}
    names = {column.shown().key if column.file in headless else column.plain_name for column in candidates}
    is_clear = named or (
        candidates and (len(columns) == 1 or len(candidates[0].distinct) <= candidates[0].filled / 2)
    )
    if len(names) == 1 and is_clear:
        for column in candidates:
            column.role = "class"
        if not named:
            contents.notes.append(
                f"{candidates[0]} is the only column that looks like a class, so it is used as one."
            )
        return
    elsewhere = {column.name for table in contents.tables if table.kind != "nodes" for column in table.fields}
    likeliest_first = sorted(candidates, key=lambda column: column.is_numeric)
    keys = [
        column.shown().key if column.name in elsewhere or column.file in headless else column.name
        for column in likeliest_first
    ]
    options = tuple(dict.fromkeys(keys))
    if options:
        problem = f"The class column could be {quoted_list(options, 8)}. Choose it"
    else:
        problem = "No column looks like a class. Add a table of node ids and classes, or choose a column"
    raise UnclearClassError(f"{problem} (--label COLUMN on the command line).", candidates=options)


def _is_named_as_class(column: Field, columns: list[Field]) -> bool:
    if column.plain_name == "y":  # or a coordinate
        return not column.has_fractions and not any(other.plain_name == "x" for other in columns)
    if column.plain_name == "label":  # Gephi writes one even if it is empty
        return column.filled > 0
    return column.plain_name in conventions.CLASS


def _is_a_file_of_labels(column: Field, columns: list[Field]) -> bool:
    is_named_so = "label" in column.file.rpartition("/")[2].casefold()
    return is_named_so and all(other is column or other.file != column.file for other in columns)


def _could_be_class(column: Field) -> bool:
    kinds = len(column.distinct)
    return 1 < kinds <= limits.LIMITS["classes"] and kinds < column.filled and not column.has_fractions


def classes(column: Field, notes: list[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    column = column.respelled(notes)
    limits.check("classes", len(column.distinct), f"The class column {column}")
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
    if unknown := np.count_nonzero(labels == UNKNOWN):
        notes.append(f"The class of {counted(unknown, 'node')} is unknown, and will be predicted.")
    if odd := [name for name in names if name.casefold() in PLACEHOLDERS]:
        notes.append(
            f"Warning: {quoted_list(odd)} is read as a class. If it means unknown, leave those cells blank."
        )
    return labels, tuple(names)


def is_mask(column: Field) -> bool:
    return {text.casefold() for text in column.distinct} <= YES | NO


def own_split(graph: Graph, columns: list[Field], notes: list[str]) -> Split | None:
    """The split that the columns give. Either way, a graph that cannot be split is refused here."""
    known = graph.labels != UNKNOWN
    masks = _masks(columns, graph.node_count)
    given = np.sum(list(masks.values()), axis=0)
    if (given > 1).any():
        raise InputError(
            f"Node {quoted(graph.ids[np.argmax(given > 1)])} is in more than one part of the split."
        )
    if not (given & known).any():
        splits.random_split(graph, 0, None)
        notes.append(
            f"All {known.sum():,} known labels are divided 60/20/20 by class, to train, validate and test."
        )
        return None
    if unlabelled := np.count_nonzero(given & ~known):
        notes.append(f"Left {counted(unlabelled, 'node')} of unknown class out of the split.")

    parts = {part: np.flatnonzero(mask & known) for part, mask in masks.items()}
    spare = np.flatnonzero(known & (given == 0))
    for part in "train", "test", "validation":
        if len(parts[part]):
            continue
        if len(spare):
            parts[part], spare, origin = spare, spare[:0], "the labelled nodes that it leaves out"
        else:
            shuffled = np.random.default_rng(0).permutation(parts["train"])
            parts[part], parts["train"] = (
                np.sort(nodes) for nodes in np.split(shuffled, [(len(shuffled) + 2) // 4])
            )
            origin = "a quarter of its training nodes"
        if not len(parts[part]):
            raise InputError(f"The split has no labelled {part} nodes, and too few others to spare some.")
        notes.append(f"The split has no labelled {part} nodes, so {origin} are used for that.")
    split = Split(**parts)
    notes.append(
        f"The given split has {len(split.train):,} nodes to train, {len(split.validation):,} to validate "
        f"and {len(split.test):,} to test."
    )
    if untrained := sorted(set(range(graph.class_count)) - set(graph.labels[split.train])):
        notes.append(
            f"No training node has the class {quoted_list([graph.class_names[label] for label in untrained])}."
        )
    return split


def _masks(columns: list[Field], count: int) -> dict[str, np.ndarray]:
    masks = {part: np.zeros(count, dtype=bool) for part in ("train", "validation", "test")}
    for column in columns:
        if (part := conventions.mask_part(column.name)) and is_mask(column):
            masks[part] |= column.cells.str.lower().isin(YES).to_numpy()
            continue
        for text in cells.in_order(column.distinct):
            if (part := conventions.part(text)) is None:
                raise InputError(
                    f"{column} holds {quoted(text)}. Expected train, val, test or a blank. "
                    "If this column is no split, give it another role."
                )
            if part:
                masks[part] |= (column.cells == text).to_numpy()
    return masks

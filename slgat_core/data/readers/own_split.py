"""The split that the files give."""

import numpy as np

from slgat_core.data import splits
from slgat_core.data.graph import UNKNOWN, Graph, Split
from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import counted, quoted, quoted_list
from slgat_core.errors import InputError

YES, NO = {"1", "1.0", "true", "t", "yes", "y", "x"}, {"0", "0.0", "false", "f", "no", "n", ""}


def is_mask(column: Field) -> bool:
    """Whether `column` says only yes or no."""
    return {text.casefold() for text in column.distinct} <= YES | NO


def read(graph: Graph, columns: list[Field], notes: list[str]) -> Split | None:
    """The split that `columns` give, if any. Either way, a `graph` that cannot be split is refused here."""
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
        names = [graph.class_names[label] for label in untrained]
        notes.append(f"No training node has the class {quoted_list(names)}.")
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

"""A graph with features on every node and a class on some."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from slgat_core import files

if TYPE_CHECKING:
    from torch_geometric.data import Data

UNKNOWN = -1  # the label of a node whose class nobody knows


@dataclass(frozen=True, eq=False)
class Split:
    """Node numbers, ascending. No node is in two parts, and none is unknown."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    def masks(self, node_count: int) -> np.ndarray:
        """[3, node_count]: whether each node trains, validates and tests."""
        return np.array([np.isin(np.arange(node_count), part) for part in vars(self).values()])


@dataclass(frozen=True, eq=False)
class Graph:
    title: str
    edges: np.ndarray  # [M, 2] as `simple_edges` gives them
    features: sparse.csr_array  # [N, F] float32, ready for a model: see `features.py`
    labels: np.ndarray  # [N] int64, an index into class_names or UNKNOWN
    class_names: tuple[str, ...]
    ids: tuple[str, ...] = ()  # as the user wrote them; none means 0, 1, 2, ...
    names: tuple[str, ...] = ()  # one a node ("" for no name), or none
    feature_names: tuple[str, ...] = ()
    images: np.ndarray | None = None  # [N, height, width]
    split: Split | None = None  # the graph's own, if it came with one
    labels_per_class: int | None = None  # in a random split; None divides all labels 60/20/20
    notes: tuple[str, ...] = ()  # what was read, and everything that was changed
    owner: str = ""  # on a shared server, so that two people's copies of a graph share no files and no runs
    published_splits: tuple[Split, ...] = ()  # all of its own splits, if it came with several
    split_by_id: bool = False  # a random split follows the nodes' ids, so that editing one node moves few
    run_split: Split | None = None  # on the graph that a run gives, that run's split; never stored

    @property
    def node_count(self) -> int:
        """N, the number of nodes."""
        return len(self.labels)

    @property
    def class_count(self) -> int:
        """C, the number of classes."""
        return len(self.class_names)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """A: symmetric, zeros and ones, no self-loops."""
        return adjacency_of(self.edges, self.node_count)

    @cached_property
    def looped(self) -> sparse.csr_array:
        """A + I."""
        return with_self_loops(self.adjacency)

    @cached_property
    def degrees(self) -> np.ndarray:
        """[N]: how many neighbours each node has."""
        return np.diff(self.adjacency.indptr)

    def neighbours(self, node: int) -> np.ndarray:
        """The numbers of the nodes that share an edge with `node`."""
        return self.adjacency.indices[self.adjacency.indptr[node] : self.adjacency.indptr[node + 1]]

    def node_id(self, node: int) -> str:
        """The id that the graph's files give to number `node`."""
        return self.ids[node] if self.ids else str(node)

    @cached_property
    def id_hashes(self) -> np.ndarray:
        """[N]: a number for each node that depends on its id alone."""
        ids = map(self.node_id, range(self.node_count))
        return np.array([zlib.crc32(name.encode(errors="replace")) for name in ids], dtype=np.uint64)

    def node_title(self, node: int) -> str:
        """The id of `node`, with its name if it has one."""
        name = self.names[node] if self.names else ""
        return f"{self.node_id(node)} ({name})" if name else self.node_id(node)

    def class_name(self, label: int) -> str:
        """The name of class number `label`."""
        return "unknown" if label == UNKNOWN else self.class_names[label]

    def to_pyg(self) -> "Data":
        """The graph as PyG's `Data`: `x` as the models see it, `edge_index` in both directions, `y` (−1 for
        an unknown class), `train_mask`, `val_mask` and `test_mask`.

        The masks are those of the run that gave this graph, or else those that `train` uses by default.
        """
        import torch  # slow to import
        from torch_geometric.data import Data

        from slgat_core.data.splits import random_split

        split = self.run_split or self.split or random_split(self, 0, self.labels_per_class)
        train, validation, test = torch.tensor(split.masks(self.node_count))
        return Data(
            x=torch.from_numpy(self.features.toarray()),
            edge_index=torch.tensor(np.array(self.adjacency.nonzero()), dtype=torch.long),
            y=torch.tensor(self.labels),
            train_mask=train,
            val_mask=validation,
            test_mask=test,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that the graph holds."""
        return files.digest(*self._arrays().values())

    def _arrays(self) -> files.Arrays:
        text = {name: getattr(self, name) for name in _TEXT_FIELDS}
        if self.split_by_id:  # a field that is not used is left out, so that it changes no fingerprint
            text["split_by_id"] = True
        arrays = {
            "text": files.json_to_array(text),
            "edges": self.edges.astype(np.int32),
            "labels": self.labels.astype(np.int64),
            "feature_values": self.features.data,
            "feature_columns": self.features.indices.astype(np.int32, copy=False),
            "feature_rows": self.features.indptr.astype(np.int32, copy=False),
            "feature_shape": np.array(self.features.shape, dtype=np.int64),
        }
        if self.images is not None:
            arrays["images"] = self.images
        if self.split is not None:
            arrays |= {part: nodes.astype(np.int64) for part, nodes in vars(self.split).items()}
        if self.published_splits:
            arrays["published"] = np.array([split.masks(self.node_count) for split in self.published_splits])
        return arrays

    def save(self, path: Path, base: "Graph | None" = None) -> None:
        """Writes the graph to `path`. If it has the features and images of a `base` graph, they are not
        written again: `base` must be stored in the same folder, with its fingerprint as its name."""
        arrays = self._arrays()
        if base is not None:
            arrays = {name: array for name, array in arrays.items() if not name.startswith(_FROM_BASE)}
            arrays["base"] = files.json_to_array(base.fingerprint)
        files.write_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> "Graph":
        """The graph that `save` wrote to `path`."""
        stored = files.read_arrays(path)
        if "base" in stored:
            base = files.read_arrays(path.with_stem(files.array_to_json(stored["base"])))
            stored |= {name: array for name, array in base.items() if name.startswith(_FROM_BASE)}
        text = files.array_to_json(stored["text"])
        parts = stored["feature_values"], stored["feature_columns"], stored["feature_rows"]
        return cls(
            edges=stored["edges"].astype(np.int64),
            features=sparse.csr_array(parts, shape=tuple(stored["feature_shape"])),
            labels=stored["labels"],
            images=stored.get("images"),
            split=Split(stored["train"], stored["validation"], stored["test"]) if "train" in stored else None,
            published_splits=tuple(
                Split(*map(np.flatnonzero, masks)) for masks in stored.get("published", ())
            ),
            **{name: tuple(value) if isinstance(value, list) else value for name, value in text.items()},  # type: ignore[arg-type]
        )


_FROM_BASE = ("feature_", "images")  # how the names of those arrays begin
_TEXT_FIELDS = ("title", "class_names", "ids", "names", "feature_names", "labels_per_class", "notes", "owner")


def adjacency_of(edges: np.ndarray, node_count: int) -> sparse.csr_array:
    """The symmetric matrix of `edges`, as `simple_edges` gives them, among so many nodes."""
    rows, columns = np.concatenate([edges, edges[:, ::-1]]).T
    ones = np.ones(len(rows), dtype=np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(node_count, node_count))


def with_self_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """A + I, where A is `adjacency`. The order of its entries is the order of every vector over edges."""
    looped = sparse.csr_array(adjacency + sparse.eye_array(adjacency.shape[0], dtype=np.float32))
    looped.sort_indices()
    return looped


def simple_edges(pairs: np.ndarray) -> np.ndarray:
    """`pairs` of nodes as undirected edges: each once, its smaller end first, sorted, with no self-loops."""
    pairs = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
    low, high = pairs.min(axis=1), pairs.max(axis=1)
    keys = np.sort((low << 32 | high)[low != high])  # one integer an edge sorts far faster than rows
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])

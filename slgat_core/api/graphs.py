"""Whatever a person may give as a graph: a name, files, or an object."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from slgat_core.data import catalogue
from slgat_core.data.graph import Graph
from slgat_core.data.readers import Choices, as_graph, read_files
from slgat_core.errors import InputError
from slgat_core.runs.store import Store

READING_OPTIONS = ("title", *Choices.model_fields)


def load(source: Any, label: str | None = None, nodes: Any = None, title: str = "", **choices: Any) -> Graph:
    """Reads a graph. Its `notes` say what was read and changed.

    Args:
        source: A built-in graph's name; files, a folder or an archive; a PyG `Data`, a NetworkX graph, a
            pandas table, or a list or dict of matrices.
        label: The column or attribute that holds the class.
        nodes: A table of nodes, to go with an object.
        title: What the app calls the graph.
        **choices: Fields of `Choices`. If the files are unclear, the error names the ones to give.
    """
    if name := _name_in(source, bool(label or title or choices) or nodes is not None):
        return catalogue.load_graph(name)
    chosen = Choices.of(label=label, **choices)
    paths = _paths_in(source)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is neither a file nor one of the graphs {', '.join(catalogue.GRAPHS)}.")
    if paths and nodes is not None:
        raise InputError("Give a file of nodes in one list with the other files.")
    graph = read_files(paths, chosen).graph if paths else as_graph(source, label, nodes, **choices)
    return replace(graph, title=title) if title else graph


def graph_name(source: Any, label: str | None = None, **more: Any) -> str:
    """The name that a spec knows a graph by. Your own graph is stored, so that the app can show its runs."""
    if name := _name_in(source, bool(label or more)):
        return name
    graph, store = load(source, label, **more), Store()
    if name := _built_in(graph):
        return name
    return store.graphs.add(graph)


def _built_in(graph: Graph) -> str | None:
    """So that `train(load("cora"))` is `train("cora")`, with the settings that Cora has."""
    for name, source in catalogue.GRAPHS.items():
        if source.title == graph.title and catalogue.is_ready(name):
            return name if catalogue.load_graph(name).fingerprint == graph.fingerprint else None
    return None


def _name_in(source: Any, has_choices: bool) -> str | None:
    paths = _paths_in(source)
    if len(paths) != 1 or not catalogue.is_graph_name(name := str(paths[0]).lower()):
        return None
    written = source[0] if isinstance(source, list | tuple) else source
    if paths[0].exists() and (not isinstance(written, str) or written.lower() != name):
        return None  # ./karate and karate/ are a person's own folder
    if has_choices:
        raise InputError(f"A class column or a role can be named for your own files only, not for {name}.")
    return name


def _paths_in(source: Any) -> list[Path]:
    items = source if isinstance(source, list | tuple) else [source]
    return [Path(item) for item in items] if all(isinstance(item, str | PathLike) for item in items) else []

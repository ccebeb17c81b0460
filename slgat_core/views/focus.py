"""What the teaching pages look at: which node, at which iteration, and which runs stand side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from slgat_core.analysis import finder
from slgat_core.analysis.nodes import node_with_id, search
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset, DataSpec
from slgat_core.data.graph import Graph
from slgat_core.runs.record import Run

NODE_KINDS = {name: category.title for name, category in finder.CATEGORIES.items()}


@dataclass(frozen=True)
class Focus:
    node: int
    at: str | None  # an iteration or a moment; None is each run's best
    note: str = ""  # why the finder chose this node, or why it found none
    warning: str = ""
    examples: Sequence[int] = ()  # the finder's nodes, if `node` is one of them


def focus(run: Run, beside: Sequence[Run], node_id: str | None, at: str | None, kind: str | None) -> Focus:
    """The node and the iteration that a link asks for.

    Args:
        run: The chosen run.
        beside: The runs on its data and seed.
        node_id: The node. By default, the clearest example of `kind`.
        at: The iteration. By default, the one at which the node is an example of `kind`.
        kind: One of NODE_KINDS, or None.
    """
    found = finder.find(kind, run, beside) if kind else None
    node = None if node_id is None else node_with_id(run.dataset.graph, node_id)
    warning = f"This graph has no node {node_id}." if node is None and node_id is not None else ""
    usual_node, usual_at = opening(run.spec, run.dataset)
    if node is None:
        node = found.nodes[0] if found and found.nodes else usual_node
    if found is None or node not in found.nodes:
        return Focus(node, at or usual_at, found.why_none if found and not found.nodes else "", warning)
    if at is None and found.iteration is not None:
        at = str(found.iteration)
    note = f"{found.reason(node)} This is a chosen example. {found.how_common}"
    return Focus(node, at, note, warning, found.nodes)


def opening(spec: DataSpec, dataset: Dataset) -> tuple[int, str | None]:
    """The node and the iteration to show of `dataset`, which `spec` names, if a link names none."""
    source = catalogue.GRAPHS.get(spec.graph)
    return source.example if source and source.example else (finder.first_node(dataset), None)


def node_id_for(graph: Graph, words: str) -> str:
    """The id of the node of `graph` with these `words` as its id or in its name. Else an InputError."""
    return graph.node_id(search(graph, words))


def panel_name(run: Run) -> str:
    """What a link calls `run` among the runs on its data and seed, such as `slgat:attention=uniform`."""
    shared = {*DataSpec.model_fields, "model", "seed", "search", "balance"}
    settings = [f"{name}={value}".lower() for name, value in run.spec.choices().items() if name not in shared]
    return ":".join([run.spec.model, *settings])


def panels(run: Run, beside: Sequence[Run], names: str | None, most: int) -> list[Run]:
    """At `most` so many of the runs `beside` `run`: those that a link `names`, or else one of each model."""
    by_name = {panel_name(other): other for other in beside}
    named = [by_name[name] for name in dict.fromkeys((names or "").split(",")) if name in by_name]
    if named or names == "":
        return named[:most]
    usual = list(finder.one_of_each_model(run, beside).values())[:most]
    return [other for other in beside if other in usual]

"""The choices within a tab. Each function gives one as it stands in a `scene`, for a page or the site."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.errors import InputError
from slgat_core.links.scene import Control, Scene
from slgat_core.views import attention, data, embeddings, label_effect, step_through, what_if
from slgat_core.walkthrough.plans import plan_of

TEMPERATURES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)
MOST_NEIGHBOURS = 200  # of a hub, to choose from
FOLLOWED = ("class", "entry", "head")  # which number a stage of Step through works out


def choice(
    asked: Mapping[str, str], name: str, label: str, titles: Mapping[Any, str], default: str = ""
) -> Control:
    """A control whose value is what a link has `asked` for under `name`, if that is one of `titles`.
    Otherwise it is `default`, or the first."""
    value = next(value for value in (asked.get(name), default, *titles) if value in titles)
    return Control(name, label, titles, value)


def layout(dataset: Dataset, asked: Mapping[str, str]) -> Control:
    """How the nodes of `dataset` are placed. The Data page offers it before there is a run."""
    titles = {"classes": "Place by true class", "edges": "Place by edges only"}
    return choice(asked, "layout", "Layout", titles, data.usual_layout(dataset))


def labels(scene: Scene) -> Control:
    soft = {"soft": "Colour by soft label"} if scene.run.spec.entry.has_soft_labels else {}
    return choice(scene.asked, "labels", "Colour", {"pseudo": "Colour by pseudo-label", **soft})


def tau(scene: Scene) -> Control:
    own = scene.run.spec.tau
    titles = {f"{value:g}": f"{value:g}" for value in sorted({*TEMPERATURES, own})}
    return replace(choice(scene.asked, "try-tau", "Temperature τ", titles, f"{own:g}"), style="slider")


def colour(scene: Scene) -> Control:
    return choice(scene.asked, "colour", "Colour", embeddings.COLOURINGS)


def layer(scene: Scene) -> Control:
    """A layer of edge weights, counted from 1."""
    return _layer(scene, len(attention.layers_and_heads(scene.runs, scene.at)))


def hops(scene: Scene) -> Control:
    return choice(scene.asked, "hops", "Hops", {"1": "One", "2": "Two"})


def head(scene: Scene) -> Control:
    count = [*attention.layers_and_heads(scene.runs, scene.at), 1][int(layer(scene).value) - 1]
    heads = {str(k): f"Head {k}" for k in range(1, count + 1) if count > 1}
    return choice(scene.asked, "head", "Head", {"mean": "Mean of the heads", **heads})


def label(scene: Scene) -> Control:
    off = {"off": "Switched off"} if any(map(label_effect.can_switch_off, scene.runs)) else {}
    return choice(scene.asked, "label", "Soft label", {"on": "Switched on", **off})


def push(scene: Scene) -> Control:
    steps = np.arange(-label_effect.MOST_PUSH, label_effect.MOST_PUSH + 0.5, 0.5)
    titles = {f"{step:g}": f"{step:+g}".replace("-", "−") if step else "0" for step in steps}
    return replace(choice(scene.asked, "push", "Push this node’s label term by", titles, "0"), style="slider")


def stage(scene: Scene) -> Control:
    """The open block of the diagram."""
    spec = scene.run.spec
    titles = {block.name: block.title for block in plan_of(spec).blocks}
    opened = step_through.stage_named(spec, scene.asked.get("view", ""))
    return Control("view", "Stage", titles, opened, "in the drawing")


def stage_layer(scene: Scene) -> Control:
    return replace(_layer(scene, plan_of(scene.run.spec).layers), style="in the drawing")


def followed(scene: Scene) -> dict[str, int]:
    """Which class, entry or head the link asks a stage to work out."""
    given = {name: scene.asked.get(name, "") for name in FOLLOWED}
    numbers = {name: int(k) for name, k in given.items() if k.isascii() and k.isdigit() and len(k) < 9}
    return {name: k for name, k in numbers.items() if k}


def change(scene: Scene) -> Control:
    """The kind of what-if."""
    return choice(scene.asked, "what-if", "What if", what_if.kinds(scene.run.spec))


def target(scene: Scene) -> Control:
    """The class or the node of a what-if. One in the link that does not fit this node is replaced.
    Several edges can be cut at once, so there each value is a list, as `joined` writes it."""
    graph, kind = scene.run.dataset.graph, change(scene).value

    def target_of(to: str | None) -> int | None:
        return what_if.chosen_change(scene.runs, scene.node, kind, to, scene.at).target

    if kind == "cut":
        titles, cut = cut_edges(scene)
        offered = {joined([node_id]): title for node_id, title in titles.items()}
        offered.setdefault(joined(cut), f"nodes {', '.join(cut)}")
        return Control("to", "Edge to", offered, joined(cut))
    try:
        chosen = target_of(scene.asked.get("to"))
    except InputError:
        chosen = target_of(None)
    if chosen is None:
        return Control("to", "", {}, None)
    if kind == "label":
        classes = {name: name for name in graph.class_names}
        return Control("to", "Make it sure of", classes, graph.class_name(chosen))
    nodes = [chosen] if kind == "add" else [*_heaviest(scene)[:MOST_NEIGHBOURS], chosen]
    return Control(
        "to", "To" if kind == "add" else "Neighbour", _described(graph, nodes), graph.node_id(chosen)
    )


def cut_edges(scene: Scene) -> tuple[dict[str, str], list[str]]:
    """The title of each neighbour by its id, and the ids of those whose edges are cut: by default, the one
    with the most weight."""
    graph, heaviest = scene.run.dataset.graph, _heaviest(scene)
    likeliest = what_if.chosen_change([scene.run], scene.node, "cut", at=scene.at).others
    by_id = {graph.node_id(other): other for other in heaviest}
    cut = several(scene.asked.get("to"), by_id, [*map(graph.node_id, likeliest)])
    return _described(graph, [*heaviest[:MOST_NEIGHBOURS], *map(by_id.__getitem__, cut)]), cut


def several(asked: str | None, offered: Container[str], default: Sequence[str]) -> list[str]:
    """Those that are `offered` among the names that a link has `asked` for, as `joined` wrote them.
    If it names none that is offered, the `default`; but an empty text means none."""
    names = [name for name in dict.fromkeys(split(asked or "")) if name in offered]
    return names if names or asked == "" else list(default)


def joined(items: Sequence[str]) -> str:
    """Several `items` as one value of a link. They may hold commas."""
    return ",".join(item.replace("%", "%25").replace(",", "%2C") for item in items)


def split(text: str) -> list[str]:
    """The items in a `text` that `joined` wrote."""
    return [unquote(item) for item in text.split(",")]


def picked(graph: Graph, name: str, value: str) -> dict[str, str]:
    """What a click on `data-pick="name=value"` in a drawing of `graph` changes in the link."""
    if name == "node" and value.isdecimal() and int(value) < graph.node_count:
        return {"node": graph.node_id(int(value))}
    if name == "view":
        return picked_stage(value)
    return {name: value} if name in ("layer", *FOLLOWED) else {}


def picked_stage(value: str) -> dict[str, str]:
    """A block reports its name as its `value`. Back and Next add a layer, as in "score:2"."""
    block, _, its_layer = value.partition(":")
    return {"view": block} | ({"layer": its_layer} if its_layer else {})


def _heaviest(scene: Scene) -> list[int]:
    return what_if.listened_to(scene.run, scene.run.checkpoint_at(scene.at), scene.node)


def _described(graph: Graph, nodes: Sequence[int]) -> dict[str, str]:
    def title(node: int) -> str:
        known = "" if graph.labels[node] == UNKNOWN else f", {graph.class_name(graph.labels[node])}"
        return f"node {graph.node_title(node)}{known}"

    return {graph.node_id(node): title(node) for node in nodes}


def _layer(scene: Scene, count: int) -> Control:
    return choice(scene.asked, "layer", "Layer", {str(k): f"Layer {k}" for k in range(1, max(count, 1) + 1)})

"""Pictures of an explanation. A bar or an edge has the colour of the class that it speaks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from plotly.graph_objects import Figure

from slgat_core.analysis.explaining.attention_check import Agreement
from slgat_core.analysis.explaining.causes import path_back
from slgat_core.analysis.explaining.explanation import Explanation
from slgat_core.analysis.explaining.feature_names import feature_groups
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.data.readers.wording import counted
from slgat_core.figures import icons, theme
from slgat_core.figures.drawing import Drawing
from slgat_core.figures.templating import drawing
from slgat_core.figures.theme import Part

MOST_NEIGHBOURS, MOST_FURTHER, MOST_FEATURES = 6, 2, 9
CLOSE = 0.05  # two probabilities that are nearly a tie
LONGEST_NAME = 60  # letters
ROW = 33  # pixels
CENTRE_X, NEIGHBOUR_X, FURTHER_X = 19, 84, 118


@dataclass
class Row:
    """A line of a bar chart. In the network, it is also a node with an edge towards the centre."""

    name: str
    value: float
    detail: str = ""
    node: int | None = None
    parent: int | None = None  # the row of the neighbour behind which it lies; None joins it to the centre
    hops: int = 1
    part: str = ""  # its word for `data-part`
    lights: str = ""


def contributions(dataset: Dataset, found: Explanation) -> Drawing:
    """The node's ego-network with each node's contribution, and beside it each feature's."""
    graph = dataset.graph
    nodes, features = _node_rows(dataset, found), _feature_rows(graph, found)
    largest = max([abs(row.value) for row in nodes if row.node is not None] + [1e-12])
    middle = ROW * len(nodes) / 2

    def place(k: int) -> tuple[int, float]:
        return NEIGHBOUR_X if nodes[k].parent is None else FURTHER_X, ROW * (k + 0.5)

    edges = []
    for k, row in enumerate(nodes):
        (x, y), is_near = place(k), row.parent is None
        start_x, start_y = (CENTRE_X, middle) if row.parent is None else place(row.parent)
        bend = f"C{x - 35} {start_y} {start_x + 25} {y} {x} {y}" if is_near else f"Q{start_x} {y} {x} {y}"
        edges.append(
            {
                "row": row,
                "x": x,
                "y": y,
                "path": f"M{start_x} {start_y}{bend}",
                "width": 1.5 + 7.5 * min(abs(row.value) / largest, 1),
                "is_cut": is_near and row.node in found.flip,
                "disc": "" if row.node is None else Markup(icons.node_svg(graph, row.node, x, y, 12)),
            }
        )
    return drawing(
        "explanation.html",
        found=found,
        sides=_sides(graph, found),
        title=node_name(graph, found.node),
        is_wrong=graph.labels[found.node] == found.against,
        nodes=nodes,
        features=features,
        edges=edges,
        centre=Markup(icons.node_svg(graph, found.node, CENTRE_X, middle, 18)),
        row_height=ROW,
        node_scale=_Scale.of([row.value for row in nodes]),
        feature_scale=_Scale.of([row.value for row in features]),
        signed=partial(signed, largest=max(abs(row.value) for row in nodes)),
        is_close=found.probabilities[found.predicted] - found.probabilities[found.against] < CLOSE,
    )


def weights_and_effects(graph: Graph, found: Explanation) -> Drawing:
    """Each neighbour's weight, the heaviest first, beside the effect of cutting its edge."""
    weights = found.weights
    order = np.argsort(-(np.abs(found.effects) if weights is None else weights), kind="stable")
    even = 1 / (graph.degrees[found.node] + 1)
    rows: list[dict[str, Any]] = []
    for k in order.tolist():
        node = int(found.neighbours[k])
        row = {"name": node_name(graph, node), "node": node, "value": float(found.effects[k]), "weight": None}
        if weights is not None:
            row |= {"weight": weights[k], "share": weights[k] / max(weights.max(), 1e-12)}
            row["colour"] = theme.weight_colour(weights[k] / even)
        rows.append(row | {"disc": Markup(icons.node_svg(graph, node, 11, 11, 10))})
    return drawing(
        "edge_effects.html",
        rows=rows,
        sides=_sides(graph, found),
        has_weights=weights is not None,
        scale=_Scale.of(found.effects.tolist()),
        signed=partial(signed, largest=np.abs(found.effects).max()),
    )


class Checked(NamedTuple):
    title: str
    model: str
    found: Agreement
    verdict: str


def correlations(rows: Sequence[Checked]) -> Figure:
    """For each model, the rank correlation of weight and effect in each node, and its mean."""
    traces: list[Part] = []
    colours = theme.model_colours([row.model for row in rows])
    for k, (row, colour) in enumerate(zip(rows, colours, strict=True)):
        values, mean = row.found.correlations, row.found.mean
        assert mean is not None
        dots = {"color": colour, "size": 6, "opacity": 0.3}
        heights = k + np.linspace(-0.2, 0.2, len(values))
        traces.append(
            {"x": values.tolist(), "y": heights.tolist(), "mode": "markers", "marker": dots, "hoverinfo": "x"}
        )
        traces.append(
            {
                "x": [mean.mean],
                "y": [k],
                "mode": "markers",
                "marker": {
                    "color": colour,
                    "size": 15,
                    "symbol": "diamond",
                    "line": {"color": "white", "width": 1},
                },
                "error_x": {"array": [mean.margin or 0], "color": colour, "thickness": 3, "width": 0},
                "hoverinfo": "x",
            }
        )
    names = theme.labels([row.title for row in rows], 20)
    ticks = [
        f"{name}<br><b>{row.verdict}</b> ({signed(row.found.correlations.mean())})"
        for name, row in zip(names, rows, strict=True)
    ]
    fixed = {"fixedrange": True}
    ends = {"tickvals": [-1, 0, 1], "ticktext": ["−1<br>opposite", "0<br>no link", "1<br>same order"]}
    return theme.figure(
        traces,
        95 + 52 * len(rows),
        showlegend=False,
        xaxis=theme.axis(
            "Rank correlation of weight and effect", range=[-1.25, 1.3], hoverformat="+.2f", **ends, **fixed
        ),
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": ticks,
            "range": [len(rows) - 0.5, -0.5],
            **fixed,
        },
        shapes=[theme.vertical_line(0)],
        margin=theme.margins(10, 10, 10, 70),
    )


class _Scale(NamedTuple):
    """Places bars on a line from the lowest value to the highest, in per cent of its length."""

    zero: float
    unit: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "_Scale":
        low, high = min([*values, 0]), max([*values, 0])
        unit = 100 / ((high - low) or 1)
        return cls(-low * unit, unit)


def signed(value: float, largest: float = 1) -> str:
    """`value` with its sign, and with enough decimals to show two digits of the `largest` of its kind."""
    decimals = min(max(1 - math.floor(math.log10(largest or 1)), 2), 5)
    return f"{value:+z.{decimals}f}".replace("-", "−")


def _sides(graph: Graph, found: Explanation) -> list[dict[str, Any]]:
    """The class that a value below zero speaks for, then the class that one above does."""
    return [
        {"name": graph.class_name(k), "colour": theme.class_colour(k), "probability": found.probabilities[k]}
        for k in (found.against, found.predicted)
    ]


def node_name(graph: Graph, node: int) -> str:
    """Such as "node 5", "film 5", or "node 5 (Moby Dick)"."""
    if icons.has_icon(graph, node):
        return icons.called(graph, node)
    return theme.shortened([f"node {graph.node_title(node)}"], LONGEST_NAME)[0]


def _node_rows(dataset: Dataset, found: Explanation) -> list[Row]:
    """The node, then its main neighbours, each with the main nodes behind it, then the sum of the rest."""
    graph, names = dataset.graph, feature_groups(dataset.graph)[0]
    is_neighbour = np.isin(found.nodes, graph.neighbours(found.node))
    near, beyond = (
        found.nodes[is_neighbour].tolist(),
        found.nodes[~is_neighbour & (found.nodes != found.node)],
    )
    # A node further away is shown if it is among the largest of all, and then so is the way to it.
    further = {
        far: path_back(graph, found, far)
        for far in beyond[:MOST_FURTHER].tolist()
        if far in found.nodes[: MOST_NEIGHBOURS + MOST_FURTHER]
    }
    further = {far: (hops, via) for far, (hops, via) in further.items() if hops}
    needed = dict.fromkeys([*found.flip, *(via for _, via in further.values())])
    wanted = dict.fromkeys([*needed, *near, *graph.neighbours(found.node)[:MOST_NEIGHBOURS].tolist()])
    shown = list(wanted)[: max(MOST_NEIGHBOURS, len(needed))]

    def row(node: int, name: str, parent: int | None = None, hops: int = 1) -> Row:
        groups, label = found.main_features(node), int(graph.labels[node])
        facts = [f"{hops} hops"] if hops > 1 else []
        if label != UNKNOWN:
            facts.append(
                graph.class_name(label) + (", labelled" if dataset.roles[node] == "training" else "")
            )
        elif says := icons.verdict_of(graph, node):
            facts.append(f"says {says}")
        detail = " · ".join(filter(None, [*facts, ", ".join(names[group] for group in groups)]))
        lights = " ".join([f"n{node}", *(f"f{group}" for group in groups)])
        return Row(name, found.contribution(node), detail, node, parent, hops, f"n{node}", lights)

    rows = [row(found.node, "the node itself", hops=0)]
    for neighbour in sorted(shown, key=lambda other: -found.contribution(other)):
        parent = len(rows)
        rows.append(row(neighbour, node_name(graph, neighbour)))
        rows += [
            row(far, node_name(graph, far), parent, hops)
            for far, (hops, via) in further.items()
            if via == neighbour
        ]
    is_left = ~np.isin(found.nodes, [one.node for one in rows if one.node is not None])
    if is_left.any():
        neighbours = int((is_left & is_neighbour).sum())
        detail = f"among them {counted(neighbours, 'neighbour')}" if neighbours else "further away"
        rows.append(
            Row(counted(is_left.sum(), "other node"), float(found.by_node[is_left].sum()), detail, hops=3)
        )
    return rows


def _feature_rows(graph: Graph, found: Explanation) -> list[Row]:
    """The largest features in size, those for the prediction first, then the sum of the rest."""
    names, values = feature_groups(graph)[0], found.by_feature
    ranked = np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)].tolist()
    shown, rest = sorted(ranked[:MOST_FEATURES], key=lambda group: -values[group]), ranked[MOST_FEATURES:]
    rows = [Row(names[group], float(values[group]), part=f"f{group}", lights=f"f{group}") for group in shown]
    return rows + ([Row(counted(len(rest), "other feature"), float(values[rest].sum()))] if rest else [])

"""A node's ego-network under several models, on one layout, and the same weights as bars."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.ego import Ego, Link, Weights
from slgat_core.analysis.nodes import facts, words_of
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures import theme
from slgat_core.figures.icons import has_icon, icon_url
from slgat_core.figures.theme import Part, class_colour, text
from slgat_core.runs.record import Predictions

SHADES = 2 ** np.linspace(-1, 1, 9)  # the ratios to a plain average's weight that have a colour of their own
WIDTH = 0.07  # of an edge of the centre's with a uniform weight
LOOP_RADIUS = 0.2
CLEARANCE = 0.25  # around the centre, of edges that are not its own


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    weights: Weights
    predictions: Predictions | None = None
    colour: str = theme.MUTED  # of its bars


def ego_networks(dataset: Dataset, ego: Ego, panels: Sequence[Panel], narrow: bool = False) -> Figure:
    """`ego` under each of `panels`, stacked if `narrow`. Every node carries its number in `customdata`."""
    traces = []
    for k, shown in enumerate(panels):
        parts = [
            *_edges(ego, shown.weights),
            _edge_labels(dataset, ego, shown.weights),
            _nodes(dataset, ego, shown),
        ]
        traces += [{**part, **theme.panel(k), "showlegend": False} for part in parts]
    labels = dataset.graph.labels[list(ego.positions)].tolist()
    bare = _bare_icons(dataset, ego)
    labels += [
        int(c)
        for shown in panels
        if shown.predictions
        for c in shown.predictions.classes[[node for node in ego.positions if node not in bare]]
    ]
    traces += theme.class_keys(dataset.graph, [label for label in labels if label != UNKNOWN])
    if any(dataset.roles[node] == "unknown" and not has_icon(dataset.graph, node) for node in ego.positions):
        traces.append(theme.key("class unknown", theme.MUTED, "diamond-open"))

    square = {**theme.HIDDEN_AXIS, "range": [-1.3, 1.3], "constrain": "domain", "fixedrange": True}
    names = theme.labels([shown.title for shown in panels], 30)
    titles = [f"<b>{name}</b><br>{text(shown.subtitle)}" for name, shown in zip(names, panels, strict=True)]
    y_axes = [{**square, "scaleanchor": theme.panel(k)["xaxis"]} for k in range(len(panels))]
    layout = theme.panels(titles, square, y_axes, gap=0.01, columns=1 if narrow else None, row_gap=0.2)
    shades = "".join(f'<span style="color:{theme.weight_colour(ratio)}">█</span>' for ratio in SHADES)
    foot = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "xanchor": "center", "yanchor": "top"}
    layout["annotations"].append({"text": f"less weight {shades} more", "font": {"size": 13}, **foot})
    layout["images"] = [image for k in range(len(panels)) for image in _icons(dataset, ego, k)]
    legend = {**theme.legend_below(), "itemclick": False, "itemdoubleclick": False}
    legend_rows = -(-len(set(labels)) // (2 if narrow else 5))
    margin = theme.margins(0, 0, 42, 34 + 21 * legend_rows)
    return theme.figure(traces, 335 + margin["b"], margin=margin, legend=legend, dragmode=False, **layout)


def _bare_icons(dataset: Dataset, ego: Ego) -> set[int]:
    """The nodes that are drawn as a picture alone: they have no class to colour a disc or to check."""
    near = (link.neighbour for link in ego.own_links)
    return {node for node in near if has_icon(dataset.graph, node) and dataset.roles[node] == "unknown"}


def _icons(dataset: Dataset, ego: Ego, k: int) -> list[Part]:
    """The pictures of the centre and its neighbours, in panel `k`."""
    x_name, y_name = theme.panel(k).values()
    look = {
        "xref": x_name,
        "yref": y_name,
        "xanchor": "center",
        "yanchor": "middle",
        "sizex": 0.3,
        "sizey": 0.3,
    }
    nodes = [link.neighbour for link in ego.own_links if has_icon(dataset.graph, link.neighbour)]
    return [
        {
            "source": icon_url(dataset.graph, node),
            **dict(zip("xy", ego.positions[node].tolist(), strict=True)),
            **look,
        }
        for node in nodes
    ]


def weight_bars(dataset: Dataset, ego: Ego, panels: Sequence[Panel]) -> Figure:
    """The centre's weights under each of `panels`, as a row of bars for each neighbour."""
    graph, own = dataset.graph, ego.own_links
    bars: list[Part] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": shown.weights.shares[: len(own)].tolist(),
            "customdata": [link.neighbour for link in own],
            "marker": {"color": shown.colour},
            "texttemplate": "%{x:.3f}",
            "textposition": "outside",
            "textfont": {"size": 11},
            "constraintext": "none",
            "cliponaxis": False,
            "hovertemplate": "%{x:.5f}",
        }
        for name, shown in zip(theme.labels([shown.title for shown in panels], 36), panels, strict=True)
    ]
    uniform = float(panels[0].weights.uniform[0])
    line = {"color": theme.INK, "dash": "dot", "width": 1.5}
    yardstick = {"x": [uniform] * 2, "y": [-0.5, len(own) - 0.5], "mode": "lines", "line": line}
    names = [
        ("itself" if link.neighbour == ego.centre else text(graph.node_title(link.neighbour), 20))
        + f"<br>{theme.class_label(graph, graph.labels[link.neighbour])}"
        for link in own
    ]
    highest = max(float(shown.weights.shares[: len(own)].max()) for shown in panels)
    margin = theme.margins(top=25 + 21 * len(panels))
    return theme.figure(
        [*bars, {**yardstick, "name": f"a plain average, {uniform:.3f}", "hoverinfo": "skip"}],
        margin["t"] + margin["b"] + len(own) * max(40, 19 * len(panels)),
        margin=margin,
        legend={"xref": "container", "yref": "container", "y": 1, "yanchor": "top"},
        xaxis=theme.axis("share of the centre’s weight", range=[0, highest * 1.25]),
        yaxis={
            "tickvals": list(range(len(own))),
            "ticktext": names,
            "tickfont": {"size": 12},
            "range": [len(own) - 0.5, -0.5],
            "showgrid": False,
        },
    )


def _edges(ego: Ego, weights: Weights) -> list[Part]:
    """Each edge is a filled outline, so that one trace can hold edges of many widths."""
    ratios = weights.shares / weights.uniform
    shades = np.abs(np.log(np.maximum(ratios, 1e-9)[:, None] / SHADES)).argmin(axis=1)
    thinning = 1 if len(ego.links) == len(ego.own_links) else 0.6
    groups = defaultdict(list)  # the self-loop is apart, since outlines of one trace cancel where they cross
    for link, ratio, shade in zip(ego.links, ratios, shades, strict=True):
        width = WIDTH * min(ratio, 4) * thinning * (1 if link.centre == ego.centre else 0.5)
        groups[shade, link.centre == link.neighbour].append(
            _outline(ego, link, width, LOOP_RADIUS * thinning)
        )
    traces = []
    for (shade, _), outlines in groups.items():
        x, y = np.concatenate([np.vstack([outline, [np.nan, np.nan]]) for outline in outlines]).T
        style = {
            "fill": "toself",
            "fillcolor": theme.weight_colour(SHADES[shade]),
            "mode": "lines",
            "line": {"width": 0},
        }
        traces.append({"x": x, "y": y, "hoverinfo": "skip", **style})
    return traces


def _outline(ego: Ego, link: Link, width: float, radius: float) -> np.ndarray:
    if link.centre == link.neighbour:
        angles = np.linspace(-np.pi / 2, 1.5 * np.pi, 25)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        ring = np.vstack([circle * (radius + width / 2), circle[::-1] * (radius - width / 2)])
        return ring + np.array([0, radius])
    path = _path(ego, link)
    across = _normal(path[0], path[-1]) * width / 2
    return np.vstack([path + across, path[::-1] - across])


def _path(ego: Ego, link: Link) -> np.ndarray:
    """A neighbour's edge goes round the centre. Two that listen to each other each have the nearer half."""
    start, end = ego.positions[link.centre], ego.positions[link.neighbour]
    if link.centre == ego.centre:
        return np.array([start, end])
    across = _normal(*(ego.positions[node] for node in sorted([link.centre, link.neighbour])))
    middle, miss = (start + end) / 2, round(float((start + end) @ across) / 2, 6)
    if start @ end < 0 and abs(miss) < CLEARANCE:
        middle = middle + across * ((CLEARANCE if miss >= 0 else -CLEARANCE) - miss)
    mutual = any((other.neighbour, other.centre) == (link.centre, link.neighbour) for other in ego.links)
    return np.array([start, middle] if mutual else [start, middle, end])


def _normal(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = (end - start) / np.hypot(*(end - start))
    return np.array([-along[1], along[0]])


def _edge_labels(dataset: Dataset, ego: Ego, weights: Weights) -> Part:
    graph, one_hop = dataset.graph, len(ego.links) == len(ego.own_links)
    digits = 2 if weights.uniform[0] > 0.04 else 3
    places = [
        (0, 2 * LOOP_RADIUS + 0.16) if link.centre == link.neighbour
        else np.array([0.38, 0.62]) @ _path(ego, link)[:2]
        for link in ego.links
    ]  # fmt: skip
    hover = [
        f"{text(graph.node_id(link.centre))} listens to {text(graph.node_id(link.neighbour))}<br>"
        f"share {share:.4f}, a plain average’s {uniform:.4f} ({share - uniform:+.4f})<br>"
        f"weight in the model {raw:.4f}"
        for link, share, uniform, raw in zip(
            ego.links, weights.shares, weights.uniform, weights.raw, strict=True
        )
    ]
    return {
        "name": "weights",
        "x": [float(x) for x, _ in places],
        "y": [float(y) for _, y in places],
        "mode": "markers+text",
        "text": [f"{share:.{digits}f}".removeprefix("0") if one_hop else "" for share in weights.shares],
        "textfont": {"size": 12},
        "marker": {"size": 23 if one_hop else 8, "color": "white", "opacity": 0.9 if one_hop else 0},
        "hovertext": hover,
        "hoverinfo": "text",
    }


def _nodes(dataset: Dataset, ego: Ego, shown: Panel) -> Part:
    graph, nodes = dataset.graph, list(ego.positions)
    labels = graph.labels[nodes]
    predicted = shown.predictions.classes[nodes] if shown.predictions else labels
    near = {link.neighbour for link in ego.own_links}
    one_hop, bare = len(near) == len(nodes), _bare_icons(dataset, ego)
    ids = [graph.node_id(node) if one_hop and node != ego.centre else "" for node in nodes]
    is_crowded = len(nodes) > 9
    if is_crowded and max(map(len, ids)) > 5:  # there is no room; pointing at a node still names it
        ids = [""] * len(nodes)
    symbols = {"training": "square", "unknown": "diamond"}
    return {
        "name": "nodes",
        "x": [float(ego.positions[node][0]) for node in nodes],
        "y": [float(ego.positions[node][1]) for node in nodes],
        "customdata": nodes,
        "mode": "markers+text",
        "text": [
            text(name, 8) + (" <b>✗</b>" if label not in (UNKNOWN, guess) else "")
            for name, label, guess in zip(ids, labels, predicted, strict=True)
        ],
        "textposition": [
            "top center" if ego.positions[node][1] > 0.01 else "bottom center" for node in nodes
        ],
        "textfont": {"size": 11 if is_crowded else 13},
        "cliponaxis": False,
        "marker": {
            "size": [
                11 if node not in near else 34 if has_icon(graph, node) else 30 if node == ego.centre else 19
                for node in nodes
            ],
            "color": [class_colour(label) if label != UNKNOWN else "white" for label in labels],
            "symbol": [
                "circle"
                if has_icon(graph, node) and label == UNKNOWN
                else symbols.get(dataset.roles[node], "circle")
                for node, label in zip(nodes, labels, strict=True)
            ],
            "line": {
                "color": [
                    "white" if node in bare else class_colour(guess)
                    for node, guess in zip(nodes, predicted, strict=True)
                ],
                "width": [4 if node in near else 2.5 for node in nodes],
            },
            "opacity": 1,
        },
        "unselected": {"marker": {"opacity": 1}},
        "hovertext": [
            "<br>".join(
                map(
                    text,
                    facts(dataset, shown.predictions, node)
                    + textwrap.wrap(", ".join(words_of(graph, node)), 50),
                )
            )
            for node in nodes
        ],
        "hoverinfo": "text",
    }

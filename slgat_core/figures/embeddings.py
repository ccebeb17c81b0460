"""Embeddings side by side, and one embedding played through training."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis import projection
from slgat_core.analysis.embedding_layouts import Layout
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.figures import theme
from slgat_core.figures.theme import Part, class_colour, text
from slgat_core.runs.record import Predictions, Run

Colouring = Literal["class", "prediction", "error", "confidence"]
CONFIDENCE_BANDS = {
    "under 50%": "#D3D7DF",
    "50 to 70%": "#9AA2B1",
    "70 to 90%": theme.MUTED,
    "over 90%": theme.INK,
}
MOST_MARKERS = 800  # in a panel; the browser spends a tenth of a millisecond on each
GRID = 8000  # places for a dot across a panel: enough to zoom in
FILM_POINTS = 1200  # a browser can move this many smoothly


@dataclass(frozen=True)
class Map:
    title: str
    subtitle: str
    method: str  # "UMAP" or "PCA"
    layout: Layout
    predictions: Predictions  # to colour it by


def embedding_maps(
    graph: Graph,
    maps: Sequence[Map],
    colouring: Colouring = "class",
    node: int | None = None,
    lasso: bool = False,
    narrow: bool = False,
) -> Figure:
    """Every point carries its node's number in `customdata`. With the lasso on, a click selects nothing."""
    nodes = projection.sample(graph)
    traces: list[Part] = []
    images: list[Part] = []
    in_legend: set[str] = set()
    for k, shown in enumerate(maps):
        layout = shown.layout.positions
        dots: list[tuple[np.ndarray, Part]] = []
        for name, members, marker in _groups(graph, nodes, colouring, shown.predictions):
            marker = marker | {"size": _size(len(nodes))}
            if len(nodes) > MOST_MARKERS and "symbol" not in marker and members.any():
                dots.append((members, marker))
                marker["maxdisplayed"] = 1  # hovering, clicks and the lasso still find every point
            points = _points(graph, nodes[members], layout[members], name, marker)
            traces.append(
                points | {"legendgroup": name, "showlegend": name not in in_legend, **theme.panel(k)}
            )
            in_legend.add(name)
        if dots:
            images.append(_as_one_picture(layout, dots, k))
        if node is not None:
            traces += [
                mark | {"showlegend": k == 0, **theme.panel(k)} for mark in _marks(graph, nodes, layout, node)
            ]
    names = theme.labels([shown.title for shown in maps], 22 if narrow or len(maps) > 3 else 36)
    titles = [
        f"<b>{name}</b><br>{shown.subtitle}<br>{shown.method} · separation {shown.layout.separation:.2f}"
        for name, shown in zip(names, maps, strict=True)
    ]
    frame = {
        "showticklabels": False,
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "automargin": False,
    }
    x_axes, y_axes = (
        [frame | {"range": _range(shown.layout.positions[:, axis])} for shown in maps] for axis in (0, 1)
    )
    legend = theme.legend_below() | {"itemsizing": "constant", "tracegroupgap": 0}
    if images:  # the legend cannot hide part of a picture
        legend |= {"itemclick": False, "itemdoubleclick": False}
    margin = theme.margins(2, 2, 62, 110 if narrow else 62)
    return theme.figure(
        traces,
        342 if narrow else 400,
        dragmode="lasso" if lasso else "pan",
        images=images,
        legend=legend,
        margin=margin,
        **theme.panels(titles, x_axes, y_axes, gap=0.008, columns=2 if narrow else None),
    )


def embedding_film(run: Run, film: Sequence[Layout], method: str, checkpoint: int, node: int) -> Figure:
    """The frames play in the browser. The node leaves a trail, and its neighbours in the graph are ringed."""
    graph, stops, layouts = run.dataset.graph, run.checkpoints, np.array([frame.positions for frame in film])
    nodes = projection.sample(graph)
    drawn = np.random.default_rng(0).permutation(len(nodes)) < FILM_POINTS
    groups = [
        (name, members & drawn, marker) for name, members, marker in _groups(graph, nodes, "class", None)
    ]

    def scene(k: int) -> list[Part]:
        size = {"size": _size(int(drawn.sum())) + 1}
        traces = [
            _points(graph, nodes[members], layouts[k][members], name, marker | size)
            for name, members, marker in groups
        ]
        x, y = layouts[: k + 1, nodes == node].reshape(-1, 2).T
        trail = {
            "x": x,
            "y": y,
            "mode": "lines",
            "line": {"color": theme.INK, "width": 1.5},
            "name": "its trail",
            "hoverinfo": "skip",
        }
        return [*traces, *_marks(graph, nodes, layouts[k], node), trail]

    def step(frames: list[str] | None, milliseconds: int) -> list[object]:
        timing = {
            "frame": {"duration": milliseconds, "redraw": False},
            "transition": {"duration": milliseconds, "easing": "linear"},
        }
        return [frames, {"mode": "immediate", **timing}]

    frames = [
        {
            "name": str(stop),
            "data": [{"type": "scatter", "x": part["x"], "y": part["y"]} for part in scene(k)],
        }
        for k, stop in enumerate(stops)
    ]
    labels = [
        f"{stop} ({run.moment(stop)}) · {method} · separation {film[k].separation:.2f}"
        for k, stop in enumerate(stops)
    ]
    slider = {
        "active": stops.index(checkpoint),
        "steps": [
            {"label": label, "method": "animate", "args": step([str(stop)], 200)}
            for stop, label in zip(stops, labels, strict=True)
        ],
        "currentvalue": {"prefix": "Iteration ", "font": {"color": theme.INK, "size": 15}},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "x": 0.2,
        "len": 0.8,
        "y": 0,
    }
    buttons = [
        {"label": "▶ Play", "method": "animate", "args": step(None, 350)},
        {"label": "Pause", "method": "animate", "args": step([None], 0)},  # type: ignore[list-item]
    ]
    menu = {
        "type": "buttons",
        "direction": "left",
        "buttons": buttons,
        "x": 0,
        "xanchor": "left",
        "y": -0.06,
        "showactive": False,
    }
    x_axis, y_axis = (theme.HIDDEN_AXIS | {"range": _range(layouts[..., axis])} for axis in (0, 1))
    return theme.figure(
        scene(stops.index(checkpoint)),
        440,
        frames,
        xaxis=x_axis,
        yaxis=y_axis,
        sliders=[slider],
        updatemenus=[menu],
        legend={"orientation": "v", "x": 1, "y": 0.9, "yanchor": "top", "itemsizing": "constant"},
        margin=theme.margins(0, 0, 5, 65),
    )


def _groups(
    graph: Graph, nodes: np.ndarray, colouring: Colouring, predictions: Predictions | None
) -> Iterator[tuple[str, np.ndarray, Part]]:
    """A name, a mask over `nodes` and a marker for each colour. A trace of one colour draws fastest."""
    labels = graph.labels[nodes]
    if predictions is None or colouring in ("class", "prediction"):
        shown = predictions.classes[nodes] if predictions and colouring == "prediction" else labels
        for label in np.unique(shown):
            yield theme.class_label(graph, label), shown == label, {"color": class_colour(label)}
    elif colouring == "error":
        right = predictions.classes[nodes] == labels
        yield "unknown", labels == UNKNOWN, {"color": theme.GRID}
        yield "right", right, {"color": theme.RIGHT}
        yield "wrong", ~right & (labels != UNKNOWN), {"color": theme.WRONG, "symbol": "x"}
    else:
        bands = np.digitize(predictions.confidence[nodes], [0.5, 0.7, 0.9])
        for band, (name, colour) in reversed(list(enumerate(CONFIDENCE_BANDS.items()))):
            yield name, bands == band, {"color": colour}


def _points(graph: Graph, nodes: np.ndarray, layout: np.ndarray, name: str, marker: Part) -> Part:
    points = {
        "x": layout[:, 0],
        "y": layout[:, 1],
        "customdata": nodes.astype(np.int32),
        "mode": "markers",
        "marker": marker,
        "name": name,
    }
    if graph.ids or graph.names:
        return points | {
            "hovertext": [text(graph.node_title(node)) for node in nodes],
            "hoverinfo": "text+name",
        }
    return points | {"hovertemplate": "node %{customdata}"}


def _as_one_picture(layout: np.ndarray, dots: Sequence[tuple[np.ndarray, Part]], panel: int) -> Part:
    """A panel's dots, a mask and a marker for each colour, as an SVG that Plotly places without reading it.
    A dot is a stroke of no length by a round pen, so it keeps its size at any zoom."""
    seen = np.ptp([_range(values) for values in layout.T], axis=1)
    low, high = layout.min(axis=0) - seen / 20, layout.max(axis=0) + seen / 20
    places = np.rint((layout - [low[0], high[1]]) / seen * [GRID, -GRID]).astype(int)
    width, height = (high - low) / seen * GRID

    def strokes(members: np.ndarray) -> str:
        return "M%d %dh0" * members.sum() % tuple(places[members].ravel().tolist())

    paths = "".join(
        f"<path stroke='{marker['color']}' stroke-width='{marker['size']:.1f}' stroke-linecap='round' "
        f"vector-effect='non-scaling-stroke' d='{strokes(members)}'/>"
        for members, marker in dots
    )
    inner = f"<svg viewBox='0 0 {width:.0f} {height:.0f}' preserveAspectRatio='none'>{paths}</svg>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg'>{inner}</svg>"  # with no shape of its own, it fills any
    x_name, y_name = theme.panel(panel).values()
    return {
        "source": "data:image/svg+xml;base64," + b64encode(svg.encode()).decode(),
        **{"xref": x_name, "x": float(low[0]), "sizex": float(high[0] - low[0])},
        **{"yref": y_name, "y": float(high[1]), "sizey": float(high[1] - low[1])},
        "layer": "below",
    }


def _marks(graph: Graph, nodes: np.ndarray, layout: np.ndarray, node: int) -> list[Part]:
    near, itself = np.isin(nodes, graph.neighbours(node)), nodes == node
    ring = {"symbol": "circle-open", "size": 11, "color": theme.INK, "line": {"width": 1.5}}
    star = {"symbol": "star", "size": 18, "color": theme.INK, "line": {"color": "white", "width": 1}}
    return [
        _points(graph, nodes[near], layout[near], "its neighbours", ring),
        _points(graph, nodes[itself], layout[itself], f"node {text(graph.node_id(node), 16)}", star),
    ]


def _size(points: int) -> float:
    return float(np.clip(160 / np.sqrt(points), 3.5, 13))


def _range(values: np.ndarray) -> list[float]:
    """A few far outliers must not shrink the rest to a dot."""
    low, high = np.quantile(values, [0.01, 0.99])
    reach = max(high - low, 1e-3)
    return [
        float(max(values.min(), low - reach / 2) - reach / 20),
        float(min(values.max(), high + reach / 2) + reach / 20),
    ]

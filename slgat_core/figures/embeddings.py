"""Embeddings side by side, and the frames of one embedding through training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis import projection
from slgat_core.analysis.embedding_layouts import Layout
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.figures import theme
from slgat_core.figures.dots import MOST_MARKERS, as_one_picture
from slgat_core.figures.film import Frames
from slgat_core.figures.theme import Part, class_colour, text
from slgat_core.runs.record import Predictions

Colouring = Literal["class", "prediction", "error", "confidence"]
CONFIDENCE_BANDS = {
    "under 50%": "#D3D7DF",
    "50 to 70%": "#9AA2B1",
    "70 to 90%": theme.MUTED,
    "over 90%": theme.INK,
}
FILM_POINTS = 1200  # each has a position in every frame, and all of them travel to the browser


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
    """A panel for each of the `maps` of `graph`, coloured by `colouring`, with `node` marked.

    Every point carries its node's number in `customdata`. With `lasso`, a drag circles points.
    """
    nodes = projection.sample(graph)
    traces: list[Part] = []
    images: list[Part] = []
    in_legend: set[str] = set()
    for k, shown in enumerate(maps):
        layout = shown.layout.positions
        dots: list[Part] = []
        for name, members, marker in _groups(graph, nodes, colouring, shown.predictions):
            marker = marker | {"size": _size(len(nodes))}
            points = _points(graph, nodes[members], layout[members], name, marker)
            traces.append(
                points | {"legendgroup": name, "showlegend": name not in in_legend, **theme.panel(k)}
            )
            in_legend.add(name)
            if len(nodes) > MOST_MARKERS and "symbol" not in marker and members.any():
                dots.append(points)
        if dots:
            images.append(as_one_picture(dots, k))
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


def film_frames(graph: Graph, layouts: Sequence[Layout], node: int) -> Frames:
    """The `layouts` of `graph`, one a frame, coloured by true class. `node` is kept if it can be."""
    nodes = projection.sample(graph)
    kept = np.random.default_rng(0).permutation(len(nodes)) < FILM_POINTS
    kept |= np.isin(nodes, [node, *graph.neighbours(node)[:50]])
    positions = np.array([layout.positions[kept] for layout in layouts])
    low, high = np.transpose([_range(positions[..., axis]) for axis in (0, 1)])
    positions = (positions.clip(low, high) - low) / (high - low) * [700, -380]  # as a panel shows them
    labels = graph.labels[nodes[kept]][None]
    return Frames(nodes[kept], positions, _size(kept.sum()) / 2 + 0.5, labels, 1.0 + 0 * labels, 0 * labels)


def _groups(
    graph: Graph, nodes: np.ndarray, colouring: Colouring, predictions: Predictions
) -> Iterator[tuple[str, np.ndarray, Part]]:
    """A name, a mask over `nodes` and a marker for each colour. A trace of one colour draws fastest."""
    labels = graph.labels[nodes]
    if colouring in ("class", "prediction"):
        shown = predictions.classes[nodes] if colouring == "prediction" else labels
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

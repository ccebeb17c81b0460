"""Predictions at one checkpoint: one node's labels, and where the mistakes are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.pseudo_labels import FARTHEST, Mistakes
from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.figures.drawing import Drawing
from slgat_core.figures.templating import drawing
from slgat_core.figures.theme import PERCENT, Part, class_colour, text

MOST_BARS = 7


class Label(NamedTuple):
    """A share for each class, with words on where it comes from and what it is for."""

    name: str
    symbol: str
    shares: np.ndarray  # [C]
    step: str  # what leads to it from the label before
    source: str
    role: str
    use: str


def labels_side_by_side(graph: Graph, labels: Sequence[Label]) -> Drawing:
    """One node's `labels` as bars. Of many classes of `graph`, the likeliest are shown."""
    likeliest = np.argsort(-np.max([label.shares for label in labels], axis=0))[:MOST_BARS]
    names = theme.shortened(graph.class_names, 22)
    classes = [(k, names[k], class_colour(k)) for k in sorted(likeliest)]
    return drawing("three_labels.html", labels=labels, classes=classes)


def confusion(graph: Graph, found: Mistakes, narrow: bool = False) -> Figure:
    """The confusion matrix in `found`, and the predicted class sizes of `graph` against the true ones."""
    true_sizes, predicted_sizes = found.confusion.sum(axis=1), found.confusion.sum(axis=0)
    matrix = {
        "type": "heatmap",
        "z": (found.confusion / np.maximum(true_sizes, 1)[:, None]).tolist(),
        "text": [[str(count) if count else "" for count in row] for row in found.confusion],
        "texttemplate": "%{text}" if graph.class_count <= 15 else "",
        "hovertext": [
            [f"{text(true)}, predicted as {text(said)}" for said in graph.class_names]
            for true in graph.class_names
        ],
        "hoverinfo": "text",
        "colorscale": [[0, "white"], [0.15, "#D3D7DF"], [1, theme.INK]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
    }
    colours = [class_colour(label) for label in range(graph.class_count)]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": predicted_sizes.tolist(),
        "marker": {"color": colours},
        "name": "predicted",
    }
    tick = {"symbol": "line-ns", "size": 22, "line": {"color": theme.INK, "width": 3}}
    ticks = {
        "x": true_sizes.tolist(),
        "y": list(range(graph.class_count)),
        "mode": "markers",
        "marker": tick,
        "name": "true",
    }
    names = theme.named_ticks(graph.class_names, 12 if narrow else 24, showgrid=False)
    rows = names | {"range": [graph.class_count - 0.5, -0.5]}
    layout = theme.panels(
        ["<b>Confusion matrix</b>", "<b>Class sizes</b><br>bar: predicted · tick: true"],
        [theme.axis("predicted class", **names), theme.axis("held-out nodes")],
        [theme.axis("true class", **rows), rows | {"showticklabels": narrow}],
        columns=1 if narrow else None,
        row_gap=0.6,
    )
    layout["margin"] = theme.margins(top=45)
    return theme.figure(
        [matrix, bars | theme.panel(1), ticks | theme.panel(1)], 380, showlegend=False, **layout
    )


def calibration(found: Mistakes, narrow: bool = False) -> Figure:
    """The accuracy in `found`, by confidence and by distance to the nearest training node."""
    filled = found.bin_nodes > 0
    traces: list[Part] = [
        {
            "x": [0, 1],
            "y": [0, 1],
            "mode": "lines",
            "line": {"color": theme.MUTED, "dash": "dot"},
            "hoverinfo": "skip",
        },
        {
            "x": found.bin_confidence[filled],
            "y": found.bin_accuracy[filled],
            "mode": "lines+markers+text",
            "text": [f"{nodes:,}" for nodes in found.bin_nodes[filled]],
            "textposition": "top left",
            "cliponaxis": False,
            "marker": {"color": theme.MUTED, "size": 10},
            "hoverinfo": "x+y",
        },
        {
            "type": "bar",
            "y": np.nan_to_num(found.distance_accuracy).tolist(),
            "text": [
                f"{share:.0%} of<br>{nodes:,}" if nodes else ""
                for share, nodes in zip(found.distance_accuracy, found.distance_nodes, strict=True)
            ],
            "marker": {"color": theme.MUTED},
            "hoverinfo": "y",
            **theme.panel(1),
        },
    ]
    distances = [*map(str, range(1, FARTHEST)), f"{FARTHEST}+", "no path"]
    layout = theme.panels(
        ["<b>Accuracy by confidence</b>", "<b>Accuracy by distance from a label</b>"],
        [
            theme.axis("confidence", range=[0, 1.02], **PERCENT),
            theme.axis("edges to the nearest training node", **theme.named_ticks(distances)),
        ],
        theme.axis("accuracy", range=[0, 1.08], **PERCENT),
        gap=0.1,
        columns=1 if narrow else None,
        row_gap=0.35,
    )
    return theme.figure(traces, 360, showlegend=False, **layout)

"""What is in a graph."""

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.overview import class_sizes, node_homophily
from slgat_core.analysis.picture import Picture
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures import theme
from slgat_core.figures.dots import MOST_MARKERS, as_one_picture
from slgat_core.figures.theme import Part, class_colour, text

ROLE_COLOURS = {"training": theme.INK, "validation": "#6B7486", "test": theme.FAINT, "held-out": "#E1E4EB"}


def graph_picture(dataset: Dataset, picture: Picture, narrow: bool = False) -> Figure:
    """The nodes of `picture` coloured by true class. Training nodes of `dataset` are squares."""
    graph, nodes, positions = dataset.graph, picture.nodes, (picture.positions * [1, -1]).astype(np.float32)
    ends = positions[picture.edges]  # [M, 2 ends, 2]
    x, y = np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1).reshape(-1, 2).T
    line = {"color": "rgba(120,130,150,0.3)", "width": float(np.clip(12 / np.sqrt(len(ends) + 1), 0.2, 1.5))}
    traces: list[Part] = [{"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip"}]
    size = float(
        np.clip(
            1.9 * (np.array([330 if narrow else 900, 330]) / np.ptp(positions, axis=0).clip(1)).min(), 3, 16
        )
    )
    square = {"symbol": "square", "line": {"color": theme.INK, "width": max(size / 7, 1)}}
    for labelled in (False, True):
        for label in np.unique(graph.labels[nodes]):
            own = (graph.labels[nodes] == label) & ((dataset.roles[nodes] == "training") == labelled)
            shape = square if labelled else {"symbol": "diamond"} if label == UNKNOWN else {}
            traces.append(
                {
                    "x": positions[own, 0],
                    "y": positions[own, 1],
                    "mode": "markers",
                    "marker": {"color": class_colour(label), "size": size, **shape},
                    "name": theme.class_label(graph, label),
                    "hovertext": [f"{text(graph.node_title(k))}<br>{dataset.roles[k]}" for k in nodes[own]],
                    "hoverinfo": "text+name",
                }
            )
    dots = [trace for trace in traces[1:] if "symbol" not in trace["marker"] and len(trace["x"])]
    images = [as_one_picture(dots, layer="above")] if dots and len(nodes) > MOST_MARKERS else []
    keys = [
        *theme.class_keys(graph, graph.labels[nodes].tolist()),
        theme.key("training node", theme.INK, "square-open"),
    ]
    return theme.figure(
        [*(trace | {"showlegend": False} for trace in traces), *keys],
        500 if narrow else 350,
        xaxis=theme.HIDDEN_AXIS,
        yaxis=theme.HIDDEN_AXIS | {"scaleanchor": "x"},
        images=images,
        margin=theme.margins(0, 0, 0, 0),
        legend=(
            theme.legend_below() if narrow else {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle"}
        )
        | {"itemclick": False, "itemdoubleclick": False},
    )


def class_balance(dataset: Dataset) -> Figure:
    """A bar for each class of `dataset`, divided by the roles of its nodes."""
    graph = dataset.graph
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": "not in the split" if role == "held-out" else role,
            "x": class_sizes(graph, nodes).tolist(),
            "marker": {"color": colour},
            "hoverinfo": "x+name",
        }
        for role, colour in ROLE_COLOURS.items()
        if len(nodes := np.flatnonzero(dataset.roles == role))
    ]
    names = theme.named_ticks(graph.class_names, autorange="reversed")
    return theme.figure(
        bars,
        110 + 26 * min(max(graph.class_count, 3), 25),
        barmode="stack",
        xaxis=theme.axis("nodes"),
        yaxis=names,
        legend=theme.legend_below()
        | {"traceorder": "normal", "font": {"size": 13}, "x": 1, "xanchor": "right"},
        margin=theme.margins(top=5, bottom=90),
    )


def neighbourhoods(dataset: Dataset, narrow: bool = False) -> Figure:
    """The degrees in `dataset`, and how many of a node's neighbours share its class."""
    graph = dataset.graph
    cap = max(int(np.quantile(graph.degrees, 0.99)), 1)
    same = np.histogram(node_homophily(graph), bins=10, range=(0, 1))[0]
    bar = {"type": "bar", "marker": {"color": theme.MUTED}, "hoverinfo": "x+y"}
    degrees = {"y": np.bincount(np.minimum(graph.degrees, cap)), **bar}
    layout = theme.panels(
        ["<b>How many neighbours?</b> (degree)", "<b>Of the same class?</b> (homophily)"],
        [
            theme.axis(f"neighbours (last bar: {cap} or more)"),
            theme.axis("share of neighbours in the node’s class", tickformat=".0%"),
        ],
        theme.axis("nodes"),
        gap=0.09,
        columns=1 if narrow else None,
        row_gap=0.5,
    )
    return theme.figure(
        [degrees, {"x": np.arange(0.05, 1, 0.1), "y": same, **bar, **theme.panel(1)}],
        260,
        showlegend=False,
        **layout,
    )

"""What is in a graph."""

import numpy as np
from plotly.graph_objects import Figure

from slgat_core import files
from slgat_core.analysis.overview import class_sizes, node_homophily
from slgat_core.data.dataset import Dataset
from slgat_core.figures import theme
from slgat_core.figures.theme import Part, class_colour, text

ROLE_COLOURS = {"training": theme.INK, "validation": "#6B7486", "test": theme.FAINT, "held-out": "#E1E4EB"}


def graph_picture(dataset: Dataset, layout: files.Arrays) -> Figure:
    graph, nodes, positions = dataset.graph, layout["nodes"], layout["positions"]
    ends = positions[layout["edges"]]  # [M, 2 ends, 2]
    x, y = np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1).reshape(-1, 2).T
    line = {"color": "rgba(120,130,150,0.25)", "width": 0.4 if len(ends) > 300 else 1.5}
    traces: list[Part] = [
        {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}
    ]
    size = 7 if len(nodes) > 150 else 15
    for label in np.unique(graph.labels[nodes]):
        own = graph.labels[nodes] == label
        training = dataset.roles[nodes[own]] == "training"
        marker = {
            "color": class_colour(label),
            "symbol": np.where(training, "square", "circle").tolist(),
            "size": np.where(training, size * 1.3, size).tolist(),
            "line": {"color": theme.INK, "width": (training * 1.5).tolist()},
            "opacity": 1,
        }
        hover = [f"{text(graph.node_title(node))}<br>{dataset.roles[node]}" for node in nodes[own]]
        x, y = positions[own].T
        name = theme.class_label(graph, label)
        traces.append(
            {
                "x": x,
                "y": y,
                "mode": "markers",
                "marker": marker,
                "name": name,
                "hovertext": hover,
                "hoverinfo": "text+name",
                "showlegend": False,
            }
        )
    traces += theme.class_keys(graph, graph.labels[nodes].tolist())
    legend = {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle"}
    return theme.figure(
        traces,
        330,
        xaxis=theme.HIDDEN_AXIS,
        yaxis=theme.HIDDEN_AXIS,
        margin=theme.margins(0, 0, 0, 0),
        legend=legend,
    )


def class_balance(dataset: Dataset) -> Figure:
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
        330,
        barmode="stack",
        xaxis=theme.axis("nodes"),
        yaxis=names,
        legend=theme.legend_below()
        | {"traceorder": "normal", "font": {"size": 13}, "x": 1, "xanchor": "right"},
        margin=theme.margins(top=5, bottom=90),
    )


def neighbourhoods(dataset: Dataset, narrow: bool = False) -> Figure:
    """Degrees, and how many of a node's neighbours share its class."""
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

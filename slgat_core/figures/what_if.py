"""Before and after a what-if, side by side."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.what_if import BeforeAndAfter
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.figures import icons, theme
from slgat_core.figures.theme import Part, text

MOST_ROWS = 8
MOST_RANKED = 12
HEIGHT = 330
FIXED = {"fixedrange": True}


def before_and_after(graph: Graph, result: BeforeAndAfter, layer: int = 0, narrow: bool = False) -> Figure:
    """The centre's weights in `layer`, if the model has any, and its class probabilities.

    Of many rows, those that change most are kept. If `narrow`, the panels are stacked.
    """
    panels = []  # each has a title, its rows' names, the values before and after, and their format
    if len(result.before.shares):
        weights = np.array([result.before.shares[layer], result.after.shares[layer]])
        target = np.isin(result.nodes, result.change.others)
        near = np.argsort(-np.ptp(weights, axis=0) - target, kind="stable")[:MOST_ROWS]
        near = near[np.argsort(-weights[0, near], kind="stable")]
        names = [_neighbour(graph, result, k) + _dot(graph.labels[result.nodes[k]]) for k in near]
        names = [f"<b>{name}</b>" if target[k] else name for k, name in zip(near, names, strict=True)]
        title = f"<b>Whom it listens to</b>{_some(len(near), len(result.nodes))}"
        panels.append((title, names, weights[:, near], ".3f"))
    probabilities = np.array([result.before.probabilities, result.after.probabilities])
    classes = np.sort(np.argsort(-probabilities.max(axis=0))[:MOST_ROWS])
    names = [theme.class_label(graph, label) + _dot(label) for label in classes.tolist()]
    title = f"<b>What it predicts</b>{_some(len(classes), graph.class_count)}"
    panels.append((title, names, probabilities[:, classes], ".1%"))

    traces: list[Part] = []
    for k, (_, _, values, form) in enumerate(panels):
        traces += [
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "x": row.tolist(),
                "y": list(range(len(row))),
                "marker": {"color": colour},
                "texttemplate": f"%{{x:{form}}}",
                "textposition": "outside",
                "textfont": {"size": 13},
                "constraintext": "none",
                "cliponaxis": False,
                "hoverinfo": "name+x",
                "showlegend": k == 0,
                **theme.panel(k),
            }
            for row, name, colour in zip(values, ("before", "after"), (theme.FAINT, theme.INK), strict=True)
        ]
    layout = theme.panels(
        [title for title, *_ in panels],
        [{**theme.HIDDEN_AXIS, **FIXED, "range": [0, 1.3 * values.max()]} for _, _, values, _ in panels],
        [_row_axis(names) for _, names, *_ in panels],
        gap=0.22,
        columns=1 if narrow else None,
        row_gap=0.15,
    )
    return theme.figure(
        traces, HEIGHT, margin=theme.margins(10, 10, 30, 30), legend=theme.legend_below(), **layout
    )


def rankings(
    graph: Graph, results: Sequence[tuple[str, BeforeAndAfter, int]], narrow: bool = False
) -> Figure:
    """For each titled outcome and layer, the neighbours from heaviest to lightest, before and after. Lines
    cross only where the order changes. A hub keeps the heaviest of both sides. `narrow` stacks the panels."""
    traces: list[Part] = []
    titles, y_axes = [], []
    for panel, (title, result, layer) in enumerate(results):
        before, after = result.orders(layer)
        kept = set(before)
        if len(kept) > MOST_RANKED:
            kept = {*before[: MOST_RANKED // 2], *after[: MOST_RANKED // 2]}
            kept |= set([k for k in before if k not in kept][: MOST_RANKED - len(kept)])
        before, after = ([k for k in order if k in kept] for order in (before, after))
        for rank, k in enumerate(before):
            colour = theme.class_colour(int(graph.labels[result.nodes[k]]))
            shares = [f"{side.shares[layer, k]:.3f}" for side in (result.before, result.after)]
            traces.append(
                {
                    "x": [0, 1],
                    "y": [rank, after.index(k)],
                    "mode": "lines+markers+text",
                    "text": [f"{_neighbour(graph, result, k)}   {shares[0]} ", f" {shares[1]}"],
                    "textposition": ["middle left", "middle right"],
                    "line": {"color": colour, "width": 3},
                    "marker": {"size": 10},
                    "cliponaxis": False,
                    "hoverinfo": "skip",
                    **theme.panel(panel),
                }
            )
        titles.append(f"<b>{text(title, 34)}</b>{_some(len(kept), len(result.nodes) - 1)}")
        y_axes.append({**_row_axis([""] * max(len(kept), 1)), "visible": False})
    ends = {
        "tickvals": [0, 1],
        "ticktext": ["before", "after"],
        "range": [-2.6 if narrow else -1.4, 1.6],
        "showline": False,
    }
    layout = theme.panels(titles, {**ends, **FIXED}, y_axes, columns=1 if narrow else 2, row_gap=0.25)
    return theme.figure(traces, HEIGHT - 30, showlegend=False, margin=theme.margins(5, 5, 30, 25), **layout)


def _neighbour(graph: Graph, result: BeforeAndAfter, k: int) -> str:
    node = int(result.nodes[k])
    name = icons.called(graph, node) if k else "itself"
    return text(
        name if graph.labels[node] == UNKNOWN else f"{name}, {graph.class_name(graph.labels[node])}", 26
    )


def _dot(label: int) -> str:
    return f' <span style="color:{theme.class_colour(int(label))}">●</span>'


def _row_axis(names: list[str]) -> Part:
    """Names down the side, the first at the top."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [f"{name} " for name in names]}
    return {**ticks, "range": [len(names) - 0.4, -0.6], "showgrid": False, "showline": False, **FIXED}


def _some(shown: int, total: int) -> str:
    return "" if shown == total else f" ({shown} of {total:,})"

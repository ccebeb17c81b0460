"""A learned class-by-class matrix beside the true one, above small copies from through training."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.class_matrix import Learned
from slgat_core.figures import theme
from slgat_core.figures.theme import Part

SCALE = [[0, theme.LESS], [0.5, "white"], [1, theme.MORE]]
MOST_NUMBERED = 8  # classes; with more, the numbers are in the hover text only
MOST_NAMED = 20


def class_matrix(
    names: Sequence[str], now: Learned, true: np.ndarray, history: Sequence[Learned], narrow: bool = False
) -> Figure:
    """The matrix `now` and the `true` one, for the classes `names`, and each matrix of its `history`."""
    ticks = theme.named_ticks(names, 10 if narrow else 18) if len(names) <= MOST_NAMED else {}
    rows = ticks | {"range": [len(names) - 0.5, -0.5], "showgrid": False}
    plain = {"showticklabels": False, "ticks": "", "showgrid": False, "showline": True, "mirror": True}
    layout = theme.panels(
        [f"<b>Learned, at iteration {now.iteration}</b>", "<b>The true edges</b>"],
        theme.axis("the neighbour’s class", **ticks, showgrid=False),
        [theme.axis("the centre’s class", **rows), rows | {"showticklabels": narrow}],
        gap=0.05,
        columns=1 if narrow else None,
        row_gap=0.6,
    )
    # The small copies take the bottom of the figure.
    strip, above = (0.06, 0.24) if narrow else (0.2, 0.47)
    for name in ("yaxis", "yaxis2"):
        layout[name]["domain"] = [above + (1 - above) * end for end in layout[name]["domain"]]
    for title in layout["annotations"]:
        title["y"] = above + (1 - above) * title["y"]
    small = theme.panels([_caption(one, narrow) for one in history], plain, plain | {"range": rows["range"]})
    for k, title in enumerate(small["annotations"]):
        old, (x, y) = theme.panel(k)["xaxis"][1:], theme.panel(k + 2).values()
        layout[f"xaxis{x[1:]}"] = small[f"xaxis{old}"] | {"anchor": y}
        layout[f"yaxis{y[1:]}"] = small[f"yaxis{old}"] | {"anchor": x, "domain": [0, strip]}
        layout["annotations"].append(title | {"y": strip, "font": {"size": 12 if narrow else 14}})

    matrices = now.matrix, true, *(one.matrix for one in history)
    traces = [_heatmap(names, matrix, large=k < 2) | theme.panel(k) for k, matrix in enumerate(matrices)]
    layout |= {"rows": 1, "margin": theme.margins(top=30, bottom=10)}
    return theme.figure(traces, 800 if narrow else 480, **layout)


def _caption(one: Learned, narrow: bool) -> str:
    return f"{'' if narrow else 'iteration '}{one.iteration}<br>{'in use' if one.strength else 'unused'}"


def _heatmap(names: Sequence[str], matrix: np.ndarray, large: bool) -> Part:
    most = float(np.abs(matrix).max()) or 1
    trace = {"type": "heatmap", "z": matrix.round(4).tolist(), "zmin": -most, "zmax": most}
    trace |= {"colorscale": SCALE, "showscale": False, "hoverinfo": "skip"}
    if large and len(names) <= MOST_NAMED:
        labels = theme.labels(names)
        trace["hoverinfo"] = "text"
        trace["hovertext"] = [
            [
                f"centre {centre}, neighbour {other}: {value:+.2f}"
                for other, value in zip(labels, row, strict=True)
            ]
            for centre, row in zip(labels, matrix, strict=True)
        ]
    if large and len(names) <= MOST_NUMBERED:
        trace["texttemplate"] = "%{z:+.1f}" if most < 10 else "%{z:+.0f}"
    return trace

"""Attention over the whole graph and over training."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from slgat_core import files
from slgat_core.figures import theme
from slgat_core.figures.theme import PERCENT, Part
from slgat_core.runs.record import Run


def attention_history(
    runs: Sequence[Run], histories: Sequence[files.Arrays], layer: int, checkpoint: int, narrow: bool = False
) -> Figure:
    """Each run's `analysis.attention.history` in `layer` (from 0), with a line at `checkpoint`."""
    titles = {
        2: "<b>Weight moved from a plain average</b>",
        0: "<b>Weight on neighbours of the same class</b>",
    }
    if np.isnan(histories[0]["uniform"][0]):  # no edge joins two nodes of known class
        del titles[0]
    if histories[0]["uniform"][3] > 0:
        titles[3] = "<b>Weight on nodes of unknown class</b>"
    colours = theme.model_colours([run.spec.model for run in runs])
    names = theme.labels([run.title for run in runs], 36)
    last = max(int(history["checkpoints"][-1]) for history in histories)
    traces: list[Part] = []
    y_axes = []
    for k, measure in enumerate(titles):
        plain = float(histories[0]["uniform"][measure])
        lines: list[Part] = [
            {
                "x": history["checkpoints"],
                "y": history["measures"][:, min(layer, history["measures"].shape[1] - 1), measure],
            }
            | {"name": name, "line": {"color": colour, "width": 2.5}}
            for name, history, colour in zip(names, histories, colours, strict=True)
        ]
        lines.append(
            {
                "x": [0, last],
                "y": [plain] * 2,
                "name": "a plain average",
                "line": {"color": theme.INK, "dash": "dash", "width": 1.5},
            }
        )
        traces += [
            line | {"mode": "lines", "showlegend": k == 0, "legendgroup": line["name"], **theme.panel(k)}
            for line in lines
        ]
        # A span of ten points at least, so that a hair's breadth is not blown up into an effect.
        values = np.nan_to_num(np.concatenate([line["y"] for line in lines]))
        y_axes.append(
            {
                "range": [
                    max(min(values.min() - 0.01, plain - 0.05), -0.005),
                    min(max(values.max() + 0.01, plain + 0.05), 1.005),
                ],
                **PERCENT,
            }
        )
    layout = theme.panels(
        list(titles.values()), theme.axis("iteration"), y_axes, gap=0.07, columns=1 if narrow else None
    )
    shapes = [theme.vertical_line(checkpoint, theme.CURSOR, "solid", k) for k in range(len(titles))]
    margin = theme.margins(bottom=80 + 21 * len(runs) * narrow)
    return theme.figure(
        traces, 260 + margin["b"], legend=theme.legend_below(), margin=margin, shapes=shapes, **layout
    )

"""Thousands of dots as one picture. A browser spends a tenth of a millisecond on each of Plotly's markers."""

from base64 import b64encode
from collections.abc import Sequence

import numpy as np

from slgat_core.figures import theme
from slgat_core.figures.theme import Part

MOST_MARKERS = 800  # in a panel; more are drawn as a picture
GRID = 8000  # places for a dot across a panel: enough to zoom in


def as_one_picture(traces: Sequence[Part], panel: int = 0, layer: str = "below") -> Part:
    """A layout image of the round markers of `traces`, for that `panel`, in that `layer` of the figure.

    The traces are changed to draw next to nothing, but hovering, clicks and the lasso still find every point.
    A dot is a stroke of no length by a round pen, so it keeps its size at any zoom.
    """
    points = [np.column_stack([trace["x"], trace["y"]]) for trace in traces]
    low, high = np.quantile(np.concatenate(points), [0, 1], axis=0)
    seen = np.maximum(np.ptp(np.quantile(np.concatenate(points), [0.01, 0.99], axis=0), axis=0), 1e-3)
    low, high = low - seen / 20, high + seen / 20
    width, height = (high - low) / seen * GRID
    paths = ""
    for trace, own in zip(traces, points, strict=True):
        marker = trace["marker"]
        marker["maxdisplayed"] = 1
        places = np.rint((own - [low[0], high[1]]) / seen * [GRID, -GRID]).astype(int)
        strokes = "M%d %dh0" * len(places) % tuple(places.ravel().tolist())
        paths += (
            f"<path stroke='{marker['color']}' stroke-width='{marker['size']:.1f}' stroke-linecap='round' "
            f"vector-effect='non-scaling-stroke' d='{strokes}'/>"
        )
    inner = f"<svg viewBox='0 0 {width:.0f} {height:.0f}' preserveAspectRatio='none'>{paths}</svg>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg'>{inner}</svg>"  # with no shape of its own, it fills any
    x_name, y_name = theme.panel(panel).values()
    return {
        "source": "data:image/svg+xml;base64," + b64encode(svg.encode()).decode(),
        **{"xref": x_name, "x": float(low[0]), "sizex": float(high[0] - low[0])},
        **{"yref": y_name, "y": float(high[1]), "sizey": float(high[1] - low[1])},
        "layer": layer,
    }

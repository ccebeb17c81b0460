"""One look for every figure. Figures are written as plain dicts, which Plotly is ten times faster to take."""

import html
import math
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, label_rgb, sample_colorscale

from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.runs.spec import entry_of

Part = dict[str, Any]  # a trace, an axis, a shape or an annotation

INK, MUTED, FAINT, GRID = "#1B2230", "#5B6577", "#AEB5C2", "#E9ECF2"

# Each meaning has its own family of colours, and a family stays apart for colour-blind readers.
# Classes are bright. The first four are two related pairs: two blues, then orange and yellow.
CLASS_COLOURS = (
    *("#1F6FD0", "#6CCBF5", "#E8730C", "#F7D23E", "#F48FC0", "#A5DB7A", "#C4308F", "#6B7A0F"),
    *("#9C9CFF", "#FFC9A8", "#A89B00", "#00E0D0", "#E3C8FF", "#FF5CF0", "#FF6F61"),
)
# A neighbour's weight, against a plain average's: teal for less, purple for more.
LESS, EVEN, MORE = "#1FA39B", "#CDD1D9", "#5E1F8F"
WEIGHT_SCALE = ((0, LESS), (0.5, EVEN), (1, MORE))
RIGHT, WRONG = "#4DBB6E", "#B3101F"  # never alone: a wrong node is also a cross
# Models are dark or greyish, like inks. A model's entry has its colour, and these are spare.
OTHER_COLOURS = ("#5C7FA8", "#5A2E3C", "#A89F7C", "#3F6F73", "#A37C8C", "#4A4420", "#6E6591", "#2E2E2E")
# A quantity that is none of these, such as a count or a confidence, is drawn from FAINT to INK.
CURSOR = "rgba(27,34,48,0.4)"  # the line at the chosen iteration

_AXIS = {
    "gridcolor": GRID,
    "linecolor": FAINT,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 6, "font": {"color": MUTED, "size": 14}},
}
_LAYOUT = {
    "font": {"family": "Source Sans, Source Sans Pro, sans-serif", "size": 14, "color": INK},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "xaxis": _AXIS,
    "yaxis": _AXIS,
    "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": -1},
    "modebar": {"bgcolor": "white"},
    "hovermode": "closest",
    "annotationdefaults": {"showarrow": False},
}
HIDDEN_AXIS = {"visible": False, "automargin": False}
PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}


def figure(
    traces: Sequence[Part], height: int = 380, frames: Sequence[Part] = (), rows: float = 1, **layout: Any
) -> go.Figure:
    """A figure of `traces`, with animation `frames` and any more of Plotly's `layout`.

    `height` is in pixels, for one row of panels; `panels` supplies `rows`, by which the plot grows.
    Nothing is validated here, so write nested dicts, not `marker_color`. The tests validate.
    """
    layout = {"template": {"layout": _LAYOUT}, "margin": margins(), **layout}
    layout["height"] = round(height + (rows - 1) * (height - layout["margin"]["t"] - layout["margin"]["b"]))
    data = [{"type": "scatter", **trace} for trace in traces]
    return go.Figure({"data": data, "layout": layout, "frames": list(frames)}, _validate=False)


def margins(left: int = 60, right: int = 15, top: int = 35, bottom: int = 45) -> Part:
    """A figure's `left`, `right`, `top` and `bottom` margins, in pixels."""
    return {"l": left, "r": right, "t": top, "b": bottom}


def axis(title: str, **more: Any) -> Part:
    """An axis with a `title`, and `more` of Plotly's options."""
    return {"title": {"text": title}, **more}


def named_ticks(names: Sequence[str], most: int = 24, **more: Any) -> Part:
    """An axis with `names` of about `most` letters at 0, 1, 2, ... Plotly would take 007 for a number."""
    return {"tickvals": list(range(len(names))), "ticktext": labels(names, most), **more}


def text(value: str, most: int = 80) -> str:
    """A user's text `value`, cut to `most` letters and escaped for a title, a legend or `hovertext`.

    Never put it in a `hovertemplate`.
    """
    return html.escape(_cut(value, most), quote=False)


def labels(names: Sequence[str], most: int = 24) -> list[str]:
    """`names`, `shortened` to about `most` letters, and as safe in a figure as `text`."""
    return [html.escape(name, quote=False) for name in shortened(names, most)]


def shortened(names: Sequence[str], most: int) -> list[str]:
    """`names` cut to about `most` letters, and not escaped. Names that differ still differ."""
    short = [_cut(name, most) for name in names]
    for k, name in enumerate(names):
        alike = [other for other in names if other != name and _cut(other, most) == _cut(name, most)]
        if alike:  # keep the start, then skip to the word in which it differs
            same = max(len(commonprefix([name, other])) for other in alike)  # noqa: RUF071 (not paths)
            start = max(name.rfind(" ", 0, same) + 1, same - most // 3)
            short[k] = f"{name[: most // 3]}…{_cut(name[start:], most - most // 3 - 1)}"
    clashes = {
        label for label in short if len({n for n, s in zip(names, short, strict=True) if s == label}) > 1
    }
    return [f"{label} ({k + 1})" if label in clashes else label for k, label in enumerate(short)]


def wrapped(value: str, width: int) -> str:
    """A user's text `value`, escaped as by `text`, in lines of at most `width` letters."""
    return "<br>".join(map(text, textwrap.wrap(value, width)))


def class_label(graph: Graph, label: int) -> str:
    """The name of class number `label` of `graph`, short enough for a legend and unlike any other."""
    return "unknown" if label == UNKNOWN else _class_labels(graph.class_names)[label]


_class_labels = lru_cache(maxsize=32)(labels)


def _cut(value: str, most: int) -> str:
    return value if len(value) <= most else value[: most - 1] + "…"


def weight_colour(ratio: float) -> str:
    """The colour of a weight that is `ratio` times a plain average's: LESS at half, MORE at double."""
    position = min(max((math.log2(max(ratio, 1e-9)) + 1) / 2, 0), 1)
    scale = [[stop, label_rgb(hex_to_rgb(colour))] for stop, colour in WEIGHT_SCALE]
    return sample_colorscale(scale, [position])[0]


def class_colour(label: int) -> str:
    """The colour of class number `label`, on every page."""
    return FAINT if label == UNKNOWN else CLASS_COLOURS[label % len(CLASS_COLOURS)]


def model_colours(models: Sequence[str]) -> list[str]:
    """A model keeps its colour everywhere; its variants and the baselines take the others in turn."""
    colours: list[str] = []
    for model in models:
        spare = OTHER_COLOURS[sum(colour in OTHER_COLOURS for colour in colours) % len(OTHER_COLOURS)]
        own = entry_of(model).colour or spare
        colours.append(spare if own in colours else own)
    return colours


def key(name: str, colour: str, symbol: str = "circle") -> Part:
    """A trace that is only an entry in the legend, with this `name`, `colour` and `symbol`."""
    marker = {"color": colour, "symbol": symbol, "size": 11}
    return {"x": [None], "y": [None], "mode": "markers", "name": name, "marker": marker, "showlegend": True}


def class_keys(graph: Graph, classes: Sequence[int]) -> list[Part]:
    """A legend entry for each class of `graph` that is among `classes`."""
    return [key(class_label(graph, label), class_colour(label)) for label in sorted(set(classes))]


def panel(k: int) -> Part:
    """What puts a trace in panel k."""
    suffix = str(k + 1) if k else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def panels(
    titles: Sequence[str],
    x: Part | Sequence[Part],
    y: Part | Sequence[Part],
    gap: float = 0.03,
    columns: int | None = None,
    row_gap: float = 0.42,
) -> Part:
    """The layout of panels, to pass to `figure`. One figure of several panels draws faster than several.

    Args:
        titles: one for each panel.
        x, y: one axis for all the panels, or one each.
        gap: the space between columns, as a share of the figure's width.
        columns: the panels in a row. By default all; 1 stacks them.
        row_gap: the space between rows, as a share of a panel's height.
    """
    columns = min(columns or len(titles), len(titles))
    width = (1 - gap * (columns - 1)) / columns
    rows = (1 + row_gap) * math.ceil(len(titles) / columns) - row_gap  # in panel heights
    layout: Part = {"annotations": [], "rows": rows}
    for k, title in enumerate(titles):
        left, top = k % columns * (width + gap), 1 - k // columns * (1 + row_gap) / rows
        x_name, y_name = panel(k).values()
        x_axis, y_axis = (given if isinstance(given, dict) else given[k] for given in (x, y))
        layout[f"xaxis{x_name[1:]}"] = {"domain": [left, min(left + width, 1)], "anchor": y_name, **x_axis}
        layout[f"yaxis{y_name[1:]}"] = {"domain": [max(top - 1 / rows, 0), top], "anchor": x_name, **y_axis}
        position = {"xref": "paper", "yref": "paper", "x": left + width / 2, "y": top}
        layout["annotations"].append({"text": title, "xanchor": "center", "yanchor": "bottom", **position})
    return layout


def legend_below() -> Part:
    """For figures whose panels have titles. Leave a bottom margin for it."""
    return {"yref": "container", "y": 0, "yanchor": "bottom", "x": 0.5, "xanchor": "center"}


def vertical_line(x: float, colour: str = MUTED, dash: str = "dot", k: int = 0) -> Part:
    """A line at `x` through panel number `k`, with this `colour` and `dash`."""
    x_name, y_name = panel(k).values()
    line = {"color": colour, "dash": dash, "width": 1.5}
    return {
        "type": "line",
        "xref": x_name,
        "yref": f"{y_name} domain",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "line": line,
    }

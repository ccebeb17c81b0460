"""What the label term does to the paper's score, tanh(u + v): it slides the neighbours along one curve."""

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.label_effect import Terms
from slgat_core.analysis.pairs import Pair
from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.figures.icons import called, has_icon, icon_url
from slgat_core.figures.theme import Part, text

DASHES = ("solid", "dash", "dot", "dashdot", "longdash")  # one for each neighbour


def tanh_slide(graph: Graph, pair: Pair, terms: Terms, narrow: bool = False) -> Figure:
    """A panel for each centre of `pair`, and one of the weights that any label term would give."""
    count = len(pair.centres)
    reach = max(
        3.0, float(np.abs([*terms.feature, *np.add.outer(terms.label, terms.feature).flat]).max()) * 1.2
    )
    names = theme.labels([called(graph, centre) for centre in pair.centres], 20)
    span = max(3.0, float(np.abs([*terms.label, *terms.feature]).max()) * 1.3)
    layout = theme.panels(
        [
            *(
                f"<b>{name}</b>: its label adds u = {u:+z.1f}"
                for name, u in zip(names, terms.label, strict=True)
            ),
            "<b>Any label</b>: the order stays",
        ],
        [*[theme.axis("u + v", range=[-reach, reach])] * count, theme.axis("the label term u")],
        [
            *[theme.axis("score: tanh(u + v)", range=[-1.5, 1.6], tickvals=[-1, 0, 1])] * count,
            theme.axis("share of the weight", rangemode="tozero", **theme.PERCENT),
        ],
        gap=0.08,
        columns=1 if narrow else None,
    )
    traces, images = [], []
    for k, u in enumerate(terms.label):
        traces += [part | theme.panel(k) for part in _on_the_curve(graph, pair, u, terms.feature, reach)]
        on_panel = dict(zip(("xref", "yref"), theme.panel(k).values(), strict=True))
        images += [
            {"source": icon_url(graph, node), "x": u + v, "y": np.tanh(u + v) + 0.3, **on_panel}
            | {"sizex": reach, "sizey": 0.5, "xanchor": "center", "yanchor": "middle"}
            for node, v in zip(pair.neighbours, terms.feature, strict=True)
            if has_icon(graph, node)
        ]
        start = float(terms.feature.max())  # under the neighbour that is furthest up the curve
        arrow: Part = {"x": start + u, "ax": start, "y": -1.3, "ay": -1.3}
        arrow |= {"axref": on_panel["xref"], "ayref": on_panel["yref"]}
        layout["annotations"].append({"text": "", "showarrow": True, "arrowhead": 2, **arrow, **on_panel})

    others = np.linspace(-span, span, 81)
    legend = theme.labels([called(graph, node) for node in pair.neighbours], 20)
    for name, shares, dash in zip(legend, terms.shares(others).T, DASHES, strict=False):
        line = {"color": theme.INK, "dash": dash, "width": 1.6}
        traces.append(
            {"x": others, "y": shares, "mode": "lines", "line": line, "name": name} | theme.panel(count)
        )
    x_name, y_name = theme.panel(count).values()
    layout["annotations"] += [
        {"text": name, "xref": x_name, "yref": f"{y_name} domain", "x": u, "y": k * 0.1, "yanchor": "bottom"}
        | {"bgcolor": "white", "font": {"size": 12}}
        for k, (name, u) in enumerate(zip(names, terms.label, strict=True))
    ]
    shapes = [theme.vertical_line(u, theme.CURSOR, "solid", count) for u in terms.label]
    margin = theme.margins(bottom=125 if narrow else 85)
    return theme.figure(
        traces,
        265 + margin["b"],
        margin=margin,
        legend=theme.legend_below(),
        shapes=shapes,
        images=images,
        **layout,
    )


def _on_the_curve(graph: Graph, pair: Pair, u: float, v: np.ndarray, reach: float) -> list[Part]:
    """The tanh, with each neighbour where it would be without the label, and where it is."""
    along = np.linspace(-reach, reach, 121)
    hover = [
        f"{text(called(graph, node))}<br>v = {term:+.2f}"
        for node, term in zip(pair.neighbours, v, strict=True)
    ]
    dots = {"mode": "markers", "hovertext": hover, "hoverinfo": "text", "customdata": pair.neighbours}
    parts: list[Part] = [
        {
            "x": along,
            "y": np.tanh(along),
            "mode": "lines",
            "line": {"color": theme.FAINT},
            "hoverinfo": "skip",
        },
        {
            "x": v,
            "y": np.tanh(v),
            "marker": {"symbol": "circle-open", "size": 11, "color": theme.MUTED},
            **dots,
        },
        {"x": u + v, "y": np.tanh(u + v), "marker": {"size": 11, "color": theme.INK}, **dots},
    ]
    return [part | {"showlegend": False} for part in parts]

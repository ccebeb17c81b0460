"""Where one run is right and the other wrong: by degree, by homophily, and node by node."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis.disagreement import ONLY_FIRST, ONLY_SECOND, Disagreement
from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.figures.compare_dots import clickable_dots
from slgat_core.figures.theme import Part, text

MOST_DOTS = 1500
# A pattern and a symbol, so that the two runs differ by more than colour.
LOOKS = {ONLY_FIRST: ("", "circle"), ONLY_SECOND: ("/", "triangle-up")}


def disagreement_figure(
    graph: Graph, found: Disagreement, titles: Sequence[str], colours: Sequence[str], node: int, narrow: bool
) -> Figure:
    """The nodes of `graph` that are `found` in dispute between two runs, which have `titles` and `colours`.

    Each dot carries its node's number in `customdata`, and `node` is drawn larger.
    With `narrow`, the panels are stacked.
    """
    groups = [found.by_degree(), found.by_homophily()]
    traces: list[Part] = []
    for outcome, title, colour in zip(
        LOOKS, theme.labels(titles, 28 if narrow else 50), colours, strict=True
    ):
        shared = {"name": f"only {title} is right", "legendgroup": str(outcome)}
        traces += [
            _bars(group, outcome, colour) | shared | theme.panel(k) | {"showlegend": k == 0}
            for k, group in enumerate(groups)
        ]
        traces.append(_nodes(graph, found, outcome, colour, node) | shared | theme.panel(2))

    def grouped(title: str, group: dict[str, np.ndarray]) -> Part:
        names = [f"{name.replace(' ', '<br>', 1)}<br>({counts.sum():,})" for name, counts in group.items()]
        ticks = {
            "tickvals": list(range(len(group))),
            "ticktext": names,
            "tickangle": 0,
            "tickfont": {"size": 12},
        }
        return theme.axis(f"{title} (size of group)", **ticks)

    sampled = f"A sample of {MOST_DOTS:,} disputed nodes (seed 0)"
    layout = theme.panels(
        [
            "By degree",
            "By neighbourhood",
            sampled if len(found.disputed) > MOST_DOTS else "Each disputed node",
        ],
        [
            grouped("neighbours", groups[0]),
            grouped("neighbours of its class", groups[1]),
            theme.axis(
                "neighbours (dots are moved a little)", type="log", dtick="D2", minorloglabels="complete"
            ),
        ],
        [theme.axis("nodes"), {}, theme.axis("neighbours of its class", **theme.PERCENT)],
        gap=0.08,
        columns=1 if narrow else None,
        row_gap=0.65,
    )
    return theme.figure(
        traces,
        360,
        margin=theme.margins(top=28, bottom=135 if narrow else 115),
        legend=theme.legend_below(),
        **layout,
    )


def _bars(groups: dict[str, np.ndarray], outcome: int, colour: str) -> Part:
    pattern, _ = LOOKS[outcome]
    return {
        "type": "bar",
        "y": [int(counts[outcome]) for counts in groups.values()],
        "hovertext": [
            f"{counts[outcome] / counts.sum():.1%} of {counts.sum():,} nodes" for counts in groups.values()
        ],
        "hoverinfo": "text",
        "marker": {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay", "fgcolor": "white"}},
    }


def _nodes(graph: Graph, found: Disagreement, outcome: int, colour: str, chosen: int) -> Part:
    """A node with no neighbour of known class gets no dot, but the bars count it."""
    _, symbol = LOOKS[outcome]
    rng = np.random.default_rng(0)
    shown = rng.permutation(found.disputed)[:MOST_DOTS]
    shown = shown[(found.outcomes[shown] == outcome) & ~np.isnan(found.homophily[shown])]
    nodes = found.nodes[shown].tolist()
    hovers = [f"node {text(graph.node_title(node))}" for node in nodes]
    sideways, upwards = np.random.default_rng(outcome).uniform(-1, 1, (2, len(shown)))
    return {
        "x": (found.degrees[shown] * (1 + 0.08 * sideways)).tolist(),
        "y": (found.homophily[shown] + 0.02 * upwards).tolist(),
        **clickable_dots(nodes, chosen, hovers, 7, color=colour, symbol=symbol, opacity=0.7),
    }

"""What takes the room on the disk."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from slgat_core.figures import theme
from slgat_core.runs.listing import in_bytes

MOST_BARS = 10


def disk_used(parts: Sequence[tuple[str, int]]) -> Figure:
    """A bar for each of `parts`, a name and its bytes. The largest come first; the smallest share a bar."""
    bars = sorted(parts, key=lambda part: -part[1])
    if len(bars) > MOST_BARS:
        rest = bars[MOST_BARS - 1 :]
        bars = [*bars[: MOST_BARS - 1], (f"{len(rest):,} others", sum(size for _, size in rest))]
    places = list(range(len(bars)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [size / 1e6 for _, size in bars],
        "y": places,
        "hovertext": [f"{theme.text(name)}: {in_bytes(size)}" for name, size in bars],
        "hoverinfo": "text",
        "marker": {"color": theme.MUTED},
    }
    names = {"tickvals": places, "ticktext": theme.labels([name for name, _ in bars], 34)}
    return theme.figure(
        [trace],
        90 + 30 * max(len(bars), 2),
        xaxis=theme.axis("MB on the disk", rangemode="tozero"),
        yaxis={"autorange": "reversed", "showgrid": False, **names},
        margin=theme.margins(top=10),
    )

"""The dots of the comparison figures, which can be clicked."""

from collections.abc import Sequence

from slgat_core.figures import theme
from slgat_core.figures.theme import Part


def clickable_dots(
    keys: Sequence[object], chosen: object, hover: list[str], size: int, **marker: object
) -> Part:
    """Part of a trace: dots of one `size` and `marker`, with `keys` in `customdata` and their `hover` texts.
    The dot whose key is `chosen` is larger, and has a ring."""
    return {
        "customdata": list(keys),
        "hovertext": hover,
        "hoverinfo": "text",
        "mode": "markers",
        "showlegend": False,
        "marker": {
            "size": [16 if key == chosen else size for key in keys],
            "line": {"color": theme.INK, "width": [2 * (key == chosen) for key in keys]},
            **marker,
        },
    }

"""A picture written as HTML and SVG, for what Plotly cannot do: diagrams, equations, and panels that wrap."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Drawing:
    """Markup in which all text from a user's file is already escaped.

    Clicking an element with `data-pick="name=value"` reports that choice. Pointing at an element with
    `data-part="a b"` lights up every element that shares one of those words.
    """

    html: str

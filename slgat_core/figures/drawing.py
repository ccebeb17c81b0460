"""A picture written as HTML and SVG, for what Plotly cannot do: diagrams, equations, and panels that wrap."""

from dataclasses import dataclass
from pathlib import Path

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
SCRIPT = "\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.js")))


@dataclass(frozen=True)
class Drawing:
    """Markup in which all text from a user's file is already escaped.

    Clicking an element with `data-pick="name=value"` reports that choice. Pointing at an element with
    `data-part="a b"` gives the class `lit` to every element that shares one of those words. If it also has
    `data-lights`, those words are looked for instead. After a click, a page scrolls to `data-reveal`.

    The markup may hold a `<style>`, whose rules start with a class of its own, since a page may hold other
    drawings. It can fit itself to its width with `@container (max-width: …)`.
    """

    html: str

    def to_html(self) -> str:
        """The drawing with its style and script, to put in any HTML page. It needs no network."""
        start = "document.querySelectorAll('.drawing').forEach((drawing) => watchDrawing(drawing));"
        return f'<style>{STYLE}</style><div class="drawing">{self.html}</div><script>{SCRIPT}{start}</script>'

    _repr_html_ = to_html

"""The HTML templates in this folder. Whatever is put into one is escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from slgat_core.figures.drawing import Drawing

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
)


def drawing(template: str, **values: object) -> Drawing:
    """The file `template`, filled in with `values`."""
    return Drawing(_TEMPLATES.get_template(template).render(values))

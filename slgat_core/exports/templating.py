"""The templates of the Excel files, the report and the site. Whatever goes into them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader("slgat_core.exports"), autoescape=True, trim_blocks=True, undefined=StrictUndefined
)

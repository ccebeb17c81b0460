"""`train` and `compare` take the keywords of `load` and the settings of a run in one list."""

from typing import Any

from slgat_core.api import own_code
from slgat_core.api.graphs import READING_OPTIONS, graph_name


def graph_and_settings(graph: Any, label: str | None, keywords: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The name of `graph`, read with `label` and those `keywords` that `load` takes, and the other keywords.
    Among these, a user's model or score is replaced by its name."""
    settings = own_code.named({name: value for name, value in keywords.items() if value is not None})
    reading = {name: settings.pop(name) for name in READING_OPTIONS if name in settings}
    if not isinstance(settings.get("nodes"), int | None):  # a table of nodes, not a generated graph's size
        reading["nodes"] = settings.pop("nodes")
    return graph_name(graph, label, **reading), settings

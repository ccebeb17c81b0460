"""The part of a link that holds across pages: the run, the iteration, the node and the panels."""

from collections.abc import Mapping
from dataclasses import dataclass

from slgat_core.errors import InputError
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.record import MOMENTS
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views.focus import NODE_KINDS

OWN_KEYS = ("run", "at", "node", "find", "panels")


@dataclass(frozen=True)
class UrlState:
    spec: RunSpec
    run: str | None = None  # an id, only where the spec would no longer lead to the run
    at: str | None = None  # an iteration, or one of MOMENTS; by default the best
    node: str | None = None  # its id
    find: str | None = None  # a finder category; with no node, its first
    panels: str | None = None  # the models shown side by side, such as gcn,slgat:attention=uniform

    def query(self) -> dict[str, str]:
        """What a link to this state says."""
        spec = {name: _written(value) for name, value in self.spec.choices().items()}
        return spec | {name: value for name in OWN_KEYS if (value := getattr(self, name)) is not None}


def is_own_name(name: str) -> bool:
    """Whether `name` in a URL is a part of `UrlState`, rather than a choice of one page."""
    return name in OWN_KEYS or name in RunSpec.model_fields


def read(query: Mapping[str, str], store: Store) -> UrlState:
    """The state that a link's `query` names in `store`. Raises an InputError if it names none."""
    fields = {name: value for name, value in query.items() if name not in OWN_KEYS}
    view = {name: query.get(name) for name in OWN_KEYS if name != "run"}
    at, find = query.get("at"), query.get("find")
    if at is not None and at not in MOMENTS and not (at.isascii() and at.isdigit() and len(at) < 9):
        raise InputError(f"The iteration must be a number or one of {', '.join(MOMENTS)}.")
    if find is not None and find not in NODE_KINDS:
        raise InputError(f"The finder knows {', '.join(NODE_KINDS)}.")
    if run := store.get(query.get("run", "")):
        return UrlState(run.spec, run.id, **view)
    if "run" in query and "graph" not in query:
        raise InputError("Its run is not here: it was deleted, or trained elsewhere.")
    spec = RunSpec.of(fields.pop("graph", FIRST_LESSON[0].graph), **fields)
    store.graphs.check(spec.graph)
    return UrlState(spec, None, **view)


def _written(value: object) -> str:
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")

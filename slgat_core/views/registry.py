"""Every view by name, so that Python, the report and the tests reach the views that the pages show.

To add one, write a function in any module of this package and decorate it:

    @register("confusion", needs=[CHECKPOINTS])
    def confusion(run: Run, at: At = None, narrow: bool = False) -> View: ...

Its first parameter is `run`; or `runs`, with the chosen run last; or `dataset`, for the run's data. The
others are its options. `node` needs no default, and `layer` counts from 1.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from slgat_core import views
from slgat_core.analysis.nodes import search
from slgat_core.errors import InputError
from slgat_core.runs.record import MOMENTS, Run
from slgat_core.views.focus import opening
from slgat_core.views.view import View

Function = TypeVar("Function", bound=Callable[..., View])


@dataclass(frozen=True)
class Need:
    """Something that a view needs of each run that it shows."""

    is_met: Callable[[Run], bool]
    otherwise: str  # why a run cannot be shown, as a sentence


ITERATIONS = Need(
    lambda run: bool(run.metrics and run.metrics.last_iteration), "It keeps no record of its iterations."
)
CHECKPOINTS = Need(
    lambda run: bool(run.checkpoints),
    "It has no checkpoints. Only a graph network that is trained outside a comparison keeps them.",
)


@dataclass(frozen=True)
class Entry:
    """A registered view."""

    kind: str
    function: Callable[..., View]
    needs: Sequence[Need]

    @property
    def subject(self) -> str:
        """What it is a view of: "run", "runs" or "dataset"."""
        return next(iter(inspect.signature(self.function).parameters))

    @property
    def shows_several(self) -> bool:
        return self.subject == "runs"

    @property
    def options(self) -> dict[str, Any]:
        """Each option's type, by its name."""
        types = get_type_hints(self.function, include_extras=True)
        return {name: types[name] for name in list(inspect.signature(self.function).parameters)[1:]}

    def why_not(self, run: Run) -> str:
        """Why this view cannot show `run`; empty if it can."""
        return next((need.otherwise for need in self.needs if not need.is_met(run)), "")


_ENTRIES: dict[str, Entry] = {}


def register(kind: str, needs: Sequence[Need] = ()) -> Callable[[Function], Function]:
    """Registers a view under the name `kind`, for runs that meet its `needs`. The function is unchanged."""

    def add(function: Function) -> Function:
        _ENTRIES[kind] = Entry(kind, function, needs)
        return function

    return add


def entries() -> dict[str, Entry]:
    """Every view, by its name."""
    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_ENTRIES.items()))


def view(kind: str, run: Run, beside: Sequence[Run] = (), **options: Any) -> View:
    """The view `kind` of `run`, with the runs `beside` it, after checking the runs and the `options`."""
    if (entry := entries().get(kind)) is None:
        raise InputError(f"There is no figure {kind!r}. Choose from {', '.join(entries())}.")
    if beside and not entry.shows_several:
        raise InputError(f"The figure {kind!r} shows one run at a time.")
    for shown in run, *beside:
        if why := entry.why_not(shown):
            raise InputError(f"{shown.title} has no {kind} figure. {why}")
        if shown.graph_fingerprint != run.graph_fingerprint and CHECKPOINTS in entry.needs:
            raise InputError("Runs that are shown side by side must be on one graph.")
    if entry.options.get("node") is int:
        options.setdefault("node", None)
    checked = {name: _checked(entry, run, name, value) for name, value in options.items()}
    subjects = {"run": run, "runs": [*beside, run], "dataset": run.dataset}
    return entry.function(subjects[entry.subject], **checked)


def _checked(entry: Entry, run: Run, name: str, value: Any) -> Any:
    """An option's value as the view takes it."""
    if (expected := entry.options.get(name)) is None:
        offered = ", ".join(entry.options) or "none"
        raise InputError(f"The figure {entry.kind!r} has no option {name!r}. Its options: {offered}.")
    if name == "node":
        return opening(run.spec, run.dataset)[0] if value is None else search(run.dataset.graph, str(value))
    if name == "at" and not (value is None or value in MOMENTS or isinstance(value, int)):
        raise InputError(f"at must be an iteration or one of {', '.join(MOMENTS)}, not {value!r}.")
    choices: Sequence[object] = get_args(expected) if get_origin(expected) is Literal else ()
    if name == "layer" and value is not None:
        choices = range(1, max(run.layer_count, 1) + 1)
    if choices and value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")
    try:
        return TypeAdapter(expected).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{name} cannot be {value!r}. {error.errors()[0]['msg']}.") from None

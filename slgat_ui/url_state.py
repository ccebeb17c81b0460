"""The run, the iteration, the node and the panels. They hold across pages, and are in the URL."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from slgat_core.errors import InputError, LabError
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.record import MOMENTS, Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views.focus import NODE_KINDS, panel_name
from slgat_ui import address, visitor
from slgat_ui.text import plain

OWN_KEYS = ("run", "at", "node", "find", "panels")
_STATE = "place"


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


def current() -> UrlState:
    """What the visitor is looking at. At first, and after `forget`, their latest run."""
    if _STATE not in st.session_state:
        st.session_state[_STATE] = _latest()
    state: UrlState = st.session_state[_STATE]
    return state


def is_own_name(name: str) -> bool:
    """Whether `name` in a URL is a part of `UrlState`, rather than a choice of one page."""
    return name in OWN_KEYS or name in RunSpec.model_fields


def synchronise() -> None:
    """Opens the link in the address, if it is a new one, then writes the state into the address."""
    query = st.query_params.to_dict()
    in_url = {name: value for name, value in query.items() if is_own_name(name)}
    if in_url and in_url != st.session_state.get("written in url"):
        try:
            st.session_state[_STATE] = read(in_url)
        except LabError as error:
            _warn(f"This link cannot be opened. {error}")
    try:
        state = current()
    except LabError as error:  # the latest run's graph cannot be read, which must not close every page
        state = st.session_state[_STATE] = UrlState(FIRST_LESSON[0])
        _warn(f"Your latest run cannot be opened. {error}")
    st.session_state["written in url"] = state.query()
    address.write(state.query() | {name: value for name, value in query.items() if name not in in_url})


def show_warning() -> None:
    """Says why a link was not opened, for as long as the visitor stays where it left them."""
    warning = st.session_state.get("link warning")
    if warning and warning.setdefault("left at", current()) == current():
        st.warning(plain(warning["text"]))


def read(query: Mapping[str, str]) -> UrlState:
    """The state that a link's `query` names. Raises an InputError if it names none."""
    fields = {name: value for name, value in query.items() if name not in OWN_KEYS}
    view = {name: query.get(name) for name in OWN_KEYS if name != "run"}
    at, find = query.get("at"), query.get("find")
    if at is not None and at not in MOMENTS and not (at.isascii() and at.isdigit() and len(at) < 9):
        raise InputError(f"The iteration must be a number or one of {', '.join(MOMENTS)}.")
    if find is not None and find not in NODE_KINDS:
        raise InputError(f"The finder knows {', '.join(NODE_KINDS)}.")
    if run := visitor.store().get(query.get("run", "")):
        visitor.check_spec(run.spec)
        return UrlState(run.spec, run.id, **view)
    if "run" in query and "graph" not in query:
        raise InputError("Its run is not here: it was deleted, or trained elsewhere.")
    spec = RunSpec.of(fields.pop("graph", FIRST_LESSON[0].graph), **fields)
    visitor.check_spec(spec)
    visitor.store().graphs.check(spec.graph)
    return UrlState(spec, None, **view)


def move(**changes: Any) -> None:
    """Changes fields of `UrlState`. For an action, or before `st.rerun` or `st.switch_page`."""
    st.session_state[_STATE] = replace(current(), **changes)


def change_spec(**changes: Any) -> None:
    """Changes fields of the spec. Another graph starts afresh, with its own nodes and settings."""
    spec = current().spec
    if changes.get("graph", spec.graph) != spec.graph:
        st.session_state[_STATE] = UrlState(RunSpec.of(changes.pop("graph"), **changes))
    else:
        spec = spec.changed(**changes)
        visitor.store().find(spec)  # data that cannot be made is refused now, and nothing changes
        move(spec=spec, run=None)


def open_run(run: Run, node: str | None = None) -> None:
    """Shows `run`, at `node` if one is given. On the same graph, the rest of the view stays."""
    before: UrlState | None = st.session_state.get(_STATE)
    if before and before.spec.graph == run.spec.graph:
        st.session_state[_STATE] = replace(
            before,
            spec=run.spec,
            run=_id_if_needed(run),
            node=node or before.node,
            at=None if run.summary is None else before.at,
            panels=before.panels if panel_name(run) in (before.panels or "").split(",") else None,
        )
    else:
        st.session_state[_STATE] = UrlState(run.spec, _id_if_needed(run), node=node)


def forget() -> None:
    """Goes back to the latest run, as after deleting what the visitor was looking at."""
    st.session_state.pop(_STATE, None)


def _latest() -> UrlState:
    runs = visitor.store().runs(sweeps=False)
    if not runs:
        return UrlState(FIRST_LESSON[0])
    together = [
        run
        for run in runs
        if (run.graph_fingerprint, run.spec.seed) == (runs[0].graph_fingerprint, runs[0].spec.seed)
    ]
    run = next((run for run in together if run.spec.title == "SLGAT"), runs[0])
    return UrlState(run.spec, _id_if_needed(run))


def _id_if_needed(run: Run) -> str | None:
    return None if visitor.store().find(run.spec) == run else run.id


def _warn(text: str) -> None:
    st.session_state["link warning"] = {"text": text}


def _written(value: object) -> str:
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")

"""The run, the iteration, the node and the panels. They hold across pages, and are in the URL."""

from dataclasses import replace
from typing import Any

import streamlit as st

from slgat_core.errors import LabError
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.links.state import UrlState, is_own_name, read
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views.focus import panel_name
from slgat_ui import address, visitor
from slgat_ui.text import plain

_STATE = "place"


def current() -> UrlState:
    """What the visitor is looking at. At first, and after `forget`, their latest run."""
    if _STATE not in st.session_state:
        st.session_state[_STATE] = _latest()
    state: UrlState = st.session_state[_STATE]
    return state


def synchronise() -> None:
    """Opens the link in the address, if it is a new one, then writes the state into the address."""
    query = st.query_params.to_dict()
    in_url = {name: value for name, value in query.items() if is_own_name(name)}
    if in_url and in_url != st.session_state.get("written in url"):
        try:
            asked = read(in_url, visitor.store())
            visitor.check_spec(asked.spec)
            st.session_state[_STATE] = asked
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

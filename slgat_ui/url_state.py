"""One place in the story: the run, the iteration and the node. It holds across pages, and is in the URL."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from slgat_core.analysis.finder import CATEGORIES
from slgat_core.errors import InputError, LabError
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.record import MOMENTS, Run
from slgat_core.runs.spec import RunSpec
from slgat_ui import visitor
from slgat_ui.text import plain

OWN_KEYS = ("run", "at", "node", "find")


@dataclass(frozen=True)
class UrlState:
    spec: RunSpec
    run: str | None = None  # an id, only where the spec would no longer lead to the run
    at: str | None = None  # an iteration, or one of MOMENTS; by default the best
    node: str | None = None  # its id
    find: str | None = None  # a finder category; with no node, its first

    def query(self) -> dict[str, str]:
        spec = {name: _written(value) for name, value in self.spec.choices().items()}
        return spec | {name: value for name in OWN_KEYS if (value := getattr(self, name)) is not None}


def current() -> UrlState:
    """The place that a link names, else the one that this visitor was at."""
    in_url = _in_url()
    refusal = None
    if in_url and in_url != st.session_state.get("place in url"):
        try:
            st.session_state["place"] = read(in_url)
        except LabError as error:
            refusal = f"This link cannot be opened. {error}"
    if "place" not in st.session_state:
        st.session_state["place"] = _latest()
    place: UrlState = st.session_state["place"]
    if (query := place.query()) != in_url:
        st.query_params.from_dict(
            {name: value for name, value in st.query_params.items() if name not in in_url} | query
        )
    st.session_state["place in url"] = query
    if refusal:
        st.session_state["refused link"] = place, refusal
    return place


def show_refused_link() -> None:
    """For as long as the visitor stays where the link left them."""
    left_at, refusal = st.session_state.get("refused link", (None, ""))
    if left_at == current():
        st.warning(plain(refusal))


def read(query: Mapping[str, str]) -> UrlState:
    fields = {name: value for name, value in query.items() if name not in OWN_KEYS}
    at, find = query.get("at"), query.get("find")
    if at is not None and at not in MOMENTS and not (at.isascii() and at.isdigit() and len(at) < 9):
        raise InputError(f"The iteration must be a number or one of {', '.join(MOMENTS)}.")
    if find is not None and find not in CATEGORIES:
        raise InputError(f"The finder knows {', '.join(CATEGORIES)}.")
    if run := visitor.store().get(query.get("run", "")):
        visitor.check_spec(run.spec)
        return UrlState(run.spec, run.id, at, query.get("node"), find)
    if "run" in query and "graph" not in query:
        raise InputError("Its run is not here: it was deleted, or trained elsewhere.")
    spec = RunSpec.of(fields.pop("graph", FIRST_LESSON[0].graph), **fields)
    visitor.check_spec(spec)
    visitor.store().check_graph(spec.graph)
    return UrlState(spec, None, at, query.get("node"), find)


def move(**changes: Any) -> None:
    """For callbacks, or before `st.rerun` or `st.switch_page`."""
    st.session_state["place"] = replace(st.session_state["place"], **changes)


def change_spec(**changes: Any) -> None:
    """Another graph starts afresh: its nodes are not these, nor are its settings."""
    spec: RunSpec = st.session_state["place"].spec
    if changes.get("graph", spec.graph) != spec.graph:
        st.session_state["place"] = UrlState(RunSpec.of(changes.pop("graph"), **changes))
    else:
        spec = spec.changed(**changes)
        visitor.store().find(spec)  # data that cannot be made is refused now, and the place stays
        move(spec=spec, run=None)


def open_run(run: Run, node: str | None = None) -> None:
    before: UrlState | None = st.session_state.get("place")
    if before and before.spec.graph == run.spec.graph:
        st.session_state["place"] = replace(
            before,
            spec=run.spec,
            run=_id_if_needed(run),
            node=node or before.node,
            at=None if run.summary is None else before.at,
        )
    else:
        st.session_state["place"] = UrlState(run.spec, _id_if_needed(run), node=node)


def forget() -> None:
    """After deleting what the visitor was looking at."""
    st.session_state.pop("place", None)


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


def _in_url() -> dict[str, str]:
    return {
        name: value
        for name, value in st.query_params.items()
        if name in OWN_KEYS or name in RunSpec.model_fields
    }


def _written(value: object) -> str:
    return str(value).lower().removesuffix(".0")

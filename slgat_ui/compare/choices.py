"""What is being compared. The URL holds it, and it is put back there after a visit to another page."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from slgat_core.errors import LabError
from slgat_core.links.comparison import NAMES, Choices, data_of, written
from slgat_core.runs.record import Run
from slgat_ui import linked, url_state, visitor
from slgat_ui.text import plain

OF_ONE_GRAPH = ("data", "pair", "measure")  # these choices are dropped when the graph changes
_LAST = "last comparison"  # its graph, and its part of the URL


def current() -> Choices:
    """The choices in the URL. A visitor who comes from another page finds their last ones."""
    graph, context = url_state.current().spec.graph, get_script_run_ctx()
    if not _in_url() and not (context and context.is_history_navigation):
        last_graph, last = st.session_state.get(_LAST, (graph, {}))
        linked.put(last | ({} if last_graph == graph else dict.fromkeys(OF_ONE_GRAPH)))
    try:
        chosen, in_url = _checked(_in_url()), _in_url()
    except LabError as error:
        st.warning(plain(f"This link's comparison cannot be opened. {error}"))
        chosen, in_url = _checked({}), {}
    st.session_state[_LAST] = graph, in_url
    return chosen


def change(**changes: Any) -> None:
    """An action: puts `changes` into the URL, or refuses them. None gives a choice its default."""
    fields = st.session_state[_LAST][1] | changes
    fields = {name: value for name, value in fields.items() if value is not None}
    _checked(fields)
    st.session_state[_LAST] = url_state.current().spec.graph, fields
    linked.put(dict.fromkeys(NAMES) | fields)


def change_data(chosen: Choices, **changes: Any) -> None:
    """An action: `changes` some settings of the `chosen` data. None gives a setting its default."""
    settings = chosen.settings | changes
    change(data=written({name: value for name, value in settings.items() if value is not None}))


def change_graph(name: str) -> None:
    """An action: compares on the graph `name`, with the same models and seeds."""
    url_state.change_spec(graph=name)
    change(**dict.fromkeys(OF_ONE_GRAPH))


def open_run(chosen: Choices, run: Run, node: str | None = None) -> None:
    """An action: makes `run` and `node` those that every page shows, and leaves `chosen` as it is."""
    url_state.open_run(run, node)
    if run.spec.graph != chosen.graph:
        change(**dict.fromkeys(OF_ONE_GRAPH))
    elif data_of(run.spec) != chosen.data:  # the open run's data is the default
        change(data=chosen.data)


def _in_url() -> dict[str, str]:
    return {name: value for name in NAMES if (value := linked.get(name))}


def _checked(fields: dict[str, Any]) -> Choices:
    return Choices.of(url_state.current().spec, fields, visitor.store())

"""Keeps `st.query_params` up to date, although the browser's address is often a step behind.

Every request carries the address that the browser had when it was sent. If the server has changed the address
meanwhile, believing the request would undo a person's last action. So an address that this session has had
before counts only when it comes with Back, Forward or a change of page. (A link to the page that is already
open should therefore be a button.)
"""

from collections import deque
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass
class _History:
    page: str | None = None
    queries: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=200))  # the newest last


def catch_up(page: str) -> None:
    """Replaces an outdated address by the newest one. `page` names the page that is being drawn."""
    history, query, context = _history(), st.query_params.to_dict(), get_script_run_ctx()
    navigated = page != history.page or (context is not None and context.is_history_navigation)
    if navigated or query not in history.queries:
        history.page = page
        history.queries.append(query)
    elif query != history.queries[-1]:
        st.query_params.from_dict(history.queries[-1])


def write(query: dict[str, str]) -> None:
    """Makes `query` the newest address. It is noted first, in case the page is interrupted."""
    queries = _history().queries
    if not queries or query != queries[-1]:
        queries.append(query)
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def _history() -> _History:
    return st.session_state.setdefault("address", _History())

"""Shows a `Drawing` on a page, and reports what is clicked in it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from slgat_core.views.view import SCRIPT, STYLE, Drawing

_component = st.components.v2.component(
    "drawing",
    html='<div class="drawing"></div>',
    css=STYLE,
    js=SCRIPT + Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
)


def show(drawing: Drawing, key: str, on_pick: Callable[[str, str], None] | None = None) -> None:
    """Puts a drawing on the page.

    Args:
        drawing: What to show.
        key: Tells it from the page's other drawings.
        on_pick: Called with the name and the value of a clicked `data-pick`, before the page runs again.
    """

    def picked() -> None:
        name, _, value = str(st.session_state[key].get("pick") or "").partition("=")
        if name and on_pick:
            on_pick(name, value)

    _component(key=key, data={"html": drawing.html, "can_pick": bool(on_pick)}, on_pick_change=picked)

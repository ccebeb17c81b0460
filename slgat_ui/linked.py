"""Controls whose value is kept in the URL, so that a reload or a shared link shows the same view.

Each takes the Streamlit `widget` to draw, its `label`, and the `name` that it has in the URL, and returns the
value. Other keywords go to the widget. A value that a link gets wrong is replaced by the default.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from slgat_core.links.controls import joined, several
from slgat_core.links.scene import Control
from slgat_ui import address, url_state
from slgat_ui.widgets import control

Widget = Callable[..., Any]
Text = TypeVar("Text", bound=str)


def get(name: str, default: str = "") -> str:
    """The text that the URL has under `name`, or else `default`."""
    if url_state.is_own_name(name):
        raise ValueError(f"In the URL, {name!r} belongs to url_state. Give this choice another name.")
    return st.query_params.get(name, default)


def put(values: Mapping[str, object]) -> None:
    """For an action, such as a click on a picture: writes `values` into the URL. None takes a name out."""
    query = {**st.query_params.to_dict(), **values}
    address.write({name: str(value) for name, value in query.items() if value is not None})


def choice(
    widget: Widget, label: str, name: str, titles: Mapping[Text, str], default: str = "", **options: Any
) -> Text:
    """One of `titles`, which maps what a link says to what a person reads. By default, the first."""
    chosen = next(value for wanted in (get(name), default, *titles) for value in titles if value == wanted)
    control(
        widget,
        label,
        chosen,
        lambda new: put({name: new or chosen}),
        **{"key": f"link {name}", "options": list(titles), "format_func": titles.__getitem__, **options},
    )
    return chosen


def offer(widget: Widget, offered: Control, **options: Any) -> None:
    """A control that the site has too, unless it leaves nothing to choose. A scene's views read its value."""
    if len(offered.titles) > 1:
        choice(widget, offered.label, offered.name, offered.titles, offered.value, **options)


def choices(
    widget: Widget, label: str, name: str, titles: Mapping[str, str], default: Sequence[str], **options: Any
) -> list[str]:
    """Several of `titles`, in the order in which they were chosen."""
    chosen = several(st.query_params.get(name), titles, default)[: options.get("max_selections")]
    control(
        widget,
        label,
        chosen,
        lambda new: put({name: joined(new)}),
        **{"key": f"link {name}", "options": list(titles), "format_func": titles.__getitem__, **options},
    )
    return chosen


def switch(widget: Widget, label: str, name: str, default: bool = False, **options: Any) -> bool:
    """On or off; at first, `default`."""
    is_on = {"on": True, "off": False}.get(get(name), default)
    control(
        widget, label, is_on, lambda new: put({name: "on" if new else "off"}), key=f"link {name}", **options
    )
    return is_on


def tabs(titles: Mapping[str, str]) -> str:
    """A page's tabs, with `titles` as in `choice`. Returns the open one, so that only it is computed."""
    return choice(st.segmented_control, "View", "view", titles, required=True, label_visibility="collapsed")


def menu(offered: Control, width: int) -> None:
    """As `offer`, as a list of this `width` whose titles need no label."""
    offer(st.selectbox, offered, label_visibility="collapsed", width=width)

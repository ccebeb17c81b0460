"""Views, questions, controls and buttons, as every page uses them."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from slgat_core.views.view import Question, View
from slgat_ui import actions, drawings
from slgat_ui.text import finding, plain

PHONE_WIDTH = 640  # in pixels; below it, Streamlit stacks its columns too
_width_reporter = st.components.v2.component(
    "width_reporter",
    js="""export default ({data, setStateValue}) => {
        const screen = matchMedia(`(max-width: ${data.phoneWidth}px)`);
        const report = () => screen.matches !== data.narrow && setStateValue("narrow", screen.matches);
        screen.onchange = report;
        report();
        return () => { screen.onchange = null; };
    }""",
)


def show(view: View, key: str, on_pick: Callable[..., None] | None = None, lasso: bool = False) -> None:
    """Draws a view: its figure, then its finding, warnings and notes.

    Args:
        view: What to draw.
        key: Tells the figure from the page's others, and names its downloaded picture.
        on_pick: Called when a person clicks the figure. For a Plotly figure it gets a list of the points'
            `customdata`; for a drawing, the name and the value of its `data-pick`.
        lasso: Whether several points of a Plotly figure can be circled.
    """
    if isinstance(view.figure, Figure):
        chart(view.figure, key, on_pick, lasso)
    elif view.figure is not None:
        drawings.show(view.figure, key, on_pick and (lambda *pick: _later(on_pick, *pick)))
    if view.finding:
        finding(view.finding)
    for warning in view.warnings:
        st.warning(plain(warning), icon=":material/info:")
    for note in view.notes:
        st.caption(plain(note))


def chart(
    figure: Figure, key: str, on_pick: Callable[[list[Any]], None] | None = None, lasso: bool = False
) -> None:
    """Draws a Plotly figure; see `show`. A redraw clears its selection, so keep it out of timed fragments."""

    def picked() -> list[Any]:
        points = st.session_state[key].selection.points if key in st.session_state else []
        data = [point["customdata"] for point in points if "customdata" in point]
        return [item[0] if isinstance(item, list) else item for item in data]

    picture = {"format": st.session_state.get("picture format", "SVG").lower(), "filename": key, "scale": 2}
    st.plotly_chart(
        figure,
        key=key,
        theme=None,
        on_select=actions.callback(lambda: on_pick(picked()), lambda: bool(picked()))
        if on_pick
        else "ignore",
        selection_mode=("points", "lasso") if lasso else "points",
        config={
            "displaylogo": False,
            "toImageButtonOptions": picture,
            "modeBarButtonsToRemove": ["autoScale2d"],
        },
    )


def is_narrow() -> bool:
    """Whether the browser is as narrow as a phone."""
    return bool(st.session_state.get("narrow"))


def watch_width() -> None:
    """Asks the browser to report when `is_narrow` is wrong, so a wide screen never causes a rerun."""
    reported = st.session_state.get("width", {}).get("narrow")
    if reported is not None:
        st.session_state["narrow"] = reported
    data = {"narrow": is_narrow(), "phoneWidth": PHONE_WIDTH}
    _width_reporter(key="width", data=data, on_narrow_change=lambda: None)


@dataclass
class _Shown:
    """One copy of a control in the browser."""

    copy: int
    first_value: Any
    value: Any  # the last that the browser reported
    options: list[tuple[Any, str]]


def control(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], None], /, **options: Any
) -> None:
    """A widget that shows `value`, and calls `change` only when a person moves it.

    The browser sends every widget's value with every request, and does not say who set it. If the server set
    a widget's value, the old one would come back late and look like a person's move. So the server never
    does: it replaces the widget by a new copy, and whatever differs within one copy was done by a person.

    Args:
        widget: Such as `st.slider`.
        label: Its label, and its key unless `key` is given.
        value: What it shows.
        change: Gets the new value, before the page is drawn again. It may refuse with a `LabError`.
        **options: For the widget. As in Streamlit, `index=None` or `value=None` lets it be emptied.
    """
    name = options.pop("key", label)
    takes = inspect.signature(widget).parameters
    default = next(word for word in ("index", "default", "value") if word in takes)
    can_be_emptied = default in options
    titles = _distinct_titles(options.get("options", ()), options.get("format_func", str))
    if titles:
        options["format_func"] = dict(titles).__getitem__

    copies = st.session_state.setdefault("controls", {})
    shown = copies.get(name)
    if (
        shown is None
        or not _is_same(shown.value, value)
        or titles[: len(shown.options)] != shown.options
        or (can_be_emptied and not _is_same(shown.first_value, value))
    ):
        shown = copies[name] = _Shown(shown.copy + 1 if shown else 0, value, value, titles)
    shown.options = titles
    key = f"{name} copy {shown.copy}" if shown.copy else name

    if can_be_emptied:  # it has no default, so it is sent its first value again and again
        st.session_state[key] = value
    elif default == "index":
        options[default] = next((k for k, (option, _) in enumerate(titles) if option == value), None)
    else:
        options[default] = value

    def was_moved() -> bool:
        known = [shown.value, shown.first_value] if can_be_emptied else [shown.value]
        return st.session_state.get(key, shown.value) not in known

    def move() -> None:
        shown.value = st.session_state[key]
        change(shown.value)

    widget(label, key=key, on_change=actions.callback(move, was_moved), **options)


def button(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
    """A button that calls `action` with `arguments`. If its `label` can change, give it a `key`."""
    press = actions.press_callback(options.get("key", label), partial(action, *arguments))
    st.button(label, on_click=press, **options)


def question(asked: Question, key: str) -> None:
    """Lets a person predict the answer to `asked`, then reveals it. With a new `key`, it is asked anew."""
    title = f"**Predict, then reveal:** {plain(asked.prompt)}"
    with st.expander(title, icon=":material/psychology_alt:", key=f"asking {asked.prompt}"):
        _guess(asked, key)


@st.fragment
def _guess(asked: Question, key: str) -> None:
    from slgat_ui import waiting  # it imports this module

    guess = st.radio(
        "Your prediction",
        range(len(asked.options)),
        index=None,
        format_func=lambda k: plain(asked.options[k]),
        horizontal=True,
        key=f"question {asked.prompt} {key}",
        label_visibility="collapsed",
    )
    if guess is not None:
        with waiting.until_ready():
            right, why = asked.answer()
            verdict = "✓ Yes." if guess == right else f"✗ Not here. The answer is “{asked.options[right]}”."
            finding(f"{verdict} {why}")


def _later(action: Callable[..., None], *arguments: Any) -> None:
    actions.callback(partial(action, *arguments))()


def _distinct_titles(options: Sequence[Any], title_of: Callable[[Any], str]) -> list[tuple[Any, str]]:
    """The browser names the chosen option by its title, so a title that repeats gets a number."""
    titles: dict[str, Any] = {}
    for option in options:
        title = first = str(title_of(option))
        for number in count(2):
            if title not in titles:
                break
            title = f"{first} ({number})"
        titles[title] = option
    return [(option, title) for title, option in titles.items()]


def _is_same(one: Any, other: Any) -> bool:
    """A slider's 0.15000000000000002 comes back from the URL as 0.15."""
    return math.isclose(one, other) if isinstance(one, float) and isinstance(other, float) else one == other

"""Charts, tabs, questions and controls, as every page uses them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from slgat_core.errors import LabError
from slgat_core.views.view import View
from slgat_ui import warm_up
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

    `key` names the figure on this page. `on_pick` is called when a person clicks the figure, and `lasso`
    lets them circle several points of a Plotly figure. See `chart` and `drawings` for what it is given.
    """
    if isinstance(view.figure, Figure):
        chart(view.figure, key, on_pick, lasso)
    elif view.figure is not None:
        st.html(view.figure.html)
    if view.finding:
        finding(view.finding)
    for warning in view.warnings:
        st.warning(plain(warning), icon=":material/info:")
    for note in view.notes:
        st.caption(plain(note))


def is_narrow() -> bool:
    """Whether the browser is as narrow as a phone."""
    return bool(st.session_state.get("narrow"))


def watch_width() -> None:
    """Asks the browser to report when `is_narrow` is wrong, so a wide screen never causes a rerun."""
    _width_reporter(
        key="width",
        data={"narrow": is_narrow(), "phoneWidth": PHONE_WIDTH},
        on_narrow_change=lambda: st.session_state.update(narrow=st.session_state["width"]["narrow"]),
    )


def chart(
    figure: Figure, key: str, on_pick: Callable[[list[Any]], None] | None = None, lasso: bool = False
) -> None:
    """`on_pick` gets the clicked or lassoed points' `customdata`. Keep such charts out of timed fragments."""

    def picked() -> None:
        data = [
            point["customdata"] for point in st.session_state[key].selection.points if "customdata" in point
        ]
        if data and on_pick:
            attempt(on_pick, [item[0] if isinstance(item, list) else item for item in data])

    picture = {"format": st.session_state.get("picture format", "SVG").lower(), "filename": key, "scale": 2}
    st.plotly_chart(
        figure,
        key=key,
        theme=None,
        on_select=picked if on_pick else "ignore",
        selection_mode=("points", "lasso") if lasso else "points",
        config={
            "displaylogo": False,
            "toImageButtonOptions": picture,
            "modeBarButtonsToRemove": ["autoScale2d"],
        },
    )


def control(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], None], /, **options: Any
) -> None:
    """A widget that shows `value`, whoever last set it, and calls `change` when a person moves it.
    As in Streamlit, `index=None` or `value=None` lets it be emptied."""
    key = options.pop("key", label)
    # The browser hears of a write to the state only once, and a widget that loads late misses it. So `value`
    # is also the widget's default. One that can be emptied has no default, and is written to every time.
    takes = inspect.signature(widget).parameters
    default = next(name for name in ("index", "default", "value") if name in takes)
    if default in options or st.session_state.get(key, value) != value:
        st.session_state[key] = value
    if default == "index":
        options.setdefault(default, options["options"].index(value) if value in options["options"] else None)
    else:
        options.setdefault(default, value)

    def changed() -> None:
        # While a fragment polls, Streamlit may also report a widget that has just left the page.
        if st.session_state[key] != value:
            attempt(change, st.session_state[key])

    widget(label, key=key, on_change=changed, **options)


def button(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
    st.button(label, on_click=attempt, args=(action, *arguments), **options)


@warm_up.undisturbed()
def attempt(action: Callable[..., object], *arguments: Any) -> None:
    """In a callback, a refusal is kept for `show_refusal`, at the top of the page."""
    try:
        action(*arguments)
    except LabError as error:
        st.session_state["refusal"] = str(error)


def show_refusal() -> None:
    if refusal := st.session_state.pop("refusal", None):
        st.error(plain(refusal))


def linked(
    widget: Callable[..., Any], label: str, name: str, titles: Mapping[str, str], **options: Any
) -> str:
    """A choice that is kept in the URL under `name`. `titles` maps what a link says to what a person reads;
    the first is the default."""
    asked = st.query_params.get(name, "")
    chosen = asked if asked in titles else next(iter(titles))
    control(
        widget,
        label,
        chosen,
        lambda new: st.query_params.update({name: new or chosen}),
        key=f"{name} {next(iter(titles))}",
        options=list(titles),
        format_func=titles.__getitem__,
        **options,
    )
    return chosen


def views(titles: Mapping[str, str]) -> str:
    """A page's tabs. Gives the open one; only it is computed."""
    return linked(st.segmented_control, "View", "view", titles, required=True, label_visibility="collapsed")


def pick_layer(count: int) -> int:
    """From 0, though links and people count from 1."""
    if count < 2:
        return 0
    titles = {str(k): f"Layer {k}" for k in range(1, count + 1)}
    return int(linked(st.selectbox, "Layer", "layer", titles, label_visibility="collapsed", width=120)) - 1


@st.fragment
def question(
    prompt: str, options: Sequence[str], answer: Callable[[], tuple[int, str]], about: str = ""
) -> None:
    """Predict, then reveal. `answer` computes the right option's place, and why, from the page's run.
    When `about` (a run's id, say) changes, the question is asked anew."""
    title = f"**Predict, then reveal:** {plain(prompt)}"
    with st.expander(title, icon=":material/psychology_alt:", key=f"asking {prompt}"):
        guess = st.radio(
            "Your prediction",
            range(len(options)),
            index=None,
            format_func=lambda k: plain(options[k]),
            horizontal=True,
            key=f"question {prompt} {about}",
            label_visibility="collapsed",
        )
        if guess is not None:
            right, why = answer()
            finding(
                f"{'✓ Yes.' if guess == right else f'✗ Not here. The answer is “{options[right]}”.'} {why}"
            )

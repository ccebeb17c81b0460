"""What a person does on a page: each action is carried out once, to its end, before the page is drawn.

Streamlit's own callbacks cannot promise this. The next request from the browser stops a callback at its next
`st` call, and a button's callback holds the arguments of the page as it was last drawn. So here a callback
only writes the action down, and `carry_out` does the work.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException, add_script_run_ctx, get_script_run_ctx

from slgat_core.errors import LabError

Action = Callable[[], object]


@dataclass
class _Inbox:
    waiting: list[tuple[Action, Callable[[], bool]]] = field(default_factory=list)  # with `if_true`
    presses: list[tuple[str, Action, int]] = field(default_factory=list)  # with `done` as it was when drawn
    late_presses: list[str] = field(default_factory=list)  # buttons that act when they are next drawn
    done: int = 0  # how many actions have been carried out


def callback(action: Action, if_true: Callable[[], bool] = lambda: True) -> Callable[[], None]:
    """A callback for any widget's `on_change` or `on_select`.

    Args:
        action: What to do. A `LabError` that it raises is shown at the top of the page.
        if_true: Tells whether the widget's report is really a person's action.
    """
    inbox = _inbox()

    def write_down() -> None:
        inbox.waiting.append((action, if_true))
        if _is_fragment_run() and if_true():
            st.rerun()

    return write_down


def press_callback(name: str, action: Action) -> Callable[[], None]:
    """A callback for the `on_click` of the button called `name`, which does `action`.

    If an earlier action has changed the page since the button was drawn (a seed was typed, and Train was
    clicked without Enter), the press waits until the button is drawn again, with its new action.
    """
    inbox = _inbox()
    done = inbox.done
    if name in inbox.late_presses:
        inbox.late_presses.remove(name)
        inbox.presses.append((name, action, done))
        st.rerun()

    def write_down() -> None:
        inbox.presses.append((name, action, done))
        if _is_fragment_run():
            st.rerun()

    return write_down


def carry_out() -> None:
    """Does what has been written down: first the controls that were moved, then the buttons."""
    inbox = _inbox()
    while inbox.waiting:
        action, if_true = inbox.waiting.pop(0)
        if if_true():
            inbox.done += 1
            _attempt(action)
    while inbox.presses:
        name, action, done_when_drawn = inbox.presses.pop(0)
        if done_when_drawn == inbox.done:
            inbox.done += 1
            _attempt(action)
        else:
            inbox.late_presses.append(name)


def uninterrupted(function: Action) -> None:
    """Calls `function` in a thread of its own: Streamlit interrupts only the thread that draws the page."""
    with ThreadPoolExecutor(
        1, initializer=add_script_run_ctx, initargs=(None, get_script_run_ctx())
    ) as thread:
        thread.submit(function).result()


@contextmanager
def drawing_the_page() -> Iterator[None]:
    """Wraps the page. A late press is forgotten if the page is drawn to its end without that button."""
    late_presses, interrupted = _inbox().late_presses, False
    try:
        yield
    except RerunException:
        interrupted = True
        raise
    finally:
        if not interrupted:
            late_presses.clear()


def take_refusal() -> str | None:
    """Why the last action was refused, if it was. It is given once."""
    return st.session_state.pop("refusal", None)


def _attempt(action: Action) -> None:
    try:
        action()
    except LabError as error:
        st.session_state["refusal"] = str(error)


def _inbox() -> _Inbox:
    return st.session_state.setdefault("actions", _Inbox())


def _is_fragment_run() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)

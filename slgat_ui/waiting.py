"""Pages never wait for work. They show what there is, and look again, but only while something is running."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from slgat_core.data import catalogue
from slgat_core.jobs.downloads import fetch_graph
from slgat_core.runs import background
from slgat_core.runs.queue import Job
from slgat_ui import visitor, warm_up
from slgat_ui.text import duration, plain
from slgat_ui.widgets import button

POLL_SECONDS = 0.4
HELD = "held up"  # in the session's state: the page has stopped for a worker


def rerun_when(ready: Callable[[], object], every: float = POLL_SECONDS) -> None:
    """Draws the page again once `ready` gives a true value. It is asked `every` so many seconds."""
    drawn = time.monotonic()

    @st.fragment(run_every=every)
    def look() -> None:
        # Its first call is part of drawing the page, which must be let finish.
        if time.monotonic() - drawn > every / 2 and ready():
            st.rerun()

    with st.sidebar:
        look()


@contextmanager
def until_ready() -> Iterator[None]:
    """Wraps a part of a page that calls background functions. If an answer is not ready, the rest of the
    block is skipped, a message takes its place, and the page is drawn again when the answer is there."""
    store = visitor.store()
    with background.without_waiting(store) as awaited:
        try:
            yield
        except background.NotReady as error:
            awaited.append(error.call)
            st.session_state[HELD] = error.call.function.small_in_place
            if not store.status(error.call).failed:
                st.info(plain(str(error)), icon=":material/hourglass_top:")
    failures = {call.id: status.error for call in awaited if (status := store.status(call)).failed}
    if failures:
        st.error(plain(next(iter(failures.values()))))
        with suppress(StreamlitDuplicateElementKey):  # two parts of a page may wait for one job
            button("Try again", _retry, list(failures), key=f"retry {min(failures)}")
    if pending := [call.id for call in awaited if call.id not in failures]:
        rerun_when(lambda: store.queue.wait(pending, seconds=0))


def _retry(job_ids: list[str]) -> None:
    for job_id in job_ids:
        visitor.store().queue.retry(job_id)


def live(draw: Callable[[], None], running: bool, every: float = 1.0) -> None:
    """Calls `draw`, and again `every` so many seconds if something is `running`.

    It must fetch its runs anew.
    """
    st.fragment(warm_up.undisturbed()(until_ready()(draw)), run_every=every if running else None)()


def graph_is_ready(name: str) -> bool:
    """Whether the graph of this name can be shown. If not, offers to fetch it: a link never starts that."""
    if catalogue.is_ready(name):
        return True
    store, title, call = visitor.store(), catalogue.GRAPHS[name].title, fetch_graph.call(name)
    if (status := store.status(call)).busy:
        st.info(f"Fetching and reading {title}. This happens once.", icon=":material/hourglass_top:")
        rerun_when(lambda: not store.status(call).busy)
    elif status.failed:
        st.error(plain(status.error))
        button("Try again", prepare_graph, name, type="primary")
    else:
        st.info(f"{title} has not been read on this machine yet.")
        button(f"Get {title}", prepare_graph, name, type="primary")
    return False


def prepare_graph(name: str) -> None:
    """Has a worker fetch and read the built-in graph of this name, unless that has been done."""
    if not catalogue.is_ready(name):
        (call := fetch_graph.call(name)).submit(visitor.store(), background.NEEDED)
        _retry([call.id])


def job_list() -> None:
    """This visitor's runs in the queue, with progress and time left. The page is redrawn when one ends."""
    store = visitor.store()

    def single_runs() -> list[Job]:
        return [job for job in store.queue.of(store.visitor) if job.kind == "run" and job.payload["record"]]

    def unfinished(jobs: list[Job]) -> set[str]:
        return {job.id for job in jobs if not job.failed}

    drawn_with = unfinished(single_runs())

    def draw() -> None:
        jobs = single_runs()
        if unfinished(jobs) != drawn_with:
            st.rerun()
        places = store.queue.places() if any(job.state == "queued" for job in jobs) else {}
        for job in jobs[:8]:
            _job(job, places.get(job.id))
        if len(jobs) > 8:
            st.caption(f"… and {len(jobs) - 8} more.")

    live(draw, bool(drawn_with), every=0.7)


def _job(job: Job, place: int | None) -> None:
    store = visitor.store()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if job.failed:
            st.error(plain(f"{job.title} failed. {job.error}"))
        else:
            left = f"up to {duration(job.seconds_left)} left" if job.seconds_left is not None else "starting"
            state = f"number {place} in the queue" if place else left
            st.progress(job.progress, plain(f"{job.title}: {state}. {job.error}"))
        button(
            ":material/close:",
            store.cancel,
            job.id,
            key=f"cancel {job.id}",
            help="Cancel",
            type="tertiary",
        )
    if job.failed:
        button("Try again", store.queue.retry, job.id, key=f"retry {job.id}")

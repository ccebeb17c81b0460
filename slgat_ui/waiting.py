"""Pages never wait for work. They show what there is, and look again, but only while something is running."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar, TypeVarTuple

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from slgat_core import files
from slgat_core.data import catalogue
from slgat_core.data.graph import Graph
from slgat_core.jobs import calls
from slgat_core.jobs.chores import Chore
from slgat_core.jobs.downloads import fetch_graph
from slgat_core.runs import background
from slgat_core.runs.queue import Job
from slgat_ui import visitor, warm_up
from slgat_ui.text import duration, plain
from slgat_ui.widgets import button

POLL_SECONDS = 0.4
SMALL_GRAPH = 1_500_000  # edges and feature values; a forward pass over so few takes a blink
GRACE_SECONDS = 0.4  # a worker often has the pass in memory, and then answers before the page would blink
HELD = "held up"  # in the session's state: the page has stopped for a worker
Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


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


def result(chore: Chore, doing: str | None, on: Graph | None = None) -> files.Arrays | None:
    """A chore's result. Until there is one, says what is being done, unless `doing` is None.
    One forward pass `on` a small graph is quicker done here than asked for."""
    if on is not None and _is_small(on):
        return chore.compute()
    if (arrays := chore.result()) is not None:
        return arrays
    store = visitor.store()
    job = chore.submit(store)
    if job and job.state == "failed":
        st.error(plain(job.error))
        button("Try again", store.queue.retry, job.id, key=f"retry {job.id}")
        return None
    if doing:
        st.info(plain(doing), icon=":material/hourglass_top:")
    rerun_when(lambda: _has_ended(chore.id))
    return None


def needed(chore: Chore, on: Graph) -> files.Arrays:
    """As `result`, for what the rest of the page cannot do without: until there is one, it ends here."""
    if not _is_small(on) and chore.result() is None:
        chore.submit(visitor.store(), rank=-1)
        end = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < end and not _has_ended(chore.id):
            time.sleep(0.02)
    arrays = result(chore, "Running the model over the whole graph.", on)
    st.session_state[HELD] = arrays is None
    if arrays is None:
        st.stop()
    return arrays


def computed(on: Graph, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """What a function of `analysis` returns. Whatever runs a model comes through here, so that on a large
    graph a worker does it."""
    if _is_small(on):
        return function(*arguments)
    return calls.answer(needed(calls.call_chore(function, *arguments), on))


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


def _is_small(graph: Graph) -> bool:
    return 2 * len(graph.edges) + graph.features.nnz < SMALL_GRAPH


def _has_ended(job_id: str) -> bool:
    job = visitor.store().queue.get(job_id)
    return job is None or job.state == "failed"

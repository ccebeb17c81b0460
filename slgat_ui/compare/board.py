"""One experiment on the page: the offer to train, the picture as it fills in, and its tables."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from slgat_core.data import catalogue
from slgat_core.experiments.experiment import Experiment, ResultTable
from slgat_core.experiments.results import Results, collect
from slgat_core.exports import results as exports
from slgat_core.links.comparison import Choices
from slgat_core.runs.record import Run
from slgat_core.views import compare
from slgat_ui import url_state, visitor, waiting, widgets
from slgat_ui.compare import choices
from slgat_ui.text import plain

MOST_AT_ONCE = 200  # runs; the command line is the place for thousands
PAGES = {
    "Pseudo-labels": "pages/pseudo_labels.py",
    "Attention": "pages/attention.py",
    "Embeddings": "pages/embeddings.py",
}


def fetch(experiment: Experiment) -> Results:
    """What the store has of `experiment`. Offers to train the rest, and looks again whenever a run ends."""
    store, graph = visitor.store(), experiment.design.graph
    results = collect(store, experiment.arms)
    if not catalogue.is_ready(graph):
        waiting.graph_is_ready(graph)
        return results

    missing, queued = results.to_run(), results.waiting
    to_run = [spec for spec in missing if spec.has_code]
    store.keep_for_comparison([*results.runs, *(run.id for run in queued)])
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if to_run:
            count = (
                f"{MOST_AT_ONCE} of the {len(to_run):,}"
                if len(to_run) > MOST_AT_ONCE
                else f"the {len(to_run)}"
            )
            label = f"Train {count} missing run{'s' * (len(to_run) > 1)}"
            submit = partial(visitor.submit, to_run[:MOST_AT_ONCE], record=False)
            widgets.button(label, submit, type="primary", key="train missing")
        total = results.finished + len(queued) + len(missing)
        done = f"{results.finished:,} of {total:,} runs finished"
        if queued:
            st.progress(results.finished / total, done)
            widgets.button("Stop", _stop, queued, key="stop runs")
        else:
            st.caption(f"{done}.")
    if len(to_run) < len(missing):
        st.info("Some runs need your own code. To train them here, start the app with `--plugins FILE.py`.")
    for failure in results.failures():
        st.error(plain(failure))
    if queued:
        waiting.rerun_when(lambda: store.queue.wait([run.id for run in queued], seconds=0), every=1.0)
    return results


def picture(experiment: Experiment, results: Results, chosen: Choices) -> None:
    """The view of the `results` of `experiment`, for the `chosen` comparison.

    The run in the URL has the large dot, and a click on another dot opens that run.
    """
    runs, here = results.runs, visitor.store().find(url_state.current().spec)
    opened = runs.get(here.id) if here else None

    def open_dot(run_ids: list[str]) -> None:
        if run := runs.get(run_ids[0]):
            choices.open_run(chosen, run)

    widgets.show(
        compare.experiment_view(experiment, results, opened, widgets.is_narrow()), "comparison", open_dot
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if opened:
            st.markdown(plain(f"The large dot is {compare.describe_run(experiment, results, opened)}"))
            for label, page in PAGES.items() if can_open(opened) else ():
                open_page(label, page, [opened], chosen)
        elif runs:
            st.caption("Click a dot to open its run.")


def tables(shown: Sequence[ResultTable], results: Results, name: str = "compare") -> None:
    """The tables `shown`, and buttons that download them and `results` as files that start with `name`."""
    st.markdown(exports.as_markdown(shown), anchors=False)
    with st.container(horizontal=True):
        for label, file, make in [
            ("Markdown", f"{name}.md", partial(exports.as_markdown, shown)),
            ("CSV", f"{name}.csv", partial(exports.as_csv, shown)),
            ("LaTeX", f"{name}.tex", partial(exports.as_latex, shown)),
            ("Every run, as CSV", f"{name}-runs.csv", partial(exports.runs_as_csv, results)),
        ]:
            st.download_button(label, make, file, icon=":material/download:", on_click="ignore")


def can_open(run: Run) -> bool:
    """Whether the other pages can show `run`: it has checkpoints, or can be trained again to get them."""
    return run.recorded or (run.spec.entry.is_network and run.spec.has_code)


def open_page(
    label: str,
    page: str,
    runs: Sequence[Run],
    chosen: Choices,
    node: str | None = None,
    query: dict[str, str] | None = None,
) -> None:
    """A button with a `label` that opens `page` on the first of `runs`, at `node`, and keeps `chosen`.

    `query` has that page's own choices.
    Runs in a comparison keep no checkpoints, so they are trained again, to the same numbers.
    """

    def go() -> None:
        visitor.submit([run.spec for run in runs if run.spec.has_code])
        choices.open_run(chosen, runs[0], node)
        st.switch_page(page, query_params=query)

    widgets.button(label, go, key=f"open {page}", icon=":material/open_in_new:")


def _stop(runs: Sequence[Run]) -> None:
    """A run that is being trained for the other pages goes on: the job list has its own Cancel button."""
    store = visitor.store()
    for run in runs:
        if (job := store.queue.get(run.id)) and not job.payload["record"]:
            store.cancel(run.id)

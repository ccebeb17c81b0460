from collections.abc import Callable
from functools import partial

import streamlit as st

from slgat_core.runs.listing import IN_COMPARISON, UNREADABLE, ListedRun, in_bytes, listing
from slgat_core.runs.titles import describe
from slgat_core.views.storage import storage
from slgat_ui import limits, linked, url_state, visitor, waiting, widgets
from slgat_ui.text import heading, plain

RUNS_A_PAGE = 10
NAME_PIXELS = 640  # more than a phone has, so that there a name gets a line to itself

heading("Runs", "Name, open and delete your runs and graphs. Nothing here is ever deleted for you.")
store = visitor.store()
mine = listing(store)
singles, scores_only = mine.singles, mine.scores_only


def name_box(key: str, name: str, placeholder: str, rename: Callable[[str], None]) -> None:
    widgets.control(
        st.text_input,
        plain(f"Name of {placeholder}"),
        name,
        rename,
        key=f"name {key}",
        placeholder=placeholder,
        label_visibility="collapsed",
        width=NAME_PIXELS if widgets.is_narrow() else "stretch",
    )


def delete_button(key: str, warning: str, delete: Callable[[], None], is_open: bool) -> None:
    """`is_open`: whether the other pages are showing what would go."""

    def confirmed() -> None:
        delete()
        if is_open:
            url_state.forget()

    with st.popover("Delete", key=f"ask {key}"):
        st.markdown(plain(warning))
        widgets.button("Delete for good", confirmed, key=f"delete {key}", type="primary")


def counted(group: list[ListedRun]) -> str:
    return "1 run" if len(group) == 1 else f"{len(group):,} runs"


def retry_all(group: list[ListedRun]) -> None:
    visitor.submit([entry.run.spec for entry in group], record=group[0].is_single)


def show_run(entry: ListedRun) -> None:
    run, here = entry.run, url_state.current()
    with st.container(horizontal=True, vertical_alignment="center", key=f"run {run.id}"):
        name_box(run.id, run.name, describe(run), partial(store.rename, run.id))
        state = f"test {run.summary.test_accuracy:.1%}" if run.summary and not entry.job else entry.state
        st.caption(f"{state} · {in_bytes(entry.size)}", width=140)
        if entry.failure or entry.state == "unfinished":
            hint = None if run.spec.has_code else "Train it from Python or the command line, with its code."
            widgets.button(
                "Try again", retry_all, [entry], key=f"again {run.id}", disabled=bool(hint), help=hint
            )
        elif st.button("Open", key=f"open {run.id}"):
            url_state.open_run(run)
            st.switch_page("pages/pseudo_labels.py")
        is_open = here.run == run.id or here.spec == run.spec
        warning = f"Delete {entry.title}? {IN_COMPARISON if entry.is_compared else ''}"
        delete_button(run.id, warning, partial(store.delete, run.id), is_open)
    if entry.failure:
        st.error(plain(entry.failure))


def show_scores_only(graph: str, group: list[ListedRun]) -> None:
    failed = [entry for entry in group if entry.failure]
    waits = sum(entry.state in ("queued", "running") for entry in group)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(f"{group[0].run.graph_title}: {counted(group)}"), width="stretch")
        size = in_bytes(sum(entry.size for entry in group))
        st.caption(f"{waits:,} to go · {size}" if waits else size, width=140)
        if failed:
            widgets.button("Try again", retry_all, failed, key=f"again {graph}")
        warning = f"Delete {counted(group)}? A comparison trains again what it misses."
        ids = [entry.run.id for entry in group]
        delete_button(f"scores {graph}", warning, partial(store.delete, *ids), False)
    if failed:
        st.error(plain(f"{len(failed):,} failed. {failed[0].title}: {failed[0].failure}"))


lists, disk = st.columns([2, 1], gap="medium")

with lists:
    st.subheader("Runs with checkpoints", anchor=False)
    shown = singles
    if len(singles) > RUNS_A_PAGE:
        search = linked.get("filter")
        widgets.control(
            st.text_input,
            "Find a run",
            search,
            lambda text: linked.put({"filter": text or None}),
            placeholder="Part of its name, model or graph",
        )
        words = search.casefold().split()
        shown = [
            e for e in singles if all(word in f"{e.run.name} {describe(e.run)}".casefold() for word in words)
        ]
    for entry in shown[:RUNS_A_PAGE]:
        show_run(entry)
    if len(shown) > RUNS_A_PAGE:
        st.caption(f"The newest {RUNS_A_PAGE} of {len(shown):,}. Search to find the others.")
    elif not shown:
        st.page_link("pages/train.py", label="None here. Train one", icon=":material/play_circle:")

    for run_id, size in mine.unreadable.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{UNREADABLE} ({run_id[:6]})", width="stretch")
            st.caption(in_bytes(size), width=140)
            warning = "Delete this run? It is damaged, or another version of SLGAT Lab made it."
            delete_button(run_id, warning, partial(store.delete, run_id), False)

    if scores_only:
        st.subheader("Comparisons and baselines", anchor=False, help="These runs keep only their scores.")
    for graph, group in scores_only.items():
        show_scores_only(graph, group)

    if mine.graphs:
        st.subheader("Your graphs", anchor=False)
    for upload in mine.graphs:
        count = sum(entry.run.spec.graph == upload.name for entry in mine.runs)
        with st.container(horizontal=True, vertical_alignment="center", key=f"graph {upload.name}"):
            name_box(upload.name, upload.title, "this graph", partial(store.graphs.rename, upload.name))
            st.caption(in_bytes(upload.size), width=140)
            if st.button("Open", key=f"open {upload.name}"):
                url_state.change_spec(graph=upload.name)
                st.switch_page("pages/data.py")
            delete_button(
                upload.name,
                f"Delete {upload.title}, and your runs on it ({count:,})?",
                partial(store.delete_graph, upload.name),
                url_state.current().spec.graph == upload.name,
            )

with disk:
    st.subheader("Disk used", anchor=False)
    widgets.show(storage(mine, limits.DISK_BYTES if visitor.is_shared() else None), "disk")
    if visitor.is_shared():
        st.caption("A run that others use too leaves your list when you delete it, and stays in theirs.")
    else:
        st.caption(plain(f"They are in {store.home}."))

# The job list redraws the page when a single run ends; this does so when the comparisons have.
if any(entry.state in ("queued", "running") for group in scores_only.values() for entry in group):
    waiting.rerun_when(lambda: all(job.failed for job in store.queue.of(store.visitor)), 2)

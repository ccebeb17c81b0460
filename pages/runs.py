from collections import defaultdict
from collections.abc import Callable
from functools import partial

import streamlit as st

from slgat_core.figures.disk import disk_used
from slgat_core.runs.listing import Entry, in_bytes, listing
from slgat_ui import limits, url_state, visitor, waiting, widgets
from slgat_ui.text import finding, heading, plain

RUNS_A_PAGE = 10

heading("Runs", "Name, open and delete your runs and graphs. Nothing here is ever deleted for you.")
store = visitor.store()
entries, uploads = listing(store)
singles = [entry for entry in entries if entry.is_single]
scores_only: dict[str, list[Entry]] = defaultdict(list)
for entry in entries:
    if not entry.is_single:
        scores_only[entry.run.spec.graph].append(entry)


def name_box(key: str, name: str, placeholder: str, rename: Callable[[str], None]) -> None:
    widgets.control(
        st.text_input,
        plain(f"Name of {placeholder}"),
        name,
        rename,
        key=f"name {key}",
        placeholder=placeholder,
        label_visibility="collapsed",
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


def counted(group: list[Entry]) -> str:
    return "1 run" if len(group) == 1 else f"{len(group):,} runs"


def delete_all(group: list[Entry]) -> None:
    with store.db.transaction():
        for entry in group:
            store.delete(entry.run.id)


def retry_all(group: list[Entry]) -> None:
    visitor.submit([entry.run.spec for entry in group], record=group[0].is_single)


def show_run(entry: Entry) -> None:
    run, here = entry.run, url_state.current()
    with st.container(horizontal=True, vertical_alignment="center", key=f"run {run.id}"):
        name_box(run.id, run.name, entry.description, partial(store.rename, run.id))
        state = f"test {run.summary.test_accuracy:.1%}" if run.summary and not entry.job else entry.state
        st.caption(f"{state} · {in_bytes(entry.size)}", width=140)
        if entry.state in ("failed", "unfinished"):
            widgets.button("Try again", retry_all, [entry], key=f"again {run.id}")
        elif st.button("Open", key=f"open {run.id}"):
            url_state.open_run(run)
            st.switch_page("pages/pseudo_labels.py")
        is_open = here.run == run.id or here.spec == run.spec
        delete_button(run.id, f"Delete {entry.title}?", partial(store.delete, run.id), is_open)
    if entry.job and entry.state == "failed":
        st.error(plain(entry.job.error))


def show_scores_only(graph: str, group: list[Entry]) -> None:
    failed = [entry for entry in group if entry.state == "failed"]
    waits = sum(entry.state in ("queued", "running") for entry in group)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(f"{group[0].graph_title}: {counted(group)}"), width="stretch")
        size = in_bytes(sum(entry.size for entry in group))
        st.caption(f"{waits:,} to go · {size}" if waits else size, width=140)
        if failed:
            widgets.button("Try again", retry_all, failed, key=f"again {graph}")
        warning = f"Delete {counted(group)}? A comparison trains again what it misses."
        delete_button(f"scores {graph}", warning, partial(delete_all, group), False)
    if failed and failed[0].job:
        st.error(plain(f"{len(failed):,} failed. {failed[0].job.title}: {failed[0].job.error}"))


lists, disk = st.columns([2, 1], gap="medium")

with lists:
    st.subheader("Runs with checkpoints", anchor=False)
    shown = singles
    if len(singles) > RUNS_A_PAGE:
        words = st.text_input("Find a run", placeholder="Part of its name, model or graph").casefold().split()
        shown = [
            e for e in singles if all(word in f"{e.run.name} {e.description}".casefold() for word in words)
        ]
    for entry in shown[:RUNS_A_PAGE]:
        show_run(entry)
    if len(shown) > RUNS_A_PAGE:
        st.caption(f"The newest {RUNS_A_PAGE} of {len(shown):,}. Search to find the others.")
    elif not shown:
        st.page_link("pages/train.py", label="None here. Train one", icon=":material/play_circle:")

    if scores_only:
        st.subheader("Comparisons and baselines", anchor=False, help="These runs keep only their scores.")
    for graph, group in scores_only.items():
        show_scores_only(graph, group)

    if uploads:
        st.subheader("Your graphs", anchor=False)
    for upload in uploads:
        count = sum(entry.run.spec.graph == upload.name for entry in entries)
        with st.container(horizontal=True, vertical_alignment="center", key=f"graph {upload.name}"):
            name_box(upload.name, upload.title, "this graph", partial(store.rename_upload, upload.name))
            st.caption(in_bytes(upload.size), width=140)
            if st.button("Open", key=f"open {upload.name}"):
                url_state.change_spec(graph=upload.name)
                st.switch_page("pages/data.py")
            delete_button(
                upload.name,
                f"Delete {upload.title}, and your runs on it ({count:,})?",
                partial(store.delete_upload, upload.name),
                url_state.current().spec.graph == upload.name,
            )

with disk:
    st.subheader("Disk used", anchor=False)
    parts = [(entry.title, entry.size) for entry in singles]
    parts += [(f"Comparisons · {g[0].graph_title}", sum(e.size for e in g)) for g in scores_only.values()]
    parts += [(f"Graph · {upload.title}", upload.size) for upload in uploads]
    widgets.chart(disk_used(parts), "disk")
    used = f"Your runs and graphs take {in_bytes(sum(size for _, size in parts))}"
    if visitor.is_shared():
        finding(f"{used} of the {in_bytes(limits.DISK_BYTES)} that each person has here.")
        st.caption("A run that others use too leaves your list when you delete it, and stays in theirs.")
    else:
        finding(f"{used}.")
        st.caption(plain(f"They are in {store.home}."))

# The job list redraws the page when a single run ends; this does so when the comparisons have.
if any(entry.state in ("queued", "running") for group in scores_only.values() for entry in group):
    waiting.rerun_when(lambda: all(job.state == "failed" for job in store.queue.of(store.visitor)), 2)

"""What surrounds every page: the navigation, the job list, and the workers' lifetime."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from streamlit import config

from slgat_core.errors import DamagedFileError, LabError
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.files import DiskFullError
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers, affordable, cores
from slgat_ui import actions, address, url_state, visitor, waiting, warm_up, widgets
from slgat_ui.text import STYLE, plain

MOST_TRAINERS = 4


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    lanes: list[Any] = ["train"] * affordable(min(cores(), MOST_TRAINERS)) + ["analysis", "umap"]
    if chosen := os.environ.get("SLGAT_LANES"):
        lanes = chosen.split(",")
    if visitor.is_shared():
        config.set_option("server.maxUploadSize", visitor.upload_limit_mb())
        config.set_option("client.showErrorDetails", "type")  # a traceback is for the server's log
    _welcome(Store())
    with Workers(lanes):
        yield


@warm_up.undisturbed()
def show(pages: Sequence[st.Page]) -> None:
    """Draws the navigation over `pages`, and the open one."""
    page = st.navigation(pages, position="top")
    st.set_page_config(f"{page.title} · SLGAT Lab", ":material/hub:", "wide", initial_sidebar_state=280)
    st.html(STYLE)
    widgets.watch_width()
    try:
        actions.uninterrupted(lambda: _update(page))
        with actions.drawing_the_page():
            # The job list belongs at the foot of the sidebar, and is drawn first since a page may stop early.
            with st.sidebar.container(key="jobs"):
                waiting.job_list()
            with st.container():  # always there, so that a message does not make the page draw anew
                url_state.show_warning()
                if refusal := actions.take_refusal():
                    st.error(plain(refusal))
            with waiting.until_ready():
                page.run()
    except DamagedFileError as error:
        _offer_repair(error)
    except LabError as error:
        st.error(plain(str(error)))
        widgets.button("Go back to the latest run", url_state.forget)


def _update(page: st.Page) -> None:
    """Brings the state up to date with what the person has done."""
    if "welcomed" not in st.session_state:
        st.session_state["welcomed"] = True
        _welcome(visitor.store())
    address.catch_up(page.url_path)
    actions.carry_out()
    url_state.synchronise()


def _welcome(store: Store) -> None:
    """Never an empty page: a newcomer's first runs start by themselves."""
    with suppress(DiskFullError):  # they must still get in, to delete something
        if store.is_first_visit():
            for spec in FIRST_LESSON:
                store.submit(spec)


def _offer_repair(error: DamagedFileError) -> None:
    st.error(plain(f"{error} Other runs are not affected."))
    store, here = visitor.store(), url_state.current()
    try:
        runs = [store.get(here.run or ""), store.find(here.spec), *store.beside(here.spec)]
    except DamagedFileError:
        st.page_link("pages/runs.py", label="It is your graph’s file. Delete the graph, then upload it again")
        return
    for run in dict.fromkeys(run for run in runs if run and run.is_damaged()):
        widgets.button(plain(f"Train {run.title} again"), store.start_again, run, key=f"repair {run.id}")

"""Who is looking, and the one way in which a page asks for runs."""

import os
import secrets
from collections.abc import Sequence

import streamlit as st

from slgat_core import files
from slgat_core.data.dataset import Dataset
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_ui import limits

PASSPHRASE = "SLGAT_PASSPHRASE"  # set by `slgat app --shared`
COOKIE = "slgat_visitor"  # a random token, a full stop, and the server's signature


class _SharedStore(Store):
    def dataset(self, spec: RunSpec) -> Dataset:
        """Merely looking for a run builds its data, so the caps hold here too."""
        limits.check_spec(spec)
        return super().dataset(spec)


def is_shared() -> bool:
    return bool(os.environ.get(PASSPHRASE))


def store() -> Store:
    return _SharedStore(_name()) if is_shared() else Store()


def submit(specs: Sequence[RunSpec], record: bool = True) -> list[Run]:
    """Queue runs. In a sweep `record` is False. Raises a LabError, and queues none, if they are refused."""
    mine = store()
    if is_shared():
        limits.check_request(specs)
        limits.check_room(mine)
    for spec in {spec.data: spec for spec in specs}.values():
        mine.dataset(spec)  # slow the first time, so not while every other writer waits
    with mine.db.transaction():
        runs = [mine.submit(spec, record) for spec in specs]
        if is_shared():
            limits.check_queue(mine, record)
    return runs


def check_spec(spec: RunSpec) -> None:
    if is_shared():
        limits.check_spec(spec)


def check_room(extra_bytes: int) -> None:
    """Raises an InputError if this visitor may not store so much more."""
    if is_shared():
        limits.check_room(store(), extra_bytes)


def upload_limit_mb() -> int:
    most: int = st.get_option("server.maxUploadSize")
    return min(most, limits.UPLOAD_MB) if is_shared() else most


def _name() -> str:
    """A hash of the cookie, so that nothing in the store or in an export lets one person pass for another."""
    if "visitor" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        token = cookie.partition(".")[0] if isinstance(cookie, str) else secrets.token_hex()
        st.session_state["visitor"] = files.digest(token)
    return st.session_state["visitor"]

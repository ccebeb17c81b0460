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

    def check_queue(self, record: bool) -> None:
        limits.check_queue(self, record)


def is_shared() -> bool:
    """Whether this server has many visitors, each with their own runs."""
    return bool(os.environ.get(PASSPHRASE))


def store() -> Store:
    """The store, as the person who is looking sees it."""
    return _SharedStore(_name()) if is_shared() else Store()


def submit(specs: Sequence[RunSpec], record: bool = True) -> list[Run]:
    """Queues `specs`; in a comparison `record` is False. If they are refused, raises and queues none."""
    if is_shared():
        limits.check_request(specs)
        limits.check_room(store())
    return store().submit_all(specs, record)


def check_spec(spec: RunSpec) -> None:
    """Raises an InputError if a `spec` asks for more than this server allows."""
    if is_shared():
        limits.check_spec(spec)


def check_room(extra_bytes: int) -> None:
    """Raises an InputError if this visitor may not store `extra_bytes` more."""
    if is_shared():
        limits.check_room(store(), extra_bytes)


def upload_limit_mb() -> int:
    """The most that one upload may be."""
    most: int = st.get_option("server.maxUploadSize")
    return min(most, limits.UPLOAD_MB) if is_shared() else most


def _name() -> str:
    """A hash of the cookie, so that nothing in the store or in an export lets one person pass for another."""
    if "visitor" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        token = cookie.partition(".")[0] if isinstance(cookie, str) else secrets.token_hex()
        st.session_state["visitor"] = files.digest(token)
    return st.session_state["visitor"]

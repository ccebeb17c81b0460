"""A tab with no browser: it speaks Streamlit's protobuf to a server on 127.0.0.1, and draws nothing."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

ANSWER_SECONDS = 120


@dataclass(frozen=True)
class Element:
    kind: str  # such as "slider"
    content: Any  # its protobuf message
    fragment: str


class Tab:
    def __init__(self, socket: ClientConnection, link: str) -> None:
        self._socket = socket
        self.page, _, self.query = link.lstrip("/").partition("?")
        self.elements: dict[tuple[int, ...], Element] = {}
        self.errors: list[str] = []  # every exception and red message so far
        self.settings: Any = None  # as the server sent them: theme, configuration and the session's id
        self._timers: dict[str, tuple[float, float]] = {}  # for each timed fragment: when next, how often

    def find(self, *kinds: str) -> list[Element]:
        return [element for element in self.elements.values() if element.kind in kinds]

    async def run(self, widget: Element | None = None, **value: Any) -> float:
        """Draw the page, after giving a widget a value if one is named. Gives the seconds that it took."""
        start = time.perf_counter()
        states = {"widgets": [{"id": widget.content.id, **value}] if widget else []}
        await self._ask(widget_states=states, fragment_id=widget.fragment if widget else "")
        return time.perf_counter() - start

    async def watch(self, seconds: float) -> None:
        """Do nothing, while the page's timed fragments ask for their reruns."""
        end = time.monotonic() + seconds
        while self._timers and time.monotonic() < end:
            fragment, (due, interval) = min(self._timers.items(), key=lambda timer: timer[1])
            if due > end:
                break
            await asyncio.sleep(due - time.monotonic())
            self._timers[fragment] = time.monotonic() + interval, interval
            await self._ask(fragment_id=fragment, is_auto_rerun=True)
        await asyncio.sleep(end - time.monotonic())

    async def _ask(self, **state: Any) -> None:
        request: Any = {"page_name": self.page, "query_string": self.query, **state}
        await self._socket.send(BackMsg(rerun_script=request).SerializeToString())
        async with asyncio.timeout(ANSWER_SECONDS):
            while not self._take(ForwardMsg.FromString(await self._socket.recv(decode=False))):
                pass

    def _take(self, message: ForwardMsg) -> bool:
        """Whether it ends the answer."""
        match message.WhichOneof("type"):
            case "new_session":
                self.settings = message.new_session
            case "navigation":  # the whole page is being drawn, not a fragment
                self.elements, self._timers = {}, {}
            case "delta" if message.delta.HasField("new_element"):
                self._add(message)
            case "auto_rerun":
                interval = message.auto_rerun.interval
                self._timers[message.auto_rerun.fragment_id] = time.monotonic() + interval, interval
            case "stop_auto_rerun":
                for fragment in message.stop_auto_rerun.fragment_ids:
                    self._timers.pop(fragment, None)
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "page_not_found":
                self.errors.append(f"There is no page {self.page}.")
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False

    def _add(self, message: ForwardMsg) -> None:
        kind = message.delta.new_element.WhichOneof("type") or "empty"
        content = getattr(message.delta.new_element, kind)
        self.elements[tuple(message.metadata.delta_path)] = Element(kind, content, message.delta.fragment_id)
        if kind == "exception":
            self.errors.append(f"{content.type}: {content.message}")
        elif kind == "alert" and (content.format == Alert.ERROR or "cannot be opened" in content.body):
            self.errors.append(content.body.replace("\\", ""))


@asynccontextmanager
async def open_tab(port: int, link: str = "/", cookie: str = "") -> AsyncIterator[Tab]:
    """Nothing is drawn until `run`."""
    address, headers = f"ws://127.0.0.1:{port}/_stcore/stream", {"Cookie": cookie}
    async with connect(
        address, additional_headers=headers, max_size=None, proxy=None, open_timeout=ANSWER_SECONDS
    ) as socket:
        yield Tab(socket, link)


def request(
    port: int, method: str, path: str, body: str | None = None, headers: Mapping[str, str] = {}
) -> HTTPResponse:
    """The status and the headers of the answer."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=ANSWER_SECONDS)) as connection:
        connection.request(method, path, body, dict(headers))
        return connection.getresponse()


def enter(port: int, passphrase: str, cookie: str = "") -> str:
    """Sign in, and give the cookie; it is empty if the passphrase was wrong."""
    answer = request(port, "POST", "/", urlencode({"passphrase": passphrase}), {"Cookie": cookie})
    return answer.getheader("Set-Cookie", "").partition(";")[0]

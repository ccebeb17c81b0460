"""Which requests reach the app: those to a known host name, from its own pages. A proxy that is not set up
looks like another site, so each refusal says what to do, in the browser and in the server's terminal."""

import logging
import re
from fnmatch import fnmatchcase
from functools import lru_cache

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

log = logging.getLogger(__name__)

UNKNOWN_HOST = """SLGAT Lab does not answer at this address. By default it serves its own machine only.

Behind a proxy that knows who you are, such as JupyterHub's, start it with the address that you open:

    slgat app --url {url}

To serve a class, or wherever others can reach that address, put it behind a passphrase:

    slgat app --shared --url {url}
"""
OTHER_SITE = """SLGAT Lab refuses requests from the pages of other sites, and this one came from {origin}.

If that is this app's own address, a proxy has replaced the Host header. Start the app with the address
that people open, with any path, and keep --shared if you used it:

    slgat app --url {url}
"""
NO_WEBSOCKET = """SLGAT Lab needs a websocket, and a proxy has turned it into a plain request. In nginx, add:

    proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection $http_connection;
"""
_PLAIN_URL = re.compile(r"https?://[\w.:\[\]-]+[\w/.%@~-]*", re.ASCII)  # safe to paste into a shell
_EXAMPLE = "https://example.org/lab/"


def base_path() -> str:
    """The path under which the app is served, such as /lab. It is empty at a server's root."""
    path = st.get_option("server.baseUrlPath").strip("/")
    return path and f"/{path}"


class Hosting:
    """Streamlit's own checks admit any host name and any port of this machine, and ask an outside host for
    our address before they refuse the rest."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._hosts = st.get_option("server.allowedHosts") or ["localhost", "127.0.0.1"]
        self._origins = st.get_option("server.corsAllowedOrigins")
        self._base = base_path()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if not f"{scope['path']}/".startswith(f"{self._base}/"):  # some proxies take the path off
            scope = {**scope, "path": self._base + scope["path"]}
        answer = self._refusal(HTTPConnection(scope)) or self.app
        return await answer(scope, receive, send)

    def _refusal(self, connection: HTTPConnection) -> ASGIApp | None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        name = re.sub(r":\d+$", "", host).lower()
        if not any(name == known or fnmatchcase(name, known) for known in self._hosts):
            scheme = connection.headers.get("x-forwarded-proto", "http")
            return _explained(UNKNOWN_HOST.format(url=_address(f"{scheme}://{host}", connection)), 400)
        if origin is not None and origin not in self._origins and origin.partition("://")[2] != host:
            named = origin if _PLAIN_URL.fullmatch(origin) else "one"
            text = OTHER_SITE.format(origin=named, url=_address(origin, connection))
            return refusal(connection.scope, _explained(text, 403))
        if connection.scope["type"] == "http" and connection.scope["path"] == f"{self._base}/_stcore/stream":
            return _explained(NO_WEBSOCKET, 400)
        return None


def refusal(scope: Scope, response: Response) -> ASGIApp:
    """`response`, or for a websocket, its closing."""
    return WebSocketClose(1008) if scope["type"] == "websocket" else response


def _address(origin: str, connection: HTTPConnection) -> str:
    """The address that the person probably opened. JupyterHub's proxy says which path it took off."""
    prefix = connection.headers.get("x-forwarded-prefix", base_path())
    url = f"{origin}{prefix.rstrip('/')}/"
    return url if _PLAIN_URL.fullmatch(url) and len(url) < 200 else _EXAMPLE


def _explained(text: str, status: int) -> Response:
    _log_once(text)
    return PlainTextResponse(text, status, {"X-Content-Type-Options": "nosniff"})


@lru_cache(maxsize=100)
def _log_once(text: str) -> None:
    """A browser shows nothing when its websocket is refused, and tries again and again."""
    log.warning("A request was refused. %s", text)

"""What every request passes first: the checks of `hosting`, and on a shared server the passphrase. It stands
outside Streamlit, so it guards the websocket, uploads and downloads too."""

import asyncio
import hmac
import os
import secrets
from importlib import resources
from string import Template
from urllib.parse import parse_qs, quote

import cachetools
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from slgat_core import files
from slgat_ui import hosting, visitor

WRONG_GUESS_SECONDS = 1.0
COOKIE_SECONDS = 365 * 24 * 3600
FORM_BYTES = 2000
PAGE = Template(resources.files("slgat_ui").joinpath("auth.html").read_text(encoding="utf-8"))


def middleware() -> list[Middleware]:
    guards = [Middleware(hosting.Hosting)]
    if visitor.is_shared():
        guards.append(Middleware(Auth, os.environ[visitor.PASSPHRASE]))
    return guards


class Auth:
    """Whoever gives the passphrase gets a signed cookie, which is also who they are from then on."""

    def __init__(self, app: ASGIApp, passphrase: str) -> None:
        self.app = app
        # A key from the passphrase alone would let people guess it through the cookie, at full speed.
        self._key = files.secret("door.key", secrets.token_hex()).encode() + _as_typed(passphrase).encode()
        self._right_answer = self._sign("passphrase", _as_typed(passphrase))
        self._turns: cachetools.LRUCache[str, asyncio.Lock] = cachetools.LRUCache(10_000)
        self._health = f"{hosting.base_path()}/_stcore/health"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp
        if scope["type"] == "lifespan" or scope["path"] == self._health:
            answer = self.app
        elif scope.get("method") == "POST":  # the form's; nothing in the app posts
            answer = await self._try_passphrase(Request(scope, receive))
        elif self.admits(HTTPConnection(scope)):
            answer = self.app
        else:
            answer = hosting.refusal(scope, _form())
        await answer(scope, receive, send)

    def admits(self, connection: HTTPConnection) -> bool:
        token, _, signature = connection.cookies.get(visitor.COOKIE, "").partition(".")
        return hmac.compare_digest(signature.encode(), self._sign("visitor", token).encode())

    async def _try_passphrase(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > FORM_BYTES:
                return _form("That is too long to be the passphrase.")
        guess = parse_qs(body.decode(errors="replace")).get("passphrase", [""])[0]
        # Guesses from one address take turns, the right one too, so that many at once are no quicker.
        async with self._turns.setdefault(request.client.host if request.client else "", asyncio.Lock()):
            if not hmac.compare_digest(self._sign("passphrase", _as_typed(guess)), self._right_answer):
                await asyncio.sleep(WRONG_GUESS_SECONDS)
                return _form("That is not the passphrase.")
        return self._let_in(request)

    def _let_in(self, request: Request) -> Response:
        """People keep their token, and so their runs, when the passphrase changes."""
        token = request.cookies.get(visitor.COOKIE, "").partition(".")[0]
        if not (len(token) == 64 and token.isascii() and token.isalnum()):
            token = secrets.token_hex(32)
        response = RedirectResponse(f"?{request.url.query}", 303)  # to the link that was followed
        response.set_cookie(
            visitor.COOKIE,
            f"{token}.{self._sign('visitor', token)}",
            COOKIE_SECONDS,
            path=quote(hosting.base_path()) or "/",  # so that other apps on the host do not get it
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )
        return response

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._key, f"{purpose} {text}".encode(), "sha256").hexdigest()


def _as_typed(passphrase: str) -> str:
    """It is copied from a projector, so capitals and the choice of spaces or hyphens do not count."""
    return "-".join(passphrase.casefold().replace("-", " ").split())


def _form(complaint: str = "") -> Response:
    return HTMLResponse(PAGE.substitute(complaint=complaint), 403, {"Cache-Control": "no-store"})

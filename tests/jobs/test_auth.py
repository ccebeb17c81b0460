"""Real servers on 127.0.0.1: who is let in, and by which routes."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from starlette.requests import HTTPConnection
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks import browser
from benchmarks.client import enter, open_tab, request
from slgat_core import files
from slgat_ui import auth, limits
from tests.jobs.helpers import APP, SHARED_APP, finish

UPLOAD = "/_stcore/upload_file/session/file"
ROUTES = [("GET", "/"), ("GET", "/runs"), ("GET", "/media/a.csv"), ("GET", "/_stcore/metrics")]
ROUTES += [("GET", "/_stcore/health/../metrics"), ("GET", "/media/_stcore/health"), ("PUT", UPLOAD)]


@contextmanager
def serving(home, command, passphrase=""):
    environment = {"SLGAT_LANES": "analysis", "SLGAT_PASSPHRASE": passphrase}
    with browser.server(home, environment, command, folder=home.parent) as server:
        yield server, int(server.url.rpartition(":")[2])
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("private") / "home", APP, "left over") as running:
        yield running


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shared") / "home", SHARED_APP, "open sesame") as running:
        yield running[1]


def websocket_status(port, host="localhost", **headers):
    """`host` is only the name in the request: the socket is always to 127.0.0.1."""
    with socket.create_connection(("127.0.0.1", port)) as link:
        try:
            with connect(f"ws://{host}:{port}/_stcore/stream", sock=link, additional_headers=headers):
                return 101
        except InvalidStatus as refusal:
            return refusal.response.status_code


def test_by_default_it_listens_to_this_machine_only_and_has_no_door(private):
    server, port = private
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert request(port, "GET", "/").status == 200 and websocket_status(port) == 101


@pytest.mark.parametrize("host", ["elsewhere.invalid", "localhost.elsewhere.invalid"])
def test_by_default_other_host_names_are_refused(private, host):
    _, port = private
    for method, path in [*ROUTES, ("GET", "/_stcore/health")]:
        assert request(port, method, path, headers={"Host": f"{host}:{port}"}).status == 400
    assert websocket_status(port, host) == 400


@pytest.mark.parametrize("origin", ["http://localhost:1", "null"])
def test_another_sites_pages_are_refused(private, shared, origin):
    _, port = private
    assert websocket_status(port, Origin=origin) == 403
    assert websocket_status(port, Origin=f"http://localhost:{port}") == 101
    assert request(shared, "POST", "/", "passphrase=open+sesame", {"Origin": origin}).status == 403


def test_the_door_guards_every_route_but_the_health_check(shared):
    cookie = enter(shared, "open sesame")
    name, token, signature = re.split("[=.]", cookie)
    for wrong in ["", f"{name}={token}", f"{name}={token[::-1]}.{signature}", f"{name}=local.é"]:
        for method, path in ROUTES:
            answer = request(shared, method, path, headers={"Cookie": wrong})
            assert (answer.status, answer.getheader("Cache-Control")) == (403, "no-store"), path
        assert websocket_status(shared, Cookie=wrong) == 403
    assert request(shared, "GET", "/_stcore/health").status == 200
    assert request(shared, "GET", "/runs", headers={"Cookie": cookie}).status == 200
    assert request(shared, "GET", "/media/a.csv", headers={"Cookie": cookie}).status == 404
    assert websocket_status(shared, "lab.invalid", Cookie=cookie) == 101


def test_the_cookie_is_random_and_hidden_and_the_link_survives_the_door(shared):
    answer = request(shared, "POST", "/attention?graph=karate&node=3", "passphrase=+Open-Sesame")
    assert (answer.status, answer.getheader("Location")) == (303, "?graph=karate&node=3")
    cookie = answer.getheader("Set-Cookie")
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    assert enter(shared, "open sesame") != enter(shared, "open sesame")
    proxied = request(shared, "POST", "/", "passphrase=open+sesame", {"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.getheader("Set-Cookie")


def test_wrong_guesses_sent_at_once_wait_their_turns(shared):
    start = time.monotonic()
    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda guess: enter(shared, guess), ["", "öpen sesame", "x" * 5000])) == {""}
    assert time.monotonic() - start >= 2 * auth.WRONG_GUESS_SECONDS


def test_an_upload_over_the_cap_is_refused_by_the_server_itself(shared):
    cookie = enter(shared, "open sesame")
    xsrf = request(shared, "GET", "/_stcore/health").getheader("Set-Cookie").partition(";")[0]
    headers = {"Cookie": f"{cookie}; {xsrf}", "X-Xsrftoken": xsrf.partition("=")[2]}
    headers["Content-Length"] = str((limits.UPLOAD_MB + 1) * 2**20)

    async def send():
        async with open_tab(shared, "/runs", cookie) as tab:
            await tab.run()
            path = f"/_stcore/upload_file/{tab.settings.initialize.session_id}/file"
            return request(shared, "PUT", path, headers=headers).status

    assert finish(send()) == 413


def test_a_restart_keeps_people_in_and_a_new_passphrase_keeps_who_they_are(home, shared):
    with serving(home, SHARED_APP) as (server, port):
        passphrase = re.search(r"Passphrase: (\S{17})\n", server.log.read_text())[1]
        cookie = enter(port, passphrase)
    assert cookie and files.secret("passphrase.txt", "another") == passphrase
    returning = HTTPConnection({"type": "http", "headers": [(b"cookie", cookie.encode())]})
    assert auth.Auth(None, passphrase).admits(returning)
    assert not auth.Auth(None, "next term").admits(returning)
    assert enter(shared, "open sesame", cookie).partition(".")[0] == cookie.partition(".")[0]

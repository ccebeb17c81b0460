"""What `slgat app --url` lets in, and what a refusal says. tests/browser/test_proxy.py has a real proxy."""

import asyncio

import pytest
import streamlit as st

from slgat_core.cli.app import proxy_settings
from slgat_core.errors import InputError
from slgat_ui.hosting import Hosting
from tests.jobs.helpers import finish

HUB = "https://Hub.example.org:443/user/ann@x/proxy/8501/"


@pytest.fixture
def ask(monkeypatch):
    """Gives the status and the text of the answer. The app behind answers with the path that it was given."""

    def asked(url, path="/", **headers):
        settings = {"server.allowedHosts": [], "server.corsAllowedOrigins": [], "server.baseUrlPath": ""}
        monkeypatch.setattr(st, "get_option", (settings | (proxy_settings(url) if url else {})).get)
        sent = asyncio.Queue()

        async def app(scope, receive, send):
            await send({"status": 200})
            await send({"body": scope["path"].encode()})

        lines = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
        finish(Hosting(app)({"type": "http", "path": path, "headers": lines}, None, sent.put))
        return sent.get_nowait()["status"], sent.get_nowait()["body"].decode()

    return asked


@pytest.mark.parametrize("path", ["/runs", "/user/ann@x/proxy/8501/runs"])
@pytest.mark.parametrize("host", ["hub.example.org", "127.0.0.1:8501"])
def test_a_proxy_may_keep_or_replace_the_path_and_the_host(ask, path, host):
    answer = ask(HUB, path, host=host, origin="https://hub.example.org")
    assert answer == (200, "/user/ann@x/proxy/8501/runs")


def test_url_admits_its_own_host_and_pages_and_no_others(ask):
    for host in "example.org", "hub.example.org.invalid", "a.hub.example.org", "":
        assert ask(HUB, host=host)[0] == 400
    for origin in "http://hub.example.org", "https://hub.example.org:444", "http://localhost:1", "null":
        assert ask(HUB, host="127.0.0.1:8501", origin=origin)[0] == 403


def test_a_refusal_gives_the_command_for_the_address_that_was_opened(ask):
    forwarded = {"x_forwarded_proto": "https", "x_forwarded_prefix": "/user/ann/proxy/8501"}
    status, text = ask(None, host="hub.example.org", **forwarded)
    assert status == 400 and "slgat app --url https://hub.example.org/user/ann/proxy/8501/\n" in text
    status, text = ask(None, host="127.0.0.1:8501", origin="http://lab.example.org")
    assert status == 403 and "slgat app --url http://lab.example.org/\n" in text
    status, text = ask(None, "/_stcore/stream", host="localhost")
    assert status == 400 and "proxy_set_header Upgrade" in text


def test_a_refusal_repeats_no_header_that_a_shell_would_obey(ask):
    assert "$(" not in ask(None, host="a$(b)")[1] + ask(None, host="localhost", origin="http://$(b)")[1]


@pytest.mark.parametrize("url", ["example.org/lab", "ftp://example.org", "https://*/", "https://a.org/?b=c"])
def test_url_must_be_one_address(url):
    with pytest.raises(InputError, match="--url takes"):
        proxy_settings(url)

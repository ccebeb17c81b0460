"""The app behind a real nginx on 127.0.0.1, under a path."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from tests.jobs.helpers import APP, SHARED_APP, until

pytestmark = pytest.mark.browser

HOST = "lab.localhost"  # Chromium takes any such name for 127.0.0.1, but the app does not know it
[AS_IN_THE_DOCS] = re.findall(
    r"```nginx\n(.*?)```", (driving.ROOT / "docs" / "deployment.md").read_text("utf-8"), re.DOTALL
)
AS_JUPYTERHUB = """location /user/ann/proxy/8501/ {
    proxy_pass http://127.0.0.1:8501/;
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-Prefix /user/ann/proxy/8501;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection $http_connection;
    client_max_body_size 21m;
}"""
BY_DEFAULT = "location / { proxy_pass http://127.0.0.1:8501; }"


@pytest.fixture
def port():
    """For nginx."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def nginx(port, tmp_path):
    """`with nginx(location, server)` puts it in front of the app's `server`."""
    if (program := shutil.which("nginx")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on the PATH")

    @contextmanager
    def running(location, server):
        location = location.replace("127.0.0.1:8501", server.url.replace("http://localhost", "127.0.0.1"))
        folders = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}"
            f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                until((tmp_path / "nginx.pid").exists)  # it is written once nginx listens
                yield
            finally:
                process.terminate()

    return running


def with_url(command, url):
    return (*command[:-1], "--url", url, command[-1])


def give_passphrase(page):
    page.get_by_label("Passphrase").fill("open sesame")
    page.get_by_role("button", name="Enter").click()


def look_around(page, url, test_file):
    """A deep link is open. Changes the page, and uploads a file."""
    expect(page.get_by_role("heading", name="What is in this graph")).to_be_visible()
    with page.expect_response("**/upload_file/**") as upload:
        page.locator("input[type=file]").set_input_files(test_file)
    assert upload.value.ok
    driving.go_to(page, "Runs")
    assert page.url.startswith(f"{url}runs")


@pytest.fixture
def edges(tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\na,b" + " " * 2**20)  # nginx's usual limit
    return path


def test_a_class_behind_nginx_with_the_block_from_the_docs(serve, nginx, port, page, edges):
    url = f"http://{HOST}:{port}/lab/"
    server = serve("analysis", command=with_url(SHARED_APP, url), SLGAT_PASSPHRASE="open sesame")
    with nginx(AS_IN_THE_DOCS, server):
        page.goto(f"{url}data?graph=karate&view=own")
        give_passphrase(page)
        look_around(page, url, edges)
    assert {cookie["path"] for cookie in page.context.cookies() if cookie["name"] == "slgat_visitor"} == {
        "/lab"
    }
    assert "refused" not in server.log.read_text()


@pytest.mark.soak
def test_a_proxy_that_takes_the_path_off(serve, nginx, port, page, edges):
    url = f"http://{HOST}:{port}/user/ann/proxy/8501/"
    server = serve("analysis", command=with_url(APP, url))
    with nginx(AS_JUPYTERHUB, server):
        page.goto(f"{url}data?graph=karate&view=own")
        look_around(page, url, edges)
        assert page.goto(url.replace(HOST, "other.localhost")).status == 400
    assert "no passphrase" in server.log.read_text()


@pytest.mark.soak
def test_each_refusal_behind_nginx_says_what_to_do(serve, nginx, port, page):
    private = serve("analysis", command=APP)
    with nginx(AS_JUPYTERHUB, private):
        page.goto(url := f"http://{HOST}:{port}/user/ann/proxy/8501/")
        expect(page.get_by_text(f"slgat app --url {url}\n")).to_be_visible()
    with nginx(BY_DEFAULT, private):
        page.goto(url := f"http://{HOST}:{port}/")
        until(lambda: page.wait_for_timeout(50) or f"slgat app --url {url}\n" in private.log.read_text())

    shared = serve("analysis", command=SHARED_APP, SLGAT_PASSPHRASE="open sesame")
    with nginx(BY_DEFAULT, shared):
        page.goto(url)
        give_passphrase(page)
        expect(page.get_by_text(f"slgat app --url {url}")).to_be_visible()

    told = serve("analysis", command=with_url(SHARED_APP, url), SLGAT_PASSPHRASE="open sesame")
    with nginx(BY_DEFAULT, told):
        page.goto(url)
        give_passphrase(page)
        until(lambda: page.wait_for_timeout(50) or "proxy_set_header Upgrade" in told.log.read_text())

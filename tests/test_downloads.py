"""Cora from a server on 127.0.0.1 that misbehaves in each way that a real one can."""

import errno
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from slgat_core.data import catalogue, planetoid
from slgat_core.errors import InputError
from slgat_core.files import DiskFullError
from slgat_core.jobs.downloads import fetch_graph
from slgat_core.jobs.execute import execute
from slgat_core.runs.store import Store

VICTIM = "ind.cora.graph"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        content = (self.server.folder / name).read_bytes()
        fault = self.server.fault if name == VICTIM else None
        if fault == "missing":
            self.send_error(404)
            return
        if fault == "silent":
            self.server.closing.wait()
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        with suppress(ConnectionError):
            self.send_content(content, fault)

    def send_content(self, content, fault):
        if fault == "corrupt":
            self.wfile.write(content[::-1])
        elif fault in ("cut short", "stalled"):
            self.wfile.write(content[: len(content) // 2])
            if fault == "stalled":
                self.server.closing.wait()
        elif fault == "trickling":
            for start in range(0, len(content), 1024):
                self.wfile.write(content[start : start + 1024])
                self.server.closing.wait(0.1)
        else:
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def source(test_data, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.fault = test_data / "planetoid" / "Cora" / "raw", None
        server.asked, server.closing = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SLGAT_DOWNLOAD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()


def downloaded(home):
    return {path.name: path.read_bytes() for path in (home / "downloads" / "Cora" / "raw").iterdir()}


def published(source):
    return {path.name: path.read_bytes() for path in source.folder.glob("ind.cora.*")}


@pytest.mark.parametrize(
    ("fault", "cause", "patience"),
    [
        ("corrupt", "a file arrived damaged", None),
        ("cut short", "the connection broke", None),
        ("missing", "the server answered 404", None),
        ("silent", "the server was too slow", "SILENCE_SECONDS"),
        ("stalled", "the server was too slow", "SILENCE_SECONDS"),
        ("trickling", "the server was too slow", "DOWNLOAD_SECONDS"),
    ],
)
def test_a_bad_download_says_why_keeps_only_whole_files_and_can_be_tried_again(
    source, home, monkeypatch, fault, cause, patience
):
    source.fault = fault
    with monkeypatch.context() as impatient, pytest.raises(InputError, match=f"downloaded: {cause}"):
        if patience:
            impatient.setattr(planetoid, patience, 0.5)
        planetoid.raw_folder("Cora")
    kept = downloaded(home)
    assert VICTIM not in kept and kept.items() <= published(source).items()

    source.fault, source.asked = None, []
    planetoid.raw_folder("Cora")
    assert downloaded(home) == published(source)
    assert not set(source.asked) & set(kept)


def test_with_no_server_it_says_where_to_put_the_files(home, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SLGAT_DOWNLOAD_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(InputError, match="cannot be reached") as refusal:
            planetoid.raw_folder("Cora")
    assert str(home / "downloads" / "Cora" / "raw") in str(refusal.value)


def test_a_file_that_changed_on_the_disk_is_fetched_again_not_unpickled(source, home):
    (planetoid.raw_folder("Cora") / VICTIM).write_bytes(b"something else")
    source.asked.clear()
    planetoid.raw_folder("Cora")
    assert source.asked == [VICTIM] and downloaded(home) == published(source)


def test_a_given_folder_with_another_file_is_refused_untouched(source, tmp_path, monkeypatch):
    folder = tmp_path / "given" / "Cora" / "raw"
    folder.mkdir(parents=True)
    for name, content in (published(source) | {VICTIM: b"something else"}).items():
        (folder / name).write_bytes(content)
    monkeypatch.setenv("SLGAT_DATA", str(tmp_path / "given"))
    with pytest.raises(InputError, match=f"{VICTIM} is missing, or is not the published file"):
        planetoid.raw_folder("Cora")
    assert (folder / VICTIM).read_bytes() == b"something else" and not source.asked


def test_a_full_disk_is_not_blamed_on_the_server(source, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.move", no_room)
    with pytest.raises(DiskFullError):
        planetoid.raw_folder("Cora")


def test_the_apps_download_fails_as_a_job_and_a_retry_gives_cora(source):
    store, call = Store(), fetch_graph.call("cora")
    source.fault = "corrupt"
    call.submit(store)
    execute(store, store.queue.take_next("train"))
    assert "arrived damaged" in store.status(call).error and not catalogue.is_ready("cora")

    source.fault = None
    store.queue.retry(call.id)
    execute(store, store.queue.take_next("train"))
    assert catalogue.is_ready("cora") and catalogue.load_graph("cora").node_count == 2708

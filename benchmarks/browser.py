"""A real server and a real Chromium, for the benchmarks, the screenshots and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlparse

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
PROJECTOR: Any = {"width": 1366, "height": 768}
PHONE: Any = {"width": 390, "height": 844}
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port")
CHART = '[data-testid="stPlotlyChart"] .js-plotly-plot'
PICTURE = f"{CHART} .trace, {CHART} image, .drawing svg, .drawing canvas"
_NAVIGATION = 'header a[data-testid="stTopNavLink"]'


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    started: float  # by time.perf_counter
    log: Path


@contextmanager
def server(
    home: Path, environment: Mapping[str, str] = {}, command: Sequence[str] = STREAMLIT, folder: Path = ROOT
) -> Iterator[Server]:
    """Runs `command` with a free port after it, on the store in `home`, until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home.mkdir(parents=True, exist_ok=True)
    log, started = home.with_name(f"{home.name}-{port}.log"), time.perf_counter()
    variables = {**os.environ, "SLGAT_HOME": str(home), **environment}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*command, str(port)], cwd=folder, env=variables, stdout=output, stderr=output
        )
    try:
        while not _is_listening(port):
            if process.poll() is not None or time.perf_counter() > started + 120:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield Server(f"http://localhost:{port}", process, started, log)
    finally:
        process.terminate()
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            process.kill()


def chromium_path() -> str | None:
    names = (os.environ.get("SLGAT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])


def new_page(browser: Browser, screen: Any = PROJECTOR, slowdown: int = 1) -> Page:
    """A new visitor with a `screen` of that size, whose computer is `slowdown` times slower than this one."""
    page = browser.new_context(viewport=screen).new_page()
    page.context.set_default_timeout(90_000)
    if slowdown > 1:
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    return page


def settle(page: Page) -> None:
    """Wait until the page's script has finished and every chart is drawn."""
    page.wait_for_function(
        """() => document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === 'notRunning'
            && document.querySelector('h1') && !document.querySelector('[data-testid="stSkeleton"]')
            && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
                .every(c => c.querySelector('.main-svg'))"""
    )


def wait_for_work(page: Page) -> None:
    """Wait until the page has settled, waits for no worker, and has not changed for a moment."""
    read = """() => [...document.querySelectorAll('[data-testid="stMain"] *')].length"""
    before = None
    while True:
        page.get_by_text("hourglass_top").first.wait_for(state="detached")
        settle(page)
        if (now := page.evaluate(read)) == before:
            return
        before = now
        page.wait_for_timeout(300)


def page_paths(page: Page) -> list[str]:
    """The paths of the app's pages, from the navigation bar of a wide screen."""
    links = page.locator(_NAVIGATION)
    links.first.wait_for()
    return list(dict.fromkeys(links.evaluate_all("links => links.map(link => new URL(link.href).pathname)")))


def query(page: Page) -> dict[str, str]:
    """What the page's address says after the question mark."""
    return dict(parse_qsl(urlparse(page.evaluate("location.href")).query, keep_blank_values=True))


def go_to(page: Page, title: str) -> None:
    """Opens the page with this `title` by the navigation bar, as a person would."""
    _change_page(page, page.locator("header").get_by_role("link", name=title, exact=True))


def follow(page: Page, path: str) -> None:
    """As `go_to`, for a `path` that `page_paths` gave."""
    _change_page(page, page.locator(_NAVIGATION).nth(page_paths(page).index(path)))


def _change_page(page: Page, link: Locator) -> None:
    before = page.locator("h1").inner_text()
    link.click()
    page.wait_for_function(
        "before => (document.querySelector('h1')?.innerText ?? before) !== before", arg=before
    )
    settle(page)


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def traces(page: Page, key: str) -> list[dict[str, Any]]:
    """What a chart has drawn: each trace's name, its number of points and its `customdata`."""
    return page.wait_for_function(
        """key => document.querySelector(`.st-key-${key} .js-plotly-plot`)?._fullData?.map(
            t => ({name: t.name, points: t._length, customdata: Array.from(t.customdata ?? [])}))""",
        arg=key,
    ).json_value()


def click_point(page: Page, key: str, customdata: object, nth: int = 0) -> None:
    """With the mouse, on the first point that carries this `customdata`, or the nth after it."""
    chart = page.locator(f".st-key-{key} .js-plotly-plot")
    chart.scroll_into_view_if_needed()
    x, y = chart.evaluate(
        """(chart, [wanted, nth]) => {
            const k = chart._fullData.findIndex(t => Array.from(t.customdata ?? []).includes(wanted));
            const trace = chart._fullData[k], i = Array.from(trace.customdata).indexOf(wanted) + nth;
            const box = chart.getBoundingClientRect();
            const axis = name => chart._fullLayout[name[0] + 'axis' + name.slice(1)];
            const x = axis(trace.xaxis), y = axis(trace.yaxis);
            return [box.left + x._offset + x.l2p(trace.x[i]), box.top + y._offset + y.l2p(trace.y[i])];
        }""",
        [customdata, nth],
    )
    page.mouse.move(x, y)
    page.wait_for_selector(".hoverlayer .hovertext", state="attached")
    page.mouse.click(x, y)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

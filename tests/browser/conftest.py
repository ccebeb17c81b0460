import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from slgat_core.runs.store import Store

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser():
    if driving.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with driving.chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    opened = driving.new_page(browser)
    yield opened
    opened.context.close()


@pytest.fixture
def slow_page(browser):
    """A quick computer hides the faults that come from late answers."""
    opened = driving.new_page(browser, slowdown=4)
    yield opened
    opened.context.close()


@pytest.fixture
def serve(home):
    """Starts the app on this test's store, with a worker for each of the `lanes`. Every worker takes seconds
    to start, and so does the first lesson, so a test asks only for what it needs."""
    servers = []
    with ExitStack() as stack:

        def start(lanes, first_lesson=False, command=driving.STREAMLIT, **environment):
            if not first_lesson:
                Store().is_first_visit()
            servers.append(
                stack.enter_context(driving.server(home, {"SLGAT_LANES": lanes, **environment}, command))
            )
            return servers[-1]

        yield start
    for ended in servers:
        assert "Traceback" not in ended.log.read_text()


@pytest.fixture
def server(serve):
    return serve("train,analysis")


@pytest.fixture
def viewer(serve):
    """A server that trains nothing."""
    return serve("analysis")

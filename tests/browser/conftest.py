import os

import pytest

from benchmarks import browser as driving

NO_UMAP = {"SLGAT_LANES": "train,train,analysis"}  # its warm-up takes a core for over a minute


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
def server(home):
    """The app, cold, on this test's empty store."""
    with driving.server(home, NO_UMAP) as running:
        yield running
    assert "Traceback" not in running.log.read_text()

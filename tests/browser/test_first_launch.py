"""From a cold, empty store, with nothing pressed, every page ends on what the first lesson has learned."""

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.store import Store
from tests.browser.walking import delay_answers, eventually, view

pytestmark = pytest.mark.browser
PATHS = ["pseudo-labels", "", "data", "train", "attention", "embeddings", "step-through", "compare", "runs"]
LANES = "train,train,analysis"  # UMAP has a test of its own
NOT_TRAINED = "Waiting for|about to start|has not begun|has not been trained|Nothing has been"


def assert_shows_the_trained_lesson(page):
    driving.wait_for_work(page)
    expect(page.locator(driving.PICTURE).first).to_be_attached()
    assert not page.get_by_test_id("stException").count()
    assert not page.get_by_test_id("stMain").locator(f"text=/{NOT_TRAINED}/").count()
    assert driving.query(page) == FIRST_LESSON[0].choices()
    if (scrubber := page.get_by_test_id("stSidebar").get_by_role("slider", name="Iteration")).count():
        expect(scrubber).to_have_attribute("aria-valuetext", str(FIRST_LESSON[0].epochs))


def launch(server, page, path):
    """Watches one page from the first request to the end of training. It must end as a reload begins.
    Returns the reloaded page, which is not slowed."""
    delay_answers(page, 400)
    page.goto(f"{server.url}/{path}")
    page.locator("h1").wait_for()
    store = Store()
    assert store.queue.of(store.visitor), "the lesson had ended before the page was drawn"
    assert eventually(page, lambda: not store.queue.of(store.visitor), seconds=300)
    assert all(store.find(spec).recorded for spec in FIRST_LESSON)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert_shows_the_trained_lesson(page)

    reloaded = page.context.new_page()
    reloaded.goto(page.url)
    driving.wait_for_work(reloaded)
    eventually(page, lambda: view(page) == view(reloaded))
    assert view(page) == view(reloaded)
    page.close()
    return reloaded


def test_a_first_launch_ends_on_trained_pictures_on_every_page(serve, slow_page):
    server = serve(LANES, first_lesson=True)
    page = launch(server, slow_page, PATHS[0])
    assert {f"/{path}" for path in PATHS} == set(driving.page_paths(page))
    for path in PATHS[1:]:
        driving.follow(page, f"/{path}")
        assert_shows_the_trained_lesson(page)


@pytest.mark.soak
@pytest.mark.parametrize("path", PATHS[1:])
def test_a_first_launch_onto_each_other_page(serve, slow_page, path):
    launch(serve(LANES, first_lesson=True), slow_page, path)

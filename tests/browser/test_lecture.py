"""The lecture in slgat_core/lecture/lecture.md, link by link: in the app, and as a site."""

import re
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import site
from benchmarks.browser import PICTURE, go_to, settle
from slgat_core.jobs.execute import train_now
from slgat_core.jobs.prepare import pictures_of
from slgat_core.lecture.reading import LECTURE, read
from slgat_core.runs.store import Store
from tests.jobs.helpers import SLGAT

pytestmark = pytest.mark.browser

TROUBLE = "[data-testid=stException], [data-testid=stAlertContentError]"


def open_link(page, server, link):
    parts = urlsplit(link.url)
    page.goto(f"{server.url}{parts.path}?{parts.query}")
    page.wait_for_selector(f"{PICTURE}, .drawing > :not(style)", state="attached")


def test_the_lecture_from_first_link_to_last(viewer, page):
    store = Store()
    lecture = read(LECTURE, store)
    # The models beside each link's own are left to the slower test below.
    for spec in dict.fromkeys(link.state.spec for link in lecture.links.values()):
        train_now(store, spec)

    for link in lecture.links.values():
        open_link(page, viewer, link)
        settle(page)
        assert page.locator(TROUBLE).count() == 0, link.url
        expect(page.get_by_text(re.compile("cannot be opened|has no node"))).to_have_count(0)

    page.goto(f"{viewer.url}/pseudo-labels?graph=label-lesson&view=node")
    page.get_by_label("Node (id or name)").fill("41")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("node=41"))
    for title in ("Attention", "Embeddings", "Step through"):
        go_to(page, title)
        expect(page.get_by_label("Node (id or name)")).to_have_value("41")
        assert "node=41" in page.url

    page.get_by_test_id("stSidebar").get_by_role("button", name="Play").click()
    page.wait_for_url(re.compile(r"at=[1-9]"))
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


@pytest.mark.soak
def test_after_prepare_nothing_is_left_to_do_and_the_site_says_what_the_app_says(serve, page, tmp_path):
    subprocess.run([*SLGAT, "prepare"], check=True)
    store = Store()
    lecture = read(LECTURE, store)
    assert all(store.find(spec).summary for spec in lecture.compares)
    assert all(call.is_done() for spec in lecture.trains for call in pictures_of(store.find(spec)))

    subprocess.run([*SLGAT, "publish", tmp_path / "site"], check=True)
    whole, first, trouble = site.measure(page.context.browser, tmp_path / "site")
    assert whole <= site.MOST_BYTES and first <= site.MOST_FIRST_BYTES and trouble == []

    site.open_site(page, (tmp_path / "site" / "index.html").as_uri())
    sentences = {
        figure.locator(".in-the-app").get_attribute("href"): figure.locator(".finding").all_inner_texts()
        for figure in page.locator("main > figure").all()
    }
    app, server = page.context.new_page(), serve("analysis")
    assert len(sentences) == len(lecture.links)
    for link in lecture.links.values():
        open_link(app, server, link)
        for sentence in sentences[link.url]:
            expect(app.get_by_test_id("stMain")).to_contain_text(sentence)

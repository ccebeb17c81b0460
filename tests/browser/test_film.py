"""The film of labels, played in Chromium."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.browser import query, settle
from slgat_core.exports import bundle
from tests.browser.walking import eventually
from tests.helpers import trained

pytestmark = pytest.mark.browser
LESSON = {"graph": "attention-lesson", "epochs": 60, "iterations": 60}
COLOURED_PIXELS = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .filter((red, k, all) => k % 4 === 0 && all[k + 2] > red + 100).length"""


def test_the_film_and_the_scrubber_agree_and_pause_stays(viewer, page):
    run = trained(**LESSON)
    page.goto(f"{viewer.url}/pseudo-labels?{urlencode(LESSON)}&at=60")
    shown, play = page.locator('.film [data-text="iteration"]'), page.locator(".film .play")
    scrubber = page.locator('[data-testid="stSidebar"]').get_by_role("slider")
    expect(shown).to_have_text("60")

    play.click()  # it goes on from the scrubber, and is paused in the browser as soon as it has moved
    paused_at = shown.evaluate(
        """async text => {
            while (text.textContent === "60") await new Promise(requestAnimationFrame);
            text.closest(".film").querySelector(".play").click();
            return text.textContent;
        }"""
    )
    assert 60 < int(paused_at) < 120
    assert eventually(page, lambda: query(page).get("at") == paused_at)
    settle(page)
    page.wait_for_timeout(700)  # two frames, if it were playing
    assert (shown.inner_text(), play.inner_text()) == (paused_at, "▶ Play")

    following = str(run.checkpoints[run.checkpoints.index(int(paused_at)) + 1])
    scrubber.press("ArrowRight")
    expect(shown).to_have_text(following)

    page.locator(".film .track input").press("End")
    assert eventually(page, lambda: query(page).get("at") == "120")
    page.get_by_role("button", name="stayed right").click()
    stayed_right = run.metrics.fates[120, 0]
    expect(page.get_by_text(f"{stayed_right} stayed right: right at iteration 60")).to_be_visible()

    page.locator(".film .nodes").hover()  # the middle of the picture is the circle of distractors
    title = page.locator(".film .tip").inner_text().split()
    page.locator(".film .nodes").click()
    assert eventually(page, lambda: query(page).get("node") == title[1])
    assert (title[2], query(page).get("at")) == ("(distractor)", "120")


def test_the_reports_film_plays_with_no_server_and_its_colour_deepens(page, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(bundle.as_bytes(trained("self-training-lesson", epochs=80), "report.html"))
    page.goto(report.as_uri())
    canvas, track = page.locator(".film .nodes"), page.locator(".film .track input")
    track.press("Home")
    untrained = canvas.evaluate(COLOURED_PIXELS)
    track.press("End")
    assert canvas.evaluate(COLOURED_PIXELS) > 5 * untrained > 0

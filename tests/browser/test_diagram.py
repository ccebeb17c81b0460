from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PROJECTOR
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from slgat_core.views import step_through
from slgat_core.walkthrough.pencil import PENCIL, PENCIL_NODE

pytestmark = pytest.mark.browser


def pointing_lights_the_block_and_the_edges(page):
    page.locator('.equation [data-part="score"]').first.hover()
    expect(page.locator(".block.lit")).to_contain_text(["Score"])
    expect(page.locator(".edge.lit")).to_have_count(4)
    page.locator('.line [data-part="softmax node-2"]').first.hover()
    expect(page.locator(".block.lit")).to_contain_text(["Weights"])
    expect(page.locator(".edge.lit")).to_have_count(1)
    expect(page.locator(".node.lit")).to_contain_text(["B"])


def test_the_diagram_is_the_navigation_and_fits_a_projector(page, viewer):
    train_now(Store(), PENCIL)
    page.goto(f"{viewer.url}/step-through?{urlencode(PENCIL.choices())}&at=last&node={PENCIL_NODE}")
    page.locator('.block[data-pick="view=score"]').click()
    expect(page.locator(".stage h3")).to_have_text("Score")
    for part in ".diagram", ".beside", ".graph":
        box = page.locator(part).bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= PROJECTOR["height"]

    page.get_by_role("button", name="Next ›").press("Enter")
    expect(page.locator(".stage h3")).to_have_text("Weights")
    pointing_lights_the_block_and_the_edges(page)
    page.keyboard.press("Enter")  # Next has kept the focus
    expect(page.locator(".stage h3")).to_have_text("Weighted sum")
    assert "view=weighted-sum" in page.url


def test_a_stage_works_in_a_bare_page_with_no_network(page):
    view = step_through.step(train_now(Store(), PENCIL), PENCIL_NODE, "softmax", at="last")
    page.context.set_offline(True)
    page.set_content(view.figure.to_html())
    pointing_lights_the_block_and_the_edges(page)
    expect(page.get_by_text("Next ›")).to_be_hidden()

"""From a list of mistakes to the explanation, and on to the cut that flips the prediction."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from benchmarks import browser as driving
from benchmarks.layout import faults
from slgat_core.views.explanation import as_dict
from slgat_core.views.mistakes import wrong_nodes
from tests.helpers import trained


def test_a_mistake_leads_to_its_explanation_and_to_the_cut(page, viewer):
    run = trained(model="gcn", epochs=2, self_training=False)
    answer = as_dict(run, int(wrong_nodes(run)[0]))
    page.goto(f"{viewer.url}/pseudo-labels?{urlencode(run.spec.choices())}&view=mistakes")
    driving.wait_for_work(page)
    table = page.locator("[data-testid=stDataFrame] canvas").first
    table.scroll_into_view_if_needed()
    box = table.bounding_box()
    page.mouse.move(box["x"] + 64, box["y"] + 52, steps=5)  # the first row's button
    page.wait_for_timeout(300)  # the table acts only on a cell that it has drawn as pointed at
    page.mouse.click(box["x"] + 64, box["y"] + 52, delay=100)
    expect(page.get_by_text(answer["sentence"])).to_be_visible()
    assert driving.query(page).items() >= {"view": "why", "node": answer["node"]}.items()
    assert not faults(page)

    neighbour = next(iter(answer["edges"]))
    page.locator(f'[data-pick="cut={neighbour}"]').click()
    expect(page.get_by_text("A cut edge is removed")).to_be_visible()
    assert driving.query(page).items() >= {"what-if": "cut", "to": neighbour}.items()

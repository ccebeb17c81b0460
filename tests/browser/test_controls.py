"""Only a person's action changes the view, and none is lost, however late the browser is."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from slgat_core.data import catalogue
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.browser.walking import delay_answers, eventually
from tests.helpers import trained

pytestmark = pytest.mark.browser


@pytest.fixture
def busy_server(viewer):
    """No worker trains, so a queued run stays queued, and every page polls."""
    Store().submit(RunSpec.of("pencil"))
    return viewer


def test_controls_that_load_late_keep_the_values_of_the_link(viewer, page):
    """The browser fetches each kind of control when it first needs it: on a slow line, after a click."""
    held = []
    for kind in ("Slider", "Selectbox", "Multiselect"):
        page.route(f"**/{kind}.*.js", lambda route: held.append(route))
    page.goto(f"{viewer.url}/compare?graph=karate&models=gcn:epochs=9,gat:epochs=9&seeds=3&splits=5")
    page.get_by_role("button", name="Train the 30 missing runs").wait_for()
    page.get_by_text("Sweep a setting").click()
    page.get_by_text("One setting changes").wait_for()

    assert len(held) == 3
    for route in held:
        route.continue_()
    driving.settle(page)
    expect(page.get_by_role("combobox", name="Splits")).to_have_value("5 random")
    page.locator("[data-testid=stMain]").get_by_text("Models", exact=True).click()
    page.get_by_role("button", name="Train the 30 missing runs").wait_for(timeout=20_000)
    assert "seeds=3" in page.url and "graph=karate" in page.url


@pytest.mark.soak  # the first launch checks the same, with nothing pressed
def test_the_view_follows_a_run_to_its_end_and_the_url_stays(server, slow_page):
    delay_answers(slow_page, 800)
    slow_page.goto(f"{server.url}/pseudo-labels?graph=self-training-lesson&epochs=1000")
    slow_page.get_by_role("button", name="Train it").click()
    asked = driving.query(slow_page)
    slow_page.get_by_test_id("stSidebar").get_by_role("slider").wait_for()
    expect(slow_page.get_by_role("progressbar")).to_have_count(0)
    driving.wait_for_work(slow_page)
    assert driving.query(slow_page) == asked
    expect(slow_page.get_by_text("best on validation.")).to_be_visible()


def test_no_action_is_dropped_or_undone_while_the_page_polls(busy_server, slow_page):
    page, store = slow_page, Store()
    delay_answers(page, 800)
    page.goto(f"{busy_server.url}/train?graph=karate")
    driving.wait_for_work(page)
    page.get_by_label("Seed", exact=True).fill("7")
    page.get_by_role("button", name="Train SLGAT, GCN and GAT").click()  # without Enter
    assert eventually(page, lambda: any(run.spec.graph == "karate" for run in store.runs()))
    assert {run.spec.seed for run in store.runs() if run.spec.graph == "karate"} == {7}
    page.wait_for_url("**seed=7*")

    shown, asked = store.find(RunSpec.of("karate", seed=7)), driving.query(page)
    page.locator(f".st-key-cancel-{shown.id} button:visible").click()
    expect(page.get_by_text("was discarded")).to_be_visible()
    page.get_by_role("button", name="Train it again").click()
    assert eventually(page, lambda: store.status(shown).busy)
    assert driving.query(page) == asked

    driving.go_to(page, "Data")
    page.get_by_text("Break it").click()
    page.get_by_text("Or change this graph yourself").click()
    slider = page.get_by_role("slider", name="Wrong labels")
    for _ in range(6):
        slider.press("ArrowRight")
        page.wait_for_timeout(300)
    page.wait_for_url("**wrong_labels=0.3*")
    page.wait_for_timeout(2500)  # for the polls that were sent before the last answer
    assert (driving.query(page)["wrong_labels"], slider.input_value()) == ("0.3", "0.3")

    page.go_back()  # to an address that the server has seen, which now counts
    # For a moment, the old copy of the slider stands beside the new one.
    assert eventually(page, lambda: slider.evaluate_all("all => all.map(one => one.value)") == ["0.25"])


@pytest.mark.soak  # test_sidebar.py checks the same without a browser
def test_of_two_graphs_with_one_name_the_first_stays_open_with_its_panels(busy_server, slow_page):
    page, karate = slow_page, catalogue.load_graph("karate")
    first, second = (
        Store().graphs.add(replace(karate, title="Your graph", edges=karate.edges[dropped:]))
        for dropped in (1, 2)
    )
    for graph, model in ((first, "gcn"), (first, "slgat"), (second, "slgat")):
        trained(graph, model=model)
    page.goto(f"{busy_server.url}/train?graph={first}&epochs=12&iterations=12")
    page.get_by_text("Take away").click()
    page.wait_for_url("**view=take-away*")
    driving.wait_for_work(page)
    assert driving.query(page)["graph"] == first

    driving.go_to(page, "Embeddings")
    page.get_by_role("button", name="Models").click()
    page.get_by_role("combobox", name="Side by side").press("Backspace")
    page.wait_for_url("**panels=gcn*")
    page.reload()
    page.get_by_role("button", name="Models").click()
    expect(page.locator("[data-tag]")).to_have_text([re.compile("^GCN")])

import pytest

from benchmarks import browser as driving
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

pytestmark = pytest.mark.browser


def test_a_comparison_fills_in_and_a_dot_opens_its_run(server, page):
    page.goto(f"{server.url}/compare?graph=karate&models=slgat:epochs=9:iterations=9,gcn:epochs=9&seeds=3")
    page.get_by_role("button", name="Train the 6 missing runs").click()
    page.get_by_text("6 of 6 runs finished").wait_for()
    page.get_by_text("on this split").first.wait_for()
    driving.settle(page)

    run = Store().find(RunSpec.of("karate", model="gcn", epochs=9, seed=2))
    driving.click_point(page, "comparison", run.id)
    page.get_by_text(f"seed 2: {run.summary.test_accuracy:.1%}").first.wait_for()
    page.get_by_role("button", name="Attention").click()
    page.wait_for_url("**/attention?*seed=2*")
    page.locator(driving.PICTURE).first.wait_for()
    assert Store().get(run.id).checkpoints

    driving.go_to(page, "Compare")
    page.get_by_text("6 of 6 runs finished").wait_for()

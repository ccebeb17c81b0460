"""Two browsers on a shared server."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from slgat_core.jobs.execute import train_now
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.jobs.helpers import SHARED_APP, is_whole, quick, until

pytestmark = pytest.mark.browser


@pytest.fixture
def server(serve):
    """It has no training worker, so runs wait in the queue until the test does them."""
    return serve("analysis", first_lesson=True, command=SHARED_APP, SLGAT_PASSPHRASE="open sesame")


@pytest.fixture
def other_page(browser):
    opened = driving.new_page(browser)
    yield opened
    opened.context.close()


def give_passphrase(page, passphrase):
    page.get_by_label("Passphrase").fill(passphrase)
    page.get_by_role("button", name="Enter").click()


def visit(page, url):
    page.goto(url)
    driving.settle(page)


def all_text(page):
    names = page.locator("input").evaluate_all("boxes => boxes.map(box => box.value + box.placeholder)")
    return page.locator("body").inner_text() + " ".join(names)


def upload(page, path):
    """Gives the graph's name, and the store as its owner sees it."""
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name="Keep this graph").click()
    page.wait_for_url("**graph=own-*")
    [name] = parse_qs(urlsplit(page.url).query)["graph"]
    [row] = Store().db.query("SELECT visitor FROM uploads WHERE graph = ?", name)
    return name, Store(row["visitor"])


def test_one_visitor_can_neither_see_nor_cancel_anothers_upload_or_its_runs(
    server, page, other_page, tmp_path
):
    ada, ben, table = page, other_page, tmp_path / "patients.csv"
    rows = [f"p{k},{k % 7},{k % 2 + k / 50},{('ill', 'well')[k % 2]}\n" for k in range(60)]
    table.write_text("id,age,dose,class\n" + "".join(rows))

    ada.goto(f"{server.url}/data?view=own")
    give_passphrase(ada, "a guess")
    expect(ada.get_by_role("alert")).to_have_text("That is not the passphrase.")
    give_passphrase(ada, "Open Sesame")
    graph, hers = upload(ada, table)
    assert "slgat_visitor" not in ada.evaluate("document.cookie")
    queued = until(lambda: hers.find(RunSpec.of(graph)))
    finished = train_now(hers, quick(graph=graph))
    title = hers.graphs.own()[graph]

    visit(ada, f"{server.url}/runs")  # a new session, as after a refresh
    assert title in all_text(ada) and "in the queue" in all_text(ada)
    waiting = hers.queue.of(hers.visitor)  # the first lesson's runs too, which both wait for
    assert hers.queue.get(queued.id) in waiting

    ben.goto(f"{server.url}/runs")
    give_passphrase(ben, "open sesame")
    driving.settle(ben)
    for link in (f"run={queued.id}", f"run={finished.id}", f"graph={graph}"):
        visit(ben, f"{server.url}/runs?{link}")
        assert "This link cannot be opened" in all_text(ben) and "not here" in all_text(ben)
        assert title not in all_text(ben)
    visit(ben, f"{server.url}/attention?run={finished.id}")
    assert title not in all_text(ben) and not ben.locator(driving.PICTURE).count()

    # He sends the same file, and deletes it with its runs, then cancels all that he can.
    visit(ben, f"{server.url}/data?view=own")
    his_graph, his = upload(ben, table)
    assert his_graph != graph and his.visitor != hers.visitor and his.find(quick(graph=his_graph)) is None
    visit(ben, f"{server.url}/runs")
    ben.locator(f".st-key-ask-{his_graph} button").click()
    ben.get_by_role("button", name="Delete for good").click()
    until(lambda: not his.graphs.own())
    cancels = ben.locator('[class*="st-key-cancel-"]')
    for left in range(len(his.queue.of(his.visitor)), 0, -1):
        expect(cancels).to_have_count(left)
        cancels.first.get_by_role("button").first.click()
    until(lambda: not his.queue.of(his.visitor))

    assert hers.queue.of(hers.visitor) == waiting
    assert is_whole(hers, finished)
    ada.locator(f".st-key-open-{finished.id}").get_by_role("button").click()
    ada.wait_for_url(f"**/pseudo-labels?*{graph}*")
    expect(ada.locator(".film canvas.nodes")).to_be_visible()

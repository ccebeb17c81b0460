from urllib.parse import urlencode
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

import slgat_core
from benchmarks.browser import CHART, go_to, settle
from slgat_core.runs.store import Store
from tests.exports.odd_graph import ODD, odd_files
from tests.helpers import SHORT

pytestmark = pytest.mark.browser
MARKUP = "img[src='x'], strong:text-is('a')"  # what the odd names would become if they were obeyed


def send(page, server, paths):
    page.goto(f"{server.url}/data?view=own")
    page.locator("input[type=file]").set_input_files(paths)
    page.get_by_role("button", name="Keep this graph").wait_for()
    settle(page)


def download(page, control):
    with page.expect_download() as arriving:
        control.click()
    return arriving.value


def test_upload_the_political_books_train_and_download_predictions(page, viewer, test_data):
    paths = sorted(test_data.glob("user-files/political-books/*.csv"))
    send(page, viewer, paths)
    expect(page.get_by_text("The graph has 105 nodes, 441 edges")).to_be_visible()
    page.get_by_role("button", name="Keep this graph").click()
    page.get_by_text("105 nodes · 441 edges").wait_for()
    queued = [job.id for job in Store().queue.of("local")]
    run = slgat_core.train(paths)  # in a worker's place, so that the other models need not train
    assert queued[0] == run.id
    go_to(page, "Train")
    page.get_by_text("Take away").click()
    saved = download(page, page.locator(".st-key-download-predictions-csv button"))

    predictions, books = pd.read_csv(saved.path(), index_col="id"), pd.read_csv(paths[1], index_col="Id")
    assert predictions["name"].to_dict() == books["Label"].to_dict()
    assert predictions["class"].to_dict() == books["political_ideology"].to_dict()
    test = predictions.query("role == 'test'")
    assert (test["predicted"] == test["class"]).mean() == run.test_accuracy > 0.6

    page.get_by_text("PNG", exact=True).click()
    settle(page)
    go_to(page, "Embeddings")
    page.locator(CHART).first.hover()
    picture = download(page, page.locator(".modebar-btn[data-title^='Download']").first)
    assert picture.path().read_bytes().startswith(b"\x89PNG")


def test_a_columns_new_role_outlasts_another_file_and_another_tab(page, viewer, tmp_path):
    nodes, edges = odd_files(tmp_path)
    send(page, viewer, [nodes])
    expect(page.get_by_text("edges, 3 features")).to_be_visible()
    assert page.locator(MARKUP).count() == 0
    box = page.locator("[data-testid=stDataFrame] canvas").first.bounding_box()
    page.mouse.dblclick(box["x"] + 170, box["y"] + box["height"] - 16, delay=80)  # the last column's role
    page.get_by_role("option", name="ignored").click()
    page.get_by_text("edges, 2 features").wait_for()

    page.locator("input[type=file]").set_input_files(edges)
    page.get_by_text("48 edges, 2 features").wait_for()
    page.get_by_text("The graph", exact=True).click()
    page.wait_for_selector(CHART)
    page.get_by_text("Bring your own").click()
    page.get_by_text("48 edges, 2 features").wait_for()
    page.get_by_role("button", name="Undo my changes").click()
    page.get_by_text("48 edges, 3 features").wait_for()


def test_odd_names_stay_text_on_every_page(page, viewer, tmp_path):
    run = slgat_core.train(odd_files(tmp_path), title=" ".join(ODD), **SHORT)
    page.goto(f"{viewer.url}/?{urlencode({'run': run.id, 'node': ODD[0]})}")
    settle(page)
    for title in (
        "Data",
        "Pseudo-labels",
        "Attention",
        "Embeddings",
        "Step through",
        "Train",
        "Compare",
        "Runs",
    ):
        go_to(page, title)
        if title in ("Data", "Pseudo-labels", "Attention", "Embeddings"):
            for name in ODD:
                page.locator(f"{CHART}, .drawing").get_by_text(name).first.wait_for(state="attached")
        if title == "Pseudo-labels":
            expect(page.get_by_text(f"Node {ODD[0]}: {ODD[0]}")).to_contain_text(ODD[1])
        assert page.locator(MARKUP).count() == 0, title


def test_the_report_draws_offline_and_odd_names_stay_text(page, tmp_path):
    run = slgat_core.train(odd_files(tmp_path), title=" ".join(ODD), **SHORT)
    [report] = run.export(tmp_path, "report")
    asked_for, errors = [], []
    page.context.set_offline(True)
    page.on("request", lambda request: asked_for.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(report.as_uri())
    expect(page.locator("section .js-plotly-plot .cartesianlayer")).to_have_count(8)
    expect(page.locator("h1")).to_contain_text(" ".join(ODD))
    for name in ODD:
        expect(page.locator(".legendtext").get_by_text(name, exact=True).first).to_be_visible()
    assert (asked_for, errors, page.locator(MARKUP).count()) == ([report.as_uri()], [], 0)

    page.locator(".js-plotly-plot").first.hover()
    picture = download(page, page.locator(".modebar-btn[data-title^='Download']").first)
    assert set(ODD) <= set(ElementTree.parse(picture.path()).getroot().itertext())

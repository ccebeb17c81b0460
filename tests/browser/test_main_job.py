"""The main job, in Chromium, on a server started as the README says."""

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driving
from benchmarks.browser import CHART, choose, click_point, go_to, settle, traces
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

pytestmark = pytest.mark.browser


def points_on_the_curve(page):
    return next(trace["points"] for trace in traces(page, "pseudo-labels") if trace["name"] == "accuracy")


def test_cora_from_a_random_split_to_a_real_umap(planetoid, serve, page):
    server = serve("train,train,analysis,umap")
    page.goto(f"{server.url}/train")
    choose(page, "Graph", "Cora")
    page.wait_for_url("**graph=cora*")
    expect(page.get_by_role("combobox", name="Split")).to_have_value("Standard")
    choose(page, "Split", "Random")
    page.wait_for_url("**split=random*")
    settle(page)
    page.get_by_role("button", name="Train SLGAT, GCN and GAT").click()
    page.wait_for_selector(f".st-key-curves {CHART}")

    page.goto(page.url.replace("/train?", "/pseudo-labels?view=accuracy&"))  # as a refresh does
    early = points_on_the_curve(page)
    assert early < 801, "the run ended before the page had loaded again"
    expect(page.get_by_role("progressbar").first).to_be_visible()
    expect(page.locator(".finding")).to_contain_text("to iteration 800")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    settle(page)
    assert points_on_the_curve(page) == 801
    runs = Store().beside(RunSpec.of("cora", split="random"))
    assert [(run.spec.model, run.recorded) for run in runs] == [
        ("gcn", True),
        ("gat", True),
        ("slgat", True),
    ]

    go_to(page, "Attention")
    page.get_by_text("One node", exact=True).click()
    drawn = [trace["customdata"] for trace in traces(page, "ego") if trace["name"] == "nodes"]
    assert drawn == [drawn[0]] * 3
    centre, neighbour = drawn[0][:2]
    assert neighbour in runs[0].dataset.graph.neighbours(centre)
    click_point(page, "ego", neighbour)
    expect(page.get_by_text(f"Node {neighbour}:")).to_be_visible()
    assert driving.query(page)["node"] == str(neighbour)

    go_to(page, "Embeddings")
    expect(page.locator(".annotation-text", has_text="UMAP")).to_have_count(4, timeout=360_000)
    settle(page)
    classes = [
        trace for trace in traces(page, "embeddings") if trace["name"] in runs[0].dataset.graph.class_names
    ]
    assert sum(trace["points"] for trace in classes) == 4 * 2708
    check_umap(runs[-1])

    click_point(page, "embeddings", classes[0]["customdata"][5])
    page.wait_for_url(lambda url: f"node={neighbour}&" not in f"{url}&")
    page.get_by_text("Lasso", exact=True).click()
    page.wait_for_selector(".st-key-embeddings .cursor-crosshair", state="attached")
    settle(page)

    box = page.locator(".st-key-embeddings .nsewdrag").last.bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 40)
    page.mouse.down()
    for right, down in ((0.9, 0.1), (0.9, 0.6), (0.1, 0.6)):
        page.mouse.move(box["x"] + right * box["width"], box["y"] + down * box["height"], steps=3)
    page.mouse.up()
    expect(page.get_by_text("lassoed nodes")).to_be_visible()


def check_umap(run):
    """It keeps the embedding's neighbours together, and the next checkpoint's lies on top of it."""
    from sklearn.manifold import trustworthiness

    from slgat_core.analysis import embedding_layouts

    best = run.checkpoint_at()
    before = run.checkpoints[run.checkpoints.index(best) - 1]
    flat = embedding_layouts.pca(run, best)
    layout, earlier = (embedding_layouts.umap(run, stop).positions for stop in (best, before))
    embedded, _ = embedding_layouts.embedding(run, best)
    trust = [trustworthiness(embedded, points, metric="cosine") for points in (layout, flat.positions)]
    assert trust[0] > max(0.95, trust[1])
    assert ((layout - earlier) ** 2).sum(axis=1).mean() < 0.2  # unrelated layouts give about 2

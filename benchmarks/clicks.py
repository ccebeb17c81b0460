"""How long a click takes in Chromium, until the new picture is drawn. `python -m benchmarks.clicks`"""

import statistics
import time
from collections.abc import Callable
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks import browser
from benchmarks.report import own_graph, scratch_store, table
from slgat_core import files
from slgat_core.analysis.embedding_layouts import umap, umap_film, umap_of_features
from slgat_core.experiments.lessons import usual_models
from slgat_core.jobs.execute import train_now
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

CLICKS = 9
# From the key or the click, to the first frame in which every chart is drawn and none is out of date.
STOPWATCH = """() => {
    const main = () => document.querySelector('[data-testid="stMain"]');
    const plots = () => [...main().querySelectorAll('[data-testid="stPlotlyChart"]')]
        .map(chart => chart.querySelector('.js-plotly-plot'));
    const old = new Set(plots().map(plot => plot?.data));
    const drawn = () => plots().every(plot => plot?.querySelector('.trace'))
        && plots().some(plot => !old.has(plot.data)) && !main().querySelector('[data-stale="true"]');
    window.stopwatch = new Promise((resolve, reject) => {
        setTimeout(reject, 15000, 'no chart changed');
        let start;
        for (const name of ['keydown', 'pointerdown'])
            addEventListener(name, () => start ??= performance.now(), {once: true, capture: true});
        const stop = () => Promise.all([...main().querySelectorAll('image')].map(image => image.decode()))
            .then(() => resolve((performance.now() - start) / 1000));
        const look = () => start && drawn() ? stop() : requestAnimationFrame(look);
        look();
    });
}"""


def timed(page: Page, act: Callable[[], None]) -> float:
    browser.settle(page)
    time.sleep(0.3)
    page.evaluate(STOPWATCH)
    act()
    return page.evaluate("() => window.stopwatch")


def choose_node(page: Page, node: str) -> float:
    box = page.get_by_label("Node (id or name)")
    box.fill(node)
    return timed(page, lambda: box.press("Enter"))


def move_scrubber(page: Page) -> float:
    slider = page.get_by_role("slider", name="Iteration")
    slider.focus()
    return timed(page, lambda: slider.press("ArrowRight"))


def change_page(page: Page, title: str) -> float:
    return timed(page, page.locator("header").get_by_role("link", name=title, exact=True).click)


def medians(page: Page, url: str, spec: RunSpec, nodes: list[str], path: str = "attention") -> list[str]:
    # Only Step through has this view; the other pages open on their first.
    page.goto(f"{url}/{path}?{urlencode(spec.choices())}&at=0&view=softmax")
    page.wait_for_selector(browser.CHART)
    choosing = [choose_node(page, node) for node in nodes]
    scrubbing = [move_scrubber(page) for _ in range(CLICKS)]
    title = page.locator("header a[aria-current='page']").inner_text()
    changing = [change_page(page, to) for _ in range(4) for to in ("Pseudo-labels", title)]
    return [f"{statistics.median(times):.2f} s" for times in (choosing, scrubbing, changing[1::2])]


def umap_times(store: Store, spec: RunSpec) -> list[list[str]]:
    run = train_now(store, spec)
    umap_of_features(run.dataset.graph)  # until it has warmed up
    best, times = run.checkpoints.index(run.checkpoint_at()), []
    for stop in run.checkpoints[best::-1][:10]:
        start = time.perf_counter()
        umap(run, stop)
        times.append(time.perf_counter() - start)
    return [
        ["UMAP of a Cora checkpoint: the first", f"{times[0]:.2f} s"],
        ["each next", f"{statistics.median(times[1:]):.2f} s"],
    ]


def first_point(page: Page, url: str, seed: int) -> float:
    page.goto(f"{url}/train?graph=cora&seed={seed}")
    seconds = timed(page, page.get_by_role("button", name="Train SLGAT").click)
    store = Store()
    for run in store.beside(RunSpec.of("cora", seed=seed)):
        store.delete(run.id)
    return seconds


@scratch_store()
def main() -> None:
    store, cora = Store(), RunSpec.of("cora")
    graphs = {"Cora": cora}
    if large := own_graph("coauthor_cs"):
        graphs["coauthor_cs"] = RunSpec.of(large, labels_per_class=20, epochs=30, iterations=30)
    for spec in graphs.values():
        for one in usual_models(spec)[:3]:
            train_now(store, one if spec == cora else one.changed(epochs=30))  # a click costs the same
    store.is_first_visit()  # so that no lesson trains meanwhile
    some = [str(node) for node in range(100, 100 + CLICKS)]

    with browser.chromium() as chromium, browser.server(files.home()) as server:
        other = umap_times(store, cora)
        page, url = browser.new_page(chromium), server.url
        rows = [
            [f"Cora, {path}", *medians(page, url, cora, some, path)] for path in ("attention", "step-through")
        ]
        other.append(
            [
                "Train pressed, to the first point",
                f"{statistics.median(first_point(page, url, seed) for seed in (1, 2, 3)):.2f} s",
            ]
        )
        busy = store.submit(cora.changed(iterations=20_000))
        rows.append(["Cora, attention, while a run trains", *medians(page, url, cora, some)])
        store.delete(busy.id)
        if large:
            spec = graphs["coauthor_cs"]
            graph = store.dataset(spec).graph
            hubs = [graph.node_id(node) for node in graph.degrees.argsort()[-CLICKS:]]
            rows.append(["coauthor_cs, attention", *medians(page, url, spec, some)])
            rows.append(["the same on its largest hubs", *medians(page, url, spec, hubs)])
        for one in usual_models(cora):
            umap_film(train_now(store, one))
        rows.append(["Cora, embeddings", *medians(page, url, cora, some, "embeddings")])
    table(["graph and page", "choose a node", "move the scrubber", "change to this page"], rows)
    table(["with warm workers", "time"], other)


if __name__ == "__main__":
    main()

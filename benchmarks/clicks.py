"""How long a click takes in Chromium until the new picture is drawn, and how fast the films play.

python -m benchmarks.clicks
"""

import statistics
import time
from collections.abc import Callable
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks import browser
from benchmarks.report import own_graph, scratch_store, table
from slgat_core import files
from slgat_core.analysis.embedding_layouts import umap, umap_film, umap_of_features
from slgat_core.experiments.lessons import rungs
from slgat_core.jobs.execute import train_now
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

CLICKS = 9
VIEWS = {
    "ladder": "attention?view=ladder",
    "one node's attention": "attention?view=node",
    "step through": "step-through?view=softmax",
    "film of labels": "pseudo-labels?view=film",
    "embeddings": "embeddings?view=maps",
}
FILMS = {"labels": "pseudo-labels?view=film", "embeddings": "embeddings?view=film"}
# From the key or the click, to the first frame in which a picture is new and nothing is out of date.
STOPWATCH = """() => {
    const all = selector => [...document.querySelectorAll(`[data-testid="stMain"] ${selector}`)];
    const plots = () => all('[data-testid="stPlotlyChart"]').map(box => box.querySelector('.js-plotly-plot'));
    const drawings = () => all('[data-testid^="stBidiComponent"]')
        .map(box => box.shadowRoot?.querySelector('.drawing')?.shown).filter(Boolean);
    const pictures = () => [...plots().map(plot => plot?.data), ...drawings()];
    const old = new Set(pictures());
    const drawn = () => plots().every(plot => plot?.querySelector('.trace'))
        && pictures().some(picture => !old.has(picture)) && !all('[data-stale="true"]').length;
    window.stopwatch = new Promise((resolve, reject) => {
        setTimeout(reject, 30000, 'no picture changed');
        let start;
        for (const name of ['keydown', 'pointerdown'])
            addEventListener(name, () => start ??= performance.now(), {once: true, capture: true});
        const stop = () => Promise.all(all('image').map(image => image.decode()))
            .then(() => resolve((performance.now() - start) / 1000));
        const look = () => start && drawn() ? stop() : requestAnimationFrame(look);
        look();
    });
}"""
# A film draws once in each of the browser's frames.
FRAME_GAPS = """async () => {
    const times = [await new Promise(requestAnimationFrame)];
    while (times.at(-1) - times[0] < 4000) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, k) => (time - times[k]) / 1000);
}"""


def timed(page: Page, act: Callable[[], None]) -> float:
    browser.settle(page)
    time.sleep(0.3)
    page.evaluate(STOPWATCH)
    act()
    return page.evaluate("() => window.stopwatch")


def median(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} s"


def open_view(page: Page, url: str, view: str, spec: RunSpec, at: str = "0") -> None:
    page.goto(f"{url}/{view}&{urlencode(spec.choices())}&at={at}")
    page.wait_for_selector(browser.PICTURE, state="attached")
    browser.wait_for_work(page)


def choose_node(page: Page, node: str) -> float:
    box = page.get_by_label("Node (id or name)")
    box.fill(node)
    return timed(page, lambda: box.press("Enter"))


def move_scrubber(page: Page) -> float:
    slider = page.get_by_test_id("stSidebar").get_by_role("slider")
    slider.focus()
    return timed(page, lambda: slider.press("ArrowRight"))


def change_page(page: Page, title: str) -> float:
    return timed(page, page.locator("header").get_by_role("link", name=title, exact=True).click)


def sidebar_clicks(page: Page, url: str, view: str, spec: RunSpec, nodes: list[str]) -> list[str]:
    open_view(page, url, view, spec)
    choosing = [choose_node(page, node) for node in nodes]
    scrubbing = [move_scrubber(page) for _ in range(CLICKS)]
    title = page.locator("header a[aria-current='page']").inner_text()
    changing = [change_page(page, to) for _ in range(4) for to in ("Runs", title)]
    return [median(times) for times in (choosing, scrubbing, changing[1::2])]


def picture_clicks(page: Page, url: str, spec: RunSpec) -> list[list[str]]:
    open_view(page, url, VIEWS["step through"], spec, "best")
    blocks = [timed(page, block.click) for block in page.locator(".block[data-pick]").all()]
    open_view(page, url, VIEWS["ladder"], spec, "best")
    switches = [timed(page, page.get_by_text("Use the soft label").click) for _ in range(4)]
    shown, nodes = set(), []
    for _ in range(CLICKS):  # a new node each time, so that nothing is cached
        shown |= {f"node={browser.query(page).get('node')}"}
        picks = page.locator("svg.pair [data-pick]").evaluate_all("all => all.map(one => one.dataset.pick)")
        if new := [pick for pick in picks[2:] if pick not in shown]:
            nodes.append(timed(page, page.locator(f'svg.pair [data-pick="{new[0]}"]').first.click))
            shown.add(new[0])
    return [
        ["a block of the diagram", median(blocks)],
        ["a node of the ladder", median(nodes)],
        ["the ladder's switch", median(switches)],
    ]


def frame_rates(page: Page, url: str, view: str, spec: RunSpec) -> list[str]:
    open_view(page, url, view, spec)
    page.locator(".film .play").click()
    gaps = page.evaluate(FRAME_GAPS)
    assert "Pause" in page.locator(".film .play").inner_text(), "the film did not play throughout"
    return [f"{1 / statistics.mean(gaps):.0f}", f"{1 / statistics.quantiles(gaps, n=20)[-1]:.0f}"]


def umap_times(store: Store, spec: RunSpec) -> list[list[str]]:
    run = train_now(store, spec)
    umap_of_features(run.dataset.graph)  # until it has warmed up
    best, times = run.checkpoints.index(run.checkpoint_at()), []
    for stop in run.checkpoints[best::-1][:10]:
        start = time.perf_counter()
        umap(run, stop)
        times.append(time.perf_counter() - start)
    return [["UMAP of a checkpoint: the first", median(times[:1])], ["each next", median(times[1:])]]


def first_point(page: Page, url: str, seed: int) -> float:
    page.goto(f"{url}/train?graph=cora&seed={seed}")
    seconds = timed(page, page.get_by_role("button", name="Train SLGAT").click)
    store = Store()
    store.delete(*(run.id for run in store.beside(RunSpec.of("cora", seed=seed))))
    return seconds


@scratch_store()
def main() -> None:
    store, cora = Store(), RunSpec.of("cora")
    graphs = {"Cora": cora}
    if large := own_graph("coauthor_cs"):
        graphs["coauthor_cs"] = RunSpec.of(large, labels_per_class=20, search=False, epochs=30, iterations=30)
    for spec in graphs.values():
        for one in rungs(spec):
            train_now(store, one if one == spec else one.changed(epochs=30))  # a click costs the same
    store.is_first_visit()  # so that no lesson trains meanwhile
    some = [str(node) for node in range(100, 100 + CLICKS)]

    with browser.chromium() as chromium, browser.server(files.home()) as server:
        other = umap_times(store, cora)
        for run in store.runs():
            umap_of_features(run.dataset.graph)
            umap_film(run)
        page, url = browser.new_page(chromium), server.url
        other += picture_clicks(page, url, cora)
        rows, films = [], []
        for graph, spec in graphs.items():
            for name, view in VIEWS.items():
                rows.append([f"{graph}, {name}", *sidebar_clicks(page, url, view, spec, some)])
            for name, view in FILMS.items():
                films.append([f"{graph}, {name}", *frame_rates(page, url, view, spec)])
        if large:
            stored = store.dataset(spec := graphs["coauthor_cs"]).graph
            hubs = [stored.node_id(node) for node in stored.degrees.argsort()[-CLICKS:]]
            rows.append(
                ["coauthor_cs, ladder, at hubs", *sidebar_clicks(page, url, VIEWS["ladder"], spec, hubs)]
            )
        other.append(
            ["Train, to the first point", median([first_point(page, url, seed) for seed in (1, 2, 3)])]
        )
        store.submit(cora.changed(seed=9, iterations=20_000))
        rows.append(
            ["Cora, ladder, while a run trains", *sidebar_clicks(page, url, VIEWS["ladder"], cora, some)]
        )
    table(["graph and view", "choose a node", "move the scrubber", "change to this page"], rows)
    table(["on Cora, with warm workers", "time"], other)
    table(["film", "frames a second", "in the slowest 5% of frames"], films)


if __name__ == "__main__":
    main()

"""A first launch, here and at the released commit: no network, empty caches, nothing pressed.

python -m benchmarks.newcomer
"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks import browser
from benchmarks.report import released_code, table

ALL_BY_UMAP = """() => {
    const titles = [...document.querySelectorAll('.annotation-text')].map(title => title.textContent);
    return titles.filter(title => title.includes('UMAP')).length >= 4 && !titles.join().includes('PCA');
}"""


def first_launch(chromium: Browser, code: Path) -> dict[str, float]:
    """The seconds from starting the app in the folder `code` until each thing is on the screen."""
    times = {}
    page = browser.new_page(chromium)
    page.set_default_timeout(600_000)
    with tempfile.TemporaryDirectory() as folder:
        cold = {
            "SLGAT_DATA": "",
            "SLGAT_DOWNLOAD_URL": "offline://",
            "NUMBA_CACHE_DIR": f"{folder}/numba",
            "PYTHONPATH": str(code),
        }
        with browser.server(Path(folder, "home"), cold, folder=code) as server:

            def note(what: str, selector: str = "h1") -> None:
                page.wait_for_selector(selector, state="attached")
                times[what] = time.perf_counter() - server.started

            page.goto(server.url)
            note("first paint")
            note("first picture", browser.PICTURE)
            browser.go_to(page, "Attention")
            page.wait_for_selector("text=/best on validation|end of pre-training/")
            note("trained attention", browser.PICTURE)
            browser.go_to(page, "Pseudo-labels")
            note("pseudo-labels", browser.PICTURE)
            browser.go_to(page, "Embeddings")
            note("embeddings by PCA", browser.CHART)
            page.wait_for_function(ALL_BY_UMAP, polling=200)
            note("embeddings by UMAP, in every panel")
    page.context.close()
    return times


def main() -> None:
    with browser.chromium() as chromium, released_code() as released:
        now, then = (first_launch(chromium, code) for code in (browser.ROOT, released))
    rows = [
        [what, f"{now[what]:.1f} s", f"{then[what]:.1f} s", f"{now[what] / then[what]:.2f}"] for what in now
    ]
    table(["from starting the server, until", "now", "released", "ratio"], rows)


if __name__ == "__main__":
    main()

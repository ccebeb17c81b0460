"""A first launch: no network, empty caches, nothing pressed. `python -m benchmarks.newcomer`"""

import tempfile
import time
from pathlib import Path

from benchmarks import browser
from benchmarks.report import table

OFFLINE = {"SLGAT_DATA": "", "SLGAT_DOWNLOAD_URL": "offline://"}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        page.set_default_timeout(400_000)
        with browser.server(Path(folder, "home"), OFFLINE) as server:

            def note(what: str, selector: str) -> None:
                page.wait_for_selector(selector)
                rows.append([what, f"{time.perf_counter() - server.started:.1f} s"])

            page.goto(server.url)
            note("first paint", "h1")
            note("first chart", browser.CHART)
            browser.go_to(page, "Attention")
            page.wait_for_selector("text=best on validation")
            note("a trained ego-network", f".st-key-ego {browser.CHART}")
            browser.go_to(page, "Pseudo-labels")
            note("the film of pseudo-labels", ".film canvas.nodes")
            browser.go_to(page, "Embeddings")
            note("embeddings by PCA", browser.CHART)
            note("embeddings by UMAP, in all four panels", ":nth-match(.annotation-text:has-text('UMAP'), 4)")
    table(["from starting the server, until", "time"], rows)


if __name__ == "__main__":
    main()

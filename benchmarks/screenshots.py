"""The pictures in the README and the tour, from the lecture's runs. `python -m benchmarks.screenshots`"""

import subprocess
import sys
import time

from benchmarks import browser
from slgat_core import files

VIEWS = {
    "start": "?graph=attention-lesson",
    "data": "data?graph=self-training-lesson",
    "train": "train?graph=self-training-lesson",
    "pseudo-labels": "pseudo-labels?graph=self-training-lesson",
    "attention": "attention?graph=attention-lesson",
    "embeddings": "embeddings?graph=self-training-lesson",
    "step-through": "step-through?graph=attention-lesson&view=softmax",
    "compare": "compare?graph=attention-lesson",
    "runs": "runs",
}


def main() -> None:
    subprocess.run([sys.executable, "-m", "slgat_core", "prepare"], check=True)
    with browser.server(files.home(), {"SLGAT_LANES": "analysis"}) as server, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        for name, link in VIEWS.items():
            page.goto(f"{server.url}/{link}")
            page.wait_for_selector("h1" if name == "runs" else browser.CHART)
            time.sleep(3)  # for fonts, and for the Start page to replace its plain average
            browser.settle(page)
            page.get_by_text(str(files.home())).evaluate_all("paths => paths.forEach(path => path.remove())")
            page.screenshot(path=browser.ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()

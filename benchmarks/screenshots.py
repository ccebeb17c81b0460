"""The pictures in the README and the tour, from the lecture's runs. `python -m benchmarks.screenshots`"""

import io
import subprocess
import sys

from PIL import Image
from playwright.sync_api import Page

from benchmarks import browser
from slgat_core import files
from slgat_core.experiments.lessons import FIRST_LESSON
from slgat_core.runs.store import Store

IMAGES = browser.ROOT / "docs" / "images"
VIEWS = {
    "start": "?graph=label-lesson",
    "data": "data?graph=self-training-lesson",
    "train": "train?graph=label-lesson",
    "pseudo-labels": "pseudo-labels?graph=self-training-lesson",
    "attention": "attention?graph=label-lesson",
    "embeddings": "embeddings?graph=self-training-lesson",
    "step-through": "step-through?graph=label-lesson&view=score",
    "compare": "compare?graph=attention-lesson&view=ablation",
    "runs": "runs",
}
FRAME_MS, LAST_FRAME_MS = 350, 4000


def animate_the_ladder(page: Page, url: str) -> None:
    """Saves the first lesson's ladder at each checkpoint of pre-training, as one GIF."""
    run, frames = Store().find(FIRST_LESSON[0]), []
    assert run is not None
    for stop in (stop for stop in run.checkpoints if stop <= run.spec.epochs):
        page.goto(f"{url}/attention?graph={run.spec.graph}&at={stop}")
        browser.wait_for_work(page)
        page.locator(".ladder .key").evaluate(
            "(key, words) => Object.assign(key, {textContent: words, style: 'font-size: 16px'})",
            f"Training step {stop}. A wide purple edge is a neighbour with much weight.",
        )
        frames.append(Image.open(io.BytesIO(page.locator(".ladder").screenshot())).convert("RGB"))
    # The last frame also comes first, for viewers that show only one.
    durations = [LAST_FRAME_MS // 2, *[FRAME_MS] * (len(frames) - 1), LAST_FRAME_MS // 2]
    frames[-1].save(IMAGES / "ladder.gif", save_all=True, append_images=frames, duration=durations, loop=0)


def main() -> None:
    subprocess.run([sys.executable, "-m", "slgat_core", "prepare"], check=True)
    with browser.server(files.home(), {"SLGAT_LANES": "analysis"}) as server, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        animate_the_ladder(page, server.url)
        for name, link in VIEWS.items():
            page.goto(f"{server.url}/{link}")
            browser.wait_for_work(page)
            page.wait_for_timeout(1000)  # for fonts and transitions
            page.get_by_text(str(files.home())).evaluate_all("paths => paths.forEach(path => path.remove())")
            page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()

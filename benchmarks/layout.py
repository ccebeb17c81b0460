"""Finds text that is cut off or lies on other text, on a projector's screen and on a phone's.

    python -m benchmarks.layout "/attention?graph=karate" --all-views --pictures /tmp/shots

It starts the app on your store, so train the link's runs first, or give a running app's whole address.
It reads HTML and SVG. It cannot read a `st.dataframe`, which is drawn on a canvas.
"""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlparse

from playwright.sync_api import Page

from benchmarks import browser as driving
from slgat_core import files

SCREENS = {"projector": driving.PROJECTOR, "phone": driving.PHONE}
_FIND_FAULTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_TABS = '[data-testid="stMain"] [role="radiogroup"][aria-label="View"] button'


def faults(page: Page) -> list[str]:
    """A sentence for each text on `page` that is cut off or overlaps another, once nothing moves.
    An exception on the page counts too."""
    before = None
    while (found := page.evaluate(_FIND_FAULTS)) and found != before:
        before = found
        page.wait_for_timeout(700)
    return [*found, *page.get_by_test_id("stException").all_inner_texts()]


def each_view(page: Page, link: str) -> Iterator[str]:
    """Opens each view of the page at `link` in turn, and yields its name, such as "/data break-it".
    A view is a tab, or a part of a drawing that opens one."""
    page.goto(link)
    driving.wait_for_work(page)
    seen = set()
    for tab in page.locator(_TABS).all_inner_texts() or [""]:
        button = page.locator(_TABS).get_by_text(tab, exact=True)
        if tab and page.locator(f'{_TABS}[aria-checked="true"]').inner_text() != tab:
            _follow(page, button.click)
        yield _name(page)
        parts = page.locator('[data-pick^="view="], [data-pick^="stage="]')
        for pick in parts.evaluate_all("parts => parts.map(part => part.dataset.pick)"):
            part = page.locator(f'[data-pick="{pick}"]').first
            if pick not in seen and pick not in page.url and part.count():
                _follow(page, partial(part.dispatch_event, "click"))
                yield _name(page)
            seen.add(pick)


def _name(page: Page) -> str:
    query = driving.query(page)
    return " ".join(
        [urlparse(page.url).path, *(query[key] for key in ("view", "layer", "what-if") if key in query)]
    )


def _follow(page: Page, click: Callable[[], None]) -> None:
    before = page.url
    click()
    page.wait_for_url(lambda url: url != before)
    driving.wait_for_work(page)


def _save_picture(page: Page, path: Path) -> None:
    """The whole page: the window is made as tall as it."""
    screen = page.viewport_size or driving.PROJECTOR
    height = page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
    page.set_viewport_size({"width": screen["width"], "height": height})
    page.screenshot(path=path)
    page.set_viewport_size(screen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("links", nargs="+", help="a path such as /attention?graph=karate, or an address")
    parser.add_argument("--all-views", action="store_true", help="also open the page's other views")
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each view")
    asked = parser.parse_args()
    total = 0
    with ExitStack() as stack:
        root = ""
        if any(link.startswith("/") for link in asked.links):
            lanes = {"SLGAT_LANES": os.environ.get("SLGAT_LANES", "train,analysis")}
            root = stack.enter_context(driving.server(files.home(), lanes)).url
        browser = stack.enter_context(driving.chromium())
        for name, screen in SCREENS.items():
            page = driving.new_page(browser, screen)
            for number, link in enumerate(asked.links, 1):
                for view in each_view(page, root + link if link.startswith("/") else link):
                    found = faults(page)
                    total += len(found)
                    print(f"{name} {view}: {len(found)} faults", *found, sep="\n    ", flush=True)
                    if asked.pictures:
                        stem = re.sub(r"\W+", "-", f"{name} {view} {number}")
                        _save_picture(page, asked.pictures / f"{stem}.png")
                    if not asked.all_views:
                        break
    return 1 if total else 0


if __name__ == "__main__":
    raise SystemExit(main())

"""A published site’s size, and pictures of it. `python -m benchmarks.site FOLDER [--pictures FOLDER]`"""

import argparse
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser, Page, Route

from benchmarks import browser
from benchmarks.report import table

MOST_BYTES, MOST_FIRST_BYTES = 30e6, 6e6


def open_site(page: Page, url: str) -> list[str]:
    """Opens the site at `url` on `page`, and blocks every request outside its folder.
    Returns a list that grows by each such request, and each error."""
    trouble: list[str] = []

    def block(route: Route) -> None:
        trouble.append(route.request.url)
        route.abort()

    page.route(lambda asked: not asked.startswith(url.rpartition("/")[0] + "/"), block)
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("console", lambda line: trouble.append(line.text) if line.type == "error" else None)
    page.goto(url)
    page.wait_for_selector("body.ready")
    return trouble


def read_to_the_end(page: Page, pictures: Path | None = None) -> None:
    """Scrolls to each figure of the site on `page` until it is drawn, and saves it among `pictures`."""
    for number, figure in enumerate(page.locator("main > figure").all(), 1):
        for plot in figure.locator(".plot:visible").all():
            plot.scroll_into_view_if_needed()
            plot.locator(".main-svg").first.wait_for()
        if pictures:
            figure.screenshot(path=pictures / f"{page.evaluate('innerWidth')}-{number:02}.png")


def measure(chromium: Browser, folder: Path, pictures: Path | None = None) -> tuple[int, int, list[str]]:
    """The bytes of the site in `folder`, the bytes that a reader loads who scrolls to its end, and any
    trouble in `chromium` on a projector or a phone."""
    loaded, trouble = set(), []
    for screen in browser.PROJECTOR, browser.PHONE:
        page = browser.new_page(chromium, screen)
        page.on("request", lambda request: loaded.add(Path(url2pathname(urlsplit(request.url).path))))
        found = open_site(page, (folder / "index.html").resolve().as_uri())
        read_to_the_end(page, pictures)
        if page.evaluate("document.documentElement.scrollWidth") > screen["width"]:
            found.append(f"The page is wider than a screen of {screen['width']} pixels.")
        if pictures:
            page.screenshot(path=pictures / f"{screen['width']}.png", full_page=True)
        trouble += found
        page.context.close()
    sizes = {path.resolve(): path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    return sum(sizes.values()), sum(sizes.get(path, 0) for path in loaded), trouble


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=Path)
    given = parser.parse_args()
    with browser.chromium() as chromium:
        whole, first, trouble = measure(chromium, given.folder, given.pictures)
    rows = [
        ["every file", f"{whole / 1e6:.1f} MB"],
        ["the page, scrolled to its end", f"{first / 1e6:.1f} MB"],
    ]
    table(["site", "size"], rows)
    print(*trouble, sep="\n")
    sys.exit(bool(trouble) or whole > MOST_BYTES or first > MOST_FIRST_BYTES)


if __name__ == "__main__":
    main()

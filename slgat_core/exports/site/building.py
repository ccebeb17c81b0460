"""The files of a lecture's site. Its runs must have been trained."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata, resources
from pathlib import Path

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from slgat_core.errors import InputError, MissingCodeError
from slgat_core.exports.site import article, packing, states
from slgat_core.exports.site.packing import Panel
from slgat_core.exports.templating import TEMPLATES
from slgat_core.exports.writing import write_files
from slgat_core.figures import drawing
from slgat_core.lecture.reading import ONE_RUN, Lecture, at_line
from slgat_core.links.link import Link
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store

INDEX = "index.html"
MARK = b'<meta name="generator" content="SLGAT Lab">'  # in a site's INDEX
ASSETS = resources.files("slgat_core.exports") / "templates" / "site"


@dataclass
class Figure:
    """What one link shows."""

    panels: list[Panel] = field(default_factory=list)
    question: Markup = field(default_factory=Markup)  # with its answer


def check_folder(folder: Path, overwrite: bool) -> None:
    """Raises an InputError, before anything is trained, if a site certainly cannot be written to `folder`."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder to write the site to.")
    if not overwrite and (folder / INDEX).is_file() and MARK not in (folder / INDEX).read_bytes():
        raise InputError(
            f"{folder} already has an {INDEX} of its own, so no file was written. Choose another folder, or "
            "replace it with --overwrite."
        )


def save(site: dict[str, bytes], folder: Path, overwrite: bool = False) -> None:
    """Writes a `site` into `folder`, as `write_files` does. With `overwrite`, the figures of an earlier
    site there are deleted, since they may hold a graph that is no longer meant to be public."""
    written = set(write_files(folder, site, overwrite))
    for path in set(folder.glob(f"{packing.FOLDER}/*.js")) - written if overwrite else ():
        if path.is_file() and path.read_bytes().startswith(packing.START):
            path.unlink()


def build(
    lecture: Lecture, store: Store, progress: Callable[[float], None] = lambda share: None
) -> dict[str, bytes]:
    """Every file of the site of `lecture`, by its path. `store` has its runs, and `progress` is told the
    share that is done."""
    figures = {}
    for done, (url, link) in enumerate(lecture.links.items(), 1):
        with at_line(lecture.file, lecture.lines[url]):
            figures[url] = _figure(link, lecture, store)
        progress(done / len(lecture.links))
    empty = [url for url, figure in figures.items() if not figure.panels]
    panels: list[Panel] = []
    asked: set[Markup] = set()

    def make_figure(url: str, number: int, title: Markup) -> Markup:
        figure = figures[url]
        question = Markup() if figure.question in asked else figure.question
        asked.add(question)
        panels.extend(figure.panels)
        in_the_app = None if lecture.run else url if "://" in url else f"http://localhost:8501{url}"
        shown = {"number": number, "title": title, "panels": figure.panels, "url": in_the_app}
        return Markup(TEMPLATES.get_template("site/figure.html").render(question=question, **shown))

    text = article.write(article.without_links(lecture.tokens, empty), figures, make_figure)
    openings, first_states = packing.script([panel.opening for panel in panels])
    assets = _assets()
    page = TEMPLATES.get_template("site/index.html").render(
        article=text,
        title=text.title or _title(lecture),
        run=lecture.run,
        openings=openings,
        version=metadata.version("slgat-lab"),
        asset=lambda name: f"assets/{name}?{packing.short_hash(assets[name])}",
    )
    return {
        INDEX: page.encode(),
        **{f"assets/{name}": content for name, content in assets.items()},
        **{path: file.read_bytes() for path, file in text.images.items()},
        **{path: content for panel in panels for path, content in panel.files.items()},
        openings: first_states,
    }


def _figure(link: Link, lecture: Lecture, store: Store) -> Figure:
    if link.experiment:
        state, question = states.of_comparison(link, store)
        return Figure([packing.pack([state])], packing.question(question) if question else Markup())
    scene, figure = states.opening_scene(link, store, lambda run: _beside(run, lecture, store)), Figure()
    # ONE_RUN fits any run, by leaving out what a run cannot show.
    left_out = (InputError, MissingCodeError) if lecture.file == ONE_RUN else ()
    for kind in link.kinds:
        with suppress(*left_out):
            figure.panels.append(packing.pack(states.Explorer(scene, kind, link.state).states()))
    with suppress(*left_out):
        if figure.panels and not scene.tab.question_follows_node and (question := scene.question()):
            figure.question = packing.question(question)
    return figure


def _beside(run: Run, lecture: Lecture, store: Store) -> Sequence[Run]:
    """A lecture shows only the runs that it asks for, so that its site does not depend on what else has
    been trained. One run is shown as in the app."""
    asked = set(lecture.trains)
    runs = [
        other for other in store.beside(run.spec) if other.recorded and (lecture.run or other.spec in asked)
    ]
    return runs if run in runs else [*runs, run]


def _title(lecture: Lecture) -> str:
    return f"{lecture.run.title} on {lecture.run.graph_title}" if lecture.run else lecture.file.stem


def _assets() -> dict[str, bytes]:
    drawing_style = f"const DRAWING_STYLE = {json.dumps(drawing.STYLE)};"
    script = "\n".join([drawing.SCRIPT, drawing_style, (ASSETS / "site.js").read_text(encoding="utf-8")])
    return {
        "site.css": (ASSETS / "site.css").read_bytes(),
        "site.js": script.encode(),
        "plotly.js": get_plotlyjs().encode(),
        "sans.woff2": _font("SourceSansVF-Upright"),
        "sans-italic.woff2": _font("SourceSansVF-Italic"),
    }


def _font(name: str) -> bytes:
    """The app's font, for which the figures' labels were placed. Streamlit ships it."""
    folder = Path(str(metadata.distribution("streamlit").locate_file("streamlit/static/static/media")))
    return next(folder.glob(f"{name}*.woff2")).read_bytes()

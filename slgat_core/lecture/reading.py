"""Reads a lecture, checks all of it before anything is trained, and says what it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token

from slgat_core.data.catalogue import GRAPHS
from slgat_core.errors import InputError
from slgat_core.lecture import markdown
from slgat_core.links.link import Link, leads_to_the_app
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

LECTURE = Path(__file__).with_name("lecture.md")
ONE_RUN = Path(__file__).with_name("one_run.md")  # its links name no graph, so they fit any run
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


@dataclass(frozen=True)
class Lecture:
    file: Path
    tokens: list[Token]  # `meta` holds an equation's "mathml" and an image's "file"
    links: dict[str, Link]  # by URL, in the order of their first mention
    lines: dict[str, int]  # where each is first mentioned
    run: Run | None = None  # what the links that name no graph are about

    @cached_property
    def trains(self) -> list[RunSpec]:
        """The runs that it shows, with their checkpoints. ONE_RUN makes do with those that are there, and
        only gives checkpoints to a run that was part of a comparison."""
        if self.run and self.file == ONE_RUN:
            spec = self.run.spec
            return [spec] if spec.entry.is_network and spec.has_code and not self.run.recorded else []
        return list(dict.fromkeys(spec for link in self.links.values() for spec in link.trains))

    @cached_property
    def compares(self) -> list[RunSpec]:
        """The other runs, of which it needs the scores alone."""
        links = [] if self.file == ONE_RUN else self.links.values()
        specs = dict.fromkeys(spec for link in links for spec in link.compares)
        return [spec for spec in specs if spec not in self.trains]

    def own_graphs(self, store: Store) -> list[str]:
        """The titles in `store` of the user's own graphs that it shows."""
        names = dict.fromkeys(link.state.spec.graph for link in self.links.values())
        return [store.graphs.titles()[name] for name in names if name not in GRAPHS]


def read(file: Path, store: Store, run: Run | None = None) -> Lecture:
    """Reads a lecture. A mistake in it is an InputError that names the line.

    Args:
        file: Its Markdown.
        store: Has the graphs and the runs that its links name by id.
        run: What the links that name no graph are about. By default, the first lesson.
    """
    try:
        tokens = markdown.parser().parse(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no lecture {file}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as Markdown, in UTF-8.") from None
    links: dict[str, Link] = {}
    lines: dict[str, int] = {}
    for line, token in markdown.with_lines(tokens):
        with at_line(file, line):
            if token.type.startswith("math_"):
                token.meta["mathml"] = markdown.mathml(token.content, token.type == "math_block")
            elif token.type == "image":
                token.meta["file"] = _image(file.parent, str(token.attrs["src"]))
            elif token.type == "link_open" and leads_to_the_app(url := str(token.attrs["href"])):
                links[url] = Link.parse(url, store, run.id if run else None)
                lines.setdefault(url, line)
                store.find(links[url].state.spec)  # refuses data that cannot be made
    if not links:
        example = "[Attention](http://localhost:8501/attention?graph=karate)"
        raise InputError(f"{file} has no link to the app, such as {example}.")
    return Lecture(file, tokens, links, lines, run)


@contextmanager
def at_line(file: Path, line: int) -> Iterator[None]:
    """Says which `line` of the lecture in `file` an InputError is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}, line {line}: {error}") from None


def _image(folder: Path, source: str) -> Path:
    if urlsplit(source).netloc or source.startswith("data:"):
        raise InputError("An image must be a file beside the lecture, since the site asks no other server.")
    path = folder / unquote(source)
    if path.suffix.lower() not in IMAGES:
        raise InputError(f"An image must end in {', '.join(IMAGES)}, and {path.name} does not.")
    if not path.is_file():
        raise InputError(f"There is no image {path}.")
    return path

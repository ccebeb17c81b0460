"""A lecture's prose as HTML, with a numbered figure for each link to the app."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it.token import Token
from markupsafe import Markup, escape

from slgat_core.exports.site.packing import short_hash
from slgat_core.lecture import markdown

# Makes a figure from its link's URL, its number and its title.
MakeFigure = Callable[[str, int, Markup], Markup]


@dataclass
class Article:
    title: Markup = field(default_factory=Markup)  # the first heading, if the lecture starts with one
    summary: Markup = field(default_factory=Markup)  # the paragraph after it
    body: Markup = field(default_factory=Markup)
    sections: dict[str, Markup] = field(default_factory=dict)  # each one's heading, by its anchor
    images: dict[str, Path] = field(default_factory=dict)  # by their paths in the site


def write(tokens: Sequence[Token], urls: Collection[str], make_figure: MakeFigure) -> Article:
    """The article of a lecture's `tokens`, where links to `urls` are figures.

    A link that is a paragraph by itself becomes its figure. Any other refers to the figure, which follows
    that paragraph or list item unless it has a place of its own.
    """
    article, blocks = Article(), _blocks(tokens)
    alone = {url for block in blocks if (url := _lone_link(block)) in urls}
    places: dict[str, tuple[int, list[Token]]] = {}  # the block that each figure follows, and its title
    for k, block in enumerate(blocks):
        for url, words in _links(block):
            if url in urls and (url not in alone or _lone_link(block)):
                places.setdefault(url, (k, words))
    numbers = {url: number for number, url in enumerate(places, 1)}
    html = _Renderer(article, numbers)

    parts: list[Markup] = []
    for k, block in enumerate(blocks):
        here = {url: words for url, (place, words) in places.items() if place == k}
        if block[0].tag == "h1" and not (parts or article.title):
            article.title = html.inline(block[1].children or [])
        elif block[0].tag == "p" and not (parts or article.summary or here):
            article.summary = html.inline(block[1].children or [])
        elif _lone_link(block) not in here and (text := html.block(block)):
            parts.append(text)
        parts += [make_figure(url, numbers[url], html.inline(words)) for url, words in here.items()]
    article.body = Markup("\n").join(parts)
    return article


def without_links(tokens: Sequence[Token], urls: Collection[str]) -> list[Token]:
    """`tokens` without the paragraphs that are links to `urls`, and without a section that has no other."""
    sections: list[list[list[Token]]] = [[]]
    for block in _blocks(tokens):
        if block[0].tag == "h2":
            sections.append([])
        sections[-1].append(block)
    kept: list[Token] = []
    for section in sections:
        links = {url for block in section if (url := _lone_link(block))}
        if not links or not links <= set(urls):
            kept += [token for block in section if _lone_link(block) not in urls for token in block]
    return kept


class _Renderer:
    """Renders tokens, and notes the headings and the images among them in the `article`."""

    def __init__(self, article: Article, figure_numbers: Mapping[str, int]) -> None:
        self.article, self.figure_numbers, self.markdown = article, figure_numbers, markdown.parser()

    def inline(self, tokens: Sequence[Token]) -> Markup:
        return self._render([Token("inline", "", 0, children=list(tokens))])

    def block(self, tokens: list[Token]) -> Markup:
        if tokens[0].tag == "h2":
            anchor = "-".join(re.findall(r"\w+", markdown.plain_text(tokens[1].children or []).lower()))
            while not anchor or anchor in self.article.sections or anchor.startswith("figure-"):
                anchor = f"section-{anchor}"
            self.article.sections[anchor] = self.inline(tokens[1].children or [])
            tokens = [tokens[0].copy(attrs={"id": anchor}), *tokens[1:]]
        return self._render(tokens)

    def _render(self, tokens: Sequence[Token]) -> Markup:
        return Markup(
            self.markdown.renderer.render(self._prepared(tokens), self.markdown.options, {}).strip()
        )

    def _prepared(self, tokens: Sequence[Token]) -> list[Token]:
        prepared, number = [], None
        for token in tokens:
            if token.type.startswith("html_"):
                text = markdown.without_comments(token.content)
                token = _html(f"<p>{text}</p>" if text and token.block else text)
            elif token.type == "math_block":
                token = _html(f'<div class="equation">{token.meta["mathml"]}</div>')
            elif token.type.startswith("math_"):
                token = _html(token.meta["mathml"])
            elif token.type == "image":
                file = token.meta["file"]
                self.article.images[
                    path := f"images/{short_hash(file.read_bytes())}{file.suffix.lower()}"
                ] = file
                token = token.copy(attrs=token.attrs | {"src": path})
            elif token.type == "link_open" and (number := self.figure_numbers.get(str(token.attrs["href"]))):
                token = token.copy(attrs={"href": f"#figure-{number}"})
            elif token.type == "link_close" and number:
                token = _html(f' <span class="reference">(figure&nbsp;{escape(number)})</span></a>')
            elif token.children:
                token = token.copy(children=self._prepared(token.children))
            prepared.append(token)
        return prepared


def _html(markup: str) -> Token:
    return Token("html_inline", "", 0, content=markup)


def _blocks(tokens: Sequence[Token]) -> list[list[Token]]:
    """The outermost blocks. A list is cut after each item with a link, so that a figure can stand there."""
    blocks: list[list[Token]] = [[]]
    items = 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        blocks[-1].append(token)
        if token.level == 0 and token.nesting <= 0:
            blocks.append([])
            items = 0
        elif token.type == "list_item_close" and token.level == 1:
            items += 1
            if following and following.type == "list_item_open" and any(_links(blocks[-1])):
                opening = blocks[-1][0]
                blocks[-1].append(Token(opening.type.replace("_open", "_close"), opening.tag, -1, block=True))
                start = {"start": int(opening.attrs.get("start", 1)) + items} if opening.tag == "ol" else {}
                blocks.append([opening.copy(attrs=start)])
                items = 0
    return blocks[:-1]


def _links(block: Sequence[Token]) -> Iterator[tuple[str, list[Token]]]:
    """The URL and the words of each link in a `block`."""
    for token in block:
        children = token.children or []
        for k, child in enumerate(children):
            if child.type == "link_open":
                end = next(j for j in range(k, len(children)) if children[j].type == "link_close")
                yield str(child.attrs["href"]), children[k + 1 : end]


def _lone_link(block: Sequence[Token]) -> str:
    """The URL of the link that is the whole of a paragraph; else empty."""
    if block[0].tag != "p" or len(links := list(_links(block))) != 1:
        return ""
    [(url, words)] = links
    all_words = markdown.plain_text(block[1].children or [])
    return url if all_words.strip(" .") == markdown.plain_text(words).strip(" .") else ""

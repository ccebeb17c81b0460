"""The Markdown of a lecture: CommonMark with tables, LaTeX between dollar signs, and no HTML of its own."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from slgat_core.errors import InputError

_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)


def parser() -> MarkdownIt:
    """A parser that takes "$5 or $6" for text, as pandoc does."""
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)


def with_lines(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Every one of `tokens` and of their children, with its line in the file."""
    line = 1
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        yield line, token
        for child in token.children or []:
            line += child.type in ("softbreak", "hardbreak")
            yield line, child


def plain_text(tokens: Sequence[Token]) -> str:
    """The words of some inline `tokens`."""
    return "".join(" " if token.type == "softbreak" else token.content for token in tokens)


def without_comments(markup: str) -> str:
    """What is left of a lecture's raw HTML, as text. A comment is for the lecturer alone."""
    return html.escape(_COMMENT.sub("", markup).strip())


def mathml(latex: str, is_block: bool) -> str:
    """An equation as MathML, which a browser sets by itself. Raises an InputError if `latex` is faulty."""
    try:
        math = convert_to_element(latex.strip(), display="block" if is_block else "inline")
    except Exception as error:  # its errors have no common class, and often no message
        raise InputError(f"The equation “{latex.strip()}” cannot be read ({type(error).__name__}).") from None
    for element in math.iter():
        if element.tag == "mi" and (element.text or "").startswith("\\"):
            raise InputError(f"The LaTeX command {element.text} is not known.")
        element.text = element.text and html.unescape(element.text)  # it writes symbols as entities
    for row in math.iter("mrow"):  # LaTeX puts a space after a function's name, as in "exp x"
        for name, argument in pairwise(row):
            if name.tag == "mi" and len(name.text or "") > 1 and argument.tag not in ("mo", "mrow"):
                name.set("style", "padding-right: 0.17em")
    del math.attrib["xmlns"]
    return tostring(math, encoding="unicode", short_empty_elements=False)

"""A view's states as files. They are scripts, since a page opened from a disk may load nothing else."""

import gzip
import hashlib
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly

from slgat_core.exports.site.states import State
from slgat_core.exports.templating import TEMPLATES
from slgat_core.views.view import Question, View

FOLDER = "figures"
START = b"slgatReceive("  # of every file in FOLDER


@dataclass(frozen=True)
class Panel:
    """One view of a figure."""

    caption: Markup  # of its first state
    opening: dict[str, Any]  # its first state, and the file of each state: what site.js needs at once
    files: dict[str, bytes]  # by their paths in the site


def pack(states: Sequence[State]) -> Panel:
    """The `states` of one view, with a file for each node, so that a reader loads only what they look at."""
    packed = [_state(state) for state in states]
    by_node: dict[str, dict[int, Any]] = {}
    for place, state in enumerate(states[1:], 1):
        node = next((control.value for control in state.controls if control.name == "node"), "")
        by_node.setdefault(node, {})[place] = packed[place]
    scripts, file_of = {}, [0] * len(states)
    for k, group in enumerate(by_node.values()):
        path, content = script(group)
        scripts[path] = content
        for place in group:
            file_of[place] = k
    opening = {"first": packed[0], "files": list(scripts), "fileOf": file_of}
    return Panel(packed[0]["wide"]["caption"], opening, scripts)


def script(value: object) -> tuple[str, bytes]:
    """The path and the content of a file that hands `value` to site.js. It is named after its content, so
    that a browser never mixes an old file with a new page."""
    text = to_json_plotly(value).encode()
    data = b64encode(gzip.compress(text, mtime=0))
    return f"{FOLDER}/{short_hash(text)}.js", START + b'"' + data + b'");\n'


def short_hash(content: bytes) -> str:
    """A name for a file with this `content`."""
    return hashlib.sha256(content).hexdigest()[:16]


def question(asked: Question) -> Markup:
    """A question with its answer, which the page's style hides until the reader has chosen."""
    return Markup(TEMPLATES.get_template("site/question.html").render(asked=asked, answer=asked.answer()))


def _state(state: State) -> dict[str, Any]:
    controls = [
        {
            "name": control.name,
            "label": control.label,
            "style": control.style,
            "value": control.value,
            "options": [
                [value, title, state.moves[control.name][value]] for value, title in control.titles.items()
            ],
        }
        for control in state.controls
    ]
    wide = _view(state.view, state.example)
    narrow = state.on_a_phone and _view(state.on_a_phone, state.example)
    return {
        "controls": controls,
        "picks": state.picks,
        "wide": wide,
        "narrow": None if narrow == wide else narrow,
        "question": question(state.question) if state.question else "",
    }


def _view(view: View, example: str) -> dict[str, Any]:
    caption = Markup(TEMPLATES.get_template("site/caption.html").render(view=view, example=example))
    if isinstance(view.figure, Figure):
        return {"caption": caption, "plot": to_json_plotly(view.figure.to_plotly_json())}
    return {"caption": caption, "drawing": view.figure.html if view.figure else ""}

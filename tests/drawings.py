"""Reading and clicking drawings under AppTest."""

import json

from bs4 import BeautifulSoup
from streamlit.components.v2.bidi_component.main import _make_trigger_id


def parsed(markup):
    """The markup without its style, so that `.get_text(" ")` gives what a person would read."""
    soup = BeautifulSoup(markup, "html.parser")
    for style in soup("style"):
        style.decompose()
    return soup


def _elements(app):
    return [element for element in app.get("bidi_component") if element.proto.component_name == "drawing"]


def drawings(app):
    return [parsed(json.loads(element.proto.json)["html"]) for element in _elements(app)]


def pick(app, choice):
    """Clicks the element whose `data-pick` is `choice`, such as "view=score", and runs the page."""
    for element, drawing in zip(_elements(app), drawings(app), strict=True):
        if drawing.find(attrs={"data-pick": choice}):
            states = app._tree.get_widget_states()
            click = json.dumps([{"event": "pick", "value": choice}])
            states.widgets.add(id=_make_trigger_id(element.proto.id, "events"), json_trigger_value=click)
            app._run(states)
            assert not app.exception, app.exception[0].message
            return app
    raise AssertionError(f"No drawing offers {choice}.")

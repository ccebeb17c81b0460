"""Finds a page's controls under AppTest."""

import re


def control(widgets, key):
    """The one among `widgets` (such as `app.slider`) with this key, whichever copy of it is on the page."""
    [found] = [
        widget for widget in widgets if re.fullmatch(rf"{re.escape(key)}( copy \d+)?", widget.key or "")
    ]
    return found

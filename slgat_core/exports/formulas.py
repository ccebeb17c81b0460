"""A spreadsheet runs text in a CSV file that starts like a formula."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@]")
_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def defused(text: str) -> str:
    """With an apostrophe in front, if need be. A number such as -1 stays a number.
    Such text that has apostrophes in front already gets one more, so two texts never become the same."""
    bare = text.lstrip("'")
    return f"'{text}" if _FORMULA.match(bare) and not _NUMBER.fullmatch(bare) else text

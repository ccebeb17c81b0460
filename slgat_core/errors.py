"""The errors that are shown to people as they are, without a traceback."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pydantic import ValidationError

# What a value must be, by the first words of pydantic's name for the mistake.
_MUST_BE = {
    "greater_than_equal": "at least {ge:,}",
    "greater_than": "more than {gt:,}",
    "less_than_equal": "at most {le:,}",
    "less_than": "less than {lt:,}",
    "literal": "{expected}",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
}


class LabError(Exception):
    """Something went wrong, and the message says what and what to do about it."""


class DivergedError(LabError):
    """The loss of a run is no longer a finite number."""


class InputError(LabError, ValueError):
    """A file, a setting or a link cannot be used."""

    @classmethod
    def of(
        cls, error: "ValidationError", words: Callable[[str], str] = lambda name: name.replace("_", " ")
    ) -> Self:
        """The first mistake in `error`, as a sentence. `words` gives what the pages call a field."""
        mistake = error.errors()[0]
        if mistake["type"] == "value_error":  # already a sentence of ours
            return cls(mistake["msg"].removeprefix("Value error, "))
        field = str(mistake["loc"][-1])
        if mistake["type"] == "extra_forbidden":
            return cls(f"{field}: There is no such setting.")
        name = words(field)
        name = name[0].upper() + name[1:] if name[:1].isascii() and name else name  # τ is not Τ
        rule = next((rule for kind, rule in _MUST_BE.items() if mistake["type"].startswith(kind)), None)
        if rule is None:
            return cls(f"{name}: {mistake['msg']}.")
        must_be = rule.format(**mistake.get("ctx", {})).removesuffix(".0").replace("'", "")
        return cls(f"{name} must be {must_be}, not {str(mistake['input'])[:40] or 'empty'}.")


class MissingCodeError(LabError):
    """A user's model or score is needed, and this process does not have it as it was."""


class DamagedFileError(LabError):
    """A file of the store cannot be read."""

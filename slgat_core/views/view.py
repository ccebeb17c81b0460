"""What every view gives. A page, `run.figure`, the report and the published site all show this object."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from plotly.graph_objects import Figure

from slgat_core.figures.drawing import SCRIPT, STYLE, Drawing

__all__ = ["SCRIPT", "STYLE", "Answer", "At", "Drawing", "Question", "View"]  # a page imports no figures

At = int | str | None  # an iteration, "pre-trained", "best" or "last"; None is the best


@dataclass(frozen=True)
class View:
    """The sentences are plain text and may hold a user's words, so whoever shows them escapes them."""

    figure: Figure | Drawing | None  # None where the finding says why there is nothing to draw
    finding: str = ""  # what to see in the figure, computed from these runs
    notes: Sequence[str] = ()  # how to read the figure, and what it leaves out
    warnings: Sequence[str] = ()  # what would mislead a reader who did not know it

    def _ipython_display_(self) -> None:
        """Shows the figure and its sentences in Jupyter."""
        from IPython.display import display, display_html

        if self.figure is not None:
            display(self.figure)
        strong = [f"<p><b>{escape(line)}</b></p>" for line in (*self.warnings, self.finding) if line]
        display_html("".join([*strong, *(f"<p>{escape(note)}</p>" for note in self.notes)]), raw=True)


class Answer(NamedTuple):
    right: int  # a position in the question's options
    why: str  # plain text, with this run's numbers


@dataclass(frozen=True)
class Question:
    """A question that a student answers before the answer is shown."""

    prompt: str
    options: Sequence[str]
    answer: Callable[[], Answer]  # called only when the student has chosen, since it may be slow

"""What every view gives. A page, `run.figure`, the report and the published site all show this object."""

from collections.abc import Sequence
from dataclasses import dataclass

from plotly.graph_objects import Figure

from slgat_core.figures.drawing import Drawing


@dataclass(frozen=True)
class View:
    """The sentences are plain text and may hold a user's words, so whoever shows them escapes them."""

    figure: Figure | Drawing | None  # None where the finding says why there is nothing to draw
    finding: str = ""  # what to see in the figure, computed from these runs
    notes: Sequence[str] = ()  # how to read the figure, and what it leaves out
    warnings: Sequence[str] = ()  # what would mislead a reader who did not know it

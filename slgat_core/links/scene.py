"""What a tab of a page is made of, and what it is shown for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views.view import Question, View


@dataclass(frozen=True)
class Tab:
    """One tab of a page, which a link names with `view=`."""

    title: str
    views: Mapping[str, Callable[["Scene"], View]]  # from top to bottom, by their names in the registry
    question: Callable[["Scene"], Question | None] = lambda scene: None
    question_follows_node: bool = False  # if not, it is about the whole run
    side_by_side: Callable[["Scene"], Sequence[Run]] = lambda scene: [scene.run]
    trains: Callable[[RunSpec], Sequence[RunSpec]] = lambda spec: [spec]  # with checkpoints
    compares: Callable[[RunSpec], Sequence[RunSpec]] = lambda spec: []  # for their scores alone


@dataclass(frozen=True)
class Scene:
    """A tab, with the run, node and iteration that a link has led to."""

    tab: Tab
    store: Store
    run: Run
    beside: Callable[[], Sequence[Run]]  # `run` and the others on its data and seed; only some tabs look
    node: int
    at: str | None = None
    panels: str | None = None
    asked: Mapping[str, str] = field(default_factory=dict)  # the rest of the link
    narrow: bool = False

    @property
    def runs(self) -> list[Run]:
        """The runs that stand side by side. The chosen one is last, since a view's sentence is about that."""
        return sorted(self.tab.side_by_side(self) or [self.run], key=lambda shown: shown == self.run)

    def view(self, kind: str) -> View:
        """The tab's view with the name `kind`."""
        return self.tab.views[kind](self)

    def question(self) -> Question | None:
        """What the tab asks, if anything."""
        return self.tab.question(self)


@dataclass(frozen=True)
class Control:
    """A choice that a link holds under `name`. With fewer than two `titles` there is nothing to choose."""

    name: str
    label: str
    titles: Mapping[str, str]  # what a person reads, by what the link says
    value: Any  # a key of `titles`
    style: Literal["list", "slider", "in the drawing"] = "list"

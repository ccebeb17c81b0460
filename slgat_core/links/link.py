"""A whole link to the app, as a lecture gives it: what it shows, and what must be trained for that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from slgat_core.errors import InputError
from slgat_core.experiments.design import parse_variant, plan
from slgat_core.experiments.experiment import Experiment
from slgat_core.experiments.lessons import FIRST_LESSON, usual_models
from slgat_core.links import comparison, tabs
from slgat_core.links.scene import Tab
from slgat_core.links.state import UrlState, is_own_name, read
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views.step_through import SAME_STAGE
from slgat_core.walkthrough.plans import plan_of

COMPARE = "compare"
PAGES = (*tabs.PAGES, COMPARE)


def leads_to_the_app(url: str) -> bool:
    """Whether `url` is on this machine, starts with a slash, or names a page and a graph elsewhere."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1") or (not parts.netloc and url.startswith("/")):
        return True
    return bool(parts.netloc) and _page_of(parts.path) in PAGES and "graph" in dict(parse_qsl(parts.query))


@dataclass(frozen=True)
class Link:
    url: str
    page: str  # one of PAGES; the Start page is ""
    state: UrlState
    asked: Mapping[str, str]  # what it says to that page alone
    kinds: tuple[str, ...]  # the views that it shows: its tab's, or the one that it names after a #
    experiment: Experiment | None = None  # of a link to Compare

    @classmethod
    def parse(cls, url: str, store: Store, run_id: str | None = None) -> "Link":
        """Reads `url` as the app on `store` would. If it names no graph, it is about the run `run_id`.

        Raises an InputError where the app would warn, or would open another tab than the one that is named.
        """
        parts = urlsplit(url)
        page, query = _page_of(parts.path), dict(parse_qsl(parts.query, keep_blank_values=True))
        if page not in PAGES:
            raise InputError(f"No page with figures is called {page!r}. There are {_listed(PAGES)}.")
        asked = {name: value for name, value in query.items() if not is_own_name(name)}
        own = {name: value for name, value in query.items() if name not in asked}
        about_the_run = run_id is not None and "graph" not in own
        state = read({"run": run_id or "", **own} if about_the_run else own, store)
        if page == "" and not about_the_run:  # that page always shows the first lesson
            state = UrlState(FIRST_LESSON[0])

        view = asked.get("view", "")
        names = list(comparison.TABS if page == COMPARE else tabs.PAGES[page])
        if page == "step-through":
            names += [block.name for block in plan_of(state.spec).blocks] + list(SAME_STAGE)
        if view and view not in names:
            raise InputError(f"This page has no view {view!r}. It has {_listed(names)}.")
        if page == COMPARE:
            fields = {name: value for name in comparison.NAMES if (value := asked.get(name))}
            experiment = comparison.Choices.of(state.spec, fields, store).experiment(view or names[0])
            return cls(url, page, state, {**asked, "view": view or names[0]}, ("comparison",), experiment)

        if not (kinds := tuple(tabs.tab_named(page, view).views)):
            raise InputError(f"The view {view!r} has no figure.")
        if parts.fragment and parts.fragment not in kinds:
            raise InputError(f"After the #, name one of this view's figures: {_listed(kinds)}.")
        return cls(url, page, state, asked, (parts.fragment,) if parts.fragment else kinds)

    @property
    def tab(self) -> Tab:
        """The tab that it opens, on any page but Compare."""
        return tabs.tab_named(self.page, self.asked.get("view"))

    @property
    def trains(self) -> list[RunSpec]:
        """The runs that it shows, and those that the finder compares them with."""
        if self.experiment:
            return []
        spec = self.state.spec
        named = f"{self.state.panels or ''},{self.asked.get('rungs', '')}".split(",")
        variants = [parse_variant(name) for name in named if name]
        return [
            *self.tab.trains(spec),
            *(spec.changed(model=model).changed(**settings) for model, settings in variants),
            *(usual_models(spec) if self.state.find else []),
        ]

    @property
    def compares(self) -> list[RunSpec]:
        """The runs of which it needs the scores alone."""
        return plan(self.experiment.arms) if self.experiment else list(self.tab.compares(self.state.spec))


def _page_of(path: str) -> str:
    """The last part of the path, so that a server's prefix does not count."""
    return path.rpartition("/")[2]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(filter(None, dict.fromkeys(names)))

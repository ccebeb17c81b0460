"""Every state that one view of a link can reach on the site, each computed as the app would compute it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import unescape

from slgat_core.errors import InputError
from slgat_core.experiments.results import collect
from slgat_core.exports.site import offers
from slgat_core.figures.drawing import Drawing
from slgat_core.links import comparison, controls
from slgat_core.links.link import Link
from slgat_core.links.scene import Control, Scene
from slgat_core.links.state import UrlState
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store
from slgat_core.views import compare, focus, registry
from slgat_core.views.view import Question, View

Values = Mapping[str, str]  # of the controls, by their names


@dataclass
class State:
    """One combination of the controls' values. States name each other by their places in one list."""

    controls: Sequence[Control]
    view: View
    on_a_phone: View | None = None  # if that differs
    example: str = ""  # why the finder chose this node
    question: Question | None = None
    moves: dict[str, dict[str, int]] = field(default_factory=dict)  # where each value of each control leads
    picks: dict[str, int] = field(default_factory=dict)  # where each `data-pick` of a drawing leads


def opening_scene(link: Link, store: Store, beside: Callable[[Run], Sequence[Run]]) -> Scene:
    """What `link` opens in the app on `store`, where `beside` gives a run and those that stand beside it."""
    state = link.state
    run = store.get(state.run) if state.run else store.find(state.spec)
    assert run is not None
    runs = beside(run)
    found = focus.focus(run, runs, state.node, state.at, state.find if run.checkpoints else None)
    if found.warning:
        raise InputError(found.warning)
    return Scene(link.tab, store, run, lambda: runs, found.node, found.at, state.panels, link.asked)


def of_comparison(link: Link, store: Store) -> tuple[State, Question | None]:
    """The one state of a `link` to Compare, whose runs `store` has, and its question."""
    assert link.experiment is not None
    results = collect(store, link.experiment.arms)
    wide, narrow = (compare.experiment_view(link.experiment, results, None, phone) for phone in (False, True))
    return State([], wide, narrow), comparison.question(link.asked["view"], results)


class Explorer:
    """Starts from the `scene` that a link opens, and follows every control and click of the view `kind`.
    `state` is the link's own. Raises an InputError if the view cannot show the run."""

    def __init__(self, scene: Scene, kind: str, state: UrlState) -> None:
        entry = registry.entries().get(kind)
        if entry and (why := entry.why_not(scene.run)):
            raise InputError(f"{scene.run.title} has no {kind} figure. {why}")
        self.opening, self.kind = scene, kind
        self.offered = offers.OFFERED.get(kind, []) if scene.run.checkpoints else []
        self.iterations = offers.iteration_titles(scene) if "at" in self.offered else {}
        nodes = offers.instructive_nodes(scene, state.find) if "node" in self.offered else {}
        self.node_titles = offers.node_titles(scene, nodes)
        self.nodes = {
            node_id: focus.focus(scene.run, scene.beside(), node_id, state.at, its_kind)
            for node_id, its_kind in zip(self.node_titles, nodes.values(), strict=True)
        }
        self._found: list[tuple[Scene, list[Control]]] = []
        self._places: dict[frozenset[tuple[str, str]], int] = {}
        self._has_phone_view = entry is None or "narrow" in entry.options

    def states(self) -> list[State]:
        """All of them. The first is the link's own."""
        self._place({})
        states: list[State] = []
        while len(states) < len(self._found):  # making a state finds others
            states.append(self._state(*self._found[len(states)], is_first=not states))
        return states

    def _place(self, asked: Values) -> int:
        """The place of the state that the values `asked` lead to. One that does not fit is replaced."""
        if (key := frozenset(asked.items())) not in self._places:
            scene = self._scene(asked)
            offered = [control for name in self.offered if (control := self._control(name, scene))]
            resolved = frozenset((control.name, control.value) for control in offered)
            if resolved not in self._places:
                self._places[resolved] = len(self._found)
                self._found.append((scene, offered))
            self._places[key] = self._places[resolved]
        return self._places[key]

    def _scene(self, asked: Values) -> Scene:
        scene = replace(self.opening, asked={**self.opening.asked, **asked})
        if (found := self.nodes.get(asked.get("node", ""))) and found.node != scene.node:
            scene = replace(scene, node=found.node, at=found.at)
        return replace(scene, at=asked.get("at", scene.at))

    def _control(self, name: str, scene: Scene) -> Control | None:
        if name == "node":
            return Control(name, "Node", self.node_titles, scene.run.dataset.graph.node_id(scene.node))
        if name == "at":
            return Control(name, "Iteration", self.iterations, scene.at or "best", "slider")
        try:
            control = offers.CONTROLS[name](scene)
        except InputError:  # such as an edge to cut, at a node that has none; the view says so
            return None
        return offers.shortened(control, self.opening.asked.get(control.name)) if control.titles else None

    def _state(self, scene: Scene, offered: list[Control], is_first: bool) -> State:
        try:
            view = scene.view(self.kind)
        except InputError as error:
            if is_first:
                raise
            view = View(None, str(error))
        state = State(offered, view)
        if self._has_phone_view and view.figure is not None:
            state.on_a_phone = replace(scene, narrow=True).view(self.kind)
        if found := self.nodes.get(scene.run.dataset.graph.node_id(scene.node)):
            state.example = found.note
        if scene.tab.question_follows_node:
            state.question = scene.question()

        values = {control.name: control.value for control in offered}
        for control in offered:
            kept = {name: value for name, value in values.items() if name != "to"}  # it may not fit any more
            leads = {value: kept | {control.name: value} for value in control.titles} | {
                control.value: values
            }
            state.moves[control.name] = {value: self._place(asked) for value, asked in leads.items()}
        titles = {control.name: control.titles for control in offered}
        for pick in _picks(view):
            name, _, value = pick.partition("=")
            changes = controls.picked(scene.run.dataset.graph, name, value)
            if changes and all(new in titles.get(name, ()) for name, new in changes.items()):
                state.picks[pick] = self._place(values | changes)
        return state


def _picks(view: View) -> list[str]:
    markup = view.figure.html if isinstance(view.figure, Drawing) else ""
    return [unescape(pick) for pick in re.findall(r'data-pick="([^"]*)"', markup)]

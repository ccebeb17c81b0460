"""The sidebar that the teaching pages share: which run, which iteration, which node."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st

from slgat_core.data.graph import Graph
from slgat_core.experiments.lessons import usual_models
from slgat_core.links import tabs
from slgat_core.links.scene import Scene
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec, offered_networks
from slgat_core.runs.titles import run_titles
from slgat_core.views import focus
from slgat_ui import linked, url_state, visitor, waiting
from slgat_ui.text import listed, plain
from slgat_ui.widgets import button, control, is_narrow

PLAY_SECONDS = 0.6
WHY_PAGE, WHY_QUERY = "pages/step_through.py", {"view": "why"}


@dataclass(frozen=True)
class Selection:
    """What a teaching page shows."""

    run: Run  # it has at least one checkpoint
    at: str | None  # an iteration or a moment; None is each run's best
    node: int

    @property
    def graph(self) -> Graph:
        return self.run.dataset.graph

    @property
    def checkpoint(self) -> int:
        return self.run.checkpoint_at(self.at)

    @cached_property
    def beside(self) -> list[Run]:
        """This run, and the others on its data and seed that have something to show."""
        return _beside(self.run)

    def scene(self, page: str) -> Scene:
        """The open tab of `page`, with its controls as the URL has them."""
        asked, panels = st.query_params.to_dict(), url_state.current().panels
        tab, store = tabs.tab_named(page, asked.get("view")), visitor.store()
        return Scene(
            tab, store, self.run, lambda: self.beside, self.node, self.at, panels, asked, is_narrow()
        )

    def go_to(self, nodes: list[Any]) -> None:
        """Shows the first of `nodes`, at the same iteration. For a chart's `on_pick`."""
        _show_node(self.graph.node_id(int(nodes[0])), self.at)

    def explain(self, node: int) -> None:
        """For an action: opens the explanation of `node`, at the same iteration."""
        self.go_to([node])
        st.switch_page(WHY_PAGE, query_params=WHY_QUERY)


def open_selection() -> Selection:
    """Draws the sidebar. If there is no run to show yet, says why, and the page ends here."""
    state, run = url_state.current(), pick_run(offer_again=False)
    if run is None or not run.checkpoints or not (run.recorded or visitor.store().status(run).busy):
        _offer_to_train(state.spec, run)
        st.stop()
    st.session_state[waiting.HELD] = False
    with st.sidebar:
        credit([run])
        scrubber, node_field = st.container(), st.container()
        _pick_kind(state)  # drawn first, so that it can be emptied while the page waits for what it finds
    found = focus.focus(run, _beside(run) if state.find else [], state.node, state.at, state.find)
    selection = Selection(run, found.at, found.node)
    st.session_state["in focus"] = run.spec.graph, selection.graph.node_id(found.node), found.at
    with scrubber:
        _scrubber(selection)
    with node_field:
        _pick_node(selection, found.warning)
    with st.sidebar:
        _explain_example(selection, found)
    return selection


def pick_run(offer_again: bool = True) -> Run | None:
    """Draws the sidebar's list of runs, and returns the chosen one if it has been asked for.
    With `offer_again`, the sidebar says so if it was cancelled."""
    store, state = visitor.store(), url_state.current()
    run = store.get(state.run) if state.run else store.find(state.spec)
    if run:
        store.adopt(run.id)
    titles = run_titles(store.runs(sweeps=False))

    def choose(run_id: str | None) -> None:
        if chosen := store.get(run_id or ""):  # it may have been cancelled since the list was drawn
            url_state.open_run(chosen, _in_focus(chosen.spec)[0])

    with st.sidebar:
        control(
            st.selectbox,
            "Run",
            run.id if run and run.id in titles else None,
            choose,
            options=list(titles),
            format_func=titles.__getitem__,
            placeholder="Not trained yet",
        )
        if offer_again and run is None and store.was_cancelled(state.spec):
            _say_cancelled(state.spec)
    return run


def graph_titles() -> dict[str, str]:
    return visitor.store().graphs.titles()


def graph_title(name: str) -> str:
    """The title of the graph `name`; empty if this visitor has no such graph."""
    return graph_titles().get(name, "")


def side_by_side(selection: Selection) -> None:
    """Offers a choice of the runs that stand beside that of `selection`.

    Also offers to train the usual models that are missing.
    """
    spec = selection.run.spec
    titles = {focus.panel_name(run): run.title for run in selection.beside}
    chosen = focus.panels(selection.run, selection.beside, url_state.current().panels, tabs.MOST_PANELS)
    asked = {run.spec.model for run in visitor.store().beside(spec)}
    with st.popover("Models"):
        control(
            st.multiselect,
            "Side by side",
            [focus.panel_name(run) for run in chosen],
            lambda names: url_state.move(panels=",".join(names)),
            options=list(titles),
            format_func=titles.__getitem__,
            max_selections=tabs.MOST_PANELS,
        )
        st.caption("Runs on the same data and seed. Train ablations on the Train page.")
        for model, entry in offered_networks().items():
            if entry.origin == "project" and model not in asked:
                label = f"Add {entry.title}, this project’s own model"
                button(label, visitor.submit, [spec.changed(model=model)])
    if missing := [other for other in _usual_networks(spec) if other.model not in asked]:
        button(f"Train {listed([other.title for other in missing])} too", visitor.submit, missing)


def credit(runs: Sequence[Run]) -> None:
    """Says which of `runs` are this project's models, and not the paper's."""
    for title in dict.fromkeys(run.spec.entry.title for run in runs if run.spec.entry.origin == "project"):
        st.caption(f"{title} is this project’s own model. It is not in the paper.")


def _beside(run: Run) -> list[Run]:
    runs = [other for other in visitor.store().beside(run.spec) if other.checkpoints]
    return runs if run in runs else [*runs, run]


def _usual_networks(spec: RunSpec) -> list[RunSpec]:
    return [other for other in usual_models(spec) if other.entry.is_network]


def _in_focus(spec: RunSpec) -> tuple[str | None, str | None]:
    """The node and the iteration that were last shown on the graph of `spec`. The URL may not name them."""
    graph, node, at = st.session_state.get("in focus", (None, None, None))
    return (node, at) if graph == spec.graph else (None, None)


def _show_node(node_id: str | None, at: str | None) -> None:
    """A finder chooses the iteration too. That one is kept when the finder is left."""
    state = url_state.current()
    url_state.move(node=node_id, at=state.at or (at if state.find else None), find=None)


def _describe(spec: RunSpec) -> str:
    graph_title = visitor.store().graphs.titles().get(spec.graph, "a deleted graph")
    return f"{spec.title} on {' · '.join([graph_title, *spec.data_words])}"


def _say_cancelled(spec: RunSpec) -> None:
    st.info(plain(f"You cancelled {_describe(spec)}, so what it had learned was discarded."))
    button("Train it again", visitor.submit, [spec], type="primary")


def _offer_to_train(spec: RunSpec, run: Run | None) -> None:
    store, what = visitor.store(), _describe(spec)
    status = store.status(run)
    if not spec.entry.is_network:
        st.info(plain(f"{spec.title} has no attention and no pseudo-labels to show."))
        button("Look at SLGAT on the same data", lambda: url_state.change_spec(model="slgat"), type="primary")
    elif not spec.has_code and not status.busy:
        st.info(plain(f"{what} cannot be trained here without its code. See slgat app --plugins."))
    elif status.failed:
        st.error(plain(f"{what} failed. {status.error}"))
        button("Train it again", visitor.submit, [spec], type="primary")
    elif run and run in store.runs(sweeps=False) and status.busy:
        st.info(plain(f"{what} is about to start."), icon=":material/hourglass_top:")
        waiting.rerun_when(lambda: (again := store.get(run.id)) is None or again.checkpoints)
    elif run is None and store.was_cancelled(spec):
        _say_cancelled(spec)
    elif waiting.graph_is_ready(spec.graph):
        if run and run.summary:
            why = "was part of a comparison, which keeps no checkpoints. "
            why += "Training it again gives the same numbers."
        else:
            why = "has not been trained on this machine."
        st.info(plain(f"{what} {why}"))
        button("Train it", visitor.submit, _usual_networks(spec), type="primary")
        st.caption("The models that it is shown beside are trained with it.")


def _scrubber(selection: Selection) -> None:
    run, stops, checkpoint = selection.run, selection.run.checkpoints, selection.checkpoint
    if len(stops) < 2:
        return
    playing = st.session_state["playing"] = st.session_state.get("playing", False) and checkpoint < stops[-1]
    control(
        st.select_slider,
        "Iteration",
        checkpoint,
        lambda iteration: url_state.move(at=str(iteration)),
        options=stops,
        disabled=playing,  # the next step would take it out of the person's hand
    )

    def play_or_pause() -> None:
        st.session_state["playing"] = not playing
        if not playing and (url_state.current().at is None or checkpoint == stops[-1]):
            url_state.move(at="0")

    def back_to_best() -> None:
        st.session_state["playing"] = False
        is_default = not url_state.current().find and focus.opening(run.spec, run.dataset)[1] is None
        url_state.move(at=None if is_default else "best")

    def advance() -> bool:
        if st.session_state[waiting.HELD]:  # this iteration has not been shown yet
            return False
        url_state.move(at=str(stops[stops.index(checkpoint) + 1]))
        return True

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        icon = ":material/pause:" if playing else ":material/play_arrow:"
        button("Pause" if playing else "Play", play_or_pause, icon=icon, key="play")
        if selection.at not in (None, "best"):
            button("Best", back_to_best, help="Show each run at its best validation iteration.", key="best")
    st.caption(f"Iteration {checkpoint}: {run.moment(checkpoint)}.")
    if playing:
        waiting.rerun_when(advance, PLAY_SECONDS)


def _pick_node(selection: Selection, warning: str) -> None:
    if warning:
        st.warning(plain(warning))
    control(
        st.text_input,
        "Node (id or name)",
        selection.graph.node_id(selection.node),
        lambda words: _show_node(focus.node_id_for(selection.graph, words), selection.at),
        key="node search",
    )


def _pick_kind(state: url_state.UrlState) -> None:
    def look_for(kind: str | None) -> None:
        if kind:
            st.session_state["playing"] = False
            url_state.move(find=kind, node=None, at=None)
        else:
            _show_node(*_in_focus(state.spec))

    control(
        st.selectbox,
        "Find an instructive node",
        state.find,
        look_for,
        options=list(focus.NODE_KINDS),
        format_func=focus.NODE_KINDS.__getitem__,
        index=None,
        placeholder="Choose a kind",
    )


def _explain_example(selection: Selection, found: focus.Focus) -> None:
    if found.note:
        st.caption(plain(found.note))
    if found.examples:
        rank = found.examples.index(found.node)
        following = selection.graph.node_id(found.examples[(rank + 1) % len(found.examples)])
        label = f"Next ({rank + 1} of {len(found.examples)})"
        with st.container(horizontal=True):
            button(label, lambda: url_state.move(node=following), key="next node")
            if linked.get("view") != WHY_QUERY["view"]:
                button("Why?", selection.explain, found.node, key="why this example")

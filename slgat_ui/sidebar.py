"""The sidebar that the teaching pages share: which run, which iteration, which node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import streamlit as st

from slgat_core.analysis import finder
from slgat_core.analysis.nodes import node_with_id, search
from slgat_core.data import catalogue
from slgat_core.data.graph import Graph
from slgat_core.experiments.lessons import usual_models
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_ui import url_state, visitor, waiting
from slgat_ui.text import listed, plain
from slgat_ui.widgets import button, control

PLAY_SECONDS = 0.6


@dataclass(frozen=True)
class Selection:
    """What a teaching page shows."""

    run: Run  # it has at least one checkpoint
    at: str | None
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
        runs = [run for run in visitor.store().beside(self.run.spec) if run.checkpoints]
        return runs if self.run in runs else [*runs, self.run]

    def go_to(self, nodes: list[Any]) -> None:
        """For a chart's `on_pick`."""
        url_state.move(node=self.graph.node_id(int(nodes[0])), find=None)


def open_selection() -> Selection:
    """Draws the sidebar. If there is no run to show yet, says why, and the page ends here."""
    here, run = url_state.current(), pick_run()
    if run is None or not run.checkpoints or not (run.recorded or visitor.store().is_training(run)):
        _offer_to_train(here.spec, run)
        st.stop()
    selection = Selection(run, here.at, 0)
    st.session_state[waiting.HELD] = False
    with st.sidebar:
        credit([run])
        _scrubber(selection)
        return replace(selection, node=_pick_node(selection, here))


def pick_run() -> Run | None:
    """The sidebar's list of runs. Gives the chosen one, if it has been asked for."""
    store, here = visitor.store(), url_state.current()
    run = store.get(here.run) if here.run else store.find(here.spec)
    if run:
        store.adopt(run.id)
    runs = {mine.id: mine for mine in store.runs(sweeps=False)}
    titles = distinct({run_id: describe(mine) for run_id, mine in runs.items()})

    def choose(run_id: str) -> None:
        url_state.open_run(runs[run_id], _node_shown(runs[run_id]))

    with st.sidebar:
        control(
            st.selectbox,
            "Run",
            run.id if run and run.id in runs else None,
            lambda run_id: choose(run_id) if run_id else None,
            options=list(runs),
            format_func=titles.__getitem__,
            placeholder="Not trained yet",
        )
    return run


def describe(run: Run) -> str:
    spec = run.spec
    return run.name or " · ".join([spec.title, graph_title(spec.graph), *spec.data_words])


def graph_titles() -> dict[str, str]:
    """Every graph that this visitor can choose."""
    return distinct({name: graph_title(name) for name in [*catalogue.GRAPHS, *visitor.store().uploads()]})


def graph_title(name: str) -> str:
    return (
        catalogue.GRAPHS[name].title if name in catalogue.GRAPHS else visitor.store().uploads().get(name, "")
    )


def side_by_side(selection: Selection, most: int = 4) -> list[Run]:
    """A choice among the runs beside this one, with an offer to train the usual ones that are missing."""
    runs = {run.id: run for run in selection.beside}
    usual = [run.id for run in finder.one_of_each_model(selection.run, selection.beside).values()][:most]
    titles = distinct({run_id: run.title for run_id, run in runs.items()})
    asked = {run.spec.model for run in visitor.store().beside(selection.run.spec)}
    with st.popover("Models"):
        chosen = st.multiselect(
            "Side by side",
            list(runs),
            [run_id for run_id in runs if run_id in usual],
            format_func=titles.__getitem__,
            max_selections=most,
            key=f"side by side {selection.run.id} {list(runs)}",
        )
        st.caption("Runs on the same data and seed. Train ablations on the Train page.")
        if "slgat-plus" not in asked:
            ours = [selection.run.spec.changed(model="slgat-plus")]
            button("Add SLGAT+, this project’s own model", visitor.submit, ours)
    if missing := [
        spec
        for spec in usual_models(selection.run.spec)
        if spec.model in NETWORKS and spec.model not in asked
    ]:
        button(f"Train {listed([spec.title for spec in missing])} too", visitor.submit, missing)
    return [run for run in selection.beside if run.id in chosen] or [selection.run]


def credit(runs: Sequence[Run]) -> None:
    if any(run.spec.model == "slgat-plus" for run in runs):
        st.caption("SLGAT+ is this project’s own model. It is not in the paper.")


def distinct(titles: dict[str, str]) -> dict[str, str]:
    """A list tells its options apart by their text."""
    texts = list(titles.values())
    return {
        key: title if texts.count(title) == 1 else f"{title} ({key[:4]})" for key, title in titles.items()
    }


def _node_shown(run: Run) -> str | None:
    return st.session_state.get("node shown", {}).get(run.spec.graph)


def _offer_to_train(spec: RunSpec, run: Run | None) -> None:
    store = visitor.store()
    job = store.job_of(run) if run else None
    what = f"{spec.title} on {' · '.join([graph_title(spec.graph), *spec.data_words])}"
    if spec.model not in NETWORKS:
        st.info(plain(f"{spec.title} has no attention and no pseudo-labels to show."))
        button("Look at SLGAT on the same data", lambda: url_state.change_spec(model="slgat"), type="primary")
    elif run and job and job.state == "failed":
        st.error(plain(f"{what} failed. {job.error}"))
        button("Train it again", visitor.submit, [spec], type="primary")
    elif run and job and job.payload["record"]:
        st.info(plain(f"{what} is about to start."), icon=":material/hourglass_top:")
        waiting.rerun_when(lambda: (again := store.get(run.id)) is None or again.checkpoints)
    elif waiting.graph_is_ready(spec.graph):
        if run and run.summary:
            st.info(
                plain(
                    f"{what} was part of a comparison, which keeps no checkpoints. "
                    "Training it again gives the same numbers."
                )
            )
        else:
            st.info(plain(f"{what} has not been trained on this machine."))
        button(
            "Train it",
            visitor.submit,
            [other for other in usual_models(spec) if other.model in NETWORKS],
            type="primary",
        )
        st.caption("The models that it is shown beside are trained with it.")


def _scrubber(selection: Selection) -> None:
    run, stops, checkpoint = selection.run, selection.run.checkpoints, selection.checkpoint
    if len(stops) < 2:
        return
    control(
        st.select_slider,
        "Iteration",
        checkpoint,
        lambda iteration: url_state.move(at=str(iteration)),
        options=stops,
        key=f"iteration {run.id}",
    )
    playing = st.session_state["playing"] = st.session_state.get("playing", False) and checkpoint < stops[-1]

    def play_or_pause() -> None:
        st.session_state["playing"] = not playing
        if not playing and (selection.at is None or checkpoint == stops[-1]):
            url_state.move(at="0")

    def back_to_best() -> None:
        st.session_state["playing"] = False
        url_state.move(at=None)

    def advance() -> bool:
        if st.session_state[waiting.HELD]:  # this iteration has not been shown yet
            return False
        url_state.move(at=str(stops[stops.index(checkpoint) + 1]))
        return True

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        icon = ":material/pause:" if playing else ":material/play_arrow:"
        button("Pause" if playing else "Play", play_or_pause, icon=icon, key="play")
        if selection.at is not None:
            button("Best", back_to_best, help="Show each run at its best validation iteration.", key="best")
    st.caption(f"Iteration {checkpoint}: {run.moment(checkpoint)}.")
    if playing:
        waiting.rerun_when(advance, PLAY_SECONDS)


def _pick_node(selection: Selection, here: url_state.UrlState) -> int:
    graph, above = selection.graph, st.container()

    def look_for(category: str | None) -> None:
        url_state.move(find=category, node=None if category else _node_shown(selection.run))

    control(  # drawn first, so that it can be emptied while the page waits for what it finds
        st.selectbox,
        "Find an instructive node",
        here.find,
        look_for,
        options=list(finder.CATEGORIES),
        format_func=lambda category: finder.CATEGORIES[category].title,
        index=None,
        placeholder="Choose a kind",
    )
    compute = partial(waiting.computed, graph)
    found = finder.find(here.find, selection.run, selection.beside, compute) if here.find else None
    node = node_with_id(graph, here.node) if here.node is not None else None
    if node is None:
        node = found.nodes[0] if found and found.nodes else finder.first_node(selection.run.dataset)
        if here.node is not None:
            above.warning(plain(f"This graph has no node {here.node}."))
    st.session_state["node shown"] = {selection.run.spec.graph: graph.node_id(node)}

    with above:
        control(
            st.text_input,
            "Node (id or name)",
            graph.node_id(node),
            lambda words: selection.go_to([search(graph, words)]),
            key="node search",
        )
    if found and not found.nodes:
        st.caption(plain(found.why_none))
    elif found and node in found.nodes:
        rank = found.nodes.index(node)
        st.caption(plain(found.reason(node)))
        following = graph.node_id(found.nodes[(rank + 1) % len(found.nodes)])
        button(
            f"Next ({rank + 1} of {len(found.nodes)})",
            lambda: url_state.move(node=following),
            key="next node",
        )
    return node

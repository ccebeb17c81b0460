from collections.abc import Callable
from typing import Any, get_args

import numpy as np
import streamlit as st

from slgat_core import files
from slgat_core.analysis import projection
from slgat_core.figures.embeddings import FILM_POINTS, Colouring, Map, embedding_film, embedding_maps
from slgat_core.jobs.chores import Chore
from slgat_core.jobs.projections import can_umap, film_chore, layout_chore
from slgat_core.runs.record import Run
from slgat_ui import node_views, sidebar, visitor, waiting, widgets
from slgat_ui.text import finding, heading

heading(
    "How do the classes come apart?",
    "Each point is a node. Look at whether the colours are mixed in the input, "
    "and apart in a model’s hidden layer.",
)
selection = sidebar.open_selection()
run, graph = selection.run, selection.graph
drawn = projection.sample(graph)
controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    view = widgets.views({"maps": "Side by side", "film": "Through training"})


def best_there_is(shown: Run, chore: Callable[[str], Chore], quick: bool) -> tuple[str, files.Arrays | None]:
    """UMAP if it is ready. If not, it is asked for, and PCA stands in."""
    if can_umap(shown) and (arrays := waiting.result(chore("umap"), None)):
        return "UMAP", arrays
    return "PCA", waiting.result(chore("pca"), None, on=graph if quick else None)


def layout_of(shown: Run, checkpoint: int | None) -> tuple[str, files.Arrays | None]:
    return best_there_is(shown, lambda method: layout_chore(method, shown, checkpoint), quick=True)


def explain(methods: list[str], points: int) -> None:
    notes = []
    if "PCA" in methods:
        notes.append(
            "**PCA** stands in until UMAP is ready, which takes a minute or two after the app starts, "
            "and waits for training to end."
            if graph.node_count >= projection.FEWEST_FOR_UMAP
            else "**PCA** is shown, since UMAP needs more nodes than this."
        )
    if points < graph.node_count:
        notes.append(
            f"A seeded sample of {points:,} of {graph.node_count:,} nodes is drawn"
            + ("." if selection.node in drawn else "; the selected node is not in it.")
        )
    notes.append(
        "Distances in these maps mislead, so **separation** is measured in the real embedding: "
        "the share of variance between the classes, from 0 to 1."
    )
    st.caption(" ".join(notes))


def picked(nodes: list[Any]) -> None:
    """A click selects a node; a lasso lists them."""
    if len(set(nodes)) == 1:
        selection.go_to(nodes)
    else:
        st.session_state["lassoed"] = run.graph_fingerprint, sorted(set(map(int, nodes)))


def side_by_side() -> None:
    with controls:
        runs = sidebar.side_by_side(selection, most=4)
        ways = {name: f"Colour by {name}" for name in get_args(Colouring)}
        colouring: Any = widgets.linked(
            st.selectbox, "Colour", "colour", ways, label_visibility="collapsed", width=210
        )
        lasso = st.toggle("Lasso")
    stops = [shown.checkpoint_at(selection.at) for shown in runs]
    titles = [
        "Input features",
        *(f"{shown.title}, iteration {stop}" for shown, stop in zip(runs, stops, strict=True)),
    ]
    layouts = [layout_of(run, None), *map(layout_of, runs, stops)]
    predictions = [run.predictions(selection.checkpoint), *map(Run.predictions, runs, stops)]
    maps = [
        Map(title, method, arrays, predicted)
        for title, (method, arrays), predicted in zip(titles, layouts, predictions, strict=True)
        if arrays
    ]
    if len(maps) < len(titles):
        st.info("Projecting the embeddings.", icon=":material/hourglass_top:")
        return
    widgets.chart(
        embedding_maps(graph, maps, colouring, selection.node, lasso), "embeddings", picked, lasso=True
    )
    features, *models = maps
    best = max(models, key=lambda shown: shown.arrays["separation"].item())
    finding(
        f"Class separation is {features.arrays['separation']:.2f} in the input features, and at most "
        f"{best.arrays['separation']:.2f} in these hidden layers ({best.title}). "
        "Click a point to select its node, or switch the lasso on to list a cluster."
    )
    if (lassoed := st.session_state.get("lassoed")) and lassoed[0] == run.graph_fingerprint:
        st.markdown(f"**{len(lassoed[1]):,} lassoed nodes**")
        node_views.listing(selection, np.array(lassoed[1]), "lassoed", height=250)
    explain([shown.method for shown in maps], len(drawn))
    sidebar.credit(runs)
    for shown in filter(can_umap, runs):  # so that the scrubber finds its pictures waiting
        if not (film := film_chore("umap", shown)).path.exists():
            film.submit(visitor.store(), rank=1)


def through_training() -> None:
    method, film = (
        best_there_is(run, lambda method: film_chore(method, run), quick=False)
        if run.recorded
        else ("", None)
    )
    if film is None:
        st.info("Projecting every checkpoint, once training has ended.", icon=":material/hourglass_top:")
        return
    widgets.chart(embedding_film(run, film, method, selection.checkpoint, selection.node), "film")
    first, pre_trained, last = film["separation"][
        [0, run.checkpoints.index(run.checkpoint_at("pre-trained")), -1]
    ]
    middle = f", {pre_trained:.2f} after pre-training," if run.spec.self_training else ""
    finding(
        f"Press Play under the picture. {run.title}’s class separation is {first:.2f} untrained{middle} and "
        f"{last:.2f} at the end."
    )
    explain([method], min(len(drawn), FILM_POINTS))


side_by_side() if view == "maps" else through_training()


def before_training() -> tuple[int, str]:
    averages = "" if run.spec.model == "slgat-plus" else " but which already averages over neighbours"
    features, untrained = (
        waiting.needed(layout_chore("pca", run, stop), on=graph)["separation"] for stop in (None, 0)
    )
    return 0 if untrained > 1.2 * features else 2 if untrained < features / 1.2 else 1, (
        f"Separation is {features:.3f} in the input and {untrained:.3f} in the untrained hidden layer, "
        f"whose weights are random{averages}."
    )


widgets.question(
    "Before any training, are the classes further apart in the hidden layer than in the input?",
    ["Further apart", "About the same", "Closer"],
    before_training,
    run.id,
)

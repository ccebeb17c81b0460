"""With the most runs and the longest names allowed, no text is cut off or lies on other text."""

from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pytest

from benchmarks import browser as driving
from benchmarks import layout
from slgat_core.experiments.lessons import ablations
from slgat_core.jobs.execute import execute, train_now
from slgat_core.links.comparison import MOST_MODELS
from slgat_core.runs.spec import RunSpec, offered_networks
from slgat_core.runs.store import Store
from slgat_core.runs.titles import LONGEST
from slgat_core.views.focus import panel_name
from tests.helpers import random_graph

pytestmark = pytest.mark.browser
NODES, CLASSES, FEATURES = 96, 12, 10
FEW = {"epochs": 6, "iterations": 6, "learning_rate": 0.05, "weight_decay": 0.001}  # leaves nothing to search
PAGES = ["", "data", "train", "pseudo-labels", "attention", "embeddings", "step-through", "compare", "runs"]


def long_names(what, count):
    """As long as a person may type, and alike but for their ends."""
    start = f"A {what} with a very long name, which somebody has written out in full and at length"
    return tuple(f"{start[: LONGEST - 4]} {number:03}" for number in range(count))


def crowded_graph():
    graph = random_graph(0, NODES, FEATURES, CLASSES)
    hub = [[0, node] for node in range(1, 40)]
    return replace(
        graph,
        title=long_names("graph", 1)[0],
        edges=np.unique(np.vstack([graph.edges, hub]), axis=0),
        class_names=long_names("class", CLASSES),
        ids=long_names("id", NODES),
        names=long_names("node", NODES),
        feature_names=long_names("feature", FEATURES),
    )


@pytest.fixture
def links():
    """By page, a link to every network and ablation at once, on a graph of long names, at its hub."""
    store, graph = Store(), crowded_graph()
    spec = RunSpec.of(store.graphs.add(graph), **FEW)
    specs = {*ablations(spec), *(spec.changed(model=model).changed(**FEW) for model in offered_networks())}
    runs = sorted((train_now(store, each) for each in specs), key=panel_name, reverse=True)
    for run, name in zip(runs, long_names("run", len(runs)), strict=True):
        store.rename(run.id, name)
    widths = range(2, 2 + MOST_MODELS)
    for seed in range(2):
        for width in widths:
            store.submit(spec.changed(hidden=width, seed=seed), record=False)
    while job := store.queue.take_next("train"):
        execute(store, job)

    every_run = ",".join(map(panel_name, runs))
    shared = spec.choices() | {"node": graph.ids[0], "panels": every_run}
    variant = ":".join(f"{name}={value}" for name, value in FEW.items())
    models = ",".join(f"slgat:{variant}:hidden={width}" for width in widths)
    own = {"attention": {"rungs": every_run}, "compare": {"models": models, "seeds": 2}}
    return {page: f"/{page}?{urlencode(shared | own.get(page, {}))}" for page in PAGES}


def faults_at(browser, screen, addresses, all_views):
    page, found = driving.new_page(browser, layout.SCREENS[screen]), []
    for address in addresses:
        for view in layout.each_view(page, address):
            found += [f"{screen} {view}: {fault}" for fault in layout.faults(page)]
            assert not page.get_by_text("cannot be opened").count(), view
            if not all_views:
                break
    page.context.close()
    return found


def test_the_most_crowded_views(links, viewer, browser):
    crowded = links["attention"], f"{links['attention']}&view=node", links["train"], links["step-through"]
    addresses = [viewer.url + address for address in crowded]
    assert [
        fault for screen in layout.SCREENS for fault in faults_at(browser, screen, addresses, False)
    ] == []


@pytest.mark.soak
@pytest.mark.parametrize("screen", layout.SCREENS)
def test_every_view(links, viewer, browser, screen):
    addresses = [*links.values(), f"{links['step-through']}&view=why"]
    assert faults_at(browser, screen, [viewer.url + address for address in addresses], True) == []

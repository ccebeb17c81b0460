"""The run, the iteration, the node and the panels: what the sidebar shows, and what it puts in the URL."""

from dataclasses import replace

import numpy as np
import pytest

from slgat_core.analysis import attention, finder
from slgat_core.data import catalogue
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views import focus
from tests.controls import control
from tests.driver import in_url, open_page, press, settled, words
from tests.helpers import trained

LESSON = {"graph": "attention-lesson", "epochs": 60, "iterations": 20}
FINDER = "Find an instructive node"


def is_right(run, checkpoint):
    return run.predictions(checkpoint).classes == run.dataset.graph.labels


@pytest.fixture
def best_came_first():
    """A run whose best iteration is in pre-training, so that self-training is judged at another."""
    runs = (trained("attention-lesson", epochs=100, iterations=2, seed=seed) for seed in range(20))
    return next(run for run in runs if run.checkpoint_at() <= 100 and finder.find("broken", run).nodes)


def test_a_found_node_opens_at_the_iteration_that_its_reason_speaks_of(best_came_first):
    run = best_came_first
    app = open_page("pseudo_labels", run.spec, view="node", at=0)
    control(app.selectbox, FINDER).set_value("broken")
    shown = control(settled(app).select_slider, "Iteration").value
    node = int(control(app.text_input, "node search").value)
    assert shown == 102
    assert f"at iteration {shown} it says" in words(app)
    assert is_right(run, 100)[node] and not is_right(run, shown)[node]

    control(app.selectbox, FINDER).set_value(None)  # the picture stays as it is
    assert (in_url(settled(app), "at"), in_url(app, "node")) == ("102", str(node))


def test_best_and_a_links_iteration_overrule_the_finder(best_came_first):
    run = best_came_first
    app = press(open_page("pseudo_labels", run.spec, find="broken"), "Best")
    assert control(app.select_slider, "Iteration").value == run.summary.best_iteration
    assert focus.focus(run, [run], None, "0", "broken").at == "0"


def test_an_example_says_that_it_was_chosen_and_how_common_it_is(best_came_first):
    run, held_out = best_came_first, best_came_first.dataset.held_out
    before, after = is_right(run, 100)[held_out], is_right(run, 102)[held_out]
    note = focus.focus(run, [run], None, None, "broken").note
    assert "This is a chosen example." in note
    assert (
        f"{(~before & after).sum()} of the {len(held_out)} held-out nodes were fixed, "
        f"and {(before & ~after).sum()} were broken."
    ) in note


def test_the_finder_finds_what_it_says():
    gcn, gat, slgat = (trained(**LESSON, model=model) for model in ("gcn", "gat", "slgat"))
    later = slgat.checkpoint_at() if slgat.checkpoint_at() > 60 else 80
    before, after = is_right(slgat, 60), is_right(slgat, later)
    best, gats = is_right(slgat, slgat.checkpoint_at()), is_right(gat, gat.checkpoint_at())
    expected = {
        "fixed": ~before & after,
        "broken": before & ~after,
        "confidently-wrong": ~best,
        "slgat-right": best & ~gats,
        "gat-right": gats & ~best,
    }
    for category in finder.CATEGORIES:
        found = finder.find(category, slgat, [gcn, gat, slgat])
        assert found.nodes
        assert set(found.nodes) <= set(slgat.dataset.held_out)
        assert category not in expected or expected[category][found.nodes].all()
        assert found.reason(found.nodes[0]).endswith(".")
    assert "needs both" in finder.find("gat-right", slgat, [slgat]).why_none
    assert not finder.find("uneven", trained(attention="uniform")).nodes


def test_a_node_that_attention_helped_is_one_that_gcn_gets_wrong():
    slgat, gcn = trained(**LESSON), trained(**LESSON, model="gcn")
    graph, found = slgat.dataset.graph, finder.find("helped", slgat, [gcn, slgat])
    assert found.nodes
    assert is_right(slgat, slgat.checkpoint_at())[found.nodes].all()
    assert not is_right(gcn, gcn.checkpoint_at())[found.nodes].any()
    for node in found.nodes:
        edges = slice(*graph.looped.indptr[node : node + 2])
        own_class = graph.labels[graph.looped.indices[edges]] == graph.labels[node]
        ours, theirs = (
            np.average(own_class, weights=attention.edge_weights(run, run.checkpoint_at())[0][0, edges])
            for run in (slgat, gcn)
        )
        assert ours > theirs
        assert f"{ours:.0%} of its weight, against {theirs:.0%}" in found.reason(node)
    assert not finder.find("helped", gcn, [gcn, slgat]).nodes
    assert is_right(slgat, slgat.checkpoint_at())[finder.find("uneven", slgat).nodes[0]]


def test_the_panels_are_in_the_url_and_outlast_a_reload_and_another_view():
    run = [trained(model=model) for model in ("gcn", "gat", "slgat")][-1]
    uniform = focus.panel_name(trained(attention="uniform"))
    app = open_page("embeddings", run.spec)
    assert len(control(app.multiselect, "Side by side").value) == 3
    control(app.multiselect, "Side by side").set_value([uniform, focus.panel_name(run)])
    link = in_url(settled(app), "panels")
    assert link == f"{uniform},{focus.panel_name(run)}"
    control(app.segmented_control, "link view").set_value("film")
    assert in_url(settled(app), "panels") == link
    again = open_page("embeddings", run.spec, panels=link)
    assert control(again.multiselect, "Side by side").value == link.split(",")


@pytest.mark.parametrize("page", ["train", "pseudo_labels"])
def test_a_cancelled_run_is_said_to_be_discarded_and_is_offered_again(page):
    store, spec = Store(), RunSpec.of("karate", seed=5)
    run = store.submit(spec)
    app = open_page(page, spec)
    app.button(key=f"cancel {run.id}").click()
    assert "was discarded" in words(settled(app))
    assert "was discarded" not in words(press(app, "Train it again"))
    assert store.status(run).busy


def test_two_graphs_of_one_name_are_two_choices():
    store, karate = Store(), catalogue.load_graph("karate")
    first, second = (
        trained(store.graphs.add(replace(karate, title="Your graph", edges=karate.edges[drop:])))
        for drop in (1, 2)
    )
    app = open_page("train", second.spec)
    assert len(set(control(app.selectbox, "Run").options)) == 2
    control(app.selectbox, "Run").set_value(first.id)
    assert in_url(settled(app), "graph") == first.spec.graph

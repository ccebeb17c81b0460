import json
import re

import plotly.graph_objects as go
import pytest
import streamlit as st

from slgat_core.analysis.disagreement import disagreement
from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.design import Design, plan
from slgat_core.experiments.results import collect
from slgat_core.experiments.sweep import Sweep
from slgat_core.figures.compare import experiment_figure
from slgat_core.runs.perform import perform
from slgat_ui import visitor
from tests.controls import control
from tests.driver import open_page, press, settled

LESSON = "self-training-lesson"
DESIGN = Design(LESSON, seeds=3)


@pytest.fixture
def fill(store):
    """Stores a few iterations of each run in place of the whole."""

    def fill_store(experiment):
        for spec in plan(experiment.arms):
            run, dataset = store.submit(spec, record=False, queue=False), store.dataset(spec)
            short = spec.model_copy(update={"epochs": 3, "iterations": min(spec.iterations, 2)})
            store.disk.keep_data(run, dataset)
            store.finish(run, perform(short, dataset), recorded=False)
        return collect(store, experiment.arms)

    return fill_store


def opened(**link):
    return open_page("compare", **{"graph": LESSON, "seeds": "3", **link})


def words(page):
    parts = [*page.markdown, *page.caption, *page.error, *page.warning, *page.info]
    return re.sub(r"[\\\u2060]", "", " ".join(part.value for part in parts))


def chart(page):
    [element] = page.get("plotly_chart")
    return go.Figure(json.loads(element.proto.spec))  # validates it


def dots(figure, along="x"):
    traces = [trace for trace in figure.data if trace.customdata]
    return {key: value for trace in traces for key, value in zip(trace.customdata, trace[along], strict=True)}


def in_url(page, name):
    value = page.query_params[name]
    return value if isinstance(value, str) else value[0]


@pytest.mark.parametrize("view", ["models", "ablation", "soft-hard", "sweep", "paper"])
def test_a_link_to_an_empty_store_shows_published_figures_as_such_and_queues_nothing(store, view):
    figure = chart(opened(view=view))
    assert "not measured here" in figure.to_json() and dots(figure) == {}
    assert store.runs() == []


def test_training_is_offered_queued_and_stopped(store, fill):
    fill(Comparison(Design(LESSON, seeds=1)))
    page = opened()
    assert "Too few runs to tell" in words(page)
    assert page.button("train missing").label == "Train the 6 missing runs"
    page.button("train missing").click().run()
    assert [job.payload["record"] for job in store.queue.of(store.visitor)] == [False] * 6

    store.queue.fail(store.queue.take_next("train"), "Out of **biscuits**.")
    assert "1 of 3 runs failed and are in no figure. Out of **biscuits**." in words(page.run())
    page.button("stop runs").click().run()
    assert [job.state for job in store.queue.of(store.visitor)] == ["failed"]
    assert len(dots(chart(page))) == 3


@pytest.mark.parametrize(
    ("link", "experiment"),
    [
        ({}, Comparison(DESIGN)),
        ({"view": "ablation", "seeds": "2"}, Ablation(Design(LESSON, seeds=2))),
        ({"view": "soft-hard"}, SoftOrHard(DESIGN)),
        (
            {"view": "sweep", "sweep": "lam_schedule", "models": "slgat"},
            Sweep(DESIGN, "lam_schedule", models=["slgat"]),
        ),
        (
            {"models": "gcn,slgat", "splits": "2", "seeds": "1", "data": "noise_edges=1"},
            Comparison(Design(LESSON, 1, 2, settings={"noise_edges": 1}), ["gcn", "slgat"]),
        ),
    ],
)
def test_every_run_is_a_dot_at_its_accuracy(fill, link, experiment):
    results, sweep = fill(experiment), isinstance(experiment, Sweep)
    runs = [run for outcome in results.values() for run in outcome.runs.values()]
    expected = {run.id: run.summary.val_accuracy if sweep else run.summary.test_accuracy for run in runs}
    page = opened(**link)
    assert dots(chart(page), "y" if sweep else "x") == expected
    assert f"{len(runs)} of {len(runs)} runs finished" in words(page)


def test_the_verdict_the_interval_and_the_answer_come_from_the_runs(fill):
    comparison = Comparison(DESIGN, ["slgat", "gcn"])
    results = fill(comparison)
    [gap] = comparison.gaps(results)
    [drawn] = [trace for trace in experiment_figure(comparison, results).data if trace.xaxis == "x2"]
    assert (*drawn.x, *drawn.error_x.array) == pytest.approx(
        (100 * gap.estimate.mean, 100 * gap.estimate.margin)
    )

    page = opened(models="slgat,gcn")
    assert gap.sentence in words(page)
    summaries = [run.summary for run in results[comparison.arms[0]].runs.values()]
    change = sum(summary.final_test_accuracy - summary.test_accuracy for summary in summaries) / 3
    assert f"SLGAT {100 * change:+z.1f}" in words(page.radio[0].set_value(0).run())


def test_choices_go_into_the_url_and_our_model_is_marked(store):
    page = opened()
    page.multiselect("compare models").select("slgat-plus").run()
    page.selectbox("compare labels_per_class").select(2).run()
    assert in_url(page, "models") == "slgat,gcn,gat,slgat-plus"
    assert in_url(page, "data") == "labels_per_class=2"
    assert "SLGAT+ (this project's)" in page.multiselect("compare models").options
    page.selectbox("compare graph").select("karate").run()
    assert (in_url(page, "graph"), in_url(page, "seeds")) == ("karate", "3")
    assert "data" not in page.query_params


def test_a_reload_shows_every_choice(fill):
    fill(Comparison(Design(LESSON, seeds=3, settings={"validation_size": 30})))
    page = opened()
    for widgets, key, value in [
        ("selectbox", "compare validation_size", 30),
        ("selectbox", "Compare by", "macro-f1"),
        ("toggle", "link numbers", True),
    ]:
        before = dict(page.query_params)
        control(getattr(page, widgets), key).set_value(value)
        assert len(dict(settled(page).query_params).keys() - before.keys()) == 1
    again = opened(**{name: in_url(page, name) for name in page.query_params})
    assert "test macro-F1" in words(again) and "recall by class" in words(again)
    assert (words(again), chart(again)) == (words(page), chart(page))


def test_the_run_in_the_url_is_the_large_dot(fill):
    comparison = Comparison(DESIGN)
    run = fill(comparison)[comparison.arms[1]].runs[0, 2]
    page = opened(model="gcn", seed=2)
    sizes = {
        key: size
        for t in chart(page).data
        if t.customdata
        for key, size in zip(t.customdata, t.marker.size, strict=True)
    }
    assert max(sizes, key=sizes.get) == run.id
    assert f"GCN · seed 2: {run.summary.test_accuracy:.1%}" in words(page)


def test_a_deleted_run_is_named_beside_the_verdict(store, fill):
    comparison = Comparison(DESIGN)
    results = fill(comparison)
    assert not opened().warning
    store.delete(results[comparison.arms[0]].runs[0, 1].id)
    assert "Deleted or never trained: SLGAT (seed 1)" in words(opened())


def test_a_comparison_stays_for_one_visitor_when_another_deletes_it(store, fill, monkeypatch):
    results = fill(Comparison(DESIGN, ["gcn"]))
    monkeypatch.setenv("SLGAT_PASSPHRASE", "open sesame")
    page = opened(models="gcn")
    store.delete(*results.runs)
    assert dots(chart(settled(page))).keys() == results.runs.keys()


def test_stop_works_for_a_visitor_who_did_not_start_the_runs(store, monkeypatch):
    runs = [store.submit(spec, record=False) for spec in plan(Comparison(DESIGN, ["lp"]).arms)]
    monkeypatch.setenv("SLGAT_PASSPHRASE", "open sesame")
    page = press(opened(models="lp"), "Stop")
    assert page.button("train missing").label == "Train the 3 missing runs"
    assert all(store.status(run).busy for run in runs)  # the one who started them still waits

    page = press(page, "Train the 3")
    store.delete(*(run.id for run in runs))
    assert all(store.status(run).busy for run in runs)
    press(page, "Stop")
    assert not any(store.status(run).busy for run in runs)


def test_stop_leaves_a_run_that_is_being_trained_for_the_other_pages(store):
    single, *others = plan(Comparison(DESIGN, ["gcn"]).arms)
    runs = [store.submit(single), *(store.submit(spec, record=False) for spec in others)]
    press(opened(models="gcn"), "Stop")
    assert [store.status(run).busy for run in runs] == [True, False, False]


def test_a_damaged_run_is_named(fill):
    comparison = Comparison(DESIGN)
    run = fill(comparison)[comparison.arms[1]].runs[0, 2]
    (run.folder.path / "result.npz").write_bytes(b"nonsense")
    assert f"GCN (seed 2), run {run.id}" in words(opened(measure="macro-f1"))


@pytest.mark.parametrize(
    ("link", "experiment"),
    [
        ({}, Comparison(Design(LESSON, seeds=1))),
        ({"view": "nodes"}, Comparison(Design(LESSON, seeds=1))),
        ({"view": "soft-hard"}, SoftOrHard(Design(LESSON, seeds=1))),
    ],
)
def test_panels_stack_on_a_phone(fill, link, experiment):
    fill(experiment)
    page = opened(seeds=1, **link)
    assert chart(page).layout.xaxis2.domain[0] > 0
    page.session_state["narrow"] = True
    layout = chart(settled(page)).layout
    assert layout.xaxis2.domain == (0, 1) and layout.yaxis2.domain[1] < layout.yaxis.domain[0]


@pytest.mark.parametrize(
    "link",
    [
        {"seeds": "1000000"},
        {"models": "slgat,[x](y)"},
        {"models": ","},
        {"data": "epochs=9999"},
        {"data": "split=standard"},
        {"sweep": "hidden"},
        {"paper": "karate"},
    ],
)
def test_a_bad_link_is_explained(store, link):
    page = opened(**link)
    assert "cannot be opened" in words(page) and "](" not in page.warning[0].value
    assert page.button("train missing").label == "Train the 15 missing runs"


def test_a_shared_server_refuses_to_build_a_huge_graph(store, monkeypatch):
    monkeypatch.setenv("SLGAT_PASSPHRASE", "open sesame")
    assert "nodes may be 20,000 at most" in words(opened(data="nodes=500000"))


def test_two_runs_lead_to_a_disputed_nodes_neighbours(store, fill, monkeypatch):
    results = fill(Comparison(DESIGN, ["slgat", "gcn"]))
    first, second = (outcome.runs[0, seed] for outcome, seed in zip(results.values(), (0, 2), strict=True))
    found, went_to = disagreement(first, second), []
    monkeypatch.setattr(st, "switch_page", lambda page, query_params: went_to.append((page, query_params)))

    page = opened(view="nodes", models="slgat,gcn", pair="slgat/0/0,gcn/0/2")
    assert f"Only SLGAT (seed 0) is right on {found.counts[1]}" in words(page)
    figure = chart(page)
    assert sum(sum(trace.y) for trace in figure.data if trace.type == "bar") == 2 * len(found.disputed)
    assert set(dots(figure)) == set(found.nodes[found.disputed].tolist())

    page.button("open pages/attention.py").click().run()
    assert went_to == [("pages/attention.py", {"view": "node"})]
    assert page.session_state["place"].node == str(found.nodes[found.disputed[0]])
    assert {job.id for job in store.queue.of(visitor.store().visitor)} == {first.id, second.id}

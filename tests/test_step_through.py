import plotly.graph_objects as go
import pytest

from slgat_core.analysis import steps
from slgat_core.analysis.steps_walk import Walk
from slgat_core.figures.steps import picture
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from tests import arithmetic
from tests.helpers import trained
from tests.hub_graph import ALONE, HUB, LEAF, NASTY, hub_graph


def every_step(run, node):
    walk = Walk(run, run.checkpoints[-1], node)
    return [steps.work_out(walk, *stop) for stop in steps.route(run.spec)]


def lines_of(step):
    return [line for working in step.workings for line in working.lines]


def validated(figure):
    return go.Figure(figure.to_dict())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        *({"attention": kind} for kind in ("features-only", "gat", "uniform", "none")),
        {"guidance": "hard", "targets": "hard", "layers": 3, "hidden": 1},
        {"tau": 0.001},
        {"model": "slgat-plus"},
        {"model": "slgat-plus", "attention": "uniform", "depth": 0},
    ],
    ids=str,
)
def test_every_line_adds_up_and_names_stay_text(settings):
    run = trained(hub_graph(), **settings)
    for node in HUB, LEAF, ALONE:
        worked = every_step(run, node)
        lines = [line for step in worked for line in lines_of(step)]
        assert len(lines) > 6
        assert [line for line in lines if not arithmetic.adds_up(line)] == []
        assert max(map(len, lines)) < 700
        for step in worked:
            marked_up = [step.idea, *(f"{w.caption} {w.equation}" for w in step.workings), *lines_of(step)]
            assert not any(name in text for name in NASTY for text in marked_up)
            assert all(len(c) == len(table.rows) for table in step.tables for c in table.columns.values())
            if step.picture:
                assert "<img" not in str(picture(step.picture).to_dict())


def test_the_checker_notices_a_wrong_sum():
    assert arithmetic.adds_up(
        r"z = {0.5{\times}0.25} + {(-1)\,{\scriptstyle\text{(sum of 9 more)}}} = -0.875"
    )
    assert not arithmetic.adds_up(r"z = {0.5{\times}0.25} + {(-1)} = -0.87")


def test_a_hub_counts_the_terms_that_it_leaves_out():
    run = trained(hub_graph())
    step = steps.work_out(Walk(run, run.checkpoints[-1], HUB), "weighted-sum", 1)
    flow = step.picture
    assert f"(sum of {1001 - len(flow.rows)} more)" in lines_of(step)[0]
    assert flow.weights.values @ flow.values.values + flow.rest == pytest.approx(
        flow.result.values[0], abs=1e-4
    )
    assert len(step.tables[0].rows) == 1001


def test_the_pencil_run_learns_and_nothing_is_abbreviated():
    run = train_now(Store(), steps.PENCIL)
    assert run.metrics.validation_accuracy[-1] == 1
    for node in range(8):
        for step in every_step(run, node):
            assert all(arithmetic.adds_up(line) and "more" not in line for line in lines_of(step))
            assert step.choice is None or len(step.choice.worked) == len(step.choice.names)
    for step in every_step(run, 3):
        drawn = str(validated(picture(step.picture)).to_dict())
        shared = [colour for colour in ("#007A5A", "#9C2F9C", "#B85C00", "#1F5FD0") if colour in drawn]
        assert shared
        assert all(colour in "".join(lines_of(step)) for colour in shared)


def test_the_route_finishes_one_attention_layer_before_the_next():
    route = steps.route(steps.PENCIL)
    assert route[route.index(("weighted-sum", 0)) + 1] == ("label-convolution", 1)
    assert [name for name, _ in steps.route(steps.PENCIL.changed(attention="none"))] == [
        *("features", "gcn", "gcn", "soft-label", "mean", "pseudo-label")
    ]


def test_next_passes_over_the_stages_that_an_ablation_skips():
    spec = steps.PENCIL.changed(attention="features-only")
    assert steps.following(spec, "soft-label", 0) == ("score", 0)
    assert steps.following(spec, "weighted-sum", 0) == ("score", 1)
    assert steps.following(spec, "label-convolution", 0) == ("score", 0)
    assert steps.following(spec.changed(attention="none"), "score", 0) == ("mean", 0)
    assert steps.following(spec, "pseudo-label", 0) is None


@pytest.mark.parametrize(("stage", "alike"), [("mean", 3), ("pseudo-label", 2)])
def test_bars_that_are_there_to_be_compared_share_one_scale(stage, alike):
    run = trained()
    figure = validated(picture(steps.work_out(Walk(run, run.checkpoints[-1], 2), stage).picture))
    assert len({axis.range for axis in list(figure.select_xaxes())[-alike:]}) == 1


def test_the_words_of_a_stage_fit_the_run():
    def said(run, stage):
        step = steps.work_out(Walk(run, run.checkpoints[-1], 2), stage)
        told = [step.idea, step.finding, *(working.caption for working in step.workings)]
        return " ".join([*told, *(trace.name or "" for trace in validated(picture(step.picture)).data)])

    ablation = trained(attention="features-only")
    assert "nothing uses it" in said(ablation, "soft-label")
    assert "nothing uses it" not in said(trained(), "soft-label")
    assert "u + v" not in said(ablation, "score")
    assert "Two terms" not in said(ablation, "score")
    assert "document" not in said(ablation, "features")  # the club's members have one feature each
    assert "are uniform" in said(trained(attention="uniform"), "softmax")
    assert "zeros" not in said(trained(hub_graph()), "features")

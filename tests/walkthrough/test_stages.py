import subprocess
import sys

import pytest

from slgat_core.analysis.traces import trace
from slgat_core.errors import InputError
from slgat_core.runs.spec import RunSpec
from slgat_core.views import registry, step_through
from slgat_core.walkthrough.plans import plan_of
from tests import arithmetic
from tests.drawings import parsed
from tests.helpers import trained
from tests.hub_graph import ALONE, HUB, LEAF, NASTY, hub_graph


def drawn(run, node, stage, layer=0, **follow):
    return parsed(step_through.step(run, node, stage, layer + 1, "last", follow).figure.html)


def present(spec):
    blocks = parsed(step_through.outline(spec).figure.html).select(".block:not(.absent)")
    return [block["data-pick"].removeprefix("view=") for block in blocks]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        *({"attention": kind} for kind in ("features-only", "dynamic", "gat", "uniform", "none")),
        {"guidance": "hard", "targets": "hard", "layers": 3, "hidden": 1},
        {"tau": 0.001},
        {"model": "gcn"},
        {"model": "gat", "heads": 3, "output_heads": 2},
        {"model": "slgat-plus"},
        {"model": "slgat-plus", "attention": "uniform", "depth": 0},
        {"model": "slgat-plus", "compatibility": False},
        {"model": "gatv2"},
    ],
    ids=str,
)
def test_every_line_adds_up_and_names_stay_text(settings):
    run = trained(hub_graph(), **settings | {"epochs": 4, "iterations": 2})
    for node in HUB, LEAF, ALONE:
        count = 0
        for stage, layer in plan_of(run.spec).route:
            html = step_through.step(run, node, stage, layer + 1, "last").figure.html
            assert NASTY[0] not in html and "nan" not in html
            lines = parsed(html[html.index("<section") :]).select(".line")
            assert [line.text for line in lines if not arithmetic.adds_up(line)] == []
            assert all(len(line.text) < 260 for line in lines)
            count += len(lines)
        assert count >= 5


def test_the_checker_notices_a_wrong_sum():
    assert arithmetic.adds_up("z = <i>0.5</i>×0.25 + (−1) <small>(9 more)</small> = −0.875")
    assert not arithmetic.adds_up("z = 0.5×0.25 + (−1) = −0.87")


def test_a_hub_counts_the_neighbours_that_it_leaves_out():
    run = trained(hub_graph())
    page = drawn(run, HUB, "weighted-sum", 1)
    assert "(993 more)" in page.select_one(".line").text
    assert "7 of its 1,000 neighbours" in page.figcaption.text
    assert len(step_through.tables(run, HUB, "weighted-sum", 2)[0].rows) == 1001


def test_each_model_adds_blocks_to_the_same_diagram():
    slgat = RunSpec.of("karate")
    attention = ["project", "score", "softmax", "weighted-sum"]
    assert present(slgat.changed(model="gcn")) == [
        "features",
        "gcn-project",
        "gcn-weights",
        "gcn",
        "prediction",
    ]
    assert present(slgat.changed(model="gat")) == ["features", *attention, "prediction"]
    labels = ["soft-label", "label-convolution"]
    assert present(slgat) == ["features", "gcn", *labels, *attention, "prediction", "pseudo-label"]
    assert set(present(slgat)) - set(present(slgat.changed(attention="features-only"))) == set(labels)
    assert set(present(slgat)) - set(present(slgat.changed(self_training=False))) == {"pseudo-label"}


def test_the_outline_needs_no_torch():
    code = (
        "import sys; from slgat_core.views.step_through import PENCIL, outline;"
        "assert 'Soft label' in outline(PENCIL).figure.html; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_route_finishes_one_attention_layer_before_the_next():
    route = plan_of(RunSpec.of("karate")).route
    assert route[route.index(("weighted-sum", 0)) + 1] == ("label-convolution", 1)


def test_a_block_that_the_run_lacks_says_why_and_leads_on():
    page = drawn(trained(attention="features-only"), 2, "label-convolution")
    assert "uses no soft labels" in page.select_one(".idea").text
    assert [link["data-pick"] for link in page.select("nav a")] == ["view=gcn:2", "view=project:1"]
    assert "The soft label is an input" not in page.text


def test_every_term_points_at_a_block_and_every_stage_has_the_graph():
    for model in "slgat", "gcn", "gat", "slgat-plus":
        run = trained(model=model)
        for stage, layer in plan_of(run.spec).route:
            page = drawn(run, 2, stage, layer)
            sources = {term["data-part"].split()[0] for term in page.select(".working [data-part]")}
            assert sources and sources <= {*present(run.spec), "learned"}
            assert len(page.select(".graph .edge")) == len(page.select(".graph .node")) == 8


def test_a_stock_model_shows_what_can_be_read_and_says_what_cannot():
    run = trained(model="gatv2")
    page, graph = drawn(run, 11, "softmax", 1), run.dataset.graph
    weights = trace(run, run.checkpoints[-1]).edge_weights[1][0, slice(*graph.looped.indptr[11:13])]
    assert [float(label.text) for label in page.select(".edge text")] == pytest.approx(
        weights.tolist()[::-1], abs=1e-3
    )
    assert "cannot be shown" in page.select_one(".idea").text
    assert "has no attention" in drawn(trained(model="sage"), 11, "softmax").select_one(".idea").text


def test_python_reaches_a_stage_and_is_told_of_a_wrong_one():
    run = trained(model="gat")
    view = registry.view("step", run, node=2, stage="score", follow={"head": 3})
    assert "3 of 8" in parsed(view.figure.html).header.text
    assert "Node 2" in view.finding
    with pytest.raises(InputError, match="Choose from features, project, score"):
        registry.view("step", run, stage="nonsense")


@pytest.mark.parametrize(
    "settings",
    [{}, {"attention": "dynamic"}, {"attention": "gat"}, {"model": "gat"}, {"model": "slgat-plus"}],
    ids=str,
)
def test_no_question_uses_a_term_before_it_is_taught(settings):
    run, taught, asked = trained(**settings), "", 0
    for stage, layer in plan_of(run.spec).route:
        taught += " ".join(term.text for term in drawn(run, 2, stage, layer).select(".idea b")).lower()
        if question := step_through.question(run, 2, stage):
            asked += 1
            words = " ".join([question.prompt, *question.options]).lower()
            terms = ("soft label", "score", "attention", "logit", "prediction", "pseudo-label", "head")
            assert [term for term in terms if term in words and term not in taught] == []
    assert asked

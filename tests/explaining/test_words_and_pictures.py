"""What a person reads of an explanation: in Python, on the command line, and on the page."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from typer.testing import CliRunner

import slgat_core
from slgat_core.analysis.explaining.attention_check import Agreement
from slgat_core.analysis.explaining.explanation import Explanation, explain
from slgat_core.cli import app
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph, Split
from slgat_core.errors import InputError
from slgat_core.figures.explanation import signed
from slgat_core.views import explanation as views
from slgat_core.views import explanation_findings as findings
from slgat_core.views.mistakes import wrong_nodes
from tests.drawings import parsed
from tests.driver import in_url, open_page, settled, words
from tests.helpers import SHORT, trained
from tests.hub_graph import ALONE, HUB, LEAF, hub_graph

NEWS = Graph(
    "news",
    np.array([[0, 1], [0, 2], [2, 3]]),
    sparse.csr_array(np.ones((4, 3), dtype=np.float32)),
    np.array([1, 0, 1, 1]),
    ("Music", "Sport"),
    ids=("7", "212", "5", "9"),
    feature_names=("medal", "anthem", "goal"),
)
FOUND = Explanation(
    node=0,
    predicted=0,
    against=1,
    probabilities=np.array([0.7, 0.3]),
    margin=0.9,
    base=0.0,
    nodes=np.array([1, 2, 0, 3]),
    by_node=np.array([1.0, -0.4, 0.2, 0.1]),
    by_feature=np.array([0.4, 0.9, -0.4]),
    by_both=sparse.csr_array([[0.4, 0.55, 0.05], [0, 0, -0.4], [0, 0.2, 0], [0, 0.1, 0]]),
    neighbours=np.array([1, 2]),
    weights=np.array([0.2, 0.5]),
    effects=np.array([1.1, -0.3]),
    flip=(1,),
    flips_to=1,
    alone=0,
)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "mostly through “anthem” and “medal” in node 212; cutting that edge makes it Sport."),
        ({"flip": (1, 2)}, "cutting its edges to node 212 and node 5 makes it Sport."),
        ({"flip": (), "flips_to": None}, "no cut was found that changes it, not even cutting all its edges."),
        ({"by_node": np.array([0.4, -0.1, 0.3, 0.3])}, "through several nodes, above all “anthem”"),
        ({"base": 2.0}, "even when all features are blank; cutting its edge to node 212"),
    ],
)
def test_the_sentence_says_what_the_numbers_say(changes, words):
    sentence = findings.one_sentence(NEWS, replace(FOUND, **changes))
    assert sentence.startswith("Predicted Music, not Sport, ") and words in sentence


def test_a_mistake_is_put_down_to_the_group_that_pushes_most():
    dataset = Dataset(NEWS, Split(np.array([1]), np.array([3]), np.array([0, 2])), np.array([0]))
    said = findings.why_wrong(dataset, FOUND)
    assert "(+1.00) comes from its 1 neighbour of another class" in said
    assert "0 of the 0 labelled Sport, and 1 of the 1 labelled Music" in said
    misread = replace(FOUND, by_node=np.array([-0.4, 1.0, 0.2, 0.1]))
    assert "its 1 Sport neighbour, whose features look Music" in findings.why_wrong(dataset, misread)
    assert not findings.why_wrong(dataset, replace(FOUND, predicted=1, against=0))


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([0.8, 1] * 20, "yes"),
        ([0, 1] * 20, "partly"),
        ([-1, 1] * 20, "no"),
        ([-1, -0.8] * 20, "no"),
        ([1, 1, -1], "cannot tell"),
        ([0.1, 0.3] * 20, "hardly"),
    ],
)
def test_the_verdict_follows_the_correlations_and_their_spread(values, verdict):
    count = len(values)
    assert findings.verdict(Agreement(np.arange(count), np.array(values), np.zeros(count), 0, 0)) == verdict


def test_small_numbers_get_more_decimals():
    assert [signed(-0.0042, largest) for largest in (3, 0.2, 0.05, 0.005)] == [
        "+0.00",
        "+0.00",
        "−0.004",
        "−0.0042",
    ]


def test_the_picture_adds_up_for_a_hub_a_leaf_and_a_lone_node():
    run = trained(hub_graph(), epochs=3, iterations=1, search=False)
    for node in HUB, LEAF, ALONE:
        found, view = explain(run, run.checkpoint_at(), node), views.explanation(run, node)
        page = parsed(view.figure.html)
        for panel in ".who", ".what":
            numbers = [float(cell.text.replace("−", "-")) for cell in page.select(f"{panel} .number")]
            assert sum(numbers) == pytest.approx(found.margin - found.base, abs=0.005 * len(numbers) + 1e-3)
        assert len(page.select(".cut")) == len(found.flip) and not page.find("img")
    assert "no edges to cut" in view.finding
    assert "10 of its 1,000 neighbours" in views.edge_effects(run, HUB).notes[0]


def test_python_and_the_command_give_one_answer():
    run = slgat_core.train("karate", **SHORT)
    answer = run.explain("officer")
    assert answer["node"] == "33" and answer["predicted"] != answer["against"]
    for shares in answer["by_node"], answer["by_feature"]:
        assert sum(shares.values()) == pytest.approx(answer["margin"] - answer["base"], rel=0.02)
    assert answer["by_feature"]["member 33"] == pytest.approx(answer["by_node"]["33"])
    assert json.loads(CliRunner().invoke(app, ["explain", run.id[:8], "33", "--json"]).stdout) == answer
    early = CliRunner().invoke(app, ["explain", run.id, "33", "--at", "0"]).stdout
    assert run.explain(33, at=0)["sentence"] in early and "Iteration 0." in early
    with pytest.raises(InputError, match="No node has"):
        run.explain("nobody")
    with pytest.raises(InputError, match="is a baseline"):
        slgat_core.train("karate", "lp").explain(0)


def test_one_click_on_the_page_makes_the_cuts_that_flip():
    run = trained()
    node = next(k for k in range(34) if len(explain(run, run.checkpoint_at(), k).flip) > 1)
    answer = views.as_dict(run, node)
    page = open_page("step_through", run.spec, view="why", node=str(node))
    assert answer["sentence"] in words(page) and answer["attention"] in words(page)
    page.button(key="flip").click()
    assert in_url(settled(page), "to") == ",".join(other for _, other in answer["flip"])
    assert f"The prediction changes from {answer['predicted']}" in words(page)


def test_the_mistakes_are_listed_with_a_way_to_their_explanation():
    run = trained(epochs=1, iterations=1)
    wrong, predicted = wrong_nodes(run), run.predictions(run.checkpoint_at())
    right = predicted.classes == run.dataset.graph.labels
    assert sorted(wrong) == [node for node in run.dataset.held_out if not right[node]] != []
    [table] = open_page("pseudo_labels", run.spec, view="mistakes").dataframe
    assert table.value["why"].tolist() == ["Why?"] * len(wrong)

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from streamlit.testing.v1 import AppTest

from slgat_core.analysis import steps
from slgat_core.analysis.traces import trace
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from slgat_ui.url_state import UrlState
from tests import arithmetic
from tests.helpers import trained

PAGE = Path(__file__).parents[2] / "pages" / "step_through.py"


def opened(run, **query):
    page = AppTest.from_file(PAGE, default_timeout=60)
    page.query_params.update(UrlState(run.spec).query() | query)
    return shown(page)


def shown(page):
    page.run()
    assert not page.exception
    return page


def words(page):
    return " ".join(element.value for element in [*page.markdown, *page.caption, *page.info])


def labelled(elements, label):
    return next(element for element in elements if element.label.startswith(label))


def printed(page, view, layer):
    """A stage's worked lines, and the numbers of its tables to the five decimals that they show."""
    page.query_params.update(view=view, layer=str(layer))
    page.session_state["all numbers"] = True
    shown(page)
    lines = [line for text in page.markdown for line in re.findall(r"^\$(.*)\$$", text.value, re.MULTILINE)]
    assert lines
    assert [line for line in lines if not arithmetic.adds_up(line)] == []
    return lines, [table.value.iloc[:, 1:].to_numpy().round(5) for table in page.expander[0].dataframe]


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=1e-3)


def follows(line, ours):
    """The line works out one entry of our vector, and gets what we get."""
    entry = int(re.search(r"\[(\d+)\]", line)[1]) - 1
    agree(ours[entry], arithmetic.value(arithmetic.sides(line)[-1]))
    return ours


def times(ours, table):
    """Our vector times the matrix that is printed beside the page's copy of it."""
    agree(ours, table[:, 0])
    return ours @ table[:, 1:]


def over_neighbours(weights, own, table):
    """The first row is the node's own, which we have worked out ourselves."""
    agree(own, table[0, 1:])
    agree(weights, table[:, 0])
    return weights @ np.vstack([own, table[1:, 1:]])


def multiplied_out(page):
    """From the page come the features, the learned weights and the neighbours' values. The rest is ours."""
    _, [x] = printed(page, "features", 1)
    f = h = x[:, 0]
    for layer in 1, 2:
        lines, [by_matrix, _, sizes, around, _] = printed(page, "gcn", layer)
        a_hat = 1 / np.sqrt(sizes[0, 0] * sizes[:, 0])
        z = over_neighbours(a_hat, follows(lines[0], times(f, by_matrix)), around)
        f = follows(lines[3], z.clip(0) if layer == 1 else z)
    g = follows(printed(page, "soft-label", 1)[0][2], softmax(z))

    for layer in 1, 2:
        lines, [by_matrix, _, around, _] = printed(page, "label-convolution", layer)
        labels = follows(lines[1], over_neighbours(a_hat, follows(lines[0], times(g, by_matrix)), around))
        lines, [by_matrix, _, a_label, a_feature, edges] = printed(page, "score", layer)
        own = follows(lines[0], times(h, by_matrix))
        score = np.tanh(times(labels, a_label) + np.array([*times(own, a_feature), *edges[1:, 1]]))
        _, [edges] = printed(page, "softmax", layer)
        agree(np.column_stack([score, softmax(score)]), edges)
        lines, [around, _] = printed(page, "weighted-sum", layer)
        output = over_neighbours(softmax(score), own, around)
        h, g = follows(lines[0], output.clip(0) if layer == 1 else output), labels.clip(0)

    logits = (z + h) / 2
    for line in printed(page, "mean", 1)[0]:
        follows(line, logits)
    follows(printed(page, "pseudo-label", 1)[0][2], softmax(logits / 0.1))
    return logits


def test_the_printed_numbers_multiply_out_to_the_logits_on_cora(planetoid):
    run = trained("cora", epochs=60, iterations=20)
    logits = trace(run, run.checkpoint_at()).logits.numpy()
    assert logits.std() > 0.3  # far beyond the tolerance
    page = opened(run)
    for node in np.random.default_rng(0).choice(len(logits), 20, replace=False):
        page.query_params["node"] = str(node)
        agree(multiplied_out(page), logits[node])


@pytest.mark.parametrize("settings", [{}, {"model": "slgat-plus"}, {"attention": "none"}], ids=str)
def test_next_goes_where_the_model_goes_and_ends_at_the_what_ifs(settings):
    run = trained(**settings)
    page = opened(run)
    for view, layer in [*steps.route(run.spec)[1:], ("what-if", 0)]:
        page.button("next stage").click()
        shown(page)
        assert (page.query_params["view"], page.query_params["layer"]) == (view, str(layer + 1))
    assert ("not in the paper" in words(page)) == (run.spec.model == "slgat-plus")


def test_a_gcn_run_offers_slgat_and_the_pencil_graph():
    run = trained(model="gcn")
    train_now(Store(), run.spec.changed(model="slgat"))
    page = opened(run, node="5")
    labelled(page.button, "Step through SLGAT").click()
    assert "**Node 5**" in words(shown(page))
    assert page.query_params["model"] == "slgat"

    labelled(page.button, "Try the pencil graph").click()
    shown(page)
    assert Store().job_of(Store().find(steps.PENCIL))
    train_now(Store(), steps.PENCIL)
    assert "Node 3 has 1 of the 3 features" in words(shown(page))


def test_the_question_is_answered_from_the_run():
    page = opened(trained(), view="soft-label", node="2")
    page.radio[0].set_value(0)
    assert "✗ Not here" in words(shown(page))
    assert "All 10 neighbours keep their order" in words(page)

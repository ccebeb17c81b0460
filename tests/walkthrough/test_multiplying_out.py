"""From the page come the features, the learned weights and the neighbours' values. The rest is computed here,
and must agree with every line and every strip of the diagram, and end at the model's logits."""

import re

import numpy as np
import pytest
from scipy.special import softmax

from slgat_core.analysis.traces import trace
from slgat_core.runs.store import Store
from slgat_core.views import step_through
from tests import arithmetic
from tests.drawings import parsed
from tests.generated_graphs import documents
from tests.helpers import trained


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=1e-3)


class Reader:
    def __init__(self, run, node):
        self.run, self.node = run, node

    def open(self, stage, layer=1, **follow):
        """Gives the stage's tables, to the five decimals that they show."""
        asked = self.run, self.node, stage, layer, "last", follow
        self.page = parsed(step_through.step(*asked).figure.html)
        assert all(map(arithmetic.adds_up, self.page.select(".line")))
        return [np.column_stack([*table.columns.values()]).round(5) for table in step_through.tables(*asked)]

    def shows(self, ours, line=None):
        """The open block's strip holds our vector, and the line that works out one entry gets ours."""
        strip = [float(cell["data-value"]) for cell in self.page.select(".block.open [data-value]")]
        assert len(strip) in (len(ours), 8)
        agree(ours[: len(strip)], strip)
        if line is not None:
            printed = self.page.select(".line")[line]
            entry = int(re.search(r"\[(\d+)\]", printed.text)[1]) - 1
            agree(ours[entry], arithmetic.value(arithmetic.sides(printed)[-1]))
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


def fixed_weights(sizes):
    return 1 / np.sqrt(sizes[0, 0] * sizes[:, 0])


def through_gcn(page, f):
    for layer in 1, 2:
        own = times(f, page.open("gcn-project", layer)[0])
        page.shows(own, 0)
        a_hat = fixed_weights(page.open("gcn-weights", layer)[0])
        page.shows(a_hat)
        z = over_neighbours(a_hat, own, page.open("gcn", layer)[0])
        f = page.shows(z.clip(0) if layer == 1 else z, 0)
    return f


def through_gat(page, h):
    for layer, heads in (1, page.run.spec.heads), (2, page.run.spec.output_heads):
        results = []
        for head in range(1, heads + 1):
            own = times(h, page.open("project", layer, head=head)[0])
            page.shows(own, 0)
            centre, neighbour, edges = page.open("score", layer, head=head)
            both = times(own, centre) + np.array([*times(own, neighbour), *edges[1:, 0]])
            score = page.shows(np.maximum(both, 0.2 * both))
            page.open("softmax", layer, head=head)
            alpha = page.shows(softmax(score))
            around, biases = page.open("weighted-sum", layer, head=head)
            total = over_neighbours(alpha, own, around) + biases[:, 0]
            results.append(
                page.shows(np.where(total > 0, total, np.expm1(total)) if layer == 1 else total, 0)
            )
        h = np.concatenate(results)
    return np.mean(results, axis=0)


def through_slgat(page, x):
    f = h = x
    for layer in 1, 2:
        by_matrix, _, sizes, around, _ = page.open("gcn", layer)
        z = over_neighbours(a_hat := fixed_weights(sizes), times(f, by_matrix), around)
        f = page.shows(z.clip(0) if layer == 1 else z, -1)
    page.open("soft-label")
    g = page.shows(softmax(z), -1)

    for layer in 1, 2:
        by_matrix, _, around, _ = page.open("label-convolution", layer)
        labels = page.shows(over_neighbours(a_hat, times(g, by_matrix), around), -1)
        own = times(h, page.open("project", layer)[0])
        page.shows(own, 0)
        if page.run.spec.attention == "dynamic":
            by_matrix, _, a, edges = page.open("score", layer)
            score = np.tanh(times(labels, by_matrix) + np.vstack([own, edges[1:, 1:]])) @ a[:, 0]
        else:
            a_label, a_feature, edges = page.open("score", layer)
            score = np.tanh(times(labels, a_label) + np.array([*times(own, a_feature), *edges[1:, 0]]))
        page.shows(score)
        page.open("softmax", layer)
        alpha = page.shows(softmax(score))
        output = over_neighbours(alpha, own, page.open("weighted-sum", layer)[0])
        h, g = page.shows(output.clip(0) if layer == 1 else output, 0), labels.clip(0)
    return (z + h) / 2


@pytest.mark.parametrize(
    ("through", "settings"),
    [
        (through_slgat, {}),
        (through_slgat, {"attention": "dynamic"}),
        (through_gcn, {"model": "gcn"}),
        (through_gat, {"model": "gat", "heads": 2, "output_heads": 2}),
    ],
    ids=["slgat", "dynamic", "gcn", "gat"],
)
@pytest.mark.parametrize("graph", ["attention-lesson", "cora"])
def test_the_printed_numbers_multiply_out_to_the_logits(request, graph, through, settings):
    if graph == "cora":
        request.getfixturevalue("planetoid")
    run = trained(graph, epochs=50, iterations=10, learning_rate=0.05, **settings)
    logits = trace(run, run.checkpoints[-1]).logits.numpy()
    assert logits.std() > 0.3  # far beyond the tolerance
    for node in np.random.default_rng(0).choice(len(logits), 2, replace=False).tolist():
        page = Reader(run, node)
        ours = through(page, page.open("features")[0][:, 0])
        agree(ours, logits[node])
        page.open("prediction")
        page.shows(softmax(ours), -1)
        page.open("pseudo-label")
        page.shows(softmax(ours / run.spec.tau), -1)


def test_the_votes_of_slgat_plus_multiply_out_to_the_logits():
    graph = Store().graphs.add(documents(words=200, length=10, shift=1, linked=0.9))
    run = trained(graph, model="slgat-plus", epochs=60, labels_per_class=20, search=False)
    traced = trace(run, run.checkpoints[-1])
    assert traced.strength > 0
    for node in 3, 150:
        page = Reader(run, node)
        around, _, by_matrix, _ = page.open("votes")
        agree(around[1:, 0], 1 / run.dataset.graph.degrees[node])
        votes = page.shows(times(around[:, 0] @ around[:, 1:], by_matrix), -1)
        spread = page.open("propagation")[-1][:, -1]
        agree(spread + traced.strength * votes, traced.logits[node])
        page.open("prediction")
        page.shows(softmax(spread + traced.strength * votes), -1)

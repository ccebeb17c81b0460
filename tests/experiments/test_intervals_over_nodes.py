"""Two models that differ node by node, on random splits of one graph, which reuse its nodes."""

import numpy as np
import pytest
from scipy import stats

from slgat_core.analysis.statistics import NodeMean, NodeScores, Repeat, difference, mcnemar

TRIALS = 1000
# Nodes, test nodes in a split, and how much of a model's answer is fixed by the node whatever the split.
GRAPHS = {"like Cora": (2708, 1000, 0.5), "60/20/20": (300, 60, 0.9), "tiny": (50, 10, 0.9)}


def simulated_pair(rng, graph, splits, gap=0.0):
    """Over all possible nodes both are right 80% of the time, and the first `gap` more often."""
    nodes, tested, fixed = GRAPHS[graph]
    tests = rng.permuted(np.tile(np.arange(nodes), (splits, 1)), axis=1)[:, :tested]
    hard_for_both = rng.normal(size=nodes)

    def model(accuracy):
        hard = (hard_for_both + rng.normal(size=nodes)) / np.sqrt(2)
        answers = np.sqrt(fixed) * hard[tests] + np.sqrt(1 - fixed) * rng.normal(size=tests.shape)
        right = answers < stats.norm.ppf(accuracy)
        means = {Repeat(split, 0): NodeMean.of(tests[split], right[split]) for split in range(splits)}
        return NodeScores({repeat: mean.value for repeat, mean in means.items()}, means.get)

    return model(0.8 + gap), model(0.8)


def shares_called_clear(graph, splits, gap=0.0, trials=TRIALS):
    """By the interval, and by a t-test over the splits alone."""
    rng = np.random.default_rng(0)
    pairs = (simulated_pair(rng, graph, splits, gap) for _ in range(trials))
    signs = [(difference(*pair).sign, difference(*map(dict, pair)).sign) for pair in pairs]
    return np.mean(np.abs(signs), axis=0)


@pytest.mark.parametrize("splits", [5, 10, 30])
@pytest.mark.parametrize(
    "graph", ["60/20/20", *(pytest.param(name, marks=pytest.mark.soak) for name in ("like Cora", "tiny"))]
)
def test_equal_models_get_a_false_verdict_7_times_in_100_at_most(graph, splits):
    ours, over_splits_alone = shares_called_clear(graph, splits)
    assert 0.01 < ours <= 0.07 < over_splits_alone


def test_a_real_gap_of_three_points_is_found():
    assert shares_called_clear("like Cora", 10, gap=0.03, trials=100)[0] >= 0.9


def test_splits_that_all_test_the_same_nodes_are_no_surer_than_one():
    rng, nodes = np.random.default_rng(0), np.arange(400)
    right = rng.random((2, 400)) < 0.8
    means = [NodeMean.of(nodes, row) for row in right]
    repeats = [Repeat(split, seed) for split in range(6) for seed in range(1 + split % 3)]
    first, second = (NodeScores(dict.fromkeys(repeats, m.value), lambda _, m=m: m) for m in means)
    by_node = right[0].astype(int) - right[1]
    assert difference(first, second).margin == pytest.approx(stats.t.ppf(0.975, 399) * by_node.std() / 20)


def test_mcnemars_test_is_the_exact_one():
    assert [mcnemar(*counts) for counts in [(0, 0), (5, 0), (7, 1), (6, 0), (1, 8)]] == [0, 0, 0, 1, -1]
    for wins in range(1, 40):
        assert bool(mcnemar(wins, 12)) == (stats.binomtest(wins, wins + 12).pvalue <= 0.05)

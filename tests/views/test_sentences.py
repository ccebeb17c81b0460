"""The sentences say what the numbers say."""

import numpy as np
import pytest

from slgat_core.analysis.overview import majority_accuracy
from slgat_core.data.dataset import DataSpec, load_dataset
from slgat_core.experiments.lessons import ablations
from slgat_core.figures import curves, overview
from slgat_core.views import data, pseudo_labels, training
from tests.helpers import trained

STEADY = [300] * 20


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ([335] * 20, "helped"),
        ([303] * 20, "made no clear difference"),
        ([280] * 20, "did harm"),
        ([300] * 10 + [200] * 10, "collapsed"),
        ([220, 300] * 7 + [300] * 6, "did harm"),  # it ends where it began, after bad swings
        ([300] * 19 + [340], "made no clear difference"),  # one lucky iteration
    ],
)
def test_the_verdict_on_self_training_compares_means(right, words):
    run, right = trained("attention-lesson", epochs=19, iterations=20), np.array(STEADY + right)
    run.metrics.counts[:] = 0
    run.metrics.counts[:, :, 0] = np.column_stack([370 - right, right])
    fixed, broken = 5 + np.maximum(right - 300, 0), 5 + np.maximum(300 - right, 0)
    run.metrics.fates[:] = np.column_stack([300 - broken, fixed, broken, 70 - fixed])
    assert pseudo_labels.verdict(run).startswith(f"Self-training {words} in this run.")
    assert f"{right[20:].mean() / 370:.1%} from there to iteration 39" in pseudo_labels.verdict(run)


def test_the_commonest_class_on_cora_is_the_commonest(planetoid):
    assert majority_accuracy(load_dataset(DataSpec(graph="cora"))) == 0.319


@pytest.mark.parametrize("narrow", [False, True])
def test_many_runs_get_a_panel_each_on_one_scale(narrow):
    runs = [trained(attention=spec.attention) for spec in ablations(trained().spec)[:5]]
    figure = training.curves(runs, narrow).figure
    for run in runs:
        [drawn] = [trace for trace in figure.data if trace.name == run.title and trace.opacity]
        np.testing.assert_allclose(drawn.y, run.metrics.validation_accuracy, rtol=1e-6)
        assert sum(trace.yaxis == drawn.yaxis and bool(trace.opacity) for trace in figure.data) == 1
        axis = figure.layout[drawn.yaxis.replace("y", "yaxis")]
        assert axis.range == figure.layout.yaxis.range
        assert np.ptp(axis.domain) * (figure.layout.height - 90) > 120


def test_long_class_names_that_start_alike_keep_a_legend_entry_each(monkeypatch):
    run = trained()
    names = tuple(f"Members who stayed with the club of the {who}" for who in ("teacher", "officer"))
    monkeypatch.setitem(vars(run.dataset.graph), "class_names", names)
    picture, _ = data.laid_out(run.dataset, "classes", narrow=False)
    for figure in curves.pseudo_label_curves(run), overview.graph_picture(run.dataset, picture):
        keys = [trace.name for trace in figure.data if trace.showlegend]
        assert [key[-7:] for key in keys[:2]] == ["teacher", "officer"]
    assert len(set(overview.class_balance(run.dataset).layout.yaxis.ticktext)) == 2

from collections import Counter

import numpy as np
import pytest

from slgat_core.analysis.traces import trace
from slgat_core.data.graph import UNKNOWN
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from slgat_core.views import step_through
from slgat_core.walkthrough.pencil import PENCIL, PENCIL_NODE
from slgat_core.walkthrough.plans import plan_of
from slgat_core.walkthrough.stages import work_out
from tests.drawings import parsed


def qualities(run):
    """What makes the run good to teach with, at its last iteration."""
    last, labels = run.checkpoints[-1], run.dataset.graph.labels
    steps = {stop: work_out(run, last, PENCIL_NODE, *stop).step for stop in plan_of(run.spec).route}
    weights, guesses = steps["softmax", 0].result.values, trace(run, last).soft_labels.numpy().argmax(axis=1)
    return {
        "every cat and dog is right": (run.predictions(last).classes == labels)[labels != UNKNOWN].all(),
        "the GCN alone is right too": (guesses == labels)[labels != UNKNOWN].all(),
        "the GCN and the model agree": guesses[PENCIL_NODE] == run.predictions(last).classes[PENCIL_NODE],
        "no block is all zeros": all(np.abs(step.result.values).max() > 0.005 for step in steps.values()),
        "the label term shows": abs(steps["score", 0].picture.shift) > 0.02,
        "the weights differ": weights.max() / weights.min() > 1.3,
        "the soft label is soft": steps["soft-label", 0].result.values.max() < 0.97,
    }


def test_the_pencil_run_is_good_to_teach_with_and_nothing_is_abbreviated():
    run = train_now(Store(), PENCIL)
    assert [name for name, holds in qualities(run).items() if not holds] == []
    ends = np.sort(run.dataset.graph.labels[run.dataset.graph.edges]).tolist()
    assert [0, 1] not in ends  # so no cat can listen to a dog
    for stage, layer in plan_of(PENCIL).route:
        page = parsed(step_through.step(run, PENCIL_NODE, stage, layer + 1, "last").figure.html)
        assert not page.select(".working small")
        if stage == "features":
            assert "3 numbers" in page.text and "xi = [0.333, 0.333, 0.333]" in page.text


@pytest.mark.soak
def test_the_counts_in_the_docs_hold_on_seeds_that_did_not_choose_the_design():
    counts = Counter()
    for seed in range(200, 220):
        counts.update(
            {
                name: int(holds)
                for name, holds in qualities(train_now(Store(), PENCIL.changed(seed=seed))).items()
            }
        )
    assert list(counts.values()) == pytest.approx([20, 16, 15, 20, 20, 15, 20], abs=1)

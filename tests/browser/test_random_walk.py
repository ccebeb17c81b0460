"""On a slow computer, while runs train, a control changes its own value in the URL and nothing else."""

from urllib.parse import urlencode

import pytest

from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.browser.walking import walk
from tests.helpers import trained

pytestmark = pytest.mark.browser
LONG = {"epochs": 20_000, "iterations": 20_000}


def walk_everywhere(page, server, spec, seed, steps, with_findings=True):
    walk(page, f"{server.url}/?{urlencode(spec.choices())}", seed, steps, with_findings)


def finished_while_others_train(others):
    """A run with GCN and GAT beside it. So many long `others` are queued, so every page polls.
    They are on a graph of their own, since no reload could match the sentences about a run that trains."""
    run = [trained(model=model) for model in ("gcn", "gat", "slgat")][-1]
    for seed in range(others):
        Store().submit(RunSpec.of("attention-lesson", graph_seed=1, seed=seed, **LONG))
    return run.spec


def test_a_short_walk(server, slow_page):
    walk_everywhere(slow_page, server, finished_while_others_train(2), seed=0, steps=1)
    assert Store().queue.of("local")


@pytest.mark.soak
@pytest.mark.parametrize("seed", [1, 2])
def test_a_long_walk(server, slow_page, seed):
    walk_everywhere(slow_page, server, finished_while_others_train(12), seed, steps=15)


@pytest.mark.soak
def test_a_long_walk_while_the_run_that_is_shown_trains(server, slow_page):
    spec = RunSpec.of("self-training-lesson", **LONG)
    for model in ("gcn", "gat"):
        trained(spec.graph, model=model)
    Store().submit(spec)
    walk_everywhere(slow_page, server, spec, seed=3, steps=10, with_findings=False)

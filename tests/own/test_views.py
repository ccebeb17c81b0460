"""A user's model or score is still seen in every view and page that it can fill after its code has gone."""

from pathlib import Path

import pytest

import slgat_core
from benchmarks.browser import ROOT
from slgat_core.errors import MissingCodeError
from slgat_core.memory import forget_all
from slgat_core.models import plugins
from slgat_core.views.registry import entries, view
from tests.driver import open_page, words
from tests.own.students import QUICK, Bilinear, Sage, Transformer

OWN = {
    "attention": {"model": Transformer, "self_training": True, "iterations": 4},
    "no attention": {"model": Sage},
    "score": {"attention": Bilinear, "iterations": 4},
}
ALWAYS = ("curves", "pseudo-labels", "embeddings", "mistakes", "ladder")
OF_WEIGHTS = ("attention", "attention-weights", "attention-history")
NEED_A_PASS = {"what-if", "explanation", "edge-effects", "attention-check"}


def trained_and_forgotten(own):
    run = slgat_core.train("karate", **QUICK, **OWN[own]).record
    plugins._plugins.clear()
    forget_all()
    return run


@pytest.mark.parametrize("own", OWN)
def test_every_view_shows_it_or_says_why_not(own):
    run = trained_and_forgotten(own)
    refusals = {kind: entry.why_not(run) for kind, entry in entries().items()}
    for kind in [kind for kind, why in refusals.items() if not why]:
        try:
            shown = view(kind, run)
        except MissingCodeError as error:
            refusals[kind] = str(error)
        else:
            assert shown.figure is not None or shown.finding, kind
            assert "nan" not in shown.finding.split(), kind
    assert not any(refusals[kind] for kind in ALWAYS)
    assert all(bool(refusals[kind]) == (own == "no attention") for kind in OF_WEIGHTS)
    needing_code = {kind for kind, why in refusals.items() if "code" in why}
    assert {"what-if", "explanation"} <= needing_code <= NEED_A_PASS


@pytest.mark.parametrize("own", OWN)
def test_every_page_opens_on_it(own):
    run = trained_and_forgotten(own)
    for file in Path(ROOT, "pages").glob("*.py"):
        app = open_page(file.stem, run.spec)
        assert not app.error, file.stem
    assert "needs the code" in words(open_page("step_through", run.spec, view="why"))
    assert ("no attention" in words(open_page("attention", run.spec, view="node"))) == (own == "no attention")

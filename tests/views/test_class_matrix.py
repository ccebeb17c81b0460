from dataclasses import replace

import numpy as np
import pytest

from slgat_core.analysis.traces import model_at
from slgat_core.errors import InputError
from slgat_core.runs.store import Store
from slgat_core.views import registry
from tests.driver import charts, open_page, words
from tests.generated_graphs import documents
from tests.helpers import trained


def run_on(shift):
    graph = documents(words=200, length=10, shift=shift, linked=0.9)
    name = Store().graphs.add(replace(graph, class_names=("<b>a", "b", "c", "d")))
    return trained(name, model="slgat-plus", epochs=60, labels_per_class=20, search=False)


@pytest.mark.parametrize(
    ("shift", "said"),
    [(0, "every class listens most to itself"), (2, "4 of the 4 classes listen most to another")],
)
def test_it_draws_the_models_matrix_which_finds_the_true_pattern(shift, said):
    run = run_on(shift)
    view = registry.view("class-matrix", run, at="last")
    ours, true, first, *_, last = (np.array(trace.z) for trace in view.figure.data)
    np.testing.assert_allclose(ours, model_at(run, run.checkpoints[-1]).compatibility[-1].T, atol=1e-4)
    assert ours.argmax(axis=1).tolist() == true.argmax(axis=1).tolist() == [(k + shift) % 4 for k in range(4)]
    assert np.array_equal(last, ours) and not np.allclose(first, ours)
    assert said in view.finding and f"is {np.corrcoef(ours.ravel(), true.ravel())[0, 1]:.2f}" in view.finding
    assert "<b>a" not in view.figure.to_json().replace("\\u003c", "<").replace("\\u003e", ">")


def test_the_attention_page_shows_it_or_leads_to_it():
    run = run_on(2)
    page = open_page("attention", run=run.id, view="classes")
    assert charts(page) and "they count, with strength" in words(page.main)

    other = trained()
    with pytest.raises(InputError, match="learns no class-by-class matrix"):
        registry.view("class-matrix", other)
    page = open_page("attention", run=other.id, view="classes")
    next(button for button in page.button if "SLGAT+" in button.label).click().run()
    assert page.query_params["model"] in ("slgat-plus", ["slgat-plus"])

import re

from slgat_core.analysis import what_if
from slgat_core.jobs.execute import train_now
from slgat_core.runs.store import Store
from tests.driver import in_url, open_page, settled, words
from tests.helpers import trained


def labelled(elements, label):
    return next(element for element in elements if element.label.startswith(label))


def test_a_link_runs_each_what_if_and_shrugs_off_nonsense():
    run = trained()
    for kind in what_if.KINDS:
        page = open_page(
            "step_through", run.spec, view="what-if", node="2", to="nobody", layer="99", **{"what-if": kind}
        )
        result = what_if.apply(run, run.checkpoint_at(), what_if.suggest(run, run.checkpoint_at(), kind, 2))
        assert what_if.describe(run, result) in words(page)


def test_a_chosen_edge_is_kept_in_the_url_and_a_bad_one_is_refused():
    page = open_page("step_through", trained().spec, view="what-if", node="2", **{"what-if": "add"})
    labelled(page.text_input, "To node").set_value("officer")
    assert in_url(settled(page), "to") == "33"
    labelled(page.text_input, "To node").set_value("0")
    assert in_url(settled(page), "to") == "33"
    assert "not yet joined" in words(page)


def test_another_label_offers_slgat_plus_and_then_shows_it():
    run = trained()
    page = open_page("step_through", run.spec, view="what-if", node="2")
    assert f"{run.title}: All 10 neighbours keep their order" in words(page)
    labelled(page.button, r"Train SLGAT\+").click()
    assert "will appear here" in words(settled(page))
    train_now(Store(), run.spec.changed(model="slgat-plus"))
    assert re.search(r"SLGAT\+: \d+ of the 10 neighbours change places", words(settled(page)))


def test_a_failed_slgat_plus_is_offered_again_and_not_promised():
    run, store = trained(), Store()
    failed = store.submit(run.spec.changed(model="slgat-plus"))
    store.queue.fail(store.queue.take(failed.id), "No memory.")
    page = open_page("step_through", run.spec, view="what-if", node="2")
    assert "will appear here" not in words(page)
    labelled(page.button, r"Train SLGAT\+").click()
    assert "will appear here" in words(settled(page))

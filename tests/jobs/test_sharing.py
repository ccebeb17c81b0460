"""Many people on one store."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slgat_core.errors import InputError
from slgat_core.jobs.execute import execute
from slgat_core.runs.store import Store
from tests.jobs.helpers import is_whole, quick, upload, work


@pytest.fixture
def ada():
    return Store("ada")


@pytest.fixture
def ben():
    return Store("ben")


def test_thirty_people_asking_at_once_make_one_job():
    people = [Store(f"person {k}") for k in range(30)]
    with ThreadPoolExecutor(30) as threads:
        [run] = set(threads.map(lambda person: person.submit(quick()), people))
    assert len(work(Store())) == 1
    assert all(person.runs() == [run] and is_whole(person, run) for person in people)
    Store("late").submit(quick())
    assert work(Store()) == []


def test_a_sweep_does_not_hold_up_anothers_run_nor_ones_own(ada, ben):
    for seed in range(20):
        ada.submit(quick(seed), record=False)
    execute(ada, ada.queue.take_next("train"))
    hers, his = ada.submit(quick(100)), ben.submit(quick(101))
    places = ada.queue.places()
    assert (places[his.id], places[hers.id]) == (1, 2)


def test_newcomers_are_served_in_the_order_that_they_came():
    runs = [Store(f"person {k}").submit(quick(k)) for k in range(8)]
    assert list(Store().queue.places()) == [run.id for run in runs]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=25))
def test_people_take_turns_and_the_places_shown_come_true(askers):
    queue = Store().queue
    for k, asker in enumerate(askers):
        queue.submit(asker, f"{asker}{k}", "train", "test", {}, "")
    promised, served = list(queue.places()), []
    while job := queue.take_next("train"):
        served.append(job.id)
        queue.succeed(job)
    assert served == promised and len(served) == len(askers)
    rounds = [[job[0] for job in served[:k]].count(job[0]) for k, job in enumerate(served)]
    assert rounds == sorted(rounds)


def test_a_run_is_cancelled_only_when_nobody_waits_for_it(ada, ben):
    run = ada.submit(quick())
    ben.submit(quick())
    ada.cancel(run.id)
    assert ada.queue.of("ada") == [] and ben.queue.get(run.id).state == "queued"
    ben.cancel(run.id)
    assert work(Store()) == []


def test_someone_who_is_only_watching_keeps_a_run_alive_and_can_cancel_too(ada, ben):
    run = ada.submit(quick())
    ben.adopt(run.id)
    ada.cancel(run.id)
    ada.adopt(run.id)  # as her page does when it is drawn again
    assert [job.id for job in ben.queue.of("ben")] == [run.id] and ada.queue.of("ada") == []
    ben.cancel(run.id)
    assert ben.queue.get(run.id) is None


def test_names_and_deleting_are_each_persons_own(ada, ben, home):
    run = ada.submit(quick())
    work(ada)
    ben.adopt(run.id)
    ada.rename(run.id, "'; DROP TABLE runs; --")
    assert (ada.get(run.id).name, ben.get(run.id).name) == ("'; DROP TABLE runs; --", "")
    ada.delete(run.id)
    assert ada.runs() == [] and is_whole(ben, run) and ada.bytes_used() == 0 < ben.bytes_used()
    ben.delete(run.id)
    assert not run.folder.path.exists() and not list((home / "graphs").iterdir())


def test_a_run_shown_beside_ones_own_cannot_be_deleted_from_under_one(ada, ben):
    gcn = ada.submit(quick().changed(model="gcn"))
    assert ben.beside(quick()) == [gcn]
    ada.delete(gcn.id)
    assert ben.queue.get(gcn.id).state == "queued"


@pytest.mark.parametrize("owner", ["ada", "local"])
def test_an_upload_and_its_runs_are_hidden_even_given_their_ids(owner, ben):
    hers = Store(owner)
    name = upload(hers)
    finished = hers.submit(quick(graph=name))
    work(hers)
    queued = hers.submit(quick(1, graph=name))

    for ask in (ben.find, ben.submit, ben.beside, ben.dataset):
        with pytest.raises(InputError, match="not here"):
            ask(quick(graph=name))
    for run in (finished, queued):
        assert ben.get(run.id) is None
        ben.adopt(run.id)
        assert ben.disk.sizes(ben.visitor) == {} and ben.queue.of("ben") == []
        ben.rename(run.id, "mine now")
        ben.cancel(run.id)
        ben.delete(run.id)
    ben.graphs.rename(name, "mine now")
    ben.delete_graph(name)

    assert hers.graphs.own() == {name: "Private"} and [run.name for run in hers.runs()] == ["", ""]
    assert is_whole(hers, finished) and hers.queue.get(queued.id).state == "queued"


def test_two_copies_of_one_graph_have_nothing_in_common(ada, ben):
    hers = ada.submit(quick(graph=upload(ada)))
    work(ada)
    name = upload(ben)
    assert ben.find(quick(graph=name)) is None
    assert ben.submit(quick(graph=name)).summary is None
    ben.delete_graph(name)
    assert ben.runs() == [] and ben.bytes_used() == 0 and is_whole(ada, hers)


def test_a_whole_run_is_not_wiped_by_someone_asking_for_its_repair(ada, ben):
    run = ada.submit(quick())
    work(ada)
    ben.start_again(run)
    assert is_whole(ada, run)


@pytest.mark.parametrize("asked_again", [False, True])
def test_cancelling_in_mid_run_leaves_nothing_or_a_whole_run(ada, asked_again):
    run = ada.submit(quick())

    def cancel(share_done):
        ada.cancel(run.id)
        if asked_again:
            ada.submit(quick())

    execute(ada, ada.queue.take_next("train"), cancel)
    work(ada)
    assert is_whole(ada, run) if asked_again else not run.folder.path.exists() and ada.runs() == []

"""The Runs page, links that lead nowhere, damaged files as a page meets them, and the shared caps."""

from types import SimpleNamespace

import pytest

from slgat_core import memory
from slgat_core.data import catalogue
from slgat_core.errors import InputError
from slgat_core.experiments.sweep import SWEEPS
from slgat_core.jobs.execute import train_now
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.spec import RunSpec, setting_name
from slgat_core.runs.store import Store
from slgat_ui import limits, visitor
from tests.driver import charts, findings, in_url, open_page, pictures, settled, words
from tests.jobs.helpers import is_whole, quick, upload, work


@pytest.fixture
def student(monkeypatch):
    monkeypatch.setenv(visitor.PASSPHRASE, "open sesame")
    monkeypatch.setattr(visitor, "_name", lambda: "student")
    Store("student").is_first_visit()
    return visitor.store()


def click(app, key):
    app.button(key=key).click()
    return settled(app)


def test_name_open_and_delete_a_run():
    store = Store()
    run, other = train_now(store, quick(0)), train_now(store, quick(1))
    app = open_page("runs")
    [bars] = charts(app)[0].data
    assert sum(bars.x) == pytest.approx(store.bytes_used() / 1e6) and len(bars.x) == 3

    app.text_input(key=f"name {run.id}").set_value("<b>*mine*</b>")
    assert "&lt;b&gt;*mine*&lt;/b&gt;" in charts(settled(app))[0].layout.yaxis.ticktext
    assert store.get(run.id).name == "<b>*mine*</b>"

    click(app, f"delete {other.id}")
    assert store.runs() == [run] and not other.folder.path.exists()
    assert click(open_page("runs", quick(5)), f"open {run.id}").session_state["place"].spec == run.spec


def test_an_upload_goes_with_its_runs_and_a_comparison_all_at_once():
    store = Store()
    name = upload(store)
    kept = train_now(store, quick())
    train_now(store, quick(graph=name))
    for seed in (1, 2, 3):
        store.submit(quick(seed), record=False)
    work(store)
    app = open_page("runs", quick(graph=name))
    assert "Karate club: 3 runs" in words(app)
    click(click(app, f"delete {name}"), "delete scores karate")
    assert store.runs() == [kept] and store.graphs.own() == {}
    assert not app.error and not app.warning and in_url(app, "graph") == "karate"


@pytest.mark.parametrize("record", [True, False])
def test_a_failed_run_says_why_and_is_tried_again(record):
    store = Store()
    run = store.submit(quick(), record)
    store.queue.fail(store.queue.take_next("train"), "The disk is full.")
    app = open_page("runs")
    assert "The disk is full." in words(app.main)
    click(app, f"again {run.id if record else 'karate'}")
    work(store)
    assert not settled(app).error and store.get(run.id).summary and store.get(run.id).recorded == record


def test_with_no_runs_and_with_many():
    assert findings(open_page("runs")) == ["Your runs and graphs take 0 kB."]
    runs = [Store().submit(quick(seed)) for seed in range(100, 112)]
    app = open_page("runs")
    assert "The newest 10 of 12" in words(app) and "3 others" in charts(app)[0].layout.yaxis.ticktext
    next(box for box in app.text_input if box.label == "Find a run").set_value("SEED 100")
    assert [box.key for box in settled(app).text_input if box.label != "Find a run"] == [f"name {runs[0].id}"]
    assert in_url(app, "filter") == "SEED 100"


def test_long_names_that_start_alike_keep_a_label_each():
    store = Store()
    for seed, end in enumerate(("first", "second")):
        store.rename(store.submit(quick(seed)).id, f"The run that I made for Tuesday's lecture, the {end}")
    first, second = sorted(charts(open_page("runs"))[0].layout.yaxis.ticktext)
    assert first.endswith("first") and second.endswith("second")


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"run": "0" * 20}, "it was deleted"),
        ({"run": "../../store.sqlite"}, "it was deleted"),
        ({"graph": "own-" + "0" * 20}, "not here"),
        ({"graph": "../graphs/mine.csv"}, "There is no graph"),
        ({"graph": "karate", "model": "![x](y)"}, "There is no model"),
        ({"graph": "karate", "epochs": "1e999"}, "Epochs must be"),
        ({"graph": "karate", "tau": "nan"}, "τ must be"),
        ({"graph": "karate", "at": "²"}, "The iteration must be"),
    ],
)
def test_a_link_with_nonsense_says_so_and_the_page_still_works(link, cause):
    app = open_page("runs", **link)
    assert "This link cannot be opened" in words(app) and cause in words(app)
    assert charts(app) and Store().runs() == []


def test_a_link_to_a_deleted_run_offers_to_train_it():
    Store().delete(train_now(Store(), quick()).id)
    assert "has not been trained" in words(open_page("attention", quick()))
    assert Store().runs() == []


def test_a_page_offers_to_repair_a_damaged_run():
    run = train_now(Store(), quick())
    (run.folder.path / "result.npz").write_bytes(b"")
    memory.forget_all()
    app = open_page("pseudo_labels", quick())
    assert "result.npz is missing or damaged" in words(app)
    click(app, f"repair {run.id}")
    work(Store())
    assert is_whole(Store(), run) and pictures(settled(app)) and not app.error


def test_a_damaged_upload_closes_no_page_and_can_be_deleted():
    name = upload(Store())
    run = train_now(Store(), quick(graph=name))
    catalogue.stored_path(run.graph_fingerprint).write_bytes(b"")
    memory.forget_all()
    assert "missing or damaged" in words(open_page("attention", run.spec))
    app = open_page("runs")
    assert "Your latest run cannot be opened" in words(app)
    click(app, f"delete {name}")
    assert Store().graphs.own() == {} and Store().runs() == []


def test_a_class_sees_nothing_of_what_the_lecturer_made(student):
    lecturer = Store()
    secret = train_now(lecturer, quick(graph=upload(lecturer, "Exam marks")))
    lecturer.rename(train_now(lecturer, quick()).id, "Exam answer")
    app = open_page("runs", run=secret.id)
    assert "Its run is not here" in words(app) and not app.text_input
    assert "Exam" not in words(app) and str(student.home) not in words(app)
    assert student.find(quick()).name == ""


@pytest.mark.parametrize("name", limits.SETTINGS)
def test_each_setting_has_a_cap_on_a_shared_server_only(student, monkeypatch, name):
    cap, model = limits.SETTINGS[name], "gat" if "heads" in name else "slgat"
    visitor.check_spec(RunSpec.of("attention-lesson", model=model, **{name: cap}))
    over = RunSpec.of("attention-lesson", model=model, **{name: cap + 1})
    monkeypatch.setattr("slgat_core.runs.store.load_dataset", lambda _: pytest.fail("The data was built."))
    for ask in (lambda: visitor.submit([quick(), over]), lambda: student.find(over)):
        with pytest.raises(InputError, match=f"{setting_name(name)} may be {cap:,} at most"):
            ask()
    monkeypatch.delenv(visitor.PASSPHRASE)
    visitor.check_spec(over)


def test_a_link_over_a_cap_is_refused_before_its_graph_is_built(student, monkeypatch):
    built = []
    monkeypatch.setattr(catalogue, "load_graph", lambda *name, **knobs: built.append(knobs))
    assert "nodes may be 20,000 at most" in words(open_page("runs", graph="attention-lesson", nodes=500_000))
    assert built == []


def test_the_caps_leave_room_for_every_default_and_usual_sweep():
    for graph in catalogue.GRAPHS:
        for model in NETWORKS:
            limits.check_spec(RunSpec.of(graph, model=model))
    assert all(max(SWEEPS[name][1]) <= cap for name, cap in limits.SETTINGS.items() if name in SWEEPS)


@pytest.mark.parametrize(("record", "cap"), [(True, limits.SINGLE_RUNS), (False, limits.SWEEP_RUNS)])
def test_a_request_that_would_overfill_ones_queue_is_refused_whole(student, record, cap):
    specs = [quick(seed) for seed in range(cap + 1)]
    visitor.submit(specs[:-2], record)
    with pytest.raises(InputError, match=f"may have {cap} "):
        visitor.submit(specs[-2:], record)
    assert len(student.runs()) == len(student.queue.of("student")) == cap - 1
    visitor.submit(specs[:-1], record)  # those already waiting count once
    visitor.submit([quick(1000)], not record)


def test_a_sweep_has_a_cap(student):
    with pytest.raises(InputError, match="takes 200 at a time"):
        visitor.submit([quick()] * 201, record=False)


def test_the_disk_has_a_cap_for_each_and_for_all(student, monkeypatch):
    run = train_now(student, quick())
    monkeypatch.setattr(limits, "DISK_BYTES", student.bytes_used() - 1)
    for ask in (lambda: visitor.submit([quick(1)]), lambda: visitor.check_room(1)):
        with pytest.raises(InputError, match="Delete some on the Runs page"):
            ask()
    student.delete(run.id)
    visitor.submit([quick(1)])
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=limits.FREE_BYTES - 1))
    with pytest.raises(InputError, match="nearly full"):
        visitor.submit([quick(2)])

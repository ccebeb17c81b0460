"""People's own graphs in the app: sent, read, trained, drawn on every page and taken away."""

import json
import re

import pytest

import slgat_core
from slgat_core.data.readers import Choices
from slgat_core.exports import bundle
from slgat_core.jobs import downloads
from slgat_core.jobs.uploads import Upload, read_upload
from slgat_core.runs.store import Store
from slgat_ui import export_panel, limits, visitor
from slgat_ui.text import plain
from tests.driver import charts, in_url, open_page, pictures, press, settled, words, work_off
from tests.exports.odd_graph import ODD, odd_files, write_csv

TEACHING_PAGES = ("data", "train", "pseudo_labels", "attention", "embeddings", "step_through")
FEW = {"epochs": 3, "iterations": 3}
EDGES = b"source,target\n" + b"".join(b"%d,%d\n" % (k, (k + 1) % 12) for k in range(12))
NODES = b"id,team,floor\n" + b"".join(b"%d,%c,%c\n" % (k, b"ab"[k % 2], b"xyz"[k % 3]) for k in range(12))
SENT = [("edges.csv", EDGES, "text/csv"), ("nodes.csv", NODES, "text/csv")]


def every_view(page, run, **link):
    """Each tab of a page, with its question answered."""
    app = open_page(page, run.record.spec, **link)
    opened_views = set()
    titles = next((tabs.options for tabs in app.segmented_control if tabs.label == "View"), [None])
    for title in titles:
        if title != titles[0]:
            next(tabs for tabs in app.segmented_control if tabs.label == "View").set_value(title)
            settled(app)
        if [radio.set_value(0) for radio in app.radio if radio.label == "Your prediction"]:
            settled(app)
        opened_views.add(str(app.query_params.get("view")))
        yield app
    assert len(opened_views) == len(titles)


def markdown(app):
    """Everything that the browser reads as Markdown."""
    texts = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error, *app.title, *app.subheader]
    widgets = [*app.button, *app.radio, *app.selectbox, *app.slider, *app.text_input, *app.expander]
    options = [option for widget in (*app.radio, *app.segmented_control) for option in widget.options]
    return [*(text.value for text in texts), *(widget.label for widget in widgets), *options]


def trained_with_company(paths, **options):
    for model in "gcn", "gat":
        slgat_core.train(paths, model, epochs=3, **options)
    return slgat_core.train(paths, **FEW, **options)


def assert_draws_everywhere(run, tmp_path, **link):
    for page in TEACHING_PAGES:
        drawn = 0
        for app in every_view(page, run, **link):
            said = [message.value for message in (*app.error, *app.warning)]
            assert [text for text in said if "the label does almost nothing" not in text] == [], page
            assert not re.search(r"\bnan\b", words(app)), page
            drawn += len(pictures(app))
        assert drawn, page
    for page in "compare", "runs":
        assert not open_page(page, graph=run.spec.graph).error
    assert all(path.stat().st_size for path in run.export(tmp_path, "report", "predictions"))


@pytest.mark.parametrize(
    "pattern",
    [
        "political-books/*.csv",
        *(
            pytest.param(pattern, marks=pytest.mark.soak)
            for pattern in (
                "political-books/*-n*",
                "airports/*",
                "football.gml",
                "twitch/*",
                "ch*.npz",
                "cora.npz",
            )
        ),
    ],
)
def test_published_files_train_and_draw_everywhere(test_data, tmp_path, pattern):
    assert_draws_everywhere(trained_with_company(list(test_data.glob(f"user-files/{pattern}"))), tmp_path)


@pytest.mark.parametrize(
    ("nodes", "edges", "feature"),
    [
        pytest.param(5, [(0, 1), (1, 2), (2, 3), (3, 4)], lambda k: k + 0.5, id="five nodes"),
        pytest.param(30, [(1, 2), (3, 4), (5, 6)], lambda k: k + 0.5, id="isolated nodes"),
        pytest.param(20, [(k, (k + 1) % 20) for k in range(20)], lambda k: 1.5, id="identical rows"),
    ],
)
def test_awkward_graphs_train_and_draw_everywhere(tmp_path, nodes, edges, feature):
    rows = [[k, "ab"[k % 2], feature(k)] for k in range(nodes)]
    paths = [
        write_csv(tmp_path / "nodes.csv", [["id", "class", "size"], *rows]),
        write_csv(tmp_path / "edges.csv", [["source", "target"], *edges]),
    ]
    assert_draws_everywhere(trained_with_company(paths), tmp_path, node="0")


def test_odd_names_stay_text_on_every_page(tmp_path):
    run = trained_with_company(odd_files(tmp_path), title=" ".join(ODD))
    for page in (*TEACHING_PAGES, "compare", "runs"):
        shown = ""
        for app in every_view(page, run, node=ODD[0]):
            texts, drawn = (
                markdown(app),
                " ".join(json.dumps(json.loads(chart.to_json())) for chart in charts(app)),
            )
            assert [text for text in texts if re.search(r"(?<!\\)<img", text)] == [], page
            # Markdown is not read inside a block of HTML.
            assert [text for text in texts if "**a**" in text and not text.startswith("<div")] == [], page
            assert "<img" not in drawn, page
            shown += " ".join([*texts, drawn])
        assert page in ("train", "compare") or "&lt;img src=x&gt;" in shown or plain(ODD[0]) in shown, page


def sent(files=SENT):
    app = open_page("data", view="own")
    app.file_uploader[0].set_value(files)
    return settled(app)


def test_an_unclear_class_is_asked_for_then_the_graph_is_kept_and_trained(home):
    app = sent()
    assert "Which column holds the class?" in words(app)
    assert Store().graphs.own() == {}
    press(app, "floor")
    assert "The graph has 12 nodes, 12 edges, 2 features and 3 classes." in words(app)
    press(app, "Keep this graph")

    [name] = Store().graphs.own()
    assert in_url(app, "graph") == name
    assert slgat_core.load(name).class_names == ("x", "y", "z")
    assert {run.spec.model for run in Store().runs()} == {"slgat", "gcn", "gat", "slgat-plus", "mlp"}
    assert list((home / "scratch").iterdir()) == []


def test_choices_survive_another_file_and_another_tab():
    app = press(sent(), "floor")
    more = ("more.csv", b"id,size\n" + b"".join(b"%d,%d.5\n" % (k, k % 5) for k in range(12)), "text/csv")
    app.file_uploader[0].set_value([*SENT, more])
    assert "3 features and 3 classes" in words(settled(app))
    tabs = next(tabs for tabs in app.segmented_control if tabs.label == "View")
    own = tabs.value
    tabs.set_value(tabs.options[0])
    assert not settled(app).file_uploader
    next(tabs for tabs in app.segmented_control if tabs.label == "View").set_value(own)
    assert "3 features and 3 classes" in words(settled(app))


def test_nothing_is_parsed_in_the_apps_process(monkeypatch):
    monkeypatch.setattr("slgat_core.data.readers.formats.read", lambda *_: pytest.fail("parsed here"))
    app = open_page("data", view="own")
    app.file_uploader[0].set_value(SENT).run()
    assert not app.exception
    assert [job.kind for job in Store().queue.of("local", "analysis")] == ["function"]


def test_a_refusal_names_its_cause_and_removed_files_go(home):
    app = sent([("graph.pkl", b"\x80\x04N.", "application/octet-stream")])
    assert app.error[0].value.startswith(plain("graph.pkl is a pickle"))
    assert str(home) not in app.error[0].value
    app.file_uploader[0].clear()
    settled(app)
    assert list((home / "scratch").iterdir()) == []


def test_files_are_limited_together(monkeypatch, home):
    monkeypatch.setattr(visitor, "upload_limit_mb", lambda: 1)
    app = sent([(name, b"1" * 600_000, "text/csv") for name in ("a.csv", "b.csv")])
    assert "larger than 1 MB together" in app.error[0].value
    assert not (home / "scratch").exists()


@pytest.mark.parametrize(
    "name", ["../../x.csv", "/x.csv", "..\\..\\x.csv", "C:x.csv", "..", "a\0", "é" * 999, "NUL"]
)
def test_a_files_name_is_never_a_path(name, tmp_path):
    upload = Upload().with_file("one", name, b"1").with_file("../two", name, b"2")
    stored = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(path.read_bytes() for path in stored) == [b"1", b"2"]
    assert {path.parent.parent for path in stored} == {upload.folder}


def test_two_visitors_who_send_the_same_files_have_nothing_in_common(monkeypatch):
    monkeypatch.setenv("SLGAT_PASSPHRASE", "for this test")
    monkeypatch.setattr("slgat_ui.shell.FIRST_LESSON", [])  # those runs are everyone's
    traces = []
    for _ in range(2):
        app = press(sent(), "team")
        store, upload = Store(app.session_state["visitor"]), app.session_state["upload"].upload
        press(app, "Keep this graph")
        assert len(store.graphs.own()) == 1
        call = read_upload.call(upload, Choices(label="team"), store.visitor)
        traces.append({call.id, *store.graphs.own(), *(run.id for run in store.runs())})
    assert not traces[0] & traces[1]


def test_an_upload_counts_against_a_visitors_room(monkeypatch, home):
    monkeypatch.setenv("SLGAT_PASSPHRASE", "for this test")
    monkeypatch.setattr(limits, "DISK_BYTES", len(EDGES + NODES) - 1)
    assert "this shared server gives each person" in words(sent())
    assert not (home / "scratch").exists()


def test_no_file_is_made_before_it_is_asked_for(monkeypatch):
    run = slgat_core.train("karate", **FEW)
    monkeypatch.setattr(bundle, "write", lambda *_: pytest.fail("made too early"))
    app = open_page("train", run=run.id, view="take-away")
    assert len(app.download_button) == len(bundle.FILES)
    assert app.code[0].value == run.command


def test_a_large_graphs_file_is_made_by_a_worker_and_again_once_it_has_gone(monkeypatch):
    monkeypatch.setattr(export_panel, "QUICK_NODES", 10)
    run = slgat_core.train("karate", **FEW)
    app, call = (
        open_page("train", run=run.id, view="take-away"),
        downloads.export.call(run.record, "attention.csv", []),
    )
    path = call.path
    for _ in range(2):
        app.button("make-attention-csv").click().run()
        assert not path.exists()
        work_off("train")
        app.run()
        assert app.download_button("download-attention-csv")
        assert call.answer() == bundle.as_bytes(run.record, "attention.csv")
        path.unlink()
        app.run()

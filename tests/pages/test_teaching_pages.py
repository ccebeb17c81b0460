"""What a person reads on the pages, and what their clicks do."""

import pytest

from slgat_core.analysis import finder
from slgat_core.analysis.nodes import words_of
from slgat_core.experiments.lessons import PRESETS, ablations
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.controls import control
from tests.drawings import drawings
from tests.driver import charts, findings, in_url, open_page, pictures, press, settled, words, work_off
from tests.helpers import SHORT, trained

VIEWS = {
    "data": ["graph", "break-it"],
    "train": ["curves"],
    "pseudo_labels": ["film", "node", "accuracy", "mistakes", "confidence"],
    "attention": ["ladder", "label", "node", "graph"],
    "embeddings": ["maps", "film"],
}


@pytest.fixture
def run():
    return [trained(model=model) for model in ("gcn", "gat", "slgat")][-1]


@pytest.mark.parametrize(("page", "view"), [(page, view) for page, views in VIEWS.items() for view in views])
def test_every_view_has_a_picture_a_sentence_and_a_question(run, page, view):
    app = open_page(page, run.spec, view=view)
    assert pictures(app)
    assert findings(app)
    assert not app.error
    if view != "break-it":
        app.radio[-1].set_value(0)
        assert findings(settled(app))[-1].startswith(("✓ Yes.", "✗ Not here."))


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "gcn", "self_training": False, "iterations": 0},
        {"model": "slgat-plus"},
        {"attention": "none"},
        {"layers": 3},
    ],
)
def test_other_models_draw_in_every_view(fields):
    other = trained("pencil", **fields)
    for page in ("pseudo_labels", "attention", "embeddings"):
        for view in VIEWS[page]:
            app = open_page(page, other.spec, view=view, at="last")
            assert pictures(app) or any(
                why in words(app) for why in ("does not use the paper’s", "not gone past it")
            )
            assert ("this project’s own model" in words(app)) == (other.spec.model == "slgat-plus")


def test_the_start_page_draws_before_anything_is_trained():
    app = open_page("start")
    idea, diagram = (drawing.get_text(" ") for drawing in drawings(app))
    assert "A plain average" in idea
    assert "Soft label" in diagram


def test_a_link_offers_to_train_and_queues_nothing_by_itself():
    spec, store = RunSpec.of("karate", seed=3, **SHORT), Store()
    app = open_page("attention", spec, node=5)
    assert "has not been trained on this machine" in words(app)
    assert not store.runs()
    press(app, "Train it")
    assert [job.title.split(",")[0][:3] for job in store.queue.of(store.visitor)] == ["SLG", "GCN", "GAT"]
    assert "number 3 in the queue" in " ".join(bar.proto.text for bar in app.get("progress"))


def test_a_link_to_a_benchmark_graph_starts_no_download_and_offline_says_where_files_go(home):
    app = open_page("train", graph="pubmed")
    assert not Store().queue.of("local")
    press(app, "Get PubMed")
    work_off("train")
    assert str(home / "downloads" / "PubMed" / "raw") in words(settled(app))
    control(app.selectbox, "Graph").select("karate")
    assert any(button.label == "Train SLGAT, GCN and GAT" for button in settled(app).button)


@pytest.mark.parametrize(
    "query",
    [{"tau": "hot"}, {"at": "-1"}, {"find": "x"}, {"model": "**b**"}, {"graph": "../x"}, {"node": "99"}],
)
def test_nonsense_in_a_link_is_said_and_the_page_still_draws(run, query):
    app = open_page("attention", run.spec, **query)
    assert settled(app).warning  # also after the page has been drawn again
    assert pictures(app)


def test_the_run_iteration_and_node_hold_across_pages_and_are_in_the_url(run):
    app = open_page("attention", run.spec)
    control(app.text_input, "node search").set_value("officer")
    settled(app).select_slider[0].set_value(12)
    settled(app).switch_page("pages/pseudo_labels.py").query_params.clear()
    assert [in_url(settled(app), name) for name in ("graph", "epochs", "node", "at")] == [
        "karate",
        "12",
        "33",
        "12",
    ]
    assert "Iteration 12:" in words(app)


def test_a_link_can_name_a_finder_category(run):
    app = open_page("attention", run.spec, view="node", find="mixed")
    found = finder.find("mixed", run)
    assert f"Node {found.nodes[0]}" in words(app)
    assert found.reason(found.nodes[0]) in words(app)
    assert in_url(press(app, "Next"), "node") == str(found.nodes[1])


def test_the_attention_page_is_frank_about_gcn_and_hubs(run):
    text = words(open_page("attention", run.spec, view="node", node=33))
    assert "not to one" in text
    assert "3 of 17 are left out" in text


def test_the_pseudo_label_page_says_how_it_is_scored(run):
    app = open_page("pseudo_labels", run.spec, view="accuracy", at="last")
    assert "labels that training never saw" in words(app)
    assert "on the 30 held-out nodes" in findings(app)[0]
    assert f"where {run.metrics.held_out_accuracy[-1]:.1%} are right" in words(app)


def test_pca_is_labelled_as_pca_until_umap_is_ready(run):
    app = open_page("embeddings", run.spec)
    assert ["PCA" in note.text for note in charts(app)[0].layout.annotations] == [True] * 4
    assert Store().queue.of("local", "umap")


def test_settings_reach_the_run_and_a_bad_one_is_refused():
    app = open_page("train", graph="karate")
    control(app.number_input, "setting seed").set_value(-1)
    assert "Seed" in settled(app).error[0].value
    control(app.number_input, "setting seed").set_value(4)
    press(settled(app), "Train the ablations")
    specs = [queued.spec for queued in Store().runs()]
    assert {spec.seed for spec in specs} == {4}
    assert len({(spec.attention, spec.self_training) for spec in specs}) == len(ablations(specs[0]))


@pytest.mark.parametrize("model", NETWORKS)
def test_the_folded_settings_reach_the_link(model):
    app = open_page("train", graph="karate", model=model)
    for name, value in (("tau", 0.25), ("labels_per_class", 3)):
        app.session_state["settings"] = True  # the popover is open
        control(settled(app).number_input, f"setting {name}").set_value(value)
        assert in_url(settled(app), name) == str(value)


def test_a_setting_that_the_data_refuses_leaves_the_page_as_it_was():
    app = open_page("data", graph="pencil", view="break-it")
    control(app.slider, "Noise edges").set_value(3.0)
    assert "no room" in words(settled(app))
    assert control(app.slider, "Noise edges").value == 0


def test_best_leads_back_from_the_scrubber(run):
    app = press(open_page("attention", run.spec, at=0), "Best")
    assert app.select_slider[0].value == run.summary.best_iteration
    assert in_url(app, "at") is None


def test_a_job_can_be_cancelled_and_a_failed_one_shows_its_cause(monkeypatch):
    store = Store()
    doomed, unwanted = (store.submit(RunSpec.of("karate", seed=seed)) for seed in (0, 1))
    app = open_page("train", doomed.spec)
    app.button(key=f"cancel {unwanted.id}").click()
    settled(app)
    assert store.get(unwanted.id) is None
    monkeypatch.setattr("slgat_core.memory.available_bytes", lambda: 0)
    work_off("train")
    assert "GB of memory" in words(settled(app))


def test_a_preset_is_one_click_and_sliders_change_the_graph():
    app = press(open_page("data", view="break-it"), "Self-training collapses")
    assert {queued.spec for queued in Store().runs()} == set(PRESETS["self-training-collapses"].specs)
    control(app.slider, "Homophily").set_value(1.0)
    assert "100% stay within a class" in words(settled(app))
    assert in_url(app, "homophily") == "1"


def test_nodes_show_what_they_are():
    digits = open_page("attention", trained("digits").spec, view="node", node=0)
    images = [image for element in digits.get("image") or digits.get("imgs") for image in element.proto.imgs]
    assert len(images) == 2 + trained("digits").dataset.graph.degrees[0]  # the card, then the gallery
    lesson = trained("attention-lesson")
    app = open_page("attention", lesson.spec, view="node", node=7)
    assert ", ".join(words_of(lesson.dataset.graph, 7)) in words(app)

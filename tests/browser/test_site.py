"""`slgat publish`, read in Chromium. tests/browser/test_lecture.py does the same for the whole lecture."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import slgat_core
from benchmarks import browser as driving
from benchmarks.site import open_site
from slgat_core.cli import app
from slgat_core.errors import InputError
from slgat_core.exports.site import offers
from slgat_core.links import tabs
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.browser.walking import eventually
from tests.driver import findings, open_page
from tests.exports.odd_graph import ODD, odd_files
from tests.helpers import SHORT, trained
from tests.jobs.helpers import SLGAT

pytestmark = pytest.mark.browser

SPEC = RunSpec.of("karate", **SHORT)
RUN = "graph=karate&epochs=12&iterations=12"
LECTURE = f"""# A short lecture

[Film](/pseudo-labels?{RUN})

[Labels](/pseudo-labels?{RUN}&view=node&node=5)

[Stages](/step-through?{RUN}&view=score&node=5)

[What if](/step-through?{RUN}&view=what-if&what-if=uniform&node=5)
"""


OWN_MODEL = """
from torch import nn
from torch_geometric.nn import GATConv

class Net(nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.first, self.second = GATConv(in_channels, 4), GATConv(4, out_channels)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).relu(), edge_index)
"""


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    for name, count in {"NODES": 2, "ITERATIONS": 2, "TARGETS": 2, "SLIDER_STOPS": 3}.items():
        monkeypatch.setattr(offers, name, count)
    monkeypatch.setattr(tabs, "UMAP", "pca")  # which needs no compiling


def publish(folder, *options):
    done = CliRunner().invoke(app, ["publish", str(folder), *map(str, options)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def in_the_app(figure, page_name, **query):
    """Waits for the figure to say what the app's page says."""
    sentence = findings(open_page(page_name, SPEC, **query))[0]
    expect(figure.locator(".finding").first).to_have_text(sentence)
    return sentence


def test_from_a_disk_every_kind_of_control_gives_the_apps_numbers(page, tmp_path, monkeypatch):
    monkeypatch.setattr("slgat_core.views.what_if.label_readers", lambda spec: [])  # spares two runs
    trained()
    (tmp_path / "short.md").write_text(LECTURE, encoding="utf-8")
    publish(tmp_path / "site", "--lecture", tmp_path / "short.md")
    trouble = open_site(page, (tmp_path / "site" / "index.html").as_uri())
    film, labels, stages, what_if = page.locator("main > figure").all()

    question = page.locator(".question").first
    expect(question.locator(".answer")).to_be_hidden()
    question.locator("input.wrong").first.check()
    expect(question.locator(".answer")).to_contain_text("Not here", use_inner_text=True)
    question.locator("input.right").check()
    expect(question.locator(".answer b:visible")).to_have_text("✓ Yes.")

    film.get_by_label("Iteration of the film").fill("0")
    expect(film.locator(".now")).to_contain_text("Iteration 0 untrained")
    film.get_by_role("button", name="Play").click()
    expect(film.locator(".now")).not_to_contain_text("untrained")
    film.get_by_label("Colour").select_option("soft")
    in_the_app(film, "pseudo_labels", labels="soft")

    [node] = labels.get_by_label("Node").select_option(index=1)
    labels.get_by_label("Temperature τ").fill("3")
    expect(labels.get_by_text("τ = 2")).to_be_visible()
    labels.get_by_label("Iteration").fill("0")
    said = in_the_app(labels, "pseudo_labels", view="node", node=node, at=0, **{"try-tau": 2})
    assert node != "5" and said.startswith("At iteration 0") and f"node {node}," in said
    expect(labels.locator(".finding").last).to_contain_text(f"ode {node}")  # the second view follows

    stages.get_by_role("button", name="Next").click()
    stages.get_by_label("layer 2").click()
    drawn = slgat_core.train("karate", **SHORT).view("step", node=5, stage="softmax", layer=2).figure.html
    expect(stages.locator(".said")).to_have_text(page.evaluate(SAID, drawn))

    what_if.get_by_label("What if").select_option("cut")
    [cut] = what_if.get_by_label("Edge to").select_option(index=1)
    in_the_app(what_if, "step_through", view="what-if", node=5, to=cut, **{"what-if": "cut"})
    expect(what_if.locator(".plot .main-svg").first).to_be_visible()

    page.set_viewport_size(driving.PHONE)
    assert eventually(page, lambda: page.evaluate("document.documentElement.scrollWidth <= innerWidth"))
    assert trouble == []


SAID = "html => new DOMParser().parseFromString(html, 'text/html').querySelector('.said').textContent"


@pytest.mark.soak
def test_a_users_run_in_a_sub_folder_of_a_server_keeps_their_text_as_text(page, tmp_path):
    run = slgat_core.train(odd_files(tmp_path), title=ODD[0], search=False, **SHORT)
    done = publish(tmp_path / "course" / "week 3", "--run", run.id[:6])
    assert done.stderr.startswith(f"The site will hold data from your graph “{ODD[0]}”")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        trouble = open_site(page, f"http://127.0.0.1:{server.server_port}/course/week%203/")
        for figure in page.locator("main > figure").all():
            figure.scroll_into_view_if_needed()
            expect(figure.locator(".main-svg, .drawing > :not(style)").first).to_be_visible()
            for nodes in figure.get_by_label("Node", exact=True).all():
                nodes.select_option(index=1)
                expect(figure.locator("[aria-busy=true]")).to_have_count(0)
        server.shutdown()
    expect(page.locator("h1")).to_have_text(f"{run.record.title} on {ODD[0]}")
    assert page.locator("main > figure").count() >= 14 and page.locator("img").count() == 0
    assert all(page.get_by_text(text).count() for text in ODD) and trouble == []


@pytest.mark.soak
@pytest.mark.parametrize("model", ["gcn", "gat", "sage", "slgat-plus", "own"])
def test_any_models_run_can_be_published(model, tmp_path):
    if model == "own":  # trained by another process, so its code is not here
        (tmp_path / "mine.py").write_text(OWN_MODEL)
        model = f"{tmp_path / 'mine.py'}:Net"
        subprocess.run([*SLGAT, "train", "karate", f"--model={model}", "--set=epochs=5"], check=True)
    else:
        slgat_core.compare("karate", [model], seeds=1, epochs=5)  # which keeps no checkpoints
    [run] = Store().runs()
    publish(tmp_path / "site", "--run", run.id)
    page = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert "How the classes come apart" in page and "One forward pass" in page
    assert ("Whom a node listens to" in page) == (model != "sage")


def test_a_site_replaces_no_file_unasked_and_leaves_no_earlier_figures(tmp_path):
    folder, baseline, other = (
        tmp_path / "site",
        *(slgat_core.train("karate", "lp", seed=k, split="random", split_seed=k) for k in (0, 1)),
    )
    (folder / "figures").mkdir(parents=True)
    for name in "index.html", "figures/mine.js":
        (folder / name).write_text("mine")
    with pytest.raises(InputError, match=r"already has an index\.html"):
        publish(folder, "--run", baseline.id)
    publish(folder, "--run", baseline.id, "--overwrite")
    first = set((folder / "figures").iterdir())
    page = (folder / "index.html").read_text("utf-8")
    assert "Mistakes" in page and "Whom a node listens to" not in page

    publish(folder, "--run", baseline.id)  # the same files are no obstacle
    with pytest.raises(InputError, match=r"already has a different index\.html"):
        publish(folder, "--run", other.id)
    publish(folder, "--run", other.id, "--overwrite")
    assert first & set((folder / "figures").iterdir()) == {folder / "figures" / "mine.js"}

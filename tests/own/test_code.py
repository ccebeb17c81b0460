"""A user's code is named by all that it uses, and a run does not need it to be opened."""

import ast
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import slgat_core
from slgat_core.analysis.traces import forward, inputs_of, trace
from slgat_core.api import own_code
from slgat_core.errors import InputError, MissingCodeError
from slgat_core.memory import forget_all
from slgat_core.models import plugins
from slgat_core.runs.spec import RunSpec, offered_networks
from slgat_core.runs.store import Store
from tests.own import students
from tests.own.students import QUICK, Bilinear, Gat

CELL = """
import dataclasses, functools, torch
from torch_geometric.nn import GCNConv

SCALE = 1.0
KINDS = {"relu", "tanh", "elu"}
BIAS = torch.zeros(2)

@dataclasses.dataclass
class Sizes:
    hidden: int = 4

@functools.cache
def width():
    return Sizes().hidden + 0

@torch.no_grad()
def offset():
    return BIAS + 0.0

def make_gain(gain):
    return lambda h: h * gain

gain = make_gain(1.5)

class Base(torch.nn.Module):
    slope = 0.1

    @staticmethod
    def squash(h, limit=5):
        return h.clamp(max=limit)

class Net(Base):
    def __init__(self, features, classes):
        super().__init__()
        self.first, self.last = GCNConv(features, width()), GCNConv(width(), classes)

    def forward(self, x, edge_index):
        h = sum(getattr(torch.nn.functional, kind)(self.first(x, edge_index)) for kind in sorted(KINDS))
        return self.last(self.squash(gain(h) * SCALE + self.slope), edge_index) + offset()

data = "not used by the model"
"""


def notebook(cell):
    exec(compile(cell, "<cell>", "exec", dont_inherit=True), names := {"__name__": "__main__"})
    return names


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE = 1.0", "SCALE = 2.0"),
        ('"elu"', '"gelu"'),
        ("torch.zeros(2)", "torch.ones(2)"),
        ("hidden: int = 4", "hidden: int = 5"),
        ("hidden + 0", "hidden + 1"),
        ("BIAS + 0.0", "BIAS - 0.0"),
        ("make_gain(1.5)", "make_gain(2.5)"),
        ("slope = 0.1", "slope = 0.2"),
        ("limit=5", "limit=6"),
        ("clamp(max", "clamp(min"),
        ("import GCNConv", "import SAGEConv as GCNConv"),
    ],
)
def test_any_edit_gives_another_name(old, new):
    assert old in CELL
    before, after = (plugins.add(notebook(cell)["Net"], "model") for cell in (CELL, CELL.replace(old, new)))
    assert before != after


def test_the_name_survives_comments_use_and_another_process():
    name = plugins.add(notebook(CELL)["Net"], "model")
    assert plugins.add(notebook("# a comment\n" + CELL.replace("not used", "unused"))["Net"], "model") == name
    run = slgat_core.train("karate", notebook(CELL)["Net"], **QUICK)
    assert run.spec.model == name
    assert run.spec.has_code
    script = f"{CELL}\nfrom slgat_core.models import plugins\nprint(plugins.add(Net, 'model'))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == name


def test_a_changed_constant_gives_a_new_run_and_the_old_one_says_that_its_code_has_gone():
    names = notebook(CELL)
    old = slgat_core.train("karate", names["Net"], **QUICK)
    names["SCALE"] = 3.0
    assert not old.spec.has_code
    new = slgat_core.train("karate", names["Net"], **QUICK)
    assert not torch.equal(trace(old.record, 6).logits, trace(new.record, 6).logits)
    with pytest.raises(MissingCodeError, match="needs the code of Net"):
        forward(old.record, 6, inputs=inputs_of(old.graph))


@pytest.mark.parametrize(
    "how", ["import helper", "import helper; score = helper.score", "from helper import *"]
)
def test_an_edit_to_a_file_that_the_file_imports_is_noticed(how, tmp_path):
    (tmp_path / "work.py").write_text(
        f"{how}\ndef mine(label, centre, neighbour):\n    import helper\n    return helper.score(neighbour)\n"
    )
    runs = []
    for gain in (1, 2, 1):
        (tmp_path / "helper.py").write_text(f"GAIN = {gain}\ndef score(h):\n    return GAIN * h.sum(1)\n")
        runs.append(slgat_core.train("karate", attention=f"{tmp_path}/work.py:mine", epochs=2, iterations=0))
    assert runs[0].id == runs[2].id != runs[1].id
    assert runs[0].record.metrics.validation_loss[-1] != runs[1].record.metrics.validation_loss[-1]


@pytest.mark.parametrize("fields", [{"model": Gat}, {"attention": Bilinear, "iterations": 3}])
def test_a_run_opens_draws_exports_and_is_deleted_without_its_code(fields, tmp_path):
    run = slgat_core.train("karate", **QUICK, **fields)
    best = run.summary.best_iteration
    computed = forward(run.record, best, inputs=inputs_of(run.graph))
    plugins._plugins.clear()
    forget_all()

    again = slgat_core.open_run(run.id)
    kept = trace(again.record, best)
    torch.testing.assert_close(
        (kept.logits, kept.embedding, kept.edge_weights),
        (computed.logits, computed.embedding, computed.edge_weights),
    )
    written = {path.name for path in again.export(tmp_path / "out")}
    assert {"attention.csv", "embeddings.csv", "report.html"} <= written
    assert "FILE.py:" in again.command
    with pytest.raises(MissingCodeError):
        Store().submit(again.spec.changed(seed=1))
    Store().delete(run.id)
    assert not list(Store().home.glob("runs/*"))


def test_a_spec_cannot_name_code(tmp_path):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nNet = score = None")
    for fields in ({"model": f"{tmp_path}/trap.py:Net"}, {"attention": f"{tmp_path}/trap.py:score"}):
        with pytest.raises(InputError):
            RunSpec.of("karate", **fields)
    assert not RunSpec.of("karate", model="trap-0123456789ab").has_code
    assert not (tmp_path / "ran").exists()
    runpy.run_path(tmp_path / "trap.py")
    assert (tmp_path / "ran").exists()


def test_only_the_command_line_and_python_reach_the_loader():
    root = Path(slgat_core.__file__).parents[1]
    sources = [
        path for folder in ("slgat_core", "slgat_ui", "pages") for path in (root / folder).rglob("*.py")
    ]
    importers = {
        path.relative_to(root).parts[:2]
        for path in [*sources, root / "app.py"]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and "api.own_code" in f"{node.module}.{node.names[0].name}"
    }
    assert importers == {("slgat_core", "api"), ("slgat_core", "cli")}


def test_a_plugin_file_offers_its_models_and_scores():
    own_code.load_plugins(students.__file__)
    models = [plugins.own_name(name) for name in offered_networks() if plugins.is_name(name)]
    assert {"Gat", "Gatv2", "Transformer", "Sage", "Dot"} <= set(models)
    assert "DotConv" not in models
    scores = [name for name in RunSpec.of("karate").options_for("attention") if plugins.is_name(name)]
    assert list(map(plugins.own_name, scores)) == ["agreement", "Bilinear"]


def test_a_variant_may_name_a_file():
    file = students.__file__
    model, score = own_code.name_of(f"{file}:Gat", "model"), own_code.name_of(students.agreement, "score")
    assert own_code.variant(f"{file}:Gat:epochs=5") == f"{model}:epochs=5"
    assert own_code.variant(f"slgat:attention={file}:agreement:tau=1") == f"slgat:attention={score}:tau=1"
    assert own_code.variant(("slgat", {"attention": students.agreement})) == f"slgat:attention={score}"
    assert own_code.variant("gcn:hidden=4") == "gcn:hidden=4"

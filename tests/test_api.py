import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import slgat_core
from slgat_core.errors import InputError
from slgat_core.runs.store import Store
from tests.helpers import SHORT

ROOT = Path(__file__).parents[1]
CLUB = nx.karate_club_graph()
MEMBERS = pd.DataFrame(CLUB.nodes(data="club"), columns=["id", "club"])


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip()


def test_importing_loads_nothing_slow():
    loaded = "print(*sorted({'numpy', 'pandas', 'plotly', 'torch'} & set(sys.modules)))"
    assert python(f"import sys, slgat_core; {loaded}") == ""
    assert python(f"import sys, slgat_core; slgat_core.open_run; {loaded}") == "numpy"
    assert all(callable(getattr(slgat_core, name)) for name in slgat_core.__all__)


def from_networkx(_):
    return CLUB, {"label": "club"}


def from_pandas(_):
    return nx.to_pandas_edgelist(CLUB), {"nodes": MEMBERS, "label": "club"}


def from_files(folder):
    nx.to_pandas_edgelist(CLUB).to_csv(folder / "edges.csv", index=False)
    MEMBERS.to_csv(folder / "nodes.csv", index=False)
    return [folder / "edges.csv", str(folder / "nodes.csv")], {"roles": {"club": "class"}}


def from_pyg(_):
    import torch
    from torch_geometric.data import Data

    classes = torch.tensor(MEMBERS["club"].eq("Officer").tolist()).long()
    return Data(x=torch.eye(34), edge_index=torch.tensor(list(CLUB.edges)).T, y=classes), {}


@pytest.mark.parametrize("source", [from_networkx, from_pandas, from_files, from_pyg])
def test_every_kind_of_graph_trains_and_appears_in_the_store(source, tmp_path):
    graph, options = source(tmp_path)
    run = slgat_core.train(graph, "gcn", title="The club", epochs=30, **options)
    table = run.predictions().set_index("id").loc[MEMBERS["id"].astype(str)]
    assert (table["class"] == table["class"]["33"]).tolist() == MEMBERS["club"].eq("Officer").tolist()
    assert len(run.graph.edges) == 78
    assert run.test_accuracy > run.yardsticks["majority"]
    assert f"of {run.summary.test_nodes} held-out labels" in repr(run)
    assert "MLP" in repr(run)
    assert Store().graphs.own() == {run.spec.graph: "The club"}
    assert slgat_core.open_run(run.id[:8]) == run


def test_a_loaded_built_in_graph_is_the_same_as_its_name():
    run = slgat_core.train(slgat_core.load("karate"), **SHORT)
    assert run == slgat_core.train("karate", **SHORT)
    assert (Store().graphs.own(), list(run.yardsticks)) == ({}, ["majority"])


def test_figures_show_the_runs_numbers():
    run, gcn = (slgat_core.train("karate", model, **SHORT) for model in ("slgat", "gcn"))

    def traces(kind, **options):
        figure = run.figure(kind, **options)
        go.Figure(figure.to_dict())  # which validates it
        return figure.data

    def has_curve(kind, values):
        curves = [trace.y for trace in run.figure(kind, [gcn] * (kind == "curves")).data]
        return any(len(y) == len(values) and np.allclose(y, values) for y in curves)

    assert has_curve("curves", gcn.metrics()["validation_accuracy"])
    assert has_curve("pseudo-labels", run.metrics()["held_out_accuracy"])

    weights = run.attention().query("centre == '4'")["layer_2"]
    _, ours = (
        trace for trace in traces("attention", node=4, layer=2, beside=[gcn]) if trace.name == "weights"
    )
    assert sorted(ours.text) == sorted(f"{weight:.2f}"[1:] for weight in weights)

    points = [node for trace in traces("embeddings", beside=[gcn], at="last") for node in trace.customdata]
    assert sorted(points) == sorted([*range(34)] * 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: slgat_core.train("karate", tua=1), "tua: There is no such setting"),
        (lambda run: slgat_core.train(42), "Expected a PyG Data"),
        (lambda run: slgat_core.load(CLUB, neighbours=0), "Neighbours must be at least 1"),
        (lambda run: slgat_core.open_run(""), "There is no run"),
        (lambda run: run.figure("pie"), "There is no figure 'pie'"),
        (lambda run: run.figure("attention", node="nobody"), "No node has the id"),
        (lambda run: run.figure("attention", layer=0), "layer must be one of 1, 2"),
        (lambda run: run.figure("embeddings", at="soon"), "at must be an iteration"),
        (lambda run: run.figure("embeddings", [slgat_core.train("pencil", **SHORT)]), "on one graph"),
        (lambda run: slgat_core.train("karate", "lp").figure(), "has no curves"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(slgat_core.train("karate", **SHORT))


@pytest.mark.soak
def test_umap_never_enters_the_process_that_has_torch():
    code = """import sys, slgat_core
figure = slgat_core.train("karate", epochs=9, iterations=9).figure("embeddings", method="umap", at="last")
print(figure.layout.annotations[1].text, "torch" in sys.modules, "umap" in sys.modules)"""
    assert "UMAP · separation" in (printed := python(code))
    assert printed.endswith("True False")


@pytest.mark.soak
def test_umap_takes_points_that_repeat_as_the_label_lessons_do():
    code = """import slgat_core
figure = slgat_core.train("label-lesson").figure("embeddings", method="umap", at=0)
print(figure.layout.annotations[0].text, figure.layout.annotations[1].text)"""
    assert python(code).count("UMAP · separation") == 2


def test_the_example_notebook_runs_and_shows_its_figures(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [kind for cell in cells for output in cell.outputs for kind in output.get("data", {})]
    assert shown.count("application/vnd.plotly.v1+json") == 4
    assert (tmp_path / "club-results" / "report.html").exists()

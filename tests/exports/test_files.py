import csv
import io
import json
import re
from unittest.mock import patch

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import slgat_core
from slgat_core.errors import InputError
from slgat_core.exports import bundle, columns, report, spreadsheets
from slgat_core.exports.formulas import defused
from tests.driver import findings, open_page
from tests.exports.odd_graph import IDS, ODD, UNKNOWN_IDS, odd_files
from tests.helpers import SHORT


@pytest.fixture
def run(tmp_path):
    return slgat_core.train(odd_files(tmp_path), title=ODD[0], **SHORT)


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def workbook(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def written(write, table, *more):
    file = io.BytesIO()
    write(table, file, *more)
    return file.getvalue()


def test_predictions_cover_every_node_and_give_the_runs_accuracy(run):
    table = run.predictions().set_index("id")
    assert sorted(table.index) == sorted(IDS)
    assert table.loc[list(ODD), "class"].tolist() == list(ODD)
    unknown = table.loc[list(UNKNOWN_IDS)]
    assert (set(unknown["role"]), set(unknown["class"])) == ({"unknown"}, {""})
    assert set(table["predicted"]) <= set(ODD)
    assert table["confidence"].between(1 / 3, 1).all()
    test = table[table["role"] == "test"]
    assert (test["class"] == test["predicted"]).mean() == run.test_accuracy
    assert run.metrics()["test_accuracy"][run.summary.best_iteration] == run.test_accuracy


@pytest.mark.parametrize(("model", "heads", "width"), [("slgat", 0, 64), ("gat", 8, 64)])
def test_attention_is_a_centres_weight_on_each_neighbour_and_itself(model, heads, width):
    run, club = slgat_core.train("karate", model, epochs=5, iterations=5), nx.karate_club_graph()
    table = run.attention()
    pairs = {(int(centre), int(neighbour)) for centre, neighbour in table[["centre", "neighbour"]].to_numpy()}
    assert pairs == {*club.to_directed().edges, *((node, node) for node in club)}
    assert np.allclose(table.drop(columns="neighbour").groupby("centre").sum(), 1, atol=1e-5)
    assert table.filter(like="layer_1_head").shape[1] == heads
    assert run.embeddings().shape == (34, 1 + width)


def test_csv_defuses_formulas_and_changes_nothing_else(run):
    header, *rows = csv_rows(bundle.as_bytes(run.record, "predictions.csv"))
    assert header[:5] == ["id", "role", "class", "predicted", "confidence"]
    assert {row[0] for row in rows} == set(IDS) - {"=1+1", "@cmd"} | {"'=1+1", "'@cmd"}
    assert {row[2] for row in rows} == {"", "<img src=x>", "**a**", "'=1+1"}
    assert np.array_equal(np.float32([row[4] for row in rows]), run.predictions()["confidence"])


def test_csv_defuses_headers_and_keeps_negative_numbers():
    table = pd.DataFrame({"=a": ["-1", "-1+2", " =1", "\tx", "+A1", "-2.5e-3"], "b": -0.5})
    assert csv_rows(written(spreadsheets.write_csv, table)) == [
        ["'=a", "b"],
        *([text, "-0.5"] for text in ["-1", "'-1+2", "' =1", "'\tx", "'+A1", "-2.5e-3"]),
    ]


@given(st.text("=+-@\t\r 1.eA("))
def test_what_starts_like_a_formula_is_a_number_or_is_defused(text):
    if (safe := defused(text)).lstrip().startswith(tuple("=+-@")):
        assert np.isfinite(float(safe)) or "e" in safe
    assert safe in (text, f"'{text}")


def test_excel_keeps_ids_exactly_and_holds_no_formula(run):
    _, *rows = workbook(bundle.as_bytes(run.record, "predictions.xlsx"))["predictions"].rows
    assert [row[0].value for row in rows] == list(run.graph.ids)
    assert {row[2].value for row in rows} == {*ODD, None}
    assert {(row[0].data_type, row[3].data_type, row[4].data_type) for row in rows} == {("s", "s", "n")}


@given(
    st.lists(
        st.tuples(
            st.text(st.characters(codec="utf-8")) | st.sampled_from(["_x0041_", " a\r\nb ", "&amp;<", ""]),
            st.floats(),
            st.integers(-(10**15), 10**15),
        )
    )
)
def test_excel_gives_back_any_table(rows):
    table = pd.DataFrame(rows, columns=["<text>", "float", "whole"]).astype(
        {"float": float, "whole": "int64"}
    )
    with patch.object(columns, "CELLS_AT_ONCE", 8):
        header, *read = workbook(written(spreadsheets.write_excel, table, "t"))["t"].values
    assert header == tuple(table.columns)
    assert [(unescape(text or ""), number and float(number), whole) for text, number, whole in read] == [
        (text, number if np.isfinite(number) else None, whole) for text, number, whole in rows
    ]


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 2)
    table = pd.DataFrame({"loss": [1, np.nan, 3, 4, 5], "n": range(5)})
    book = workbook(written(spreadsheets.write_excel, table, "t"))
    assert {sheet.title: list(sheet.values) for sheet in book} == {
        "t": [("loss", "n"), (1, 0), (None, 1)],
        "t 2": [("loss", "n"), (3, 2), (4, 3)],
        "t 3": [("loss", "n"), (5, 4)],
    }
    with pytest.raises(InputError, match="16,384 columns"):
        written(spreadsheets.write_excel, pd.DataFrame(np.zeros((1, 16_385))), "t")


def test_graphml_holds_the_graph_and_its_results(run):
    graph = nx.parse_graphml(bundle.as_bytes(run.record, "graph.graphml"))
    assert set(graph) == set(IDS)
    for row in run.predictions().itertuples():
        node = graph.nodes[row.id]
        assert (node["label"], node["predicted"]) == (row.id, row.predicted)
        assert node["confidence"] == pytest.approx(row.confidence)
    assert graph.nodes[run.graph.ids[3]]["dimension_2"] == pytest.approx(run.embeddings()["dimension_2"][3])
    for row in run.attention().itertuples():
        is_loop = row.centre == row.neighbour
        weight = (
            graph.nodes[row.centre]["self_layer_1"] if is_loop else graph[row.centre][row.neighbour]["weight"]
        )
        assert weight == pytest.approx(row.layer_1)
    assert graph.number_of_edges() == 2 * len(run.graph.edges)


def test_graphml_survives_control_characters():
    club = nx.relabel_nodes(nx.karate_club_graph(), {0: "two\nlines", 1: "bell\a"})
    run = slgat_core.train(club, "lp", label="club")
    graph = nx.parse_graphml(bundle.as_bytes(run.record, "graph.graphml"))
    assert {"two\nlines", "bell\\x07"} < set(graph)
    assert (graph.is_directed(), graph.number_of_edges()) == (False, 78)


def test_the_report_stands_alone_and_names_stay_text(run):
    mlp = run.yardsticks["mlp"]
    page = BeautifulSoup(bundle.as_bytes(run.record, "report.html"), "html.parser")
    assert page.select("[src], [href], img") == []
    assert page.h1.text == f"{run.record.title} on <img src=x>"
    assert page.pre.text == run.command
    scores = {row.td.text: row.select("td")[2].text for row in page.select(".accuracies tbody tr")}
    assert scores == {
        run.record.title: f"{run.test_accuracy:.1%}",
        "MLP": f"{mlp:.1%}",
        "Always the commonest class": f"{run.yardsticks['majority']:.1%}",
    }
    assert all(name in " ".join(note.text for note in page.select(".note")) for name in ODD)
    charts = [script.text for script in page.select("section script")]
    titles = [title for kind, title in report.SECTIONS.items() if kind != "class-matrix"]  # SLGAT has none
    assert [title.text for title in page.select("section:has(script) > h2")] == titles
    texts = [json.loads(text) for text in re.findall(r'"(?:[^"\\]|\\.)*"', " ".join(charts))]
    assert "&lt;img src=x&gt;" in texts
    assert not any("<img" in text for text in texts)


def test_the_report_and_the_train_page_have_one_headline():
    run, *_ = (slgat_core.train("karate", model, **SHORT) for model in ("gcn", "slgat-plus"))
    slgat_core.train("karate", "slgat-plus")
    page = BeautifulSoup(bundle.as_bytes(run.record, "report.html"), "html.parser")
    headline = page.select_one(".finding").text
    assert "for SLGAT+:" in headline
    assert headline in findings(open_page("train", run.spec))
    assert "SLGAT+ is SLGAT Lab’s own model" in page.text


def test_a_model_with_no_edge_weights_has_plain_edges_and_a_report():
    run = slgat_core.train("karate", "sage", epochs=5)
    graph = nx.parse_graphml(bundle.as_bytes(run.record, "graph.graphml"))
    assert (graph.is_directed(), "dimension_1" in graph.nodes["0"]) == (False, True)
    titles = [
        title.text for title in BeautifulSoup(bundle.as_bytes(run.record, "report.html"), "html.parser")("h2")
    ]
    assert ("Embeddings" in titles, "Attention" in titles) == (True, False)


def test_a_baseline_has_all_but_attention_and_embeddings(tmp_path):
    run = slgat_core.train("karate", "lp")
    assert {path.stem for path in run.export(tmp_path)} == {"predictions", "metrics", "graph", "report"}
    with pytest.raises(InputError, match="has no attention"):
        run.export(tmp_path, "attention")
    with pytest.raises(InputError, match="has no embeddings"):
        run.embeddings()

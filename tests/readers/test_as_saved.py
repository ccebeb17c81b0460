"""Files as pandas, R, NetworkX, Neo4j and Excel save them: read rightly, refused or warned of."""

import io
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from slgat_core.data.readers import as_graph, limits, read_files
from slgat_core.errors import InputError
from tests.readers.samples import assert_same, classes, report, saved, with_nodes, workbook

RNG = np.random.default_rng(0)
NETWORK = nx.circulant_graph(20, [1, 3])
EDGES = nx.to_pandas_edgelist(NETWORK)
NODES = pd.DataFrame({"id": range(20), "class": ["red", "blue"] * 10, "age": RNG.normal(40, 9, 20).round(2)})
ADJACENCY = nx.to_pandas_adjacency(NETWORK, dtype=int)
PAIRS = EDGES.set_axis(["a", "b"], axis=1)
SHUFFLED = RNG.permutation(20)


def csv(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def nodes(table=NODES, **columns):
    return with_nodes(table if isinstance(table, str) else csv(table.assign(**columns)), csv(EDGES))


def edges(content, name="edges.txt"):
    return {name: content, "nodes.csv": csv(NODES)}


def led_by(**column):
    return csv(pd.DataFrame(column).join(PAIRS))


def with_attributes():
    network = NETWORK.copy()
    nx.set_edge_attributes(network, {edge: {"weight": 2, "kind": "a b"} for edge in list(network.edges)[1:]})
    return network


SAME = {
    "R's row numbers": nodes(X=SHUFFLED + 1),
    "a pandas index saved twice": nodes(**{"Unnamed: 0.1": SHUFFLED * 3}),
    "other systems' ids": nodes(userid=SHUFFLED * 7, SUID=SHUFFLED * 2),
    "the index is the id, beside a rank": nodes(NODES.assign(rank=SHUFFLED + 1).drop(columns="id").to_csv()),
    "the edges name new_id, not id": nodes(id=SHUFFLED + 1, new_id=range(20)),
    "a node's source, and target as its class": nodes(
        NODES.rename(columns={"class": "target"}), source="web"
    ),
    "a notes sheet": {
        "g.xlsx": workbook(a=NODES, b=EDGES, README=pd.DataFrame({"of": ["id"], "is": ["who"]}))
    },
    "write_edgelist": edges(saved(lambda stream: nx.write_edgelist(with_attributes(), stream))),
    "Neo4j": edges(csv(pd.DataFrame({":START_ID(P)": PAIRS.a, "since": 5, ":END_ID(P)": PAIRS.b}))),
    "a comment with a comma": edges(csv(EDGES).replace("\n", "\n# added later, by Jo\n", 3)),
    "a comment wider than the table": edges(csv(EDGES, sep=" ").replace("\n", "\n# added later on\n", 3)),
    "a file that is not named for links": {"a.csv": csv(EDGES), "linkedin.csv": "who" + csv(NODES)[2:]},
    "edges with attributes that could be ids": edges(
        csv(PAIRS.assign(times=3, floor=range(40)), header=False)
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_the_same_graph(read, case):
    assert_same(read(SAME[case]).graph, read(nodes()).graph)


@pytest.mark.parametrize(
    "first", [{"id": range(40)}, {"edge_id": range(40)}, {"X": range(1, 41)}, {"year": [2020, 2021] * 20}]
)
def test_ends_that_are_not_the_first_columns_are_asked_about(read, first):
    files = edges(led_by(**first))
    for roles in {}, {"a": "source"}:
        with pytest.raises(InputError, match=r"ids of nodes are in .*“b”"):
            read(files, roles=roles)
    assert_same(read(files, roles={"a": "source", "b": "target"}).graph, read(nodes()).graph)


REFUSED = {
    "an adjacency list": (
        edges("\n".join(nx.generate_adjlist(NETWORK)) + "\n", "g.adjlist"),
        "adjacency list",
    ),
    "triples": (
        edges(csv(PAIRS.assign(is_="knows")[["a", "is_", "b"]], header=False)),
        "may not be the ends",
    ),
    "Pajek": (edges("\n".join(nx.generate_pajek(NETWORK)), "g.net"), "format that is not read"),
    "a split with an odd word": (nodes(subset=["train", "test", "extra", "val"] * 5), "holds “extra”"),
    "indices from 1": (
        {"g.npz": saved(np.savez, edges=EDGES, y=SHUFFLED % 2, idx_test=np.arange(15, 21))},
        "other than 0 to 19",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_rather_than_misread(read, case):
    files, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read(files)


def merged_cells():
    stream = io.BytesIO()
    with pd.ExcelWriter(stream, engine="xlsxwriter") as book:
        NODES.assign(town=["Ely"] * 10 + ["Rye"] * 10).set_index(["town", "id"]).to_excel(book)
    return {"nodes.xlsx": stream.getvalue(), "edges.csv": csv(EDGES)}


WARNED = {
    "stray quotes": (
        nodes(csv(NODES.assign(name=['"Al', "Bo", 'Cy"', *"d" * 17]), quoting=3)),
        "look like rows",
    ),
    "a gap between spaces": (nodes(csv(NODES, sep=" ").replace(" red", "", 1)), "too few cells in 1 row"),
    "merged cells": (merged_cells(), "merged across rows"),
    "an end that names no node": (edges(csv(EDGES.assign(target=0.5))), "any target"),
    "edges beyond the rows": ({"g.npz": saved(np.savez, edges=EDGES * 2, y=SHUFFLED % 2)}, "name others too"),
}


@pytest.mark.parametrize("case", WARNED)
def test_what_may_be_misread_gets_a_warning(read, case):
    files, words = WARNED[case]
    assert any(note.startswith("Warning") and words in note for note in read(files).graph.notes)


def test_long_names_over_many_lines_are_names(read):
    names = [f"Club {node}" + "\nof the old town" * 12 for node in range(20)]
    graph = read(nodes(page_name=names)).graph
    assert (graph.names, graph.feature_names) == (tuple(names), ("age",))
    assert "Warning" not in report(graph)
    assert read(nodes(file_name=names, name=SHUFFLED * 2)).graph.names[0] == str(SHUFFLED[0] * 2)


def test_ids_that_are_words(read):
    words = [f"w{node}" for node in range(20)]
    words[3] = "word"  # also a heading that we know
    table = NODES.assign(id=words).set_axis(["token", "kind", "age"], axis=1)
    ends = EDGES.map(words.__getitem__).set_axis([0, 1], axis=1)  # pandas heads these 0,1
    graph = read(with_nodes(csv(table), csv(ends))).graph
    assert classes(graph) == dict(zip(words, NODES["class"], strict=True))
    assert graph.node_count == 20


def test_columns_that_differ_in_letter_case_stay_apart(read):
    assert set(read(nodes(Age=SHUFFLED / 2)).graph.feature_names) == {"age", "Age"}


def test_a_list_of_numbers_is_not_one_number(read):
    graph = read(nodes(tags=["1 2 3", "12 3"] * 10, pay=["1 200", "950"] * 10)).graph
    assert graph.feature_names == ("age", "pay", "tags: 1", "tags: 2", "tags: 3", "tags: 12")


def test_a_spreadsheets_errors_are_gaps(read):
    assert "Filled in 5 missing" in report(read(nodes(rate=["#DIV/0!", "1", "2", "3"] * 5)).graph)


def test_a_thousand_is_not_the_class_one(read):
    assert read(nodes(**{"class": ["1", "1,000"] * 10})).graph.class_names == ("1", "1,000")


def test_other_ways_to_write_a_split(read):
    is_test = SHUFFLED < 5
    arrays = saved(np.savez, edges=EDGES, y=SHUFFLED % 2, is_train=1 - is_test, is_test=1 * is_test)
    for files in nodes(subset=np.where(is_test, "Holdout", "Training set")), {"g.npz": arrays}:
        assert read(files).graph.split.test.tolist() == np.flatnonzero(is_test).tolist()
    assert read(nodes(travel=["train", "bus"] * 10)).graph.split is None


def test_files_with_no_headers_share_no_columns(read):
    files = {"edges.csv": csv(EDGES), "labels.txt": csv(NODES[["id", "class"]], header=False)}
    files["features.txt"] = csv(NODES.assign(**{"class": SHUFFLED % 3}), header=False)
    assert read(files).graph.class_names == ("blue", "red")
    files["teams.txt"] = files.pop("labels.txt")
    with pytest.raises(InputError, match=r"could be “teams\.txt:column 2”, “features\.txt:column 2”"):
        read(files)


def test_frames():
    grouped = EDGES.assign(times=1, days=2).groupby(["source", "target"]).sum()
    assert_same(as_graph(grouped, nodes=NODES), as_graph(EDGES, nodes=NODES))
    with pytest.raises(InputError, match="more than one column “id”"):
        as_graph(EDGES, nodes=pd.concat([NODES, NODES], axis=1))
    assert_same(as_graph(ADJACENCY.iloc[SHUFFLED], nodes=NODES), as_graph(EDGES, nodes=NODES))


def test_a_ragged_table_is_measured_by_its_widest_row(read, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "feature values", 1000)
    monkeypatch.setattr(pd, "read_csv", lambda *_, **__: pytest.fail("The table was built."))
    with pytest.raises(InputError, match="too many feature values"):
        read({"g.txt": "0 1\n" * 50 + "1 " * 50 + "\n"})


def test_an_empty_folder_and_a_locked_file_are_named_as_such(read, tmp_path, monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    with pytest.raises(InputError, match="no files of data"):
        read_files(tmp_path)
    monkeypatch.setattr(Path, "read_bytes", locked)
    with pytest.raises(InputError, match="cannot be opened"):
        read(nodes())

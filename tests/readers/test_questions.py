"""What could be read in two ways is asked about, and a choice settles it."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from slgat_core.data.readers import UnclearError
from slgat_core.errors import InputError
from tests.readers.one_graph import (
    ADJACENCY,
    COUNT,
    EDGES,
    FEATURES,
    HIDDEN,
    LABELS,
    NAMED,
    NAMES,
    NODES,
    ONE_HOT,
    PAIRS,
    RNG,
    SCRAMBLED,
    SHUFFLED,
    VALUES,
    WITH_ZEROS,
    WORDS,
    assert_right,
    bare,
    csv,
    edges,
    gml,
    graphml,
    mat,
    matrices,
    melted,
    network,
    node_link,
    nodes,
    npy,
    text,
)
from tests.readers.samples import report, saved, zipped


def classes(names, unknown):
    return nodes(label=np.where(HIDDEN, unknown, np.array(names)[LABELS]))


@pytest.mark.parametrize(
    ("names", "unknown"),
    [
        *(
            (WORDS, word)
            for word in ("NA", "N/A", "<NA>", "NaN", "NULL", "\\N", "?", "??", "-", "Unknown", "None", "-1")
        ),
        *((WORDS, word) for word in ("not labelled", "UNLABELED", "#N/A", "(blank)", "n.a.")),
        *(
            (["0", "1", "2"], word)
            for word in ("-1", "-1.0", "-1.000e+00", "-100", "-999", "NA", "none", "nan")
        ),
        (["A", "B", "C"], "NA"),
        (["-1", "0", "1"], "-99"),
    ],
)
def test_unknown_classes(read, names, unknown):
    graph = read(classes(names, unknown)).graph
    assert_right(graph, ~HIDDEN)
    assert "is read as unknown" in report(graph)
    assert read(classes(names, unknown), unknown=[]).graph.class_count == 4


@pytest.mark.parametrize("names", [["-1", "1"], ["-2", "-1", "0", "1", "2"], ["+", "-", "0"]])
def test_signs_are_classes(read, names):
    assert sorted(read(nodes(label=np.resize(names, COUNT))).graph.class_names) == sorted(names)


def test_any_class_can_be_made_unknown(read):
    assert_right(read(classes(WORDS, "ask Jo"), unknown=["Ask Jo"]).graph, ~HIDDEN)


@pytest.mark.parametrize(
    ("names", "word"),
    [(["AS", "EU", "SA"], "NA"), (["mild", "severe", "worst"], "none"), ("001", "-1"), ("012", "999")],
)
def test_what_could_be_a_class_is_asked_about(read, names, word):
    with pytest.raises(UnclearError, match="does it mean unknown") as asked:
        read(classes(list(names), word))
    assert word in read(classes(list(names), word), **asked.value.answers["It is a class"]).graph.class_names


ASKED = {  # the files, a part of the question, and the place of the right answer
    "edges from 1": (edges(csv(EDGES + 1)), "numbered from 1", 0),
    "nodes from 1": (nodes(id=range(1, 46)), "numbered from 1", 0),
    "floats from 1": (edges(text(PAIRS + 1), "edges.txt"), "numbered from 1", 0),
    "edge_index from 1": (edges(npy(PAIRS.T + 1), "ei.npy"), "numbered from 1", 0),
    "from 1, beside R's row numbers": (
        {
            "edges.csv": csv(EDGES + 1),
            "nodes.csv": csv(NODES.iloc[SHUFFLED].set_axis(range(1, 46)), index=True),
        },
        "numbered from 1",
        0,
    ),
    "one table from 1": (
        nodes(NODES.drop(columns="label"))
        | {"labels.csv": csv(NODES[["id", "label"]].assign(id=range(1, 46)))},
        "numbered from 1",
        0,
    ),
    "a matrix beside shuffled nodes": (
        edges(npy(ADJACENCY), "m.npy", NODES.iloc[SHUFFLED]),
        "more than one order",
        0,
    ),
    "a matrix in the table's order": (
        edges(bare(ADJACENCY[np.ix_(SHUFFLED, SHUFFLED)]), "m.csv", NODES.iloc[SHUFFLED]),
        "more than one order",
        1,
    ),
    "a count that is wrong": (edges(f"{COUNT} 999\n" + bare(PAIRS, sep=" ")), "count the nodes", 0),
    "pandas' headings": (edges(csv(RNG.permutation(PAIRS))), "number the columns", 0),
    "ids and names that both fit": (
        network(gml, "name", "gml", positions=SCRAMBLED.tolist().__getitem__),
        "fit both",
        1,
    ),
    "units": (nodes(f0=[f"{value} kg" for value in VALUES[:, 0]]), "looks like data", 0),
    "remarks": (
        nodes(f0=[f"{value} (est.)" if k % 4 else value for k, value in enumerate(VALUES[:, 0])]),
        "looks like data",
        0,
    ),
    "dates": (
        nodes(joined=pd.date_range("2020-01-01", periods=COUNT).strftime("%d/%m/%Y")),
        "looks like data",
        1,
    ),
    "vectors that print shortened": (
        nodes(more=[f"[0.{k} 0.2 ... 0.3]" for k in range(COUNT)]),
        "shortened",
        0,
    ),
    "a vector cut short": (
        nodes(more=[row[: 4 - (k == 7)] for k, row in enumerate(VALUES.tolist())]),
        "“7”",
        0,
    ),
    "one-hot columns among features": (
        nodes(NODES.drop(columns="label").join(pd.DataFrame(ONE_HOT, columns=WORDS))),
        "One-hot",
        0,
    ),
    "pandas' heading above a lone column": (
        matrices(csv(ADJACENCY), csv(VALUES), csv(LABELS)),
        "a header",
        0,
    ),
    "a count above a lone column": (
        nodes(NODES.drop(columns="label")) | {"labels.txt": f"{COUNT}\n" + bare(LABELS)},
        "a header",
        0,
    ),
    "a matrix from 1": (
        edges(pd.DataFrame(ADJACENCY, range(1, 46), range(1, 46)).to_csv()),
        "numbered from 1",
        0,
    ),
    "Gephi's tables with numbers as labels": (
        edges(csv(pd.DataFrame(np.argsort(SHUFFLED)[PAIRS], columns=["Source", "Target"])))
        | {"gephi.csv": csv({"Id": range(COUNT), "Label": SHUFFLED})},
        "fit both",
        1,
    ),
    "real ids under any name": (network(gml, "key", "gml"), "fit both", 1),
    "real ids beside rows with none": (
        network(gml, "name", "gml", table=NODES.drop(columns="id")),
        "more than one order",
        0,
    ),
    "words before numbers": (nodes(f0=[f"about {value}" for value in VALUES[:, 0]]), "looks like data", 0),
    "a long unit": (nodes(f0=[f"{value} metres per second" for value in VALUES[:, 0]]), "looks like data", 0),
    "a second matrix": (mat(A=ADJACENCY, X=VALUES[:, :2], more=VALUES[:, 2:], y=LABELS), "Use that too", 0),
    "a second matrix of no use": (mat(A=ADJACENCY, X=VALUES, more=ONE_HOT, y=LABELS), "Use that too", 1),
    "an array for each feature": (
        {"g.npz": saved(np.savez, edges=PAIRS, y=LABELS, **FEATURES)},
        "No features are left",
        0,
    ),
    "a drawing in a table": (nodes(r=SHUFFLED * 2, g=0, b=9, size=VALUES[:, 0]), "how a node is drawn", 0),
    "zeros under any heading": (edges(csv(WITH_ZEROS.rename(columns={"w": "calls"}))), "zero for no edge", 0),
    "two columns that could be the weight": (
        edges(csv(melted(name="met").assign(year=2020)), table=NAMED),
        "zero for no edge",
        0,
    ),
}


@pytest.mark.parametrize("case", ASKED)
def test_asked_and_then_read_rightly(read, case):
    files, question, place = ASKED[case]
    with pytest.raises(UnclearError, match=question) as asked:
        read(files)
    assert_right(read(files, **list(asked.value.answers.values())[place]).graph)


def test_edges_from_1_are_noticed_even_if_the_last_node_has_none(read):
    rest = EDGES[EDGES["target"] < COUNT - 1]
    with pytest.raises(UnclearError, match="numbered from 1"):
        read(edges(csv(rest + 1)))
    assert read(edges(csv(EDGES[EDGES["source"] > 0]))).graph.degrees[0] == 0


@pytest.mark.parametrize("write", [gml, graphml, node_link])
def test_the_edges_follow_a_chosen_id(read, write):
    files = network(write, "code", {gml: "gml", graphml: "graphml", node_link: "json"}[write])
    assert_right(read(files, roles={"code": "id"}).graph)


def test_the_edges_follow_an_id_chosen_in_a_table(read):
    graph = read(nodes(name=NAMES), roles={"name": "id"}).graph
    assert_right(graph)
    assert graph.ids == tuple(NAMES)


def test_a_name_that_one_node_lacks_is_not_passed_over_for_positions(read):
    names = np.where(SHUFFLED == 3, 4, SHUFFLED)
    with pytest.raises(UnclearError, match="blank or the same for some nodes"):
        read(network(gml, "name", "gml", names))


def test_a_file_in_an_archive_can_be_left_out(read):
    files = {"g.zip": zipped(nodes() | {"old.pkl": b"\x80\x04N.", "towns.csv": "town,size\nAyr,4\n"})}
    assert_right(read(files, holds={"old.pkl": "nothing", "towns.csv": "nothing"}).graph)


def test_a_few_cells_that_are_no_numbers_are_named(read):
    graph = read(nodes(f0=["<0.5", *VALUES[1:, 0]])).graph
    assert "Warning: “<0.5” of “f0” in nodes.csv is no plain number" in report(graph)


def test_007_is_not_7(read):
    with pytest.raises(InputError, match="No id in nodes"):
        read(nodes(id=[f"{node:03}" for node in range(COUNT)]))


@pytest.mark.parametrize("write", [str, json.dumps, "|".join, "; ".join])
def test_lists_of_unequal_length_are_words(read, write):
    tags = [["sea bird", "owl", "emu", "kiwi", "tern"][node % 3 : 2 + node % 4] for node in range(COUNT)]
    graph = read(nodes(NODES[["id", "label"]], likes=[write(row) for row in tags])).graph
    found = [{graph.feature_names[place] for place in row.nonzero()[0]} for row in graph.features.toarray()]
    assert found == [{f"likes: {tag}" for tag in row} for row in tags]


def test_features_do_not_give_way_to_structural_ones_unasked(read):
    files = nodes(NODES[["id", "label"]], code=NAMES)
    with pytest.raises(UnclearError, match="No features are left") as asked:
        read(files)
    assert read(files, **asked.value.answers["Leave it out"]).graph.feature_names[0] == "degree"


def test_a_drawing_is_no_feature(read):
    graph = nx.Graph(PAIRS.tolist())
    for node in graph:
        graph.nodes[node].update(
            x=VALUES[node, 0].item(), y=VALUES[node, 1].item(), label=str(WORDS[LABELS[node]])
        )
    with pytest.raises(UnclearError, match="only how a node is drawn"):
        read({"g.graphml": graphml(graph)})
    nx.set_node_attributes(graph, dict(enumerate((SHUFFLED > 9).tolist())), "selected")
    for content in {"g.graphml": graphml(graph)}, {"g.cyjs": json.dumps(nx.cytoscape_data(graph))}:
        assert read(content, roles={"x": "ignored", "y": "ignored"}).graph.feature_names[0] == "degree"

"""Graphs as people published them, and as spreadsheets save them again."""

import csv
import io
import re

import numpy as np
import pytest

from slgat_core.data.readers import read_files
from slgat_core.errors import InputError
from tests.readers.samples import EDGES, NODES, assert_same, report, with_nodes

BOOKS = "user-files/political-books/political-books-"


@pytest.mark.parametrize(
    ("pattern", "nodes", "edges", "class_count", "features"),
    [
        (BOOKS + "*.csv", 105, 441, 3, None),
        (BOOKS + "n*", 105, 441, 3, None),
        ("user-files/airports/*", 399, 5993, 4, None),
        ("user-files/twitch/*", 7126, 35324, 2, 2545),
        ("user-files/football.gml", 115, 613, 12, None),
        ("user-files/chameleon_filtered.npz", 890, 8854, 5, 2325),
        ("user-files/cora.npz", 2708, 5278, 7, 1433),
        ("graphs/cora_ml.npz", 2995, 8158, 7, 2879),
        ("graphs/amazon_photo.npz", 7650, 119081, 8, 745),
        ("graphs/coauthor_cs.npz", 18333, 81894, 15, 6805),
    ],
)
def test_sizes(test_data, pattern, nodes, edges, class_count, features):
    reading = read_files(test_data.glob(pattern))
    graph = reading.graph
    assert (graph.node_count, len(graph.edges), graph.class_count) == (nodes, edges, class_count)
    assert reading.leaking_features == ()
    if features:  # all are bags of words
        assert graph.features.shape[1] == features
        assert set(graph.features.sum(axis=1).round(3)) <= {0, 1}
    else:
        assert graph.feature_names[0] == "degree"


def test_details(test_data):
    books = read_files(test_data.glob(BOOKS + "*.csv")).graph
    assert books.class_names == ("conservative", "liberal", "neutral")
    assert np.bincount(books.labels).tolist() == [49, 43, 13]
    assert books.node_title(2) == "2 (Charlie Wilson's War)"
    assert_same(books, read_files(test_data.glob(BOOKS + "n*")).graph)
    with pytest.raises(InputError, match="No column looks like a class"):
        read_files(test_data.glob(BOOKS + "*.graphml"))

    files = test_data / "user-files"
    assert "2 self-loops" in report(read_files(files.glob("airports/*")).graph)
    assert np.bincount(read_files(files.glob("twitch/*")).graph.labels).tolist() == [3238, 3888]
    football = read_files(files / "football.gml").graph
    assert (football.names[0], np.bincount(football.labels).min()) == ("BrighamYoung", 5)
    masks = np.load(files / "chameleon_filtered.npz")["test_masks"]
    chameleon = read_files(files / "chameleon_filtered.npz").graph
    np.testing.assert_array_equal(chameleon.split.test, np.flatnonzero(masks[0]))
    cora = read_files(files / "cora.npz").graph
    assert cora.class_name(cora.labels[cora.ids.index("1000012")]) == "Rule_Learning"


def written(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def decimal_commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


RESAVED = {
    "semicolons and decimal commas": lambda rows: written(decimal_commas(rows), ";"),
    "tabs": lambda rows: written(rows, "\t"),
    "byte-order mark": lambda rows: "\ufeff" + written(rows),
    "UTF-16": lambda rows: written(rows, "\t").encode("utf-16"),
    "CRLF": lambda rows: written(rows, lineterminator="\r\n"),
    "all quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "upper case": lambda rows: written([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "padded cells": lambda rows: written([[f" {cell}  " for cell in row] for row in rows]),
    "empty rows": lambda rows: written([[], rows[0], [""] * len(rows[0]), *rows[1:4], [], *rows[4:], [], []]),
    "empty column": lambda rows: written([[*row, ""] for row in rows]),
    "title": lambda rows: written([["Our study of the network"], ["Exported", "May 2024"], [], *rows]),
    "padded title": lambda rows: written([["Nodes"] + [""] * (len(rows[0]) - 1), *rows]),
    "comments": lambda rows: "# made by hand, in 2024\n#\n" + written(rows) + "# the end\n",
    "rows reversed": lambda rows: written([rows[0], *rows[:0:-1]]),
}


@pytest.mark.parametrize("resave", RESAVED)
@pytest.mark.parametrize("folder", ["political-books", "airports", "twitch", "own"])
def test_resaved_tables_give_the_same_graph(test_data, read, folder, resave):
    paths = [path for path in (test_data / "user-files" / folder).glob("*") if path.suffix != ".graphml"]
    texts = {path.name: path.read_text() for path in paths} or with_nodes(NODES)
    tables = {
        name: list(csv.reader(text.splitlines()[:1000], delimiter="," if name.endswith("csv") else " "))
        for name, text in texts.items()
    }
    if folder == "airports" and resave in (
        "title",
        "rows reversed",
    ):  # its edges have no header to stand above
        tables["europe-airports.edgelist"].insert(0, ["from", "to"])
    expected = read({name: written(rows) for name, rows in tables.items()}).graph
    assert_same(read({name: RESAVED[resave](rows) for name, rows in tables.items()}).graph, expected)


AMBIGUOUS = {
    "1.234 beside 950, between semicolons": (
        with_nodes("id;class;pay\na;x;1.234\nb;x;950\nc;x;2.100\nd;y;700\ne;y;1\nf;y;3\n"),
        "decimal mark or a thousands separator",
    ),
    "a quoted 1,234 beside 950": (
        with_nodes('id,class,pay\na,x,"1,234"\nb,x,950\nc,x,2\nd,y,700\ne,y,1\nf,y,3\n'),
        "decimal mark or a thousands separator",
    ),
    "two columns that could be the class": (
        with_nodes("id,team,town\na,x,p\nb,x,q\nc,x,p\nd,y,q\ne,y,p\nf,y,q\n"),
        "could be “team”, “town”",
    ),
    "an unquoted comma in a name": (
        with_nodes("id,name,class\na,Ann,x\nb,Lee, Bo,x\nc,Cy,x\nd,Di,y\ne,Ed,y\nf,Fay,y\n"),
        "more cells than the header",
    ),
    "ids in another letter case": (with_nodes(NODES, EDGES.upper()), "No id in nodes.csv is in the edges"),
    "two nameless tables that could each be the edges": (
        {"a.txt": "0 1\n1 2\n2 3\n3 0\n", "b.txt": "0 0\n1 1\n2 0\n3 1\n"},
        "could hold the edges",
    ),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_ambiguous_files_get_a_message(read, case):
    files, message = AMBIGUOUS[case]
    with pytest.raises(InputError, match=message):
        read(files)


def test_a_chosen_decimal_mark_settles_it(read):
    files, _ = AMBIGUOUS["1.234 beside 950, between semicolons"]
    assert read(files, decimal=",").graph.features.toarray().argmax() == 2
    assert read(files, decimal=".").graph.features.toarray().argmax() == 1

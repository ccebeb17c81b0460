"""One graph in the many ways that people save it. Each is read rightly, or refused with the cause."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from slgat_core.data.readers import as_graph
from slgat_core.errors import InputError
from tests.readers.one_graph import (
    ADJACENCY,
    COUNT,
    EDGES,
    FEATURES,
    LABELS,
    LINKS,
    NAMED,
    NAMES,
    NODES,
    ONE_HOT,
    PAIRS,
    SHUFFLED,
    SQUARE,
    VALUES,
    WITH_ZEROS,
    WORDS,
    assert_right,
    bare,
    csv,
    edges,
    gexf,
    gml,
    graphml,
    mat,
    matrices,
    melted,
    mtx,
    network,
    node_link,
    nodes,
    npy,
    tarred,
    text,
    vectors,
)
from tests.readers.samples import saved, workbook, zipped

UNNAMED = ("p", "q", "r")
RIGHT = {
    # A vector in one cell
    "commas": vectors(lambda row: ",".join(map(str, row))),
    "commas between tabs": vectors(lambda row: ",".join(map(str, row)), sep="\t"),
    "commas between tabs, no header": vectors(lambda row: ",".join(map(str, row)), sep="\t", header=False),
    "commas between spaces": vectors(lambda row: ",".join(map(str, row)), sep=" "),
    "spaces": vectors(lambda row: " ".join(map(str, row))),
    "semicolons": vectors(lambda row: ";".join(map(str, row))),
    "bars": vectors(lambda row: "|".join(map(str, row))),
    "decimal commas": vectors(lambda row: " ".join(map(str, row)).replace(".", ","), sep=";"),
    "a Python list": vectors(np.ndarray.tolist),
    "a list of NumPy floats": vectors(list),
    "a tuple": vectors(lambda row: tuple(row.tolist())),
    "a list of strings": vectors(lambda row: json.dumps([str(value) for value in row])),
    "NumPy's print": vectors(str),
    "NumPy's print over lines": vectors(lambda row: np.array2string(row * 1e-9, max_line_width=25)),
    "NumPy's repr": vectors(lambda row: repr(row.astype(np.float32))),
    "a tensor": vectors(lambda row: f"tensor([{row.tolist()}])"),
    "R's c": vectors(lambda row: f"c{tuple(row.tolist())}"),
    "SQL's array": vectors(lambda row: "{" + ",".join(map(str, row)) + "}"),
    "vectors in Parquet": edges(csv(EDGES), table=NODES[["id", "label"]])
    | {"x.parquet": NODES[["id"]].assign(x=list(VALUES)).iloc[SHUFFLED].to_parquet()},
    "vectors in a file with no ids": nodes(NODES[["id", "label"]])
    | {"features.csv": csv({"embedding": VALUES.tolist()})},
    "a list with no quotes": nodes()
    | {"nodes.csv": vectors(np.ndarray.tolist)["nodes.txt"].replace('"', "")},
    "vectors in JSON lines": {
        "edges.csv": csv(EDGES),
        "nodes.jsonl": NODES[["id", "label"]].assign(x=list(VALUES)).to_json(orient="records", lines=True),
    },
    # Matrices
    "adjacency under R's X0, X1": edges(
        csv(pd.DataFrame(ADJACENCY).add_prefix("X").iloc[SHUFFLED], index=True)
    ),
    "half precision": matrices(npy(ADJACENCY.astype("f2")), npy(VALUES.astype(">f8")), npy(ONE_HOT), "npy"),
    "MATLAB, a node in each column": mat(A=ADJACENCY, X=VALUES.T, Y=ONE_HOT.T),
    "edge_index under a title": edges("Our edges\n\n" + bare(PAIRS.T * 1.0, sep=";", decimal=",")),
    "edge_index with weights": edges(bare(WITH_ZEROS.T)),
    "edge_index in brackets": edges(np.array2string(PAIRS.T, max_line_width=999), "ei.txt"),
    "edge_index as a JSON list": edges(json.dumps(PAIRS.T.tolist()), "ei.json"),
    "edge_index in Excel": {"g.xlsx": workbook(ei=pd.DataFrame(PAIRS.T), people=NODES)},
    "edge_index in Parquet": edges(pd.DataFrame(PAIRS.T).to_parquet(), "ei.parquet"),
    "adjacency with ids": edges(SQUARE.to_csv(), "m.csv", NAMED),
    "adjacency with a corner": edges(SQUARE.to_csv(index_label="id"), "m.csv", NAMED.iloc[SHUFFLED]),
    "adjacency, columns in another order": edges(SQUARE.iloc[:, SHUFFLED].to_csv(), "adj.csv", NAMED),
    "adjacency with numbers as ids": edges(csv(pd.DataFrame(ADJACENCY).iloc[SHUFFLED], index=True)),
    "adjacency with headings": edges(csv(SQUARE.iloc[SHUFFLED, SHUFFLED]), "m.csv", NAMED),
    "adjacency with row names": edges(bare(SQUARE.iloc[SHUFFLED, SHUFFLED], index=True), "m.csv", NAMED),
    "adjacency as pandas numbers it": edges(csv(ADJACENCY), "m.csv", NAMED),
    "adjacency from write.table": edges(SQUARE.to_csv(sep=" ", index_label=False), "m.txt", NAMED),
    "adjacency from write.csv": edges(
        pd.DataFrame(ADJACENCY, range(1, 46), [f"V{k}" for k in range(1, 46)]).to_csv(),
        "m.csv",
        NODES.assign(id=range(1, 46)),
    ),
    "adjacency with blanks": edges(SQUARE.replace(0, "").to_csv(sep=";"), "m.csv", NAMED),
    "adjacency of true and false": edges((SQUARE > 0).to_csv(), "m.csv", NAMED),
    "adjacency, weighted and directed": edges(text(LINKS * 0.25), "m.txt"),
    "adjacency with self-loops": edges(bare(ADJACENCY + np.eye(COUNT)), "m.csv"),
    "adjacency in Excel": {"g.xlsx": workbook(ties=SQUARE.reset_index(names=""), people=NAMED)},
    "adjacency in Parquet": edges(SQUARE.to_parquet(), "m.parquet", NAMED),
    "adjacency in Parquet with no index": edges(SQUARE.to_parquet(index=False), "adjacency.parquet", NAMED),
    "adjacency in SciPy's coo": edges(saved(sparse.save_npz, sparse.coo_array(ADJACENCY)), "m.npz"),
    "adjacency in SciPy's csc": edges(saved(sparse.save_npz, sparse.csc_array(ADJACENCY)), "m.npz"),
    "adjacency of booleans": edges(npy(ADJACENCY > 0), "m.npy", NAMED),
    "neighbours in JSON": edges(
        json.dumps({node: np.flatnonzero(row).tolist() for node, row in enumerate(ADJACENCY)}), "adj.json"
    ),
    "three by savetxt": matrices(text(ADJACENCY), text(VALUES), text(ONE_HOT), "txt"),
    "three by pandas": matrices(csv(ADJACENCY), csv(VALUES), csv(ONE_HOT)),
    "three by pandas, with indexes": matrices(
        *(csv(part, index=True) for part in (ADJACENCY, VALUES, ONE_HOT))
    ),
    "three with no telling names": matrices(bare(ADJACENCY), bare(VALUES), bare(ONE_HOT), names=UNNAMED),
    "A, X and y": matrices(bare(ADJACENCY), bare(VALUES), text(LABELS), names="AXy"),
    "a column of words": matrices(bare(ADJACENCY), bare(VALUES), bare(WORDS[LABELS])),
    "a row of classes": matrices(bare(ADJACENCY), bare(VALUES), bare([LABELS])),
    "three npy": matrices(npy(ADJACENCY), npy(VALUES), npy(ONE_HOT), "npy"),
    "three npy with no telling names": matrices(npy(ADJACENCY), npy(VALUES), npy(LABELS), "npy", UNNAMED),
    "words in npy": matrices(
        npy(PAIRS.T), npy(VALUES.astype(np.float32)), npy(WORDS[LABELS]), "npy", UNNAMED
    ),
    "three mtx": matrices(
        mtx(sparse.coo_array(ADJACENCY)), mtx(VALUES), mtx(sparse.coo_array(ONE_HOT)), "mtx"
    ),
    "a pattern mtx": edges(
        mtx(sparse.coo_array(ADJACENCY), field="pattern", symmetry="symmetric")[1:], "g.mtx"
    ),
    "mtx beside nodes from 1": edges(
        mtx(sparse.coo_array(ADJACENCY)), "g.mtx", NODES.assign(id=range(1, 46))
    ),
    "npz of A, X and Y": {"g.npz": saved(np.savez, A=ADJACENCY, X=VALUES, Y=ONE_HOT)},
    "npz with no names": {"g.npz": saved(np.savez, ADJACENCY, VALUES, ONE_HOT)},
    "npz from 1": {"g.npz": saved(np.savez, edges=PAIRS + 1, emb=VALUES, y=LABELS)},
    "MATLAB, sparse": mat(network=sparse.csc_array(ADJACENCY), fea=VALUES, group=sparse.csc_array(ONE_HOT)),
    "MATLAB, a struct": mat(data={"W": ADJACENCY, "X": VALUES, "gnd": LABELS + 1}),
    "MATLAB, odd names": mat(G=ADJACENCY, F=VALUES, c=LABELS[None] + 1.0, n=COUNT),
    "MATLAB, pairs and cells": mat(edges=PAIRS + 1.0, X=VALUES, labels=WORDS[LABELS].astype(object)),
    "MATLAB beside a table": mat(A=sparse.csc_array(ADJACENCY)) | {"nodes.csv": csv(NAMED)},
    "MATLAB beside a table from 1": mat(A=ADJACENCY, X=VALUES)
    | {"nodes.csv": csv(NODES[["id", "label"]].assign(id=range(1, 46)))},
    "edge_index by savetxt": edges(text(PAIRS.T), "ei.txt"),
    "edge_index by pandas": edges(csv(PAIRS.T), "ei.csv"),
    "edge_index by pandas, with its index": edges(csv(PAIRS.T, index=True)),
    "edge_index with named rows": edges(bare(EDGES.T, index=True, sep="\t")),
    "edge_index of names": edges(bare(NAMES[PAIRS.T]), table=NAMED),
    "edge_index in npy": edges(npy(PAIRS.T), "edge_index.npy"),
    "edge_index in JSON": {
        "g.json": json.dumps({"edge_index": PAIRS.T.tolist(), "x": VALUES.tolist(), "y": LABELS.tolist()})
    },
    "pairs with weights in npy": edges(
        npy(np.c_[np.r_[PAIRS, [[0, 0]]], np.r_[PAIRS[:, 0] + 0.5, 0]]), "edges.npy"
    ),
    "get_dummies": nodes(pd.get_dummies(NODES)),
    "one-hot y0, y1, y2": nodes(NODES.drop(columns="label").join(pd.DataFrame(ONE_HOT).add_prefix("y"))),
    "one-hot in a cell": nodes(label=ONE_HOT.tolist()),
    "crosstab": edges(pd.crosstab(*NAMES[PAIRS].T, margins=True).to_csv(), "m.csv", NAMED),
    "adjacency beside the nodes": {"g.csv": SQUARE.join(NAMED.set_index("id")).to_csv()},
    "neighbours in a cell": edges(
        csv({"id": range(COUNT), "to": [np.flatnonzero(row).tolist() for row in ADJACENCY]})
    ),
    "one-hot in JSON": nodes(NODES.drop(columns="label"))
    | {"class_map.json": json.dumps(dict(enumerate(ONE_HOT.tolist())))},
    "records in Parquet": nodes(NODES[["id", "label"]])
    | {"x.parquet": NODES[["id"]].assign(about=FEATURES.to_dict("records")).to_parquet()},
    "a title's embedding": nodes(NODES[["id", "label"]], title=VALUES.tolist()),
    # Ids that are positions
    "GML with name": network(gml, "name", "gml"),
    "GML with label": network(gml, "label", "gml"),
    "GML with no creator": network(lambda graph: gml(graph, ""), "label", "gml"),
    "GML from 1": network(gml, "label", "gml", positions=lambda place: place + 1),
    "GML with names that are words": network(gml, "name", "gml", NAMES[SHUFFLED], NAMED),
    "GML with names as floats": network(gml, "name", "gml", SHUFFLED * 1.0),
    "GraphML with n0, n1": network(graphml, "name", "graphml", positions="n{}".format),
    "GEXF with label": network(gexf, "label", "gexf"),
    "GML with igraph's copy of the id": network(gml, "nx_name", "gml"),
    "JSON with name": network(node_link, "name", "json"),
    "a table with row numbers and names": network(gml, "name", "gml", NAMES[SHUFFLED], NAMED)
    | {"nodes.csv": csv(NAMED.rename(columns={"id": "who"}), index=True)},
    "names in the last column": network(
        gml, "label", "gml", NAMES[SHUFFLED], NODES.drop(columns="id").assign(who=NAMES)
    ),
    # Whole numbers
    "3.0 in the edges": edges(csv(EDGES * 1.0)),
    "3.0 in one column": edges(csv(EDGES.astype({"target": float}))),
    "3.0 in the nodes": nodes(id=np.arange(COUNT) * 1.0),
    "3.0e+00, with no telling name": edges(text(PAIRS), "p.txt"),
    "3,0": edges(csv(EDGES * 1.0, sep=";", decimal=",")),
    "R's 1e+05": edges(
        csv(EDGES + 99_990).replace("100000", "1e+05"), table=NODES.assign(id=range(99_990, 100_035))
    ),
    "all by savetxt": {
        "edges.txt": text(PAIRS),
        "nodes.txt": text(np.c_[np.arange(COUNT), VALUES, LABELS][SHUFFLED]),
    },
    # A line of counts
    "nodes and edges": edges(f"{COUNT} {len(PAIRS)}\n" + bare(PAIRS, sep=" ")),
    "edges and nodes": edges(f"{len(PAIRS)},{COUNT}\n" + bare(PAIRS)),
    "rows, columns and entries": edges(f"{COUNT} {COUNT} {len(PAIRS)}\n" + bare(PAIRS, sep=" ")),
    "nodes alone": edges(f"{COUNT}\n" + bare(PAIRS, sep=" ")),
    "a line each": edges(f"{COUNT}\n{len(PAIRS)}\n" + bare(PAIRS, sep="\t")),
    "counts above weights": edges(f"{COUNT} {len(PAIRS)}\n" + bare(EDGES.assign(w=0.5), sep=" ")),
    "counts above a header": edges(f"{COUNT},{len(PAIRS)}\n" + csv(EDGES)),
    "counts above both directions": edges(f"{COUNT} {len(PAIRS)}\n" + bare(np.argwhere(ADJACENCY), sep=" ")),
    "counts above ids from 1": edges(
        f"{COUNT} {len(PAIRS)}\n" + bare(PAIRS + 1, sep=" "), table=NODES.assign(id=range(1, 46))
    ),
    "counts above names": edges(f"{COUNT} {len(PAIRS)}\n" + bare(NAMES[PAIRS], sep=" "), table=NAMED),
    "counts above a square": edges(f"{COUNT}\n" + bare(ADJACENCY, sep=" "), "m.txt"),
    "word2vec's counts": nodes(NODES[["id", "label"]])
    | {"g.emb": f"{COUNT} 4\n" + bare(NODES.iloc[SHUFFLED, :5], sep=" ")},
    "counts in words": edges(f"nodes {COUNT}\nedges {len(PAIRS)}\n" + bare(PAIRS, sep=" ")),
    # A weight of zero
    "Neo4j's heading": edges(csv(WITH_ZEROS.rename(columns={"w": "weight:float"}))),
    "yes and no": edges(csv(melted(name="met").replace({"met": {0: "no", 1: "yes"}})), table=NAMED),
    "zeros in GraphML": edges(graphml(nx.from_pandas_edgelist(WITH_ZEROS, edge_attr="w")), "g.graphml"),
    "zeros in npz": {
        "g.npz": saved(np.savez, edges=WITH_ZEROS.iloc[:, :2], weights=WITH_ZEROS["w"], x=VALUES, y=LABELS)
    },
    "a type of edge is no weight": edges(csv(EDGES.assign(type=PAIRS[:, 0] % 2))),
    "stack": edges(csv(melted()), "m.csv", NAMED),
    "stack with no header": edges(bare(melted()), "m.csv", NAMED),
    "melt": edges(csv(SQUARE.reset_index().melt("index")), "m.csv", NAMED),
    "melt by id": edges(csv(SQUARE.reset_index(names="id").melt("id")), "m.csv", NAMED),
    "R's melt": edges(csv(melted().set_axis(["Var1", "Var2", "Freq"], axis=1), index=True), "m.csv", NAMED),
    "true and false": edges(csv(melted(name="friends").astype({"friends": bool})), table=NAMED),
    "blanks for no edge": edges(csv(melted(name="weight").replace(0, "")), table=NAMED),
    "a few zeros": edges(csv(EDGES.assign(Weight=2)) + "0,44,0.0\n" * (not ADJACENCY[0, 44])),
    "zeros in write_edgelist": edges(
        "".join(f"{a} {b} {{'weight': {ADJACENCY[a, b]}}}\n" for a, b in np.ndindex(45, 45))
    ),
    # Containers, and numbers
    "Parquet": {
        "e.parquet": EDGES.to_parquet(),
        "n.parquet": NODES.set_index("id").iloc[SHUFFLED].to_parquet(),
    },
    "Parquet with other headings": {
        "e.parquet": EDGES.set_axis(["a", "b"], axis=1).to_parquet(),
        "n.parquet": NODES.rename(columns={"id": "paper"}).astype({"label": "category"}).to_parquet(),
    },
    "a zip from a Mac": {
        "g.zip": zipped(
            nodes() | {"__MACOSX/._edges.csv": b"\0\5", ".DS_Store": b"\0", "README.txt": "Our data, 2024"}
        )
    },
    "a zip of arrays": {"g.zip": zipped(matrices(npy(ADJACENCY), npy(VALUES), npy(LABELS), "npy"))},
    "a zip of Spark's parts": {
        "g.zip": zipped(
            {"edges/part-0.parquet": EDGES.to_parquet(), "metadata.json": '{"by": "us"}'}
            | {f"nodes/part-{part}.parquet": NODES[part::2].to_parquet() for part in (0, 1)}
        )
    },
    "a tgz": {"g.tgz": tarred(nodes())},
    "a trailing minus": nodes(f0=[f"{-value}-" if value < 0 else value for value in VALUES[:, 0]]),
    "Cytoscape's table": nodes(SUID=SHUFFLED + 70, selected=SHUFFLED > 9),
}


@pytest.mark.parametrize("case", RIGHT)
def test_read_rightly(read, case):
    assert_right(read(RIGHT[case]).graph)


def test_matrices_in_python():
    assert_right(as_graph([sparse.csr_array(ADJACENCY), VALUES, ONE_HOT]))
    assert_right(as_graph({"adj": ADJACENCY, "x": VALUES, "y": LABELS}))
    assert_right(as_graph(PAIRS.T, nodes=NODES))
    assert_right(as_graph(pd.crosstab(*PAIRS.T), nodes=NODES))
    assert_right(as_graph(EDGES * 1.0, nodes=NODES[["label"]].assign(x=list(VALUES))))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            matrices(bare(ADJACENCY), bare(VALUES), bare(ONE_HOT | (SHUFFLED > 30)[:, None])),
            "several classes",
        ),
        (matrices(bare(ADJACENCY), bare(VALUES[1:]), bare(ONE_HOT)), "44 rows of features.csv"),
        (edges(bare(ADJACENCY[5:]), "adjacency.csv"), "must be square"),
        (edges(bare(SQUARE.replace(1, "x")), "adjacency.csv"), "holds “x”. An adjacency matrix"),
        (edges(SQUARE.replace(1, "x").to_csv(), "m.csv", NAMED), "must hold only numbers"),
        (edges(f"*Vertices {COUNT}\n*Edges\n" + bare(PAIRS + 1), "g.txt"), "format that is not read"),
        (edges(npy(ADJACENCY[5:]), "adjacency.npy"), "nor a square matrix"),
        (edges(csv(EDGES.assign(weight=0))), "weight other than zero"),
        ({"g.zip": zipped({"a/edges.csv": "0,1", "b/edges.csv": "0,1"})}, "files of one graph"),
        ({"g.zip": zipped({"g.pkl": b"\x80\x04N."})}, "is a pickle"),
        ({"g.zip": zipped({"in.zip": zipped(nodes())})}, "Unpack it"),
        (edges(str(PAIRS), "edges.txt"), "as Python prints it"),
        ({"g.mat": b"MATLAB 7.3 MAT-file"}, "-v7"),
        ({"g.mat": mat(A=ADJACENCY)["graph.mat"][:400]}, "cut short"),
        ({"g.parquet": EDGES.to_parquet()[:-40]}, "cut short"),
        ({"g.mtx": b"%%MatrixMarket matrix coordinate real general\n9 9 99999999999\n"}, "The limit is"),
    ],
)
def test_refused_with_the_cause(read, files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)

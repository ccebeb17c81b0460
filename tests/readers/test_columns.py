"""Roles, features, splits, and graphs given as objects."""

import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from slgat_core.data.readers import Choices, ColumnError, UnclearError, as_graph
from slgat_core.errors import InputError
from tests.readers.samples import (
    EDGES,
    NODES,
    assert_same,
    classes,
    links,
    report,
    ring,
    roles,
    saved,
    with_columns,
    with_nodes,
)


def forty(**columns):
    table = pd.DataFrame({"id": range(40), "class": np.arange(40) % 3} | columns)
    return with_nodes(table.to_csv(index=False), ring(range(40)))


def test_importing_the_package_is_light():
    script = "import sys, slgat_core.data.readers; sys.exit(bool({'pandas', 'networkx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_choices_cross_to_a_worker_as_json():
    choices = Choices(label="a", roles={"nodes.csv:b": "text"}, headers={"e.txt": False}, decimal=",")
    assert Choices.model_validate_json(choices.model_dump_json()) == choices
    with pytest.raises(InputError, match="Neighbours"):
        as_graph(nx.karate_club_graph(), neighbours=0)


def test_each_kind_of_column(read):
    reading = read(
        with_columns(
            Label=["Ann", "Bo", "Cy", "Di", "Ed", "=1+1"],
            staff_id=range(100, 106),
            email=[f"{node}@example.org" for node in "abcdef"],
            pay=["$1,000.50", "$2,000.50"] * 3,
            town=["Ely", "Rye", "Ely", "", "Rye", "Ely"],
            about=["owls and more owls", "just some emus", "", "", "", ""],
        )
    )
    assert list(roles(reading).values()) == [
        "id",
        "class",
        "name",
        "ignored",
        "ignored",
        "number",
        "category",
        "text",
    ]
    graph = reading.graph
    assert graph.names[-1] == "=1+1"
    first = {
        name: value
        for name, value in zip(graph.feature_names, graph.features.toarray()[0], strict=True)
        if value
    }
    words = {f"about: {word}": 1 / 3 for word in ("owls", "and", "more")}
    assert first == pytest.approx({"pay": -1, "town = Ely": 1} | words)


def test_an_unclear_class_is_asked_about_and_any_role_can_be_changed(read):
    files = with_nodes("id,team,town\na,1,p\nb,1,q\nc,1,p\nd,2,q\ne,2,p\nf,2,q\n")
    with pytest.raises(UnclearError, match="--label town") as asked:
        read(files)
    assert asked.value.answers == {"town": {"label": "town"}, "team": {"label": "team"}}
    assert asked.value.columns[-1].samples == ("p", "q")
    assert read(files, label="Team").graph.feature_names == ("town = p", "town = q")
    assert read(files, roles={"nodes.csv:town": "class", "team": "category"}).graph.feature_names == (
        "team = 1",
        "team = 2",
    )
    with pytest.raises(ColumnError, match=r"no column “tema”.*“team”"):
        read(files, label="tema")
    with pytest.raises(ColumnError, match="holds no numbers"):
        read(files, label="team", roles={"town": "number"})


@pytest.mark.parametrize(
    "files",
    [with_columns(town=list("pqpqpq")), {"g.gml": "\n".join(nx.generate_gml(nx.karate_club_graph()))}],
)
def test_confirming_the_roles_shown_changes_nothing(read, files):
    reading = read(files)
    assert_same(
        read(files, roles={column.key: column.role for column in reading.columns}).graph, reading.graph
    )


def test_target_is_an_end_in_one_file_and_the_class_in_another(read):
    assert read(with_nodes(NODES.replace("class", "target")), label="target").graph.class_names == (
        "blue",
        "red",
    )


@pytest.mark.parametrize(
    "files",
    [
        {"x.csv": EDGES.replace("source,target", "person,friend"), "y.csv": NODES.replace("id,", "who,")},
        {"x.csv": EDGES.partition("\n")[2], "y.csv": NODES.partition("\n")[2]},
        with_nodes(NODES.removeprefix("id,")),  # as R writes row names
        with_nodes(NODES.removeprefix("id")),  # as pandas does
        with_nodes(NODES + "a,red,1.5\nid,class,height\nTotal,,11.75\n"),
        {
            "x.csv": EDGES,
            "y.csv": "\n".join(NODES.split()[:4]),
            "z.csv": "\n".join(NODES.split()[:1] + NODES.split()[4:]),
        },
    ],
)
def test_other_layouts_of_one_graph(read, files):
    assert_same(read(files).graph, read(with_nodes(NODES)).graph)


def test_a_word_above_numbers_is_no_heading_if_the_row_is_an_edge(read):
    files = {"edges.csv": "p,70\n70,8\n", "nodes.csv": "p,x\n70,x\n8,x\n9,y\n10,y\n11,y\n"}
    assert len(read(files).graph.edges) == 2
    assert len(read(files, headers={"edges.csv": True}).graph.edges) == 1


def test_json_vectors_may_be_written_as_text(read):
    vectors = {node: [place / 2, place % 2] for place, node in enumerate("abcdef")}
    as_text = {node: [str(value) for value in vector] for node, vector in vectors.items()}
    assert_same(*(read(with_columns() | {"x.json": json.dumps(lists)}).graph for lists in (vectors, as_text)))


def test_windows_text(read):
    files = with_columns(name=["Zoë", "B", "C", "D", "E", "F"])
    assert read({name: text.encode("cp1252") for name, text in files.items()}).graph.names[0] == "Zoë"


@pytest.mark.parametrize("first", [0, 1])
def test_a_matrix_with_no_ids_is_numbered_by_its_rows(read, first):
    ids, values = range(first, first + 6), np.arange(12.0).reshape(6, 2) / 8
    files = with_columns(id=ids) | {"edges.csv": ring(ids)}
    matrices = {"x.txt": saved(np.savetxt, values), "x.npy": saved(np.save, values)}
    matrices["x.npz"] = saved(sparse.save_npz, sparse.csr_array(values))
    for name, content in matrices.items():
        graph = read(files | {name: content}).graph
        assert graph.features.toarray()[:, 0].argsort().tolist() == list(range(6))
    with pytest.raises(InputError, match=r"5 rows of x\.npy do not match"):
        read(files | {"x.npy": saved(np.save, values[:5])})


def test_json_lists_of_different_lengths_name_words(read):
    graph = read(with_columns() | {"x.json": json.dumps({"b": [30, 4], "a": [4], "c": []})}).graph
    assert graph.feature_names == ("4", "30")
    assert graph.features.toarray()[:3].tolist() == [[1, 0], [0.5, 0.5], [0, 0]]


def test_a_measurement_among_word_counts(read):
    counts = np.random.default_rng(0).poisson(0.1, (40, 25))
    files = forty(age=np.arange(20, 60), **{f"w{word}": counts[:, word] for word in range(25)})
    age, *words = read(files).graph.features.toarray().T
    assert (age.mean(), age.std()) == pytest.approx((0, 1), abs=1e-6)
    np.testing.assert_allclose(
        np.transpose(words), (counts > 0) / (counts > 0).sum(1, keepdims=True).clip(1), atol=1e-6
    )
    np.testing.assert_allclose(
        read(files, numbers_as="measurements").graph.features.toarray().std(0), 1, atol=1e-5
    )


def test_pixels_are_not_words(read):
    pixels = np.random.default_rng(0).poisson(0.5, (25, 40))
    graph = read(forty(**{f"p{place}": column for place, column in enumerate(pixels)})).graph
    np.testing.assert_allclose(graph.features.toarray().std(0), 1, atol=1e-5)


def test_features_that_give_the_class_away_are_flagged(read):
    rng, label = np.random.default_rng(0), np.arange(40) % 3
    telling = {"code": np.array(list("pqr"))[label], "score": label + rng.random(40), "is_first": label == 0}
    innocent = {
        "noise": rng.random(40),
        "town": rng.choice(list("pqr"), 40),
        "hint": label + 3 * rng.random(40),
    }
    reading = read(forty(**telling, **innocent))
    assert set(reading.leaking_features) == set(telling)
    assert "gives the class away" in report(reading.graph)
    assert read(forty(text=np.array(["a cat", "a dog", "a dog"])[label])).leaking_features == ("text: cat",)


def test_default_features_find_communities_without_labels():
    network = nx.planted_partition_graph(3, 30, 0.4, 0.01, seed=0)
    graph = as_graph(network, label="block")
    points = graph.features.toarray()
    centres = np.array([points[::2][graph.labels[::2] == label].mean(0) for label in range(3)])
    assert ((points[1::2] @ centres.T).argmax(1) == graph.labels[1::2]).mean() > 0.9
    nx.set_node_attributes(network, {node: node % 2 for node in network}, "block")
    np.testing.assert_array_equal(as_graph(network, label="block").features.toarray(), points)


def test_a_plain_table_becomes_a_nearest_neighbour_graph(read):
    graph = read({"t.csv": "size,species\n1.1,p\n1.2,p\n5.1,q\n5.2,q\n9.1,p\n9.2,q\n"}, neighbours=1).graph
    assert graph.edges.tolist() == [[0, 1], [2, 3], [4, 5]]
    table = pd.DataFrame({"size": [1.1, 1.2, 5.1, 5.2, 9.1, 9.2], "species": list("ppqqpq")})
    assert_same(as_graph(table, neighbours=1), graph)
    assert as_graph(table.set_axis(range(10, 16))).ids[0] == "10"


def test_a_split_column_and_masks_are_honoured(read):
    parts = np.array(["Train", "val", "test", "train", "", "test"])
    masks = {
        "train_mask": np.char.lower(parts) == "train",
        "val_mask": parts == "val",
        "test_mask": parts == "test",
    }
    for columns in {"set": parts}, masks:
        graph = read(with_columns(**columns, height=np.arange(6) / 2)).graph
        assert [nodes.tolist() for nodes in vars(graph.split).values()] == [[0, 3], [1], [2, 5]]
        assert graph.feature_names == ("height",)


def test_an_incomplete_split_is_completed_from_training_nodes(read):
    graph = read(forty(split=["train"] * 32 + ["test"] * 8)).graph
    assert graph.split.test.tolist() == list(range(32, 40))
    assert (len(graph.split.train), len(graph.split.validation)) == (24, 8)
    assert "no labelled validation nodes" in report(graph)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"split": [0, 1, 2] * 2}, "Expected train, val"),
        ({"train": [1] * 6, "test": [0, 1] * 3}, "more than one part"),
    ],
)
def test_a_bad_split_is_refused(read, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(with_columns(**columns))


def test_networkx_vectors_and_tuple_nodes():
    network = nx.grid_2d_graph(3, 3)
    for node, attributes in network.nodes(data=True):
        attributes.update(x=np.array(node), y=node[0] % 2)
    graph = as_graph(network)
    assert (graph.features.shape, classes(graph)["(1, 2)"]) == ((9, 2), "1")


def test_pyg_data():
    import torch
    from torch_geometric.data import Data

    x, place = torch.arange(12.0).reshape(6, 2), torch.arange(6)
    masks = {"train_mask": place < 3, "val_mask": place == 3, "test_mask": place > 3}
    given = {"edge_index": torch.tensor([[0, 1], [2, 3]]), "y": torch.tensor([0, 1, 0, 1, 0, -1]), **masks}
    graph = as_graph(Data(x=x, **given))
    assert links(graph) == {frozenset("02"), frozenset("13")}
    assert (graph.labels.tolist(), graph.split.test.tolist()) == ([0, 1, 0, 1, 0, -1], [4])
    assert_same(as_graph(Data(x=x.to_sparse(), **given)), graph)
    assert as_graph(Data(x=x, group=place // 3, **given), label="group").labels.tolist() == [0, 0, 0, 1, 1, 1]

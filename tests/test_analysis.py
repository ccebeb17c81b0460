"""The numbers under the pictures, and the numbers in the figures' traces."""

import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from scipy import linalg, sparse

from slgat_core.analysis import attention, ego, picture, projection, pseudo_labels
from slgat_core.analysis.embedding_layouts import pca
from slgat_core.analysis.nodes import search
from slgat_core.analysis.traces import inputs_of, trace
from slgat_core.data import catalogue
from slgat_core.data.graph import UNKNOWN, Graph, simple_edges
from slgat_core.errors import InputError
from slgat_core.figures import curves
from slgat_core.figures.ego import WIDTH, Panel, ego_networks, weight_bars
from slgat_core.figures.embeddings import Map, embedding_maps
from slgat_core.models.catalogue import NETWORKS
from slgat_core.views.attention import verdict
from tests.helpers import as_matrix, random_graph, seeds, trained

LESSON = {"graph": "attention-lesson", "epochs": 40, "iterations": 20}


@pytest.mark.parametrize("model", [name for name, entry in NETWORKS.items() if entry.weightings])
@pytest.mark.parametrize("hops", [1, 2])
def test_the_weight_drawn_on_an_edge_is_that_edges(model, hops):
    run = trained(model=model, epochs=40)
    graph, stop = run.dataset.graph, run.checkpoints[-1]
    dense = as_matrix(inputs_of(graph).graph, trace(run, stop).edge_weights[0][-1]).numpy()
    truth = dense / dense.sum(axis=1, keepdims=True)
    layers = attention.edge_weights(run, stop)
    weights = attention.pick(layers, 0, len(layers[0]) - 1)
    for centre in (0, 2, 11, 33):
        network = ego.ego_network(graph, centre, [weights], hops)
        panel = Panel("", "", ego.weigh(graph, network, weights), run.predictions(stop))
        figure = ego_networks(run.dataset, network, [panel])
        nodes, labels = (
            next(part for part in figure.data if part.name == name) for name in ("nodes", "weights")
        )
        place = {node: np.array(xy) for node, *xy in zip(nodes.customdata, nodes.x, nodes.y, strict=True)}
        for hover, x, y in zip(labels.hovertext, labels.x, labels.y, strict=True):
            words = hover.replace("<br>", " ").replace(",", "").split()
            i, j, share = int(words[0]), int(words[3]), float(words[5])
            assert share == pytest.approx(truth[i, j], abs=6e-5)
            if i == centre:
                assert i == j or np.allclose((x, y), 0.38 * place[i] + 0.62 * place[j])
            else:  # on its own half, which may bend round the centre
                aside = (x, y) - (0.69 * place[i] + 0.31 * place[j])
                assert aside @ (place[j] - place[i]) == pytest.approx(0, abs=1e-6)
                assert np.hypot(*aside) < 0.16

        bars = weight_bars(run.dataset, network, [panel]).data[0]
        np.testing.assert_allclose(bars.x, truth[centre, list(bars.customdata)], rtol=1e-5)

        if hops == 1:  # an outline is as wide as the weight of the node that it leads to
            outlines = np.concatenate(
                [np.column_stack([part.x, part.y]) for part in figure.data if part.fill]
            )
            pieces = [
                piece[~np.isnan(piece[:, 0])]
                for piece in np.split(outlines, np.flatnonzero(np.isnan(outlines[:, 0])))
            ]
            straight = [piece for piece in pieces if len(piece) == 4]
            assert len(straight) == len(place) - 1
            for piece in straight:
                j = list(place)[np.hypot(*(list(place.values()) - piece[1:3].mean(axis=0)).T).argmin()]
                ratio = min(truth[centre, j] * (graph.degrees[centre] + 1), 4)
                assert np.hypot(*(piece[1] - piece[2])) == pytest.approx(WIDTH * ratio, rel=1e-4)


def test_a_hub_keeps_its_strongest_neighbours_and_counts_the_rest():
    graph = catalogue.load_graph("karate")
    weights = graph.looped.indices + 1.0
    network = ego.ego_network(graph, 33, [weights])
    assert sorted(link.neighbour for link in network.links[1:]) == graph.neighbours(33)[-14:].tolist()
    assert network.left_out == 3
    assert ego.weigh(graph, network, weights).shares.sum() < 1


def test_measures_of_attention_on_a_graph_small_enough_to_check():
    edges = simple_edges(np.array([[0, 1], [0, 2], [0, 3]]))
    graph = Graph("", edges, sparse.csr_array(np.eye(4)), np.array([0, 0, 1, UNKNOWN]), ("a", "b"))
    weights = np.array([0.1, 0.6, 0.2, 0.1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5])
    ours, plain = attention.measure(graph, weights), attention.measure(graph, attention.uniform(graph))
    assert ours.same_class == pytest.approx((0.75 + 1 + 0) / 3)
    assert (plain.same_class, plain.entropy, plain.moved) == pytest.approx((0.5, 1, 0))
    assert (ours.moved, ours.unknown) == pytest.approx((0.35 / 4, 0.1 / 3))
    assert "far from a plain average" in verdict("It", replace(ours, moved=0.3), plain)
    assert "58.3% goes to a node’s own class, more than" in verdict("It", ours, plain)
    assert "close to a plain average" in verdict("It", plain, plain)


def test_fates_add_up_and_agree_with_the_accuracy_curve():
    run = trained(**LESSON)
    metrics, held_out = run.metrics, len(run.dataset.held_out)
    stayed_right, fixed, broken, _ = metrics.fates.T
    assert set(metrics.fates.sum(axis=1)) == {held_out} == {370}
    assert min(fixed.max(), broken.max()) > 0
    np.testing.assert_allclose((stayed_right + fixed) / held_out, metrics.held_out_accuracy)
    np.testing.assert_allclose((stayed_right + broken)[40:] / held_out, metrics.held_out_accuracy[40])
    for stop in run.checkpoints:
        assert [len(nodes) for nodes in pseudo_labels.nodes_by_fate(run, stop).values()] == metrics.fates[
            stop
        ].tolist()
    drawn = next(part for part in curves.pseudo_label_curves(run).data if part.name == "accuracy")
    np.testing.assert_allclose(drawn.y, metrics.held_out_accuracy, rtol=1e-6)


def test_mistakes_agree_with_the_record():
    run = trained(**LESSON)
    found, accuracy = (
        pseudo_labels.mistakes(run.dataset, run.predictions(60)),
        run.metrics.held_out_accuracy[60],
    )
    assert np.array_equal(found.confusion.diagonal(), run.metrics.counts[60, 1])
    for nodes, shares in (
        (found.bin_nodes, found.bin_accuracy),
        (found.distance_nodes, found.distance_accuracy),
    ):
        assert np.nansum(nodes * shares) / 370 == pytest.approx(accuracy)
    beside_a_label = {
        int(node) for labelled in run.dataset.split.train for node in run.dataset.graph.neighbours(labelled)
    }
    assert found.distance_nodes[0] == len(beside_a_label & set(run.dataset.held_out))


@given(seeds)
def test_separation_is_the_share_of_variance_between_classes(seed):
    graph = random_graph(seed, nodes=30)
    points = graph.features.toarray()
    means = np.array([points[graph.labels == label].mean(axis=0) for label in range(3)])[graph.labels]
    for given_as in (points, graph.features):
        assert projection.separation(given_as, graph.labels) == pytest.approx(
            means.var(axis=0).sum() / points.var(axis=0).sum(), abs=1e-5
        )


@given(seeds)
def test_pca_is_pca_and_turning_changes_no_distance(seed):
    from scipy.spatial.distance import pdist
    from sklearn.decomposition import PCA

    points = np.random.default_rng(seed).normal(size=(40, 12)) * np.geomspace(9, 0.1, 12) + 5
    ours, theirs = projection.pca(sparse.csr_array(points)), PCA(2).fit_transform(points)
    theirs /= np.sqrt((theirs**2).sum(axis=1).mean())
    np.testing.assert_allclose(projection.turned(ours, theirs), theirs, atol=1e-3)
    np.testing.assert_allclose(pdist(projection.upright(ours, np.arange(40) % 3)), pdist(ours), atol=1e-4)


@pytest.mark.parametrize("colouring", ["class", "prediction", "error", "confidence"])
def test_every_node_is_drawn_once_at_its_own_place(colouring):
    run = trained("attention-lesson")
    arrays, predictions = pca(run, 24), run.predictions(24)
    figure = embedding_maps(run.dataset.graph, [Map("", "", "PCA", arrays, predictions)], colouring)
    drawn = {
        node: (x, y, part.name)
        for part in figure.data
        for node, x, y in zip(part.customdata, part.x, part.y, strict=True)
    }
    assert sum(len(part.x) for part in figure.data) == len(drawn) == 600
    np.testing.assert_allclose([drawn[node][:2] for node in range(600)], arrays.positions)
    if colouring == "error":
        assert [drawn[node][2] == "right" for node in range(600)] == (
            predictions.classes == run.dataset.graph.labels
        ).tolist()


def test_many_points_are_drawn_as_one_picture_at_their_own_places():
    run = trained("self-training-lesson", nodes=1000)
    arrays = pca(run, 24)
    figure = embedding_maps(run.dataset.graph, [Map("", "", "PCA", arrays, run.predictions(24))])
    [image] = figure.layout.images
    [drawing] = ElementTree.fromstring(b64decode(image.source.split(",")[1]))
    *_, width, height = map(float, drawing.get("viewBox").split())
    assert len(drawing) == 4
    for path, part in zip(drawing, figure.data, strict=True):
        dots = np.array(re.findall(r"M(\d+) (\d+)", path.get("d")), dtype=float)
        places = [image.x, image.y] + dots * [image.sizex / width, -image.sizey / height]
        np.testing.assert_allclose(places, arrays.positions[list(part.customdata)], atol=image.sizex / 2000)
        assert path.get("stroke") == part.marker.color


def test_a_large_graph_is_drawn_from_a_seeded_sample():
    graph = catalogue.load_graph("self-training-lesson", nodes=5000)
    assert len(picture.sample(graph, 600)) == 600
    assert np.array_equal(picture.sample(graph, 600), picture.sample(graph, 600))
    assert len(set(projection.sample(graph))) == projection.MOST_POINTS


@pytest.mark.parametrize("graph", ["attention-lesson", "self-training-lesson"])
def test_pca_finds_the_main_directions_where_they_are_nearly_tied(graph):
    features = catalogue.load_graph(graph).features
    centred = features.toarray() - features.toarray().mean(axis=0)
    exact = np.linalg.svd(centred, full_matrices=False)[0][:, :2]
    assert np.degrees(linalg.subspace_angles(projection.pca(features), exact)).max() < 0.1


@pytest.mark.parametrize("shape", [(5, 1), (5, 2), (3, 900)])
def test_pca_takes_one_feature_and_equal_points(shape):
    for points in np.ones(shape), np.random.default_rng(0).random(shape):
        for given_as in points, sparse.csr_array(points):
            layout = projection.pca(given_as)
            assert layout.shape == (len(points), 2)
            assert layout.std(axis=0).any() == (np.ptp(points) > 0)


def test_search_by_id_or_name():
    graph = catalogue.load_graph("karate")
    assert [search(graph, words) for words in ("7", " mr. hi", "OFFICER")] == [7, 0, 33]
    with pytest.raises(InputError, match="No node"):
        search(graph, "34")


def test_second_hop_edges_hide_neither_the_centres_nor_each_other():
    dataset = trained().dataset
    graph, weights = dataset.graph, attention.uniform(dataset.graph)
    network = ego.ego_network(graph, 13, [weights], hops=2)  # four of its neighbours all know each other
    figure = ego_networks(dataset, network, [Panel("", "", ego.weigh(graph, network, weights))])
    edges, _loop = sorted(
        (np.column_stack([part.x, part.y]) for part in figure.data if part.fill), key=len, reverse=True
    )
    outlines = [part[:-1] for part in np.split(edges, 1 + np.flatnonzero(np.isnan(edges[:, 0])))[:-1]]
    spines = [(outline + outline[::-1])[: len(outline) // 2] / 2 for outline in outlines]
    assert len({frozenset(map(tuple, spine.round(3))) for spine in spines}) == len(network.links) - 1
    for spine in spines[len(network.own_links) - 1 :]:
        assert np.hypot(*np.linspace(spine[:-1], spine[1:]).reshape(-1, 2).T).min() > 0.12

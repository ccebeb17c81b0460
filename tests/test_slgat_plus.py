from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from torch.testing import assert_close

from slgat_core.data.dataset import Dataset, load_dataset
from slgat_core.data.graph import Split
from slgat_core.errors import InputError
from slgat_core.models import slgat_plus
from slgat_core.models.base import Inputs, WhatIf, build_model
from slgat_core.models.kernels.dropout import NO_DROPOUT
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.training.compatibility import fit_compatibility
from slgat_core.training.loop import Training
from slgat_core.training.mean_teacher import REFRESH, MeanTeacher
from tests.generated_graphs import documents
from tests.helpers import as_matrix, random_graph, seeds, trained

HETEROPHILOUS = {"homophily": 0.2, "signal": 0.4, "links": 3, "labels_per_class": 20}


def spec_of(graph="self-training-lesson", **fields):
    return RunSpec.of(graph, model="slgat-plus", **fields)


def model_on(graph, seed=0, **fields):
    """With weights large enough for the soft labels to differ."""
    model = build_model(spec_of().entry, graph.features.shape[1], graph.class_count, spec_of(**fields), seed)
    generator = torch.Generator().manual_seed(seed)
    for weight in model.requires_grad_(False).parameters():
        weight.normal_(generator=generator)
    return model, Inputs.of(graph.adjacency, graph.features)


def steps_of(spec, dataset=None):
    task = (dataset or load_dataset(spec.data)).task()
    model = build_model(spec.entry, task.features.shape[1], task.class_count, spec, spec.seed)
    steps = []
    observer = SimpleNamespace(after_step=steps.append, after_phase=lambda last: None)
    training = Training(model, task, spec.seed, observer)
    training.pre_train()
    training.self_train()
    return steps


@pytest.mark.parametrize("signed", [True, False])
@given(seeds)
def test_the_forward_pass_equals_the_dense_equations(signed, seed):
    graph = random_graph(seed)
    graph = graph if signed else replace(graph, features=abs(graph.features))
    model, inputs = model_on(graph, seed, depth=4)
    x, a = torch.tensor(graph.features.toarray()), torch.tensor(graph.adjacency.toarray()) + torch.eye(9)

    def normalised(e):
        return e / (e.sum(1, keepdim=True) * e.sum(0, keepdim=True)).sqrt()

    def mean_of_powers(matrix, depth):
        return sum(matrix.matrix_power(k) for k in range(depth + 1)) / (depth + 1)

    x = x / x.square().sum(1).mean().sqrt() if signed else torch.nn.functional.normalize(x)
    s = (slgat_plus.FEATURE_LENGTH * x @ model.w1 + slgat_plus.BIAS_SCALE * model.b1).relu() @ model.w2
    g = (mean_of_powers(normalised(a), slgat_plus.GUIDE_DEPTH) @ s / slgat_plus.GUIDE_TEMPERATURE).softmax(1)
    alike = g.argmax(1)[:, None] == g.argmax(1)
    odds = (a[alike].sum() - 9 + 1) / (a[~alike].sum() + 1)
    alpha = normalised(a * (min(0.1 * odds**2, 1) + g @ g.T))

    trace = model(inputs)  # with no votes
    assert_close(trace.soft_labels, g)
    assert_close(as_matrix(inputs.graph, trace.edge_weights[0][0]), alpha)
    assert_close(trace.logits, mean_of_powers(alpha, 4) @ s)
    assert_close(model.guided_logits(inputs, NO_DROPOUT, trace), trace.logits)

    first, second = model.compatibility.normal_(generator=torch.Generator().manual_seed(seed))
    model.strength.fill_(0.5)
    mean = torch.nn.functional.normalize(a - torch.eye(9), p=1)
    voters = (mean_of_powers(normalised(a), slgat_plus.GUIDE_DEPTH) @ s + mean @ g @ first).softmax(1)
    assert_close(model(inputs).logits, trace.logits + 0.5 * mean @ voters @ second)
    assert_close(model.differentiable(inputs)(inputs), model(inputs).logits)


@given(seeds)
def test_the_matrix_is_a_linear_discriminant(seed):
    rng, labels = np.random.default_rng(seed), np.arange(3000) % 3
    around = np.array([rng.dirichlet(1 + 3 * rng.permutation(3), 1000) for _ in range(3)])
    around = around.transpose(1, 0, 2).reshape(-1, 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("slgat_core.training.compatibility.RIDGE", 0.001)
        isolated = np.zeros((50, 3))  # they change nothing
        matrix = fit_compatibility(torch.tensor(np.r_[around, isolated]).float(), torch.arange(3050) % 3)
    expected = LinearDiscriminantAnalysis().fit(around[:, :2], labels).predict_proba(around[:, :2])
    np.testing.assert_allclose((torch.tensor(around).float() @ matrix).softmax(1), expected, atol=0.01)


def on_documents(model="slgat-plus", labels_per_class=20, settings={}, **shape):  # noqa: B006
    name = Store().graphs.add(documents(**shape))
    spec = RunSpec.of(name, model=model, labels_per_class=labels_per_class, search=False, **settings)
    return perform(spec, load_dataset(spec.data))


def test_votes_help_where_each_class_links_to_another():
    shape = {"words": 200, "length": 10, "signal": 0.3, "shift": 1, "linked": 0.9}
    voting, silent = (
        on_documents(settings={"iterations": 50, "compatibility": on}, **shape).summary
        for on in (True, False)
    )
    assert voting.test_accuracy > silent.test_accuracy + 0.15


def test_where_edges_are_noise_it_keeps_up_with_an_mlp_and_no_class_takes_over():
    shape = {"signal": 0.25, "links": 10}
    ours, mlp = on_documents(settings={"iterations": 150}, **shape), on_documents("mlp", **shape)
    assert (
        min(ours.summary.test_accuracy, ours.summary.final_test_accuracy) >= mlp.summary.test_accuracy - 0.02
    )


@pytest.mark.parametrize("match", [True, False])
def test_pseudo_labels_have_the_class_shares_of_the_validation_nodes(match):
    dataset = load_dataset(spec_of().data)
    student, inputs = model_on(dataset.graph, match_shares=match)
    student.w2[:, 0] += 0.2  # it favours class 0
    teacher = MeanTeacher(student, inputs, task := dataset.task())
    teacher.predict(0)
    shares = np.bincount(task.validation_labels) / len(task.validation_labels)
    assert np.allclose(teacher.pseudo_labels().mean(dim=1), shares, atol=0.01) == match


@given(seeds)
def test_uniform_attention_is_the_gcns_whether_trained_or_asked_for(seed):
    graph = random_graph(seed)
    (model, inputs), (ablation, _) = model_on(graph, seed), model_on(graph, seed, attention="uniform")
    trace = model(inputs, what_if=WhatIf(attention="uniform"))
    assert_close(trace.edge_weights[0][0], inputs.graph.normalised.values)
    assert torch.equal(trace.logits, ablation(inputs).logits)


def test_the_floor_is_low_only_where_many_neighbours_disagree():
    def floor(**knobs):
        spec = spec_of(epochs=40, iterations=20, labels_per_class=20, **knobs)
        dataset = load_dataset(spec.data)
        *_, last = steps_of(spec, dataset)
        return last.model(Inputs.of(dataset.graph.adjacency, dataset.graph.features)).floor

    assert floor(homophily=0.95) == 1
    assert floor(homophily=0.95, noise_edges=2) < 0.2


def test_another_label_reorders_the_centres_neighbours():
    spec = spec_of(epochs=40, iterations=60)
    dataset = load_dataset(spec.data)
    *_, last = steps_of(spec, dataset)
    model = last.model.requires_grad_(False)
    inputs = Inputs.of(dataset.graph.adjacency, dataset.graph.features)
    believed = model(inputs).soft_labels.argmax(1)

    def favourite(centre, label):
        what_if = WhatIf(nodes=torch.tensor([centre]), soft_labels=torch.eye(4)[[label]])
        weights = as_matrix(inputs.graph, model(inputs, what_if=what_if).edge_weights[0][0])[centre]
        weights[centre] = 0
        return weights.argmax().item()

    around = {centre: set(believed[dataset.graph.neighbours(centre)].tolist()) for centre in range(100)}
    mixed = {centre: labels for centre, labels in around.items() if len(labels) > 1}
    reordered = [len({favourite(centre, label) for label in labels}) > 1 for centre, labels in mixed.items()]
    assert len(mixed) > 20
    assert np.mean(reordered) > 0.9


@pytest.mark.parametrize("attention", ["features-only", "gat", "none"])
def test_attention_that_it_lacks_is_refused(attention):
    with pytest.raises(InputError, match="label-guided or uniform"):
        spec_of(attention=attention)


@pytest.mark.parametrize("knobs", [{}, HETEROPHILOUS])
def test_every_checkpoint_gives_back_its_recorded_predictions(knobs):
    run = trained("self-training-lesson", model="slgat-plus", epochs=30, iterations=31, **knobs)
    graph = run.dataset.graph
    model = build_model(run.spec.entry, graph.features.shape[1], graph.class_count, run.spec, 99)
    assert len(run.checkpoints) > 10
    for checkpoint in run.checkpoints:
        model.load_state_dict(
            {name: torch.from_numpy(array) for name, array in run.weights(checkpoint).items()}
        )
        p = model(Inputs.of(graph.adjacency, graph.features)).logits.softmax(1).detach().numpy()
        recorded = run.predictions(checkpoint)
        np.testing.assert_allclose(p[np.arange(len(p)), recorded.classes], p.max(1), atol=1e-5)
        np.testing.assert_allclose(p.max(1), recorded.confidence, atol=1e-5)


def test_depth_falls_only_where_neighbours_mislead():
    def depth(**fields):
        *_, last = steps_of(spec_of(epochs=60, iterations=40, **fields))
        return last.model.depth.item()

    most = spec_of().depth
    assert depth(**HETEROPHILOUS) <= 1
    assert depth(**HETEROPHILOUS, choose_depth=False) == most
    assert depth() >= most - 2


def test_the_teacher_is_a_moving_average_of_the_student():
    dataset = load_dataset(spec_of("karate").data)
    student, inputs = model_on(dataset.graph, teacher_decay=0.75)
    teacher = MeanTeacher(student, inputs, dataset.task())
    teacher.predict(0)
    start = student.w2.clone()
    student.w2 += 1
    teacher.predict(100 * REFRESH - 1)
    assert torch.equal(teacher.model.w2, start)
    teacher.predict(100 * REFRESH)
    assert_close(teacher.model.w2, start + 0.25)


@pytest.mark.parametrize("guard", [True, False])
def test_the_guard_keeps_the_pseudo_labels_of_a_better_teacher(guard):
    spec = spec_of(epochs=40, iterations=0, teacher_decay=0, guard=guard)
    task = load_dataset(spec.data).task()
    *_, last = steps_of(spec)
    student = last.model.requires_grad_(False)
    teacher = MeanTeacher(student, Inputs.of(task.adjacency, task.features), task)
    good_log_p, good_q = teacher.predict(0), teacher.pseudo_labels()
    student.w2.neg_()
    assert not torch.equal(teacher.predict(REFRESH), good_log_p)
    assert torch.equal(teacher.pseudo_labels(), good_q) == guard


def test_without_self_training_no_pseudo_label_is_used():
    def second_phase(**fields):
        steps = steps_of(spec_of("karate", epochs=8, iterations=8, **fields))
        return np.array([step.unlabelled_loss for step in steps[9:]])

    assert np.isfinite(second_phase()).tolist() == [True] * 8
    assert np.isnan(second_phase(self_training=False)).tolist() == [True] * 8


def test_validation_labels_reach_the_weights_only_through_the_teachers_four_choices():
    def weights(scrambled, **fields):
        spec = spec_of(epochs=30, iterations=30, **HETEROPHILOUS, **fields)
        dataset = load_dataset(spec.data)
        labels, nodes = dataset.graph.labels.copy(), getattr(dataset.split, scrambled, [])
        labels[nodes] = np.random.default_rng(0).permutation(labels[nodes])
        *_, last = steps_of(spec, replace(dataset, graph=replace(dataset.graph, labels=labels)))
        return last.model.w1

    assert torch.equal(weights("test"), weights("nothing"))
    assert not torch.equal(weights("validation"), weights("nothing"))
    unsteered = dict.fromkeys(("choose_depth", "compatibility", "match_shares", "guard"), False)
    assert torch.equal(weights("validation", **unsteered), weights("nothing", **unsteered))


@pytest.mark.parametrize("table", [np.zeros((5, 2)), np.eye(5), [[-2.0], [-1], [0], [1], [2]]])
@pytest.mark.parametrize("edges", [0, 4])
def test_five_nodes_train_whatever_their_features(table, edges):
    graph = random_graph(1, nodes=5, classes=2)
    graph = replace(graph, features=sparse.csr_array(np.float32(table)), edges=graph.edges[:edges])
    split = Split(np.array([0, 1]), np.array([2]), np.array([3, 4]))
    result = perform(spec_of(epochs=10, iterations=10), Dataset(graph, split, graph.labels[:2]))
    assert np.isfinite(result.metrics.validation_loss).all()
    assert (result.best.confidence >= 0.5).all()


@pytest.mark.soak
def test_attention_helps_on_noisy_cora_and_training_does_not_collapse(planetoid):
    def curve(**fields):
        spec = spec_of("cora", noise_edges=1, **fields)
        return perform(spec, load_dataset(spec.data)).metrics.validation_accuracy

    guided, uniform = curve(), curve(attention="uniform")
    assert guided[-1] > guided.max() - 0.03
    assert guided.max() > uniform.max() + 0.01

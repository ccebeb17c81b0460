from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

from slgat_core.analysis.traces import trace
from slgat_core.data.dataset import load_dataset
from slgat_core.errors import InputError
from slgat_core.models.base import build_model
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs import perform as recording
from slgat_core.runs.perform import perform
from slgat_core.runs.record import Folder
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.training.adam import Adam
from slgat_core.training.loop import unlabelled_weight
from tests.helpers import SHORT, seeds, trained


def checkpoints(spec, dataset, folder):
    perform(spec, dataset, Folder(folder))
    return {
        path.name: {name: array.tobytes() for name, array in np.load(path).items()}
        for path in folder.glob("checkpoint*")
    }


@pytest.mark.parametrize("model", NETWORKS)
def test_scrambling_held_out_labels_changes_no_weight(model, tmp_path):
    spec = RunSpec.of("self-training-lesson", model=model, **SHORT)
    dataset = load_dataset(spec.data)
    labels = dataset.graph.labels.copy()
    labels[dataset.split.test] = np.random.default_rng(0).permutation(labels[dataset.split.test])
    scrambled = replace(dataset, graph=replace(dataset.graph, labels=labels))
    honest = checkpoints(spec, dataset, tmp_path / "a")
    assert len(honest) > 10
    assert honest == checkpoints(spec, scrambled, tmp_path / "b")
    assert honest != checkpoints(
        spec, replace(dataset, train_labels=np.roll(dataset.train_labels, 1)), tmp_path / "c"
    )


@pytest.mark.parametrize("model", NETWORKS)
def test_a_seed_repeats_exactly_and_leaves_the_process_as_it_was(model, tmp_path):
    spec = RunSpec.of("karate", model=model, **SHORT)
    dataset = load_dataset(spec.data)
    first = checkpoints(spec, dataset, tmp_path / "a")
    torch.manual_seed(123)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert first == checkpoints(spec, dataset, tmp_path / "b")
    assert first != checkpoints(spec.changed(seed=1), dataset, tmp_path / "c")
    assert torch.equal(state, torch.get_rng_state())
    assert threads == torch.get_num_threads()


@pytest.mark.parametrize("model", NETWORKS)
def test_every_checkpoint_gives_back_what_was_recorded(model):
    run = trained("attention-lesson", model=model)
    summary, labels, test = run.summary, run.dataset.graph.labels, run.dataset.split.test
    assert {0, 12, summary.best_iteration, 24} <= set(run.checkpoints)
    for stop in run.checkpoints:
        p, recorded = trace(run, stop).logits.softmax(1).numpy(), run.predictions(stop)
        np.testing.assert_allclose(p[np.arange(600), recorded.classes], p.max(1), atol=1e-5)
        np.testing.assert_allclose(recorded.confidence, p.max(1), atol=1e-5)
        assert (recorded.classes[test] == labels[test]).mean() == run.metrics.test_accuracy[stop]
    assert summary.val_accuracy == run.metrics.validation_accuracy[1:].max()
    assert summary.test_accuracy == (run.predictions().classes[test] == labels[test]).mean()


def test_self_training_off_is_the_same_steps_with_no_unlabelled_loss():
    on, off = (trained(iterations=60, self_training=flag).metrics for flag in (True, False))
    assert on.last_iteration == off.last_iteration == 72
    assert np.array_equal(on.validation_loss[:13], off.validation_loss[:13])
    assert np.isnan(off.unlabelled_loss).all()
    assert np.isnan(on.unlabelled_loss[:13]).all()
    assert 18 < np.isfinite(on.unlabelled_loss).sum() < 42  # a fair coin


@pytest.mark.parametrize(
    "change",
    [
        {"tau": 1},
        {"lam": 3},
        {"targets": "hard"},
        {"guidance": "hard"},
        {"lam_schedule": "rising"},
        {"layers": 3},
    ],
)
def test_every_option_changes_the_run(change):
    assert trained(**change).metrics.validation_loss[-1] != trained().metrics.validation_loss[-1]


def test_lambda_follows_its_schedule():
    rising, falling = (
        RunSpec.of("karate", lam=2, iterations=5, lam_schedule=kind) for kind in ("rising", "falling")
    )
    assert [unlabelled_weight(rising, done) for done in range(5)] == [0, 0.5, 1, 1.5, 2]
    assert [unlabelled_weight(falling, done) for done in range(5)] == [2, 1.5, 1, 0.5, 0]


def test_patience_ends_pre_training_early_and_self_training_still_follows():
    run = trained(model="gat", epochs=500, patience=3, learning_rate=0.1)
    assert run.summary.pre_training_end < 500
    assert run.summary.last_iteration == run.summary.pre_training_end + 12
    assert run.summary.pre_training_end in run.checkpoints


def test_our_adam_is_torchs():
    ours, theirs = (build_model(NETWORKS["slgat"], 5, 3, RunSpec.of("karate"), 0) for _ in range(2))
    fast, plain = Adam(ours, 0.05, 0.1), torch.optim.Adam(theirs.parameters(), 0.05, weight_decay=0.1)
    for _ in range(3):
        fast.step(sum(weight.sin().sum() for weight in ours.parameters()))
        plain.zero_grad()
        sum(weight.sin().sum() for weight in theirs.parameters()).backward()
        plain.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_record_keeps_within_its_size(monkeypatch):
    monkeypatch.setattr(recording, "RECORD_BYTES", 700_000)
    run = trained("attention-lesson", epochs=40, iterations=40)
    assert 5 < len(run.checkpoints) < 13
    assert (
        sum(sum(array.nbytes for array in run.weights(stop).values()) for stop in run.checkpoints) < 700_000
    )


@given(seeds)
def test_a_spec_survives_being_written_as_a_link(seed):
    rng = np.random.default_rng(seed)
    options = {
        "tau": 0.5,
        "epochs": 200,
        "iterations": 0,
        "self_training": bool(seed % 2),
        "seed": seed,
        "homophily": 0.5,
    }
    chosen = {name: value for name, value in options.items() if rng.random() < 0.5}
    spec = RunSpec.of("attention-lesson", model=str(rng.choice(["slgat", "gcn", "gat"])), **chosen)
    assert RunSpec(**{name: str(value) for name, value in spec.choices().items()}) == spec


def test_the_id_covers_content_and_arithmetic_but_not_wording(monkeypatch):
    def run_id(**fields):
        spec = RunSpec.of("pencil", **fields)
        return spec.run_id(load_dataset(spec.data))

    assert run_id() == run_id(split="standard", split_seed=5, tau=0.1)
    others = [
        run_id(),
        run_id(split="random"),
        run_id(tau=0.2),
        run_id(seed=1),
        run_id(device="cuda"),
        run_id(noise_edges=0.5),
    ]
    monkeypatch.setattr("slgat_core.runs.spec.ARITHMETIC", -1)
    assert len({*others, run_id()}) == 7


def test_a_run_of_older_arithmetic_is_not_served_as_new_but_stays_readable(monkeypatch):
    old = trained()
    monkeypatch.setattr("slgat_core.runs.spec.ARITHMETIC", -1)
    assert Store().find(old.spec) is None
    assert trace(Store().get(old.id), 24).logits.shape == (34, 2)


@pytest.mark.parametrize(
    ("graph", "fields", "cause"),
    [
        ("corra", {}, "no graph 'corra'"),
        ("karate", {"model": "gin"}, "no model 'gin'"),
        ("karate", {"tau": 0}, "^τ must be at least 0.001, not 0.$"),
        ("karate", {"lam": "nan"}, "^λ must be a finite number"),
        ("karate", {"labels_per_class": 0}, "^Labels per class must be at least 1, not 0.$"),
        ("karate", {"epochs": 1e6}, "^Epochs must be at most 20,000,"),
        ("karate", {"targets": "firm"}, "^Targets must be soft or hard, not firm.$"),
        ("karate", {"model": "gcn", "label_width": 3}, "GCN has no setting label width"),
        ("karate", {"model": "gcn", "attention": "uniform"}, "GCN has no setting attention"),
        ("karate", {"homophily": 0.5}, "Only a generated graph"),
        ("karate", {"colour": "red"}, "no such setting"),
    ],
)
def test_a_bad_spec_is_refused_with_the_cause(graph, fields, cause):
    with pytest.raises(InputError, match=cause):
        RunSpec.of(graph, **fields)


@pytest.mark.cuda
@pytest.mark.parametrize("model", NETWORKS)
def test_cuda_agrees_with_the_cpu_and_repeats(model):
    spec = RunSpec.of("attention-lesson", model=model, **SHORT)
    dataset = load_dataset(spec.data)
    cpu, cuda, again = (
        perform(spec.changed(device=device), dataset).metrics for device in ("cpu", "cuda", "cuda")
    )
    np.testing.assert_allclose(cuda.validation_loss, cpu.validation_loss, atol=2e-3)
    assert np.array_equal(cuda.validation_loss, again.validation_loss)

import csv
import io
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from slgat_core.analysis.disagreement import ONLY_FIRST, disagreement
from slgat_core.api.experiments import Report
from slgat_core.data.dataset import DataSpec, load_dataset
from slgat_core.errors import InputError
from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.claims import claims_table, findings
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.design import Design, plan
from slgat_core.experiments.experiment import ResultTable
from slgat_core.experiments.paper import THIRTEEN, Protocol
from slgat_core.experiments.results import PAPER_TEST, TEST, VALIDATION, ArmResults, Results, collect
from slgat_core.experiments.sweep import SWEEPS, Sweep
from slgat_core.exports.results import as_csv, as_latex, as_markdown, runs_as_csv
from slgat_core.runs.record import Predictions
from slgat_core.runs.spec import RunSpec

LESSON = "self-training-lesson"
QUICK = {"epochs": 4, "iterations": 3}


def made_up(experiment, accuracy, noise=0.001):
    """Results in which a run of `spec` scores `accuracy(spec)`, give or take."""
    rng = np.random.default_rng(0)

    def run(spec):
        score = accuracy(spec) + rng.normal(0, noise)
        measures = dict.fromkeys((PAPER_TEST, VALIDATION, "final_test_accuracy", TEST), score)
        known = {"spec": spec, "summary": SimpleNamespace(**measures, balanced=False), "chosen": {}}
        return SimpleNamespace(id=str(spec), dataset=pencil, predictions=lambda: all_right, **known)

    pencil = load_dataset(DataSpec(graph="pencil"))
    all_right = Predictions(pencil.graph.labels, np.ones(8))

    return Results({a: ArmResults(a, {r: run(a.spec(r)) for r in a.repeats}) for a in experiment.arms})


def test_a_plan_holds_the_specs_that_train_would_make():
    specs = plan(Comparison(Design("cora", seeds=2, splits=2, first_seed=100), ["slgat", "GCN"]).arms)
    assert specs == [
        RunSpec.of("cora", model=model, seed=seed, split="random", split_seed=split)
        for seed in (100, 101)
        for split in (0, 1)
        for model in ("slgat", "gcn")
    ]
    assert plan(Comparison(Design("cora", seeds=1), ["gat"]).arms) == [RunSpec.of("cora", model="gat")]


def test_a_setting_goes_to_the_models_that_use_it():
    design = Design("cora", settings={"attention": "uniform", "tau": "0.5", "iterations": "9"})
    slgat, gcn, lp, taught = Comparison(design, ["slgat", "gcn", "lp", "gcn:self-training=true"]).arms
    assert (slgat.base.attention, slgat.base.tau, slgat.title) == ("uniform", 0.5, "SLGAT, uniform attention")
    assert (gcn.base, lp.base) == (RunSpec.of("cora", model="gcn"), RunSpec.of("cora", model="lp"))
    assert (taught.base.tau, taught.base.iterations) == (0.5, 9)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Design("cora", seeds=0), "at least 1"),
        (lambda: Design("cora", seeds=10**9), "at most"),
        (lambda: Design("cora", first_seed=-1), "Seeds must"),
        (lambda: Design("cora", settings={"seed": 3}), "chooses seed"),
        (lambda: Design("cora", splits=2, settings={"split": "standard"}), "one standard split"),
        (lambda: Comparison(Design("cora"), []), "at least one model"),
        (lambda: Comparison(Design("cora"), ["bert"]), "no model 'bert'"),
        (lambda: Comparison(Design("cora"), ["slgat:uniform"]), "one of its settings"),
        (lambda: Comparison(Design("cora"), ["lp:tau=2"]), "no setting τ"),
        (lambda: Comparison(Design("cora", settings={"attention": "gat"}), ["gcn"]), "None of gcn uses"),
        (lambda: Comparison(Design("cora", settings={"colour": 1})), "colour"),
        (lambda: Ablation(Design("cora", settings={"attention": "gat"})), "varies attention"),
        (lambda: Sweep(Design("cora"), "homophily"), "generated graph"),
        (lambda: Sweep(Design("cora"), "tau", ["hot"]), "τ must be a number"),
        (lambda: Sweep(Design("cora"), "tau", models=["gcn"]), "None of gcn uses"),
        (lambda: Sweep(Design("cora"), "dropout"), "Give the values"),
        (lambda: Sweep(Design("cora"), "seed", [1]), "no setting 'seed'"),
        (lambda: Protocol().experiment("table-9", "cora"), "no experiment"),
        (lambda: Protocol(settings={"split": "random"}).experiment("standard", "cora"), "chooses its split"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_results_tell_finished_waiting_failed_and_unasked_runs_apart(store, train):
    comparison = Comparison(Design(LESSON, seeds=5, settings=QUICK), ["slgat"])
    specs = plan(comparison.arms)
    done = train(specs[:2])
    store.submit(specs[2], record=False)
    store.queue.fail(store.queue.take_next("train"), "Out of biscuits.")
    store.submit(specs[3], record=False)

    results = collect(store, comparison.arms)
    table, _ = comparison.tables(results)
    assert table.rows[0]["test"].mean == pytest.approx(np.mean([run.summary.test_accuracy for run in done]))
    assert table.rows[0]["runs"] == "2 of 5"
    assert "SLGAT: 1 of 5 runs failed and are in no figure. Out of biscuits." in table.notes
    assert "Out of biscuits." in runs_as_csv(results)
    assert [run.spec.seed for run in results.waiting] == [3]
    assert results.to_run() == [specs[2], specs[4]]


def test_the_ablation_recovers_each_factors_effect():
    worth = {
        "label-guided": 0.04,
        "features-only": 0.04,
        "dynamic": 0.06,
        "gat": 0.03,
        "uniform": 0.01,
        "none": 0,
    }
    ablation = Ablation(Design("cora"))
    results = made_up(ablation, lambda spec: 0.7 + worth[spec.attention] + 0.1 * spec.self_training)
    effects = [gap.estimate.mean for gap in ablation.gaps(results)]
    assert effects == pytest.approx([0.1, 0, -0.02, 0.01, 0.03, 0.04], abs=0.001)
    assert len(ablation.arms) == 12
    assert {(arm.base.epochs, arm.base.iterations) for arm in ablation.arms} == {(200, 600)}
    assert {found.claim: found.verdict for found in findings([ablation], results)} == {
        3: "not shown",
        4: "held",
        5: "held",
    }


def test_each_row_of_the_ablation_is_one_kind_of_attention_in_every_panel():
    worth = {"label-guided": 4, "features-only": 3, "dynamic": 6, "gat": 2, "uniform": 1, "none": 0}
    ablation = Ablation(Design("cora", seeds=3))
    results = made_up(
        ablation, lambda spec: 0.7 + worth[spec.attention] * (1 + spec.self_training) / 100, noise=0
    )
    view = Report(ablation, results).view()
    rows = [name.removesuffix(" attention") for name in view.figure.layout.yaxis.ticktext]
    assert rows == ["label-guided", "features-only", "dynamic", "GAT-style", "uniform", "no"]

    def by_row(axis):
        return {trace.y[0]: trace.x[0] for trace in view.figure.data if trace.xaxis == axis}

    assert by_row("x2") == pytest.approx(dict(enumerate(worth.values())))
    assert by_row("x3") == pytest.approx({row: 1.5 * (4 - w) for row, w in enumerate(worth.values()) if row})
    assert "against features only? Yes: +1.50 ± 0.00 points" in view.finding


def test_hard_labels_that_scatter_more_are_found_less_steady():
    experiment = SoftOrHard(Design("cora", seeds=20))
    results = made_up(experiment, lambda spec: 0.8 + (spec.targets == "hard") * 0.03 * (-1) ** spec.seed)
    steadier = [gap.title for gap in experiment.stability(results) if gap.sign == 1]
    assert steadier == ["Scatter, hard targets − soft"]


@pytest.mark.parametrize(
    ("models", "gwnn", "verdict"),
    [
        (None, 0.7, "held"),
        (None, 0.9, "contradicted"),
        (None, 0.8, "shown in 12 of 13 comparisons"),
        (["slgat", "gcn"], 0.7, "held in the 1 of 13 that were run"),
    ],
)
def test_beating_all_baselines_takes_all_thirteen(models, gwnn, verdict):
    standard = Protocol(seeds=10, models=models).experiment("standard", "cora")
    results = made_up(standard, lambda spec: {"slgat": 0.8, "gwnn": gwnn}.get(spec.model, 0.7), noise=0)
    assert claims_table([standard], results).rows[0]["verdict"] == verdict


def test_the_full_protocol_is_the_papers():
    standard, random = (Protocol().experiment(name, "cora") for name in ("standard", "random-splits"))
    assert len(set(THIRTEEN)) == 13
    assert (len(plan(standard.arms)), len(plan(random.arms))) == (15 * 100, 3 * 10 * 10)
    assert len(plan(Protocol(baseline_seeds=10).experiment("standard", "cora").arms)) == 100 + 14 * 10
    assert {standard.measure, random.measure} == {PAPER_TEST}


def test_a_published_figure_is_never_shown_as_ours(store):
    standard = Protocol(models=["gat"]).experiment("standard", "cora")
    [row] = standard.tables(collect(store, standard.arms))[0].as_text()
    assert (row["runs"], row["measured here"], row["published"]) == ("0 of 100", "–", "83.0")


@pytest.mark.parametrize(
    ("settings", "published"),
    [
        ({"device": "cuda"}, [0.84, 0.68]),
        ({"attention": "uniform"}, [None, 0.68]),
        ({"noise_edges": 1}, [None] * 2),
    ],
)
def test_a_published_figure_stands_only_beside_the_published_model_and_data(settings, published):
    standard = Protocol(2, models=["slgat", "lp"], settings=settings).experiment("standard", "cora")
    assert [
        row["published"] for row in standard.tables(made_up(standard, lambda spec: 0.5))[0].rows
    ] == published


def test_the_method_names_the_seeds_that_were_run():
    assert "seeds 0 to 2" in Protocol(baseline_seeds=3, models=["gcn"]).experiment("standard", "cora").method


@pytest.mark.parametrize(
    ("graph", "splits", "missing", "said"),
    [
        ("cora", 2, 0, {"Except for claim 2"}),
        ("cora", 1, 0, set()),
        ("karate", 1, 0, {"not the paper's"}),
        ("cora", 1, 1, {"not finished"}),
    ],
)
def test_the_claims_say_what_they_rest_on(graph, splits, missing, said):
    experiment = Protocol(seeds=4, splits=splits).experiment("random-splits", graph)
    results = made_up(experiment, lambda spec: 0.8 if spec.model == "slgat" else 0.7)
    if missing:
        results[experiment.arms[0]].runs.popitem()
    notes = " ".join(claims_table([experiment], results).notes)
    assert {
        words for words in ("Except for claim 2", "not the paper's", "not finished") if words in notes
    } == said


def test_a_variant_that_goes_back_to_a_default_keeps_its_own_name_and_column():
    design, models = Design("cora", seeds=2, settings={"tau": "0.5"}), ["slgat", "slgat:tau=0.1"]
    sweep, comparison = Sweep(design, "noise_edges", [0], models), Comparison(design, models)
    [row] = sweep.tables(made_up(sweep, lambda spec: spec.tau, noise=0))[0].rows
    assert (row["SLGAT"].mean, row["SLGAT, τ 0.1"].mean) == (0.5, 0.1)
    assert "validation column" in comparison.tables(made_up(comparison, lambda spec: 0.5))[0].notes[1]


@pytest.mark.parametrize("setting", SWEEPS)
def test_a_models_own_settings_are_swept_on_validation_accuracy(setting):
    sweep = Sweep(Design(LESSON, seeds=3), setting, models=["slgat", "gcn"])
    own = setting in ("tau", "lam", "lam_schedule", "layers")
    values = SWEEPS[setting][1]
    assert sweep.measure == (VALIDATION if own else TEST)
    assert [getattr(slgat.base, setting) for slgat, _ in sweep.grid.values()] == list(values)
    assert len({gcn for _, gcn in sweep.grid.values()}) == (1 if own else len(values))
    report = Report(sweep, made_up(sweep, lambda spec: 0.5))
    assert len(report.tables[0].rows) == len(values)
    assert {item["final_test_mean"] is None for item in report.summary()} == {own}


def test_a_sweep_sets_each_value_against_the_default():
    sweep = Sweep(Design("cora"), "layers", ["4", "2"], ["slgat", "gcn"])
    [change] = sweep.changes(made_up(sweep, lambda spec: 0.8 - 0.01 * spec.layers))
    assert (change.title, change.verdict) == ("SLGAT: layers 4 − 2", "it hurts on this split")


def test_exports_keep_text_as_text():
    table = ResultTable("50% of τ_1", [{"model": "=cmd|x", "note": r"\input{a} & <b>", "gap": -0.25}], ["#1"])
    lines = list(csv.DictReader(io.StringIO(as_csv([table]).encode().decode("utf-8-sig"))))
    assert [(line["row"], line["value"]) for line in lines][1] == ("'=cmd|x", "-0.25")
    latex = as_latex([table])
    assert r"\caption{50\% of $\tau$\_1. \#1}" in latex
    assert r"\textbackslash{}input\{a\} \& $<$b$>$ & $-$25.0 \tabularnewline" in latex
    assert r"=cmd\|x" in as_markdown([table])


def test_a_wide_latex_table_wraps_within_the_line():
    ablation = Ablation(Design("cora"))
    grid, effects, _ = ablation.tables(made_up(ablation, lambda spec: 0.8))
    assert "{lll}" in as_latex([replace(grid, rows=[{"a": 1, "b": 2, "c": 3}])])
    comparison, verdict = map(float, re.findall(r"p\{([\d.]+)", as_latex([effects])))
    assert verdict < comparison < 0.7 - verdict


def test_the_runs_file_gives_each_run_once_and_with_its_swept_value(store, train):
    design = Design(LESSON, seeds=1, settings=QUICK)
    sweep = Sweep(design, "tau", [0.1, 0.5], ["slgat", "lp"])
    overlapping = Comparison(replace(design, seeds=2), ["slgat"])
    train(plan(sweep.arms))
    lines = csv.DictReader(
        io.StringIO(runs_as_csv(collect(store, sweep.arms + overlapping.arms)).lstrip("\ufeff"))
    )
    assert [(line["model"], line["tau"]) for line in lines] == [
        ("slgat", "0.1"),
        ("lp", ""),
        ("slgat", "0.5"),
    ]


def test_two_runs_node_by_node(train):
    spec = RunSpec.of(LESSON, **QUICK)
    first, second, noisy = train([spec, spec.changed(seed=1, split_seed=1), spec.changed(noise_edges=1)])
    found = disagreement(first, second)
    labels = first.dataset.graph.labels
    trained_on = {*first.dataset.split.train, *second.dataset.split.train}
    only_first = [
        node
        for node in range(len(labels))
        if node not in trained_on
        and first.predictions().classes[node] == labels[node] != second.predictions().classes[node]
    ]
    assert only_first and found.nodes[found.outcomes == ONLY_FIRST].tolist() == only_first
    for groups in (found.by_degree(), found.by_homophily()):
        assert sum(groups.values()).tolist() == found.counts.tolist()
    assert found.by_degree()["2"].sum() == (found.degrees == 2).sum()
    assert found.by_homophily()["none"].sum() == (found.homophily == 0).sum()
    assert len(disagreement(first, first).disputed) == 0
    with pytest.raises(InputError, match="different graphs"):
        disagreement(first, noisy)
    with pytest.raises(InputError, match="finished"):
        disagreement(replace(noisy, summary=None), noisy)

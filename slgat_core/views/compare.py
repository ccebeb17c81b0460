"""What the Compare page shows: an experiment's results, two runs node by node, and its questions."""

from collections.abc import Sequence

from slgat_core.analysis.disagreement import BOTH_RIGHT, BOTH_WRONG, ONLY_FIRST, ONLY_SECOND, disagreement
from slgat_core.analysis.statistics import difference
from slgat_core.experiments.ablation import HARD_LABELS, STEADINESS, Ablation, SoftOrHard
from slgat_core.experiments.design import title_of
from slgat_core.experiments.experiment import Experiment
from slgat_core.experiments.paper import StandardSplit
from slgat_core.experiments.results import LAST, Results, part_and_name
from slgat_core.experiments.sweep import Sweep
from slgat_core.figures import theme
from slgat_core.figures.compare import experiment_figure, published_figure
from slgat_core.figures.compare_nodes import disagreement_figure
from slgat_core.runs.record import Run
from slgat_core.views.compare_findings import finding
from slgat_core.views.registry import Need, register
from slgat_core.views.view import Answer, Question, View

CLEAR_FALL = 0.01
FINISHED = Need(lambda run: run.summary is not None, "It has not finished.")


def experiment_view(
    experiment: Experiment, results: Results, opened: Run | None = None, narrow: bool = False
) -> View:
    """Each run in the `results` of `experiment` as a dot, with the means and the paired differences.

    The dot of the run `opened` is larger. With `narrow`, the panels are stacked.
    """
    about, notes = "Every model is trained on the same splits and seeds.", []
    if isinstance(experiment, Ablation):
        about = "SLGAT is trained with each kind of attention, with self-training off and on."
        notes = ["The difference from label-guided attention is averaged over self-training off and on."]
    elif isinstance(experiment, SoftOrHard):
        about = "SLGAT is trained with hard labels in place of soft ones."
        notes = [f"{HARD_LABELS} {STEADINESS} In each panel of differences, above zero favours soft labels."]
    elif isinstance(experiment, Sweep):
        about, notes = "One setting changes, and all the others stay the same.", experiment.notes
    if not results.finished and not isinstance(experiment, StandardSplit):
        return View(
            published_figure(), f"{about} No run has finished yet, so this is what the papers report."
        )
    figure = experiment_figure(experiment, results, opened.id if opened else None, narrow)
    method = " ".join([experiment.method, *notes])
    return View(
        figure,
        finding(experiment, results),
        [method, *experiment.how_trained(results)],
        experiment.warnings(results),
    )


def describe_run(experiment: Experiment, results: Results, run: Run) -> str:
    """The score of one `run` in the `results` of `experiment`, as a sentence."""
    outcome, repeat = next(
        (outcome, repeat)
        for outcome in results.values()
        for repeat, each in outcome.runs.items()
        if each == run
    )
    part, _ = part_and_name(experiment.measure)
    score, nodes = outcome.scores(experiment.measure).get(repeat), getattr(run.dataset.split, part)
    scored = "not defined" if score is None else f"{score:.1%}"
    what = " · ".join([run.spec.title, *run.spec.changed(seed=0).data_words, f"seed {run.spec.seed}"])
    return f"{what}: {scored} {experiment.measure_title}, with {len(nodes):,} {part} nodes."


@register("disagreement", needs=[FINISHED])
def disagreement_view(runs: Sequence[Run], node: int, narrow: bool = False) -> View:
    """The nodes on which just one of the last two `runs` is right. The dot of `node` is larger."""
    if len(runs) < 2:
        return View(None, "This needs two finished runs.")
    pair = runs[-2:]
    found, titles = disagreement(*pair), _pair_titles(pair)
    counts = found.counts
    sentence = (
        f"Of {len(found.nodes):,} held-out nodes, both runs are right on {counts[BOTH_RIGHT]:,} "
        f"and both are wrong on {counts[BOTH_WRONG]:,}. Only {titles[0]} is right on {counts[ONLY_FIRST]:,}, "
        f"and only {titles[1]} on {counts[ONLY_SECOND]:,}."
    )
    if len(found.disputed) == 0:
        return View(None, sentence)
    colours = theme.model_colours([run.spec.model for run in pair])
    return View(disagreement_figure(pair[0].dataset.graph, found, titles, colours, node, narrow), sentence)


def disputed_nodes(pair: Sequence[Run]) -> list[int]:
    """The nodes on which just one run of a `pair` is right, those with the most neighbours first."""
    found = disagreement(*pair)
    return found.nodes[found.disputed].tolist()


def describe_node(pair: Sequence[Run], node: int) -> str:
    """The true class of `node`, and what each run of a `pair` predicts for it."""
    graph = pair[0].dataset.graph
    says = [
        f"{title} says {graph.class_name(run.predictions().classes[node])}"
        for title, run in zip(_pair_titles(pair), pair, strict=True)
    ]
    return f"Its class is {graph.class_name(graph.labels[node])}. {'; '.join(says)}."


def who_falls(results: Results) -> Question | None:
    """Which network in `results` loses most after its best iteration. None with fewer than two."""
    falls = {
        arm.title: fall.mean
        for arm, outcome in results.items()
        if arm.is_network and (fall := difference(dict(outcome.scores()), dict(outcome.scores(LAST))))
    }

    def answer() -> Answer:
        most = max(falls, key=falls.__getitem__)
        changes = ", ".join(f"{title} {-100 * fall:+z.1f}" for title, fall in falls.items())
        right = list(falls).index(most) if falls[most] >= CLEAR_FALL else len(falls)
        return Answer(right, f"Mean change in test accuracy, in points: {changes}.")

    prompt = "Runs are scored at their best validation iteration. Which model would lose most at its last?"
    return Question(prompt, [*falls, "None loses a whole point"], answer) if len(falls) > 1 else None


def how_seeds_differ(results: Results) -> Question | None:
    """How often two seeds of the first model in `results` disagree. None until it has two on one split."""
    arm, outcome = next(iter(results.items()))
    runs = [run for repeat, run in outcome.runs.items() if repeat.split == arm.repeats[0].split][:2]

    def answer() -> Answer:
        found = disagreement(*runs)
        share, seeds = found.disputed_share, " and ".join(str(run.spec.seed) for run in runs)
        return Answer(
            (share >= 0.01) + (share >= 0.05),
            f"Seeds {seeds}: on {share:.1%} of the {len(found.nodes):,} held-out nodes. "
            "So two models can differ by about that much through chance alone.",
        )

    prompt = f"Train {arm.title} with two seeds. How often is one run right and the other wrong?"
    options = ["On under 1% of nodes", "On 1% to 5%", "On 5% or more"]
    return Question(prompt, options, answer) if len(runs) == 2 else None


def _pair_titles(pair: Sequence[Run]) -> list[str]:
    splits_differ = pair[0].spec.split_seed != pair[1].spec.split_seed
    return [
        f"{title_of(run.spec)} (seed {run.spec.seed}{f', split {run.spec.split_seed}' * splits_differ})"
        for run in pair
    ]

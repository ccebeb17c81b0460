"""What to see in an experiment's results, in a few sentences."""

from collections.abc import Sequence

from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.experiment import Experiment, Gap
from slgat_core.experiments.results import Results
from slgat_core.experiments.sweep import Sweep, value_text

MOST_SENTENCES = 3


def finding(experiment: Experiment, results: Results) -> str:
    """What `results` show. Empty if `experiment` has nothing to compare."""
    if isinstance(experiment, Sweep):
        return _of_sweep(experiment, results)
    gaps = experiment.gaps(results)
    if isinstance(experiment, SoftOrHard):
        gaps += experiment.stability(results)
    if not (judged := [gap for gap in gaps if gap.is_judged]):
        return _too_few(gaps)
    if isinstance(experiment, Ablation):
        return _of_ablation(experiment, results)
    if len(judged) <= MOST_SENTENCES:
        return " ".join(gap.sentence for gap in judged)
    if isinstance(experiment, SoftOrHard):
        return _tally(judged, "soft labels are")
    return _tally(judged, f"{experiment.arms[0].title} is")


def _of_ablation(ablation: Ablation, results: Results) -> str:
    gaps = {
        "Does self-training help?": ablation.self_training_effect(results),
        "Do learned weights help, against uniform ones?": ablation.attention_effect(results, "uniform"),
        "Does the centre's label help, against features only?": ablation.attention_effect(
            results, "features-only"
        ),
    }
    answers = {1: "Yes", 0: "Not clearly", -1: "No, the model gets worse"}
    sentences = [
        f"{question} {answers[gap.sign]}: {gap.estimate.in_points(signed=True)} points."
        for question, gap in gaps.items()
        if gap.estimate and gap.is_judged
    ]
    one_split = bool(sentences) and (ablation.design.splits or 1) == 1
    return " ".join(sentences + ["These answers are for this split only."] * one_split)


def _of_sweep(sweep: Sweep, results: Results) -> str:
    means = {
        value: results[arms[sweep.first_using]].estimate(sweep.measure) for value, arms in sweep.grid.items()
    }
    known = {value_text(value): mean.mean for value, mean in means.items() if mean}
    if len(known) < 2:
        return ""
    worst, *_, best = sorted(known, key=known.__getitem__)
    course = (
        f"{sweep.titles[sweep.first_using]} scores from {known[worst]:.1%} ({sweep.words}: {worst}) "
        f"to {known[best]:.1%} ({best})."
    )
    own = sweep.on_validation
    gaps = sweep.changes(results) if own else sweep.gaps(results)
    if not (judged := [gap for gap in gaps if gap.is_judged]):
        return f"{course} {_too_few(gaps)}"
    subject = "the changed value is" if own else f"{sweep.titles[0]} is"
    return f"{course} {_tally(judged, subject)}"


def _tally(gaps: Sequence[Gap], subject: str) -> str:
    signs = [gap.sign for gap in gaps]
    one_split = all(gap.estimate and gap.estimate.splits == 1 for gap in gaps)
    among = f"Of {len(gaps)} paired comparisons{' on this split' if one_split else ''}"
    clear = [
        f"clearly {side} in {signs.count(sign)}"
        for sign, side in ((1, "ahead"), (-1, "behind"))
        if sign in signs
    ]
    if not clear:
        return f"{among}, none shows a clear difference."
    rest = f"; in {signs.count(0)} there is no clear difference" if 0 in signs else ""
    return f"{among}, {subject} {' and '.join(clear)}{rest}."


def _too_few(gaps: Sequence[Gap]) -> str:
    if not any(gap.estimate for gap in gaps):
        return ""
    return "Too few runs to tell: another seed might put the models in another order."

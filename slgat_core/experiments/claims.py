"""What the runs say about the paper's six claims."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from slgat_core.experiments.ablation import OFF_AND_ON, PAPERS_KIND, Ablation, SoftOrHard
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.experiment import PAPER_GRAPHS, Cell, Experiment, Gap, ResultTable
from slgat_core.experiments.paper import THIRTEEN, RandomSplits, StandardSplit
from slgat_core.experiments.results import Results

CLAIMS = {
    1: "SLGAT beats all thirteen baselines on the standard split",
    2: "It beats GCN and GAT on random splits",
    3: "It attends to features related to the centre's label",
    4: "That attention helps",
    5: "Self-training helps significantly",
    6: "Soft labels are more stable than hard ones",
}
MOST_QUOTED = 4


@dataclass(frozen=True)
class Finding:
    claim: int
    gaps: list[Gap]  # each is above zero if the claim is true
    needed: int  # how many comparisons the whole claim takes

    @property
    def verdict(self) -> str:
        """Whether the claim held, in a few words."""
        signs = [gap.sign for gap in self.gaps if gap.is_judged]
        if not signs:
            return "too few runs to tell"
        if -1 in signs:
            return "mixed" if 1 in signs and self.claim > 2 else "contradicted"  # one loss undoes "beats all"
        if 1 not in signs:
            return "not shown"
        if 0 in signs:
            return f"shown in {sum(signs)} of {self.needed} comparisons"
        return (
            "held"
            if len(signs) == self.needed
            else f"held in the {len(signs)} of {self.needed} that were run"
        )

    @property
    def evidence(self) -> str:
        """The differences; of many, those that speak least for the claim."""
        known = [(gap, gap.estimate) for gap in self.gaps if gap.estimate]
        closest = len(known) > MOST_QUOTED
        if closest:
            known = sorted(known, key=lambda pair: (pair[0].sign, pair[1].mean))[:MOST_QUOTED]
        quoted = "; ".join(f"{gap.title}: {points.in_points(signed=True)}" for gap, points in known)
        return f"The closest: {quoted}" if closest else quoted


def findings(experiments: Sequence[Experiment], results: Results) -> list[Finding]:
    """The evidence in `results` for each claim that `experiments` can judge."""
    found = [finding for experiment in experiments for finding in _findings(experiment, results)]
    return sorted(found, key=lambda finding: finding.claim)


def claims_table(experiments: Sequence[Experiment], results: Results) -> ResultTable:
    """The verdict on each claim that `experiments`, all on one graph, can judge from `results`."""
    found = findings(experiments, results)
    rows: list[dict[str, Cell]] = [
        {
            "claim": f"{finding.claim}. {CLAIMS[finding.claim]}",
            "verdict": finding.verdict,
            "evidence, in points": finding.evidence,
        }
        for finding in found
    ]
    several = any(gap.estimate and gap.estimate.splits > 1 for finding in found for gap in finding.gaps)
    notes = [
        "Held: every 95% interval is above zero. Contradicted: one is below. "
        "Not shown: they all include zero, which is no proof that there is no effect.",
        f"{'Except for claim 2, a' if several else 'A'} verdict holds on one split only. "
        "Baselines are those run here, not their published figures. "
        "Claim 3 is judged only by whether the centre's label adds accuracy.",
    ]
    designs = [experiment.design for experiment in experiments]
    if any(design.graph not in PAPER_GRAPHS or design.settings.keys() - {"device"} for design in designs):
        notes.append("The graph or the settings are not the paper's, so these verdicts are not about it.")
    if any(len(results[arm].runs) < len(arm.repeats) for each in experiments for arm in each.arms):
        notes.append("Some runs have not finished, so the verdicts may change.")
    shared = {name: experiments[0].conditions[name] for name in ("graph", "measure", "settings")}
    return ResultTable(f"{experiments[0].graph_title}: the paper's claims", rows, notes, shared)


def _findings(experiment: Experiment, results: Results) -> Iterator[Finding]:
    def finding(claim: int, gaps: list[Gap], needed: int | None = None) -> Finding:
        return Finding(claim, gaps, needed or len(gaps))

    if isinstance(experiment, StandardSplit | RandomSplits):
        claim, rivals = (1, THIRTEEN) if isinstance(experiment, StandardSplit) else (2, ("gcn", "gat"))
        if gaps := _slgat_against(rivals, experiment, results):
            yield finding(claim, gaps, len(rivals))
    elif isinstance(experiment, Ablation):
        for claim, against in ((3, "features-only"), (4, "uniform")):
            yield finding(claim, [experiment.attention_effect(results, against, [on]) for on in OFF_AND_ON])
        yield finding(5, [experiment.self_training_effect(results, [PAPERS_KIND])])
    elif isinstance(experiment, SoftOrHard):
        yield finding(6, experiment.stability(results))


def _slgat_against(rivals: Sequence[str], comparison: Comparison, results: Results) -> list[Gap]:
    arms = {arm.name: arm for arm in comparison.arms}
    if "slgat" not in arms:
        return []
    return [comparison.gap(results, arms["slgat"], arms[name]) for name in rivals if name in arms]

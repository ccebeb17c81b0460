import streamlit as st

from slgat_core.analysis.disagreement import disagreement
from slgat_core.experiments.ablation import HARD_LABELS, STEADINESS, Ablation, SoftOrHard
from slgat_core.experiments.claims import claims_table
from slgat_core.experiments.comparison import Comparison
from slgat_core.experiments.experiment import Experiment
from slgat_core.experiments.paper import Protocol
from slgat_core.experiments.reading import falls
from slgat_core.experiments.results import Results
from slgat_core.experiments.sweep import Sweep
from slgat_core.figures.compare import published_figure
from slgat_ui import widgets
from slgat_ui.compare import board, choices, controls, two_runs
from slgat_ui.text import heading

CLEAR_FALL = 0.01

heading(
    "Which part helps, and by how much?",
    "One run proves nothing. Each dot is a run; a difference is clear only if its interval misses zero.",
)
chosen = choices.current()
view = widgets.views(
    {
        "models": "Models",
        "ablation": "Ablation",
        "soft-hard": "Soft or hard",
        "sweep": "Sweep a setting",
        "nodes": "Node by node",
        "paper": "The paper",
    }
)
with st.sidebar:
    if view == "paper":
        controls.paper(chosen)
    else:
        controls.graph(chosen)
    if view == "sweep":
        setting = controls.sweep(chosen)
    if view in ("models", "sweep", "nodes"):
        controls.models(chosen)
    controls.seeds(chosen)
    if view != "paper":
        controls.splits(chosen)
        controls.data(chosen)


def show(experiment: Experiment, before_any_run: str) -> Results:
    results = board.fetch(experiment)
    if results.finished:
        board.picture(experiment, results)
    else:
        st.markdown(f"{before_any_run} Until a run has finished, here is **what the papers report**.")
        widgets.chart(published_figure(), "published")
    return results


def numbers(experiment: Experiment, results: Results) -> None:
    with st.expander("The numbers, and what each model is"):
        board.tables(experiment.tables(results), results)
        controls.about_models([arm.name for arm in experiment.arms])


def ask_who_falls(results: Results) -> None:
    lost = falls(results)

    def answer() -> tuple[int, str]:
        most = max(lost, key=lost.__getitem__)
        changes = ", ".join(f"{arm.title} {-100 * fall:+z.1f}" for arm, fall in lost.items())
        right = list(lost).index(most) if lost[most] >= CLEAR_FALL else len(lost)
        return (
            right,
            f"Mean change in test accuracy, in points: {changes}.",
        )

    if len(lost) > 1:
        widgets.question(
            "Runs are scored at their best validation iteration. Which model would lose most at its last?",
            [*(arm.title for arm in lost), "None loses a whole point"],
            answer,
            about=f"{chosen.graph} {chosen.data} {chosen.models}",
        )


def ask_about_seeds(results: Results) -> None:
    arm, outcome = next(iter(results.items()))
    runs = [run for repeat, run in outcome.runs.items() if repeat.split == arm.repeats[0].split][:2]

    def answer() -> tuple[int, str]:
        found = disagreement(*runs)
        share = found.disputed_share
        seeds = " and ".join(str(run.spec.seed) for run in runs)
        why = f"Seeds {seeds}: on {share:.1%} of the {len(found.nodes):,} held-out nodes."
        return (share >= 0.01) + (share >= 0.05), f"{why} Hold any two models against that yardstick."

    if len(runs) == 2:
        widgets.question(
            f"Train {arm.title} with two seeds. How often is one run right and the other wrong?",
            ["On under 1% of nodes", "On 1% to 5%", "On 5% or more"],
            answer,
            about=runs[0].id,
        )


experiment: Experiment
if view == "models":
    experiment = Comparison(chosen.design(), chosen.model_list)
    results = show(experiment, "Every model is trained on the same splits and seeds.")
    ask_who_falls(results)
    numbers(experiment, results)

elif view == "ablation":
    experiment = Ablation(chosen.design())
    numbers(
        experiment, show(experiment, "SLGAT with five kinds of attention, with self-training off and on.")
    )

elif view == "soft-hard":
    experiment = SoftOrHard(chosen.design())
    results = show(experiment, "SLGAT with one-hot labels in place of soft ones.")
    st.caption(f"{HARD_LABELS} {STEADINESS}")
    numbers(experiment, results)

elif view == "sweep":
    experiment = Sweep(chosen.design(without=setting), setting, models=chosen.model_list)
    numbers(experiment, show(experiment, "One setting changes, and all else stays."))

elif view == "nodes":
    results = board.fetch(Comparison(chosen.design(), chosen.model_list))
    two_runs.show(results, chosen.pair)
    ask_about_seeds(results)

else:
    experiment = Protocol(chosen.seeds).experiment(chosen.table, chosen.paper)
    results = board.fetch(experiment)
    if results.finished or chosen.table == "standard":
        board.picture(experiment, results)
    board.tables([claims_table([experiment], results), *experiment.tables(results)], results, chosen.table)
    st.caption("The same from the command line, which can also use a cluster:")
    st.code(f"slgat reproduce {chosen.table} --graphs {chosen.paper} --seeds {chosen.seeds}", "sh")
    controls.about_models([arm.name for arm in experiment.arms])

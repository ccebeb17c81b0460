import streamlit as st

from slgat_core.analysis import outcome
from slgat_core.experiments.lessons import ablations, usual_models
from slgat_core.figures import curves
from slgat_core.runs.record import Run, Summary
from slgat_core.runs.spec import METHODS, RunSpec
from slgat_ui import choosers, export_panel, sidebar, url_state, visitor, waiting, widgets
from slgat_ui.text import finding, heading, listed, plain

heading(
    "Watch the models learn",
    "Look at what happens to SLGAT’s validation accuracy at the dotted line, where self-training starts.",
)
run = sidebar.pick_run()
store, spec = visitor.store(), url_state.current().spec
usual = usual_models(spec)

with st.sidebar:
    choosers.graph(spec)
if not waiting.graph_is_ready(spec.graph):
    st.stop()
with st.sidebar:
    choosers.split(spec, store.dataset(spec).graph)
    choosers.setting(spec, "seed")


def train(specs: list[RunSpec]) -> None:
    url_state.open_run(visitor.submit(specs)[0])


with st.container(horizontal=True):
    widgets.button(
        f"Train {listed([METHODS[other.model].title for other in usual])}", train, usual, type="primary"
    )
    widgets.button(
        "Train the ablations",
        train,
        ablations(spec),
        help="SLGAT with each kind of attention, and without self-training.",
    )
    with st.popover("Other models and settings", key="settings", on_change="rerun") as settings:
        if settings.open:
            choosers.model(spec)
            choosers.settings(spec, ["labels_per_class", "split_seed"])
            widgets.button("Train only this one", train, [spec])

if run and run.summary and widgets.views({"curves": "Curves", "take-away": "Take away"}) == "take-away":
    export_panel.panel(run)
    st.stop()


def started() -> list[Run]:
    return [other for other in store.beside(spec) if other.metrics and other.metrics.last_iteration]


def draw_curves() -> None:
    runs = started()
    shown = next((other for other in runs if other == run), None) or next(iter(runs), None)
    if shown:
        widgets.chart(curves.learning_curves(shown, runs), "curves")
    else:
        st.info(
            "Waiting for the first iteration."
            if waiting_for
            else "Nothing has been trained on this graph, split and seed yet."
        )


runs = store.beside(spec)
waiting_for = list(filter(store.is_training, runs))
waiting.live(draw_curves, running=bool(waiting_for), every=1.0 if started() else 0.15)
if waiting_for and not started():
    waiting.rerun_when(started, every=1.5)  # then there is no need to look so often

baselines = [other for other in map(store.find, usual) if other and other not in runs]  # they draw no curve
if any(map(store.is_training, baselines)):
    waiting.rerun_when(lambda: not any(map(store.is_training, baselines)))
for job in filter(None, map(store.job_of, baselines)):
    if job.state == "failed":
        st.error(plain(f"{job.title} failed. {job.error}"))

finished = [other for other in [*runs, *baselines] if other.summary]
finished.sort(key=lambda other: -other.summary.val_accuracy if other.summary else 0)
if run in finished and run and (others := [other for other in finished if other != run]):
    finding(
        f"{outcome.versus(run, others[0])} One run proves little: the Compare page repeats it over seeds."
    )
if finished:
    st.dataframe(outcome.table(finished), hide_index=True)
    sidebar.credit(finished)
    split = finished[0].dataset.split
    st.caption(
        f"Accuracy on {len(split.validation):,} validation and {len(split.test):,} test nodes, "
        "at the iteration with the best validation accuracy."
    )

if run and (summary := run.summary) and summary.last_iteration:

    def best_or_last(summary: Summary = summary) -> tuple[int, str]:
        gap = summary.test_accuracy - summary.final_test_accuracy
        return 1 if abs(gap) < 0.01 else 0 if gap > 0 else 2, (
            f"Iteration {summary.best_iteration}, chosen on validation nodes, "
            f"scores {summary.test_accuracy:.1%} on the "
            f"test nodes; the last, {summary.last_iteration}, scores {summary.final_test_accuracy:.1%}."
        )

    widgets.question(
        "Which does better on the test nodes: the starred iteration, or the last?",
        ["The starred one", "Within a point", "The last"],
        best_or_last,
        run.id,
    )

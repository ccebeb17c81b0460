import streamlit as st

from slgat_core.experiments.lessons import ablations, usual_models
from slgat_core.links import tabs
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views import training
from slgat_ui import choosers, export_panel, linked, sidebar, url_state, visitor, waiting, widgets
from slgat_ui.text import finding, heading, listed, plain

heading(
    "Watch the models learn",
    "An iteration is one step of training. SLGAT first learns from the labelled nodes only "
    "(**pre-training**). From the dotted line on, it also learns from its own predictions "
    "(**self-training**).",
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
    widgets.button(f"Train {listed([other.entry.title for other in usual])}", train, usual, type="primary")
    widgets.button(
        "Train the ablations",
        train,
        ablations(spec),
        help="SLGAT with each kind of attention, and without self-training.",
    )
    with st.popover("Other models and settings", key="settings", on_change="rerun") as settings:
        if settings.open:
            choosers.model(spec)
            choosers.settings(spec, ["labels_per_class", "split_seed", "search", "balance"])
            widgets.button("Train only this one", train, [spec])

if run and run.summary and linked.tabs(tabs.titles("train")) == "take-away":
    export_panel.panel(run)
    st.stop()


def started() -> list[Run]:
    return [other for other in store.beside(spec) if other.metrics and other.metrics.last_iteration]


def draw_curves() -> None:
    runs = started()
    shown = next((other for other in runs if other == run), None) or next(iter(runs), None)
    if shown:
        others = [other for other in runs if other != shown]
        widgets.show(training.curves([*others, shown], widgets.is_narrow()), "curves")
    elif any(other.spec.searched for other in waiting_for):
        st.info("Each model first tries a few settings on the validation nodes. Then its curve appears here.")
    else:
        st.info(
            "Waiting for the first iteration."
            if waiting_for
            else "Nothing has been trained on this graph, split and seed yet."
        )


runs = store.beside(spec)
waiting_for = [other for other in runs if store.status(other).busy]
waiting.live(draw_curves, running=bool(waiting_for), every=1.0 if started() else 0.15)
if waiting_for and not started():
    waiting.rerun_when(started, every=1.5)  # then there is no need to look so often

baselines = [other for other in map(store.find, usual) if other and other not in runs]  # they draw no curve
if any(store.status(other).busy for other in baselines):
    waiting.rerun_when(lambda: not any(store.status(other).busy for other in baselines))
for other in baselines:
    if (status := store.status(other)).failed:
        st.error(plain(f"{other.title} failed. {status.error}"))

finished = [other for other in [*runs, *baselines] if other.summary]
finished.sort(key=training.validation_score, reverse=True)
if run and run.summary and (headline := training.headline(run, [one for one in finished if one != run])):
    finding(headline)
if finished:
    st.dataframe(training.score_rows(finished), hide_index=True)
    with st.expander("Recall by class", expanded=finished[0].dataset.is_imbalanced):
        st.dataframe(training.recall_rows(finished), hide_index=True)
    st.caption(plain(training.score_note(finished)))
    sidebar.credit(finished)
if run and run.summary and run.summary.last_iteration:
    widgets.question(training.best_or_last(run), run.id)

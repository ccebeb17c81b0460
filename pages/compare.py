import streamlit as st

from slgat_core.experiments.claims import claims_table
from slgat_core.links import comparison
from slgat_ui import linked, widgets
from slgat_ui.compare import board, choices, controls, two_runs
from slgat_ui.text import heading

heading(
    "Which part helps, and by how much?",
    "One run proves nothing. Each dot is a run. A difference is clear only if its interval excludes zero.",
)
chosen = choices.current()
view = linked.tabs(comparison.TABS)
with st.sidebar:
    if view == "paper":
        controls.paper(chosen)
    else:
        controls.graph(chosen)
    if view == "sweep":
        controls.sweep(chosen)
    if view in ("models", "sweep", "nodes"):
        controls.models(chosen)
    if view not in ("paper", "nodes"):
        controls.measure(chosen)
    controls.seeds(chosen)
    if view != "paper":
        controls.splits(chosen)
        controls.data(chosen)

experiment = chosen.experiment(view)
results = board.fetch(experiment)

if view == "nodes":
    two_runs.show(results, chosen)
else:
    board.picture(experiment, results, chosen)

if question := comparison.question(view, results):
    widgets.question(question, f"{chosen.graph} {chosen.data} {chosen.models}")

if view == "paper":
    board.tables([claims_table([experiment], results), *experiment.tables(results)], results, chosen.table)
    st.caption("The same from the command line, which can also use a cluster:")
    st.code(f"slgat reproduce {chosen.table} --graphs {chosen.paper} --seeds {chosen.seed_count}", "sh")
    controls.about_models(experiment.arms)
elif view != "nodes" and linked.switch(st.toggle, "Show the numbers, and what each model is", "numbers"):
    board.tables(experiment.tables(results), results)
    controls.about_models(experiment.arms)

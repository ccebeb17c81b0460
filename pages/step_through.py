import streamlit as st

from slgat_core.analysis import steps
from slgat_core.analysis.steps_walk import Walk
from slgat_core.views.what_if import question
from slgat_ui import sidebar, stages, what_if, widgets
from slgat_ui.text import heading, plain

with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
    with st.container():
        heading(
            "Where does this number come from?",
            "One node’s forward pass. Match the colours in the equation, its (rounded) numbers and "
            "the picture.",
        )
    corner = st.container(width="content")
selection = sidebar.open_selection()
spec = selection.run.spec
if spec != steps.PENCIL:
    with corner:
        widgets.button(
            "Try the pencil graph",
            stages.open_pencil,
            icon=":material/edit:",
            help="Eight nodes and a model so narrow that nothing is abbreviated",
        )

if spec.model not in steps.STAGES:
    st.info(plain(f"{spec.title} has no soft labels to guide it. This page steps through SLGAT."))
    stages.offer_slgat(selection)
    st.stop()

view = widgets.views(
    {name: stage.title for name, stage in steps.STAGES[spec.model].items()} | {"what-if": "What if"}
)
if view == "what-if":
    what_if.show(selection)
else:
    walk = Walk(
        selection.run, selection.checkpoint, selection.node, stages.in_url("class"), stages.in_url("entry")
    )
    stages.show(selection, walk, view)

stops = list(steps.STAGES[spec.model])
kind = "label" if view in stops[: stops.index("score")] else "uniform"
if view != "what-if" and (asked := question(selection.run, kind, selection.node, selection.at)):
    about = f"{selection.run.id} {selection.checkpoint} {selection.node}"
    widgets.question(asked.prompt, asked.options, asked.answer, about)

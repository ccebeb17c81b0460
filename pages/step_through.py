import streamlit as st

from slgat_core.links import tabs
from slgat_core.views.step_through import PENCIL
from slgat_ui import linked, sidebar, stages, what_if, why, widgets

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Where does a prediction come from?", anchor=False)
    corner = st.container(horizontal=True, width="content")
selection = sidebar.open_selection()
titles = {name: title for name, title in tabs.titles("step-through").items() if name}
is_what_if = linked.get("view") in titles

with corner:
    if selection.run.spec != PENCIL:
        about = "Eight nodes, and a model so small that every sum is written in full"
        widgets.button("Try the pencil graph", stages.open_pencil, icon=":material/edit:", help=about)
    if is_what_if:
        widgets.button(
            "Back to the diagram", linked.put, {"view": "prediction"}, icon=":material/arrow_back:"
        )
    else:
        about = "Which nodes and features made this prediction, and what would change it"
        widgets.button("Why?", linked.put, {"view": "why"}, icon=":material/search_insights:", help=about)
        about = "Change a label, an edge or a neighbour’s features, and run the model again"
        widgets.button("What if", linked.put, {"view": "what-if"}, icon=":material/help:", help=about)

if is_what_if:
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        tab = linked.tabs(titles)
    if tab == "why":
        why.show(selection, controls)
    else:
        what_if.show(selection)
else:
    st.markdown(
        "Follow one node through the model. **Click a block** for its arithmetic. **Point at a number** to "
        "see where it comes from."
    )
    stages.show(selection)

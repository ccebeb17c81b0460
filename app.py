"""SLGAT Lab. Start it with `streamlit run app.py`."""

import os

# Visitors share this process, and their small sums run faster side by side than each on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import streamlit as st

from slgat_ui import auth, shell


def main() -> None:
    shell.show(
        [
            st.Page("pages/start.py", title="Start", default=True),
            st.Page("pages/data.py", title="Data"),
            st.Page("pages/train.py", title="Train"),
            st.Page("pages/pseudo_labels.py", title="Pseudo-labels", url_path="pseudo-labels"),
            st.Page("pages/attention.py", title="Attention"),
            st.Page("pages/embeddings.py", title="Embeddings"),
            st.Page("pages/step_through.py", title="Step through", url_path="step-through"),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/runs.py", title="Runs"),
        ]
    )


app = st.App(main, lifespan=shell.lifespan, middleware=auth.middleware())

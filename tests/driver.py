"""The whole app under AppTest, with this process standing in for the workers."""

import html
import json
import re
from unittest.mock import patch

import plotly.graph_objects as go
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from app import main
from benchmarks.browser import ROOT
from slgat_core.jobs.execute import execute
from slgat_core.runs.store import Store
from slgat_ui import warm_up
from tests.drawings import drawings


def open_page(name, spec=None, **query):
    """As if a link had been opened. The first-launch lessons are not started."""
    Store().is_first_visit()
    app = App(ROOT / "app.py", default_timeout=120)
    app._page_hash = calc_hash(name.replace("_", "-"))
    app._bidi_component_manager = BidiComponentManager()  # else each test searches every installed package
    app.query_params.update(
        {key: str(value) for key, value in ((spec.choices() if spec else {}) | query).items()}
    )
    return settled(app)


class App(AppTest):
    def _run(self, *arguments, **options):
        # AppTest cannot run an st.App. It would run the files in pages/ bare; this gives it the app's main.
        with patch("streamlit.runtime.scriptrunner.script_runner._mpa_v1", lambda _: main()):
            return super()._run(*arguments, **options)


def settled(app):
    """Runs the page, then the jobs that it asked for, then the page again. UMAP never gets ready."""
    app.run()
    warm_up.done.wait()
    while work_off("analysis"):
        app.run()
    assert not app.exception, app.exception[0].message + "".join(app.exception[0].stack_trace)
    return app


def work_off(lane):
    store, done = Store(), 0
    while job := store.queue.take_next(lane):
        execute(store, job)
        done += 1
    return done


def charts(app):
    """Every figure, validated: the product builds them without."""
    return [go.Figure(json.loads(chart.proto.spec)) for chart in app.get("plotly_chart")]


def pictures(app):
    """Every chart and drawing."""
    return [*charts(app), *drawings(app)]


def findings(app):
    return [
        html.unescape(re.sub("<.*?>", "", text.value))
        for text in app.markdown
        if 'class="finding"' in text.value
    ]


def words(app):
    """All that a person could read, with Markdown's escapes taken out."""
    texts = [*app.title, *app.markdown, *app.caption, *app.info, *app.warning, *app.error]
    return html.unescape(" ".join(text.value for text in texts)).replace("\\", "").replace("\u2060", "")


def press(app, label):
    next(button for button in app.button if button.label.startswith(label)).click()
    return settled(app)


def in_url(app, name):
    value = app.query_params.get(name)
    return value[0] if isinstance(value, list) else value

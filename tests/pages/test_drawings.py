from streamlit.testing.v1 import AppTest

from tests.drawings import drawings, pick


def page():
    import streamlit as st

    from slgat_core.figures.drawing import Drawing
    from slgat_ui import drawings

    picks = st.session_state.setdefault("picks", [])
    drawing = Drawing(f'<b data-pick="node=a=b">{len(picks)} picked</b>')
    drawings.show(drawing, "picture", lambda name, value: picks.append((name, value)))


def test_a_click_is_reported_once_and_before_the_page_runs():
    app = pick(AppTest.from_function(page, default_timeout=60).run(), "node=a=b")
    assert drawings(app)[0].get_text() == "1 picked"
    assert app.run().session_state["picks"] == [("node", "a=b")]

"""The one way to work in the background."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from slgat_core.data.dataset import load_dataset
from slgat_core.errors import InputError, LabError
from slgat_core.runs import background as module
from slgat_core.runs import packing
from slgat_core.runs.background import NotReady, background, without_waiting
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from tests.driver import work_off

pytestmark = pytest.mark.usefixtures("home")
SPEC = RunSpec.of("karate", model="gcn", epochs=3)
calls = []


@background("Counting.")
def degrees(graph, times=1):
    calls.append(times)
    if times < 0:
        raise InputError("Not below zero.")
    if times == 13:
        raise LabError("Unlucky.")
    return {"degrees": graph.degrees * times, 2: (1, "a")}


@background(small_in_place=True)
def title(spec):
    return spec.title


@pytest.fixture
def graph():
    calls.clear()
    return load_dataset(SPEC.data).graph


def test_python_computes_once_however_the_arguments_are_given(graph):
    answer = degrees(graph)
    assert (answer["degrees"] == graph.degrees).all() and answer[2] == (1, "a")
    degrees(times=1, graph=graph)
    assert calls == [1]


def test_a_page_queues_and_gets_the_workers_answer(graph):
    with without_waiting(Store()) as optional:
        with pytest.raises(NotReady, match="Counting"):
            degrees(graph, 2)
        assert degrees.if_ready(graph, -1) is None and len(optional) == 1 and calls == []
    assert work_off("analysis")
    with without_waiting(Store()):
        assert (degrees(graph, 2)["degrees"] == 2 * graph.degrees).all()
        with pytest.raises(InputError, match="Not below zero"):
            degrees.if_ready(graph, -1)
    assert calls == [2, -1]


def test_a_small_graph_is_computed_in_place_and_a_large_one_is_not(monkeypatch):
    with without_waiting(Store()):
        assert title(SPEC) == SPEC.title
        monkeypatch.setattr(module, "SMALL_GRAPH", 0)
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
        with pytest.raises(NotReady):
            title(SPEC)
        work_off("analysis")
        assert title(SPEC) == SPEC.title


def test_an_answer_does_not_outlive_its_code(graph, monkeypatch):
    degrees(graph)
    (old := degrees.call(graph, 2)).submit(Store())
    monkeypatch.setattr(module, "code_version", lambda: "newer")
    degrees(graph)
    work_off("analysis")
    assert calls == [1, 1] and "Another version" in Store().status(old).error


@pytest.mark.parametrize("name", ["os:getcwd", "slgat_core.files:home", "slgat_core.__main__:main"])
def test_a_job_can_name_only_a_decorated_function(graph, name):
    (call := degrees.call(graph)).submit(store := Store())
    store.db.change("UPDATE jobs SET payload = json_set(payload, '$.function', ?)", name)
    work_off("analysis")
    assert store.status(call).error == f"{name} is not a background function."
    with pytest.raises(LabError, match="not a data class"):
        packing.unpack({"class": name, "fields": {}}, {})


def test_values_come_back_as_they_went(graph):
    plain = [SPEC, SPEC.data, Store().submit(SPEC), b"\0", {(1, 2): [None, 0.5]}, np.float32(2)]
    packed = packing.pack([plain, graph], arrays := {})
    again, graph_again = packing.unpack(packed, arrays)
    assert again == plain and graph_again.fingerprint == graph.fingerprint
    with pytest.raises(TypeError, match="cannot take or return a set"):
        packing.pack({1}, {})


def page(times):
    import streamlit as st

    from slgat_core.data.catalogue import load_graph
    from slgat_core.runs.background import _decorated
    from slgat_ui import actions, waiting

    actions.carry_out()
    degrees = next(function for name, function in _decorated.items() if name.endswith(":degrees"))
    for _ in range(2):
        with waiting.until_ready():
            st.text(degrees(load_graph("karate"), times)["degrees"][0])


def test_a_page_shows_the_wait_the_answer_and_a_failure():
    app = AppTest.from_function(page, args=(2,), default_timeout=60).run()
    assert app.info[0].value.startswith("Counting") and not app.text
    work_off("analysis")
    assert app.run().text[0].value == "32" and not app.info

    app = AppTest.from_function(page, args=(13,), default_timeout=60).run()
    work_off("analysis")
    assert app.run().error[0].value.startswith("Unlucky") and not app.exception
    assert app.button[0].click().run().info and not app.error

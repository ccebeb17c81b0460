"""One graph as many programs save it, through Python, the command line and the upload panel."""

import json
import re
import shlex

import pytest
from typer.testing import CliRunner

import slgat_core
from slgat_core.analysis.overview import overview
from slgat_core.cli import app
from slgat_core.data.readers import UnclearError
from slgat_core.runs.store import Store
from slgat_ui.text import plain
from tests.driver import open_page, press, settled

CLEAN = {"nodes": 60, "edges": 169, "features": 4, "sizes": [20, 20, 20], "unlabelled": 0, "homophily": 0.858}
HIDDEN = CLEAN | {"sizes": [11, 14, 14], "unlabelled": 21, "homophily": 0.884}
KARATE = {"nodes": 34, "edges": 78, "features": 18, "sizes": [17, 17], "unlabelled": 0, "homophily": 0.859}
AS_CLEAN = """clean vector-in-a-cell vector-in-a-tab-file three-matrices one-hot-classes matlab zero-weights
    float-ids edge-index-rows count-line ids-from-one parquet zip igraph-gml"""
FORMS = dict.fromkeys(AS_CLEAN.split(), CLEAN)
FORMS |= dict.fromkeys(["class-na", "class-unknown", "class-minus-one"], HIDDEN)
FORMS |= {"yed": KARATE, "cytoscape": KARATE}
FORMS["gephi-gml"] = KARATE | {"features": 2, "homophily": 0.5}  # the club, beside the party
ANSWERS = {"ids-from-one": "Yes, node 1 in the edges is node 0 in the table", "gephi-gml": "party"}


def reading(facts):
    found = facts | {"sizes": list(facts["classes"].values()), "homophily": round(facts["homophily"], 3)}
    return {name: found[name] for name in CLEAN}


@pytest.mark.parametrize("form", FORMS)
def test_python_and_the_command_line(test_data, form):
    folder, choices, options = test_data / "saved-forms" / form, {}, []
    if answer := ANSWERS.get(form):
        with pytest.raises(UnclearError) as asked:
            slgat_core.load(folder)
        choices = asked.value.answers[answer]
        options = shlex.split(re.search(rf"- {answer}: (.*) \(in Python", str(asked.value))[1])
    assert reading(overview(slgat_core.load(folder, **choices))) == FORMS[form]
    done = CliRunner().invoke(app, ["inspect", *map(str, folder.iterdir()), *options, "--json"])
    assert reading(json.loads(done.stdout)) == FORMS[form]


QUICK = ("ids-from-one", "zip", "three-matrices")


@pytest.mark.parametrize(
    "form", [form if form in QUICK else pytest.param(form, marks=pytest.mark.soak) for form in FORMS]
)
def test_the_upload_panel(test_data, form):
    page = open_page("data", view="own")
    paths = (test_data / "saved-forms" / form).iterdir()
    page.file_uploader[0].set_value([(path.name, path.read_bytes(), "text/plain") for path in paths])
    settled(page)
    if answer := ANSWERS.get(form):
        press(page, plain(answer))
    page.checkbox[0].uncheck()
    press(settled(page), "Keep this graph")
    [name] = Store().graphs.own()
    assert reading(overview(slgat_core.load(name))) == FORMS[form]

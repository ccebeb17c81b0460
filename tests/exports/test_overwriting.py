"""Exports never cost users a file of their own, and leave nothing behind when they fail."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from slgat_core.cli import app
from slgat_core.errors import InputError
from slgat_core.exports import bundle
from slgat_core.exports.formulas import defused
from slgat_core.exports.writing import write_files
from tests.helpers import trained


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_export_refuses_to_replace_a_users_file_unless_told_to(tmp_path):
    run, folder = trained(), tmp_path / "mine"
    write_files(folder, {"graph.graphml": "mine", "embeddings.csv": "mine too"})
    before, command = contents(folder), ["export", run.id, "--out", str(folder), "--only", "csv,graph"]
    refusal = CliRunner().invoke(app, command).exception
    assert isinstance(refusal, InputError) and "embeddings.csv, graph.graphml" in str(refusal)
    assert contents(folder) == before
    assert CliRunner().invoke(app, [*command, "--overwrite"]).exit_code == 0
    assert contents(folder)["graph.graphml"].startswith(b"<?xml") and len(contents(folder)) == 5


def test_the_same_export_twice_is_no_conflict(tmp_path):
    run = trained()
    first = bundle.save(run, tmp_path / "out")
    time.sleep(1)  # a file that held the time would now differ
    assert bundle.save(run, tmp_path / "out") == first


def test_a_file_that_cannot_be_made_leaves_the_others_unwritten(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write_files(tmp_path, {"a.txt": "a", "b.txt": lambda file: 1 / 0})
    assert contents(tmp_path) == {}


@given(st.text("'@=-5a ", max_size=4))
def test_two_ids_never_become_one_in_csv(text):
    for one in (text, f"@{text}"):
        assert len({defused("'" * count + one) for count in range(3)}) == 3

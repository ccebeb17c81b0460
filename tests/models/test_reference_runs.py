import json

import pytest

from slgat_core.data.dataset import load_dataset
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import ARITHMETIC, RunSpec
from tests.models.reference_runs import CASES, FILE, TOLERANCE, numbers


@pytest.mark.parametrize("case", CASES)
def test_the_numbers_change_only_with_a_new_arithmetic(case):
    written = json.loads(FILE.read_text())
    assert written["arithmetic"] == ARITHMETIC, "Run `python -m tests.models.reference_runs`."
    assert numbers(case) == pytest.approx(written["runs"][case], rel=TOLERANCE), (
        "The numbers changed. If that is meant, raise ARITHMETIC in runs/spec.py."
    )


def test_one_run_on_cora_is_near_the_papers_accuracy(planetoid):
    """Over seeds the mean is 84 and the standard deviation 0.6. Another processor is like another seed."""
    spec = RunSpec.of("cora")
    assert perform(spec, load_dataset(spec.data)).summary.test_accuracy >= 0.82

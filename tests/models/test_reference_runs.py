import json

import pytest

from slgat_core.data.dataset import load_dataset
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import RunSpec
from tests.models.reference_runs import CASES, FILE, TOLERANCE, numbers, spec_and_data


@pytest.mark.parametrize("case", CASES)
def test_the_numbers_change_only_with_a_new_arithmetic(case):
    written, (spec, dataset) = json.loads(FILE.read_text())[case], spec_and_data(case)
    assert written["arithmetic"] == spec.arithmetic(dataset), "Run `python -m tests.models.reference_runs`."
    assert numbers(spec, dataset) == pytest.approx(written["numbers"], rel=TOLERANCE), (
        "The numbers changed. If that is meant, see ARITHMETIC in runs/spec.py."
    )


def test_one_run_on_cora_is_near_the_papers_accuracy(planetoid):
    """Over seeds the mean is 84 and the standard deviation 0.6. Another processor is like another seed."""
    spec = RunSpec.of("cora")
    assert perform(spec, load_dataset(spec.data)).summary.test_accuracy >= 0.82

import pytest

import slgat_core

pytestmark = pytest.mark.soak


def test_slgats_lead_over_gcn_on_coras_random_splits_is_found(planetoid):
    _, gcn = slgat_core.compare("cora", ["slgat", "gcn"], splits=10, seeds=1).summary()
    assert gcn["against_first"]["verdict"] == "behind over 10 splits"

"""What an entry says of its model is true."""

import pytest
import torch

from slgat_core.analysis.traces import forward, trace
from slgat_core.errors import InputError
from slgat_core.models.base import WhatIf
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.spec import RunSpec
from tests.helpers import trained

WHAT_IFS = {
    "soft-labels": WhatIf(nodes=torch.tensor([0]), soft_labels=torch.tensor([[0.0, 1.0]])),
    "label-off": WhatIf(label_off=True),
    **{kind: WhatIf(kind) for kind in NETWORKS["slgat"].attentions},
}


@pytest.mark.parametrize("model", NETWORKS)
def test_a_what_if_changes_the_logits_or_is_refused(model):
    steps = {"choose_depth": False} if "choose_depth" in NETWORKS[model].settings else {}  # or it starts at 0
    run = trained(model=model, epochs=3, iterations=0, weight_decay=0, **steps)
    for name, what_if in WHAT_IFS.items():
        if name in run.spec.entry.what_ifs:
            unchanged = torch.equal(forward(run, 0, what_if).logits, trace(run, 0).logits)
            assert unchanged == (name == run.spec.attention), name
        else:
            with pytest.raises(InputError, match="cannot answer"):
                forward(run, 0, what_if)


def test_with_its_label_off_the_papers_score_is_features_only():
    run = trained()
    off = forward(run, 12, WhatIf(label_off=True))
    assert torch.equal(off.logits, forward(run, 12, WhatIf("features-only")).logits)
    assert not off.layers[0].label_vectors.any()
    assert trace(run, 12).layers[0].label_vectors.any()


def test_only_a_model_with_the_setting_has_a_kind_of_attention():
    gcn, plus = (RunSpec.of("karate", model=model) for model in ("gcn", "slgat-plus"))
    assert gcn.attention is None
    assert not gcn.weighting.learned
    assert plus.options_for("attention") == ("label-guided", "uniform")
    assert gcn.options_for("device") == ("cpu", "cuda")
    assert "random" in gcn.options_for("split")
    assert gcn.options_for("tau") == ()

"""A mistake gets the student's own line and a plain cause, and leaves nothing in the store."""

import pytest

import slgat_core
from slgat_core.errors import LabError
from slgat_core.runs.store import Store

MODEL = """\
import torch
import torch.nn.functional as F
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_dense_adj

class Net(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.conv = GCNConv(features, classes)
        {init}

    def forward(self, x, edge_index):
        {before}
        h = self.conv(x, edge_index)
        {after}
        return h
"""


@pytest.mark.parametrize(
    ("parts", "line", "cause"),
    [
        ({"after": "h = h[:, :1]"}, 16, r"shape \[34, 2\], one row a node .* returned shape \[34, 1\]"),
        ({"after": "h = h, x"}, 16, "returned a tuple"),
        ({"after": "h = h @ x"}, 15, r"`h = h @ x`\): RuntimeError: mat1 and mat2"),
        ({"before": "x = x[:, 1:]"}, 14, "RuntimeError: mat1 and mat2"),
        ({"init": "self.drop = Dropout()"}, 10, "NameError: name 'Dropout'"),
        ({"after": "h = = 1"}, 15, "SyntaxError"),
        ({"after": "raise SystemExit(3)"}, 15, "SystemExit"),
        ({"after": "h = h.log()"}, 15, "this gives NaN"),
        ({"after": "h = h + (h - h).square().sqrt()"}, 15, "the gradient of this is NaN"),
        ({"after": "h = h.exp(); h += 1"}, 15, "the gradient of this cannot be computed"),
        ({"after": "h = F.dropout(h)"}, 15, "training=self.training"),
        ({"before": "x += 1"}, 13, "changes x or edge_index in place"),
        ({"init": "self.conv = GCNConv(features, classes, cached=True)"}, 10, "Remove cached=True"),
        (
            {"after": "h = vars(self).setdefault('a', to_dense_adj(edge_index)[0]) @ h"},
            16,
            "it caches something",
        ),
        ({"init": "self.more = [GCNConv(2, 2)]"}, None, "self.more is a plain list"),
        ({"after": "h = h.detach()"}, None, "depends on no weight"),
    ],
)
def test_a_mistake_in_a_model(parts, line, cause, tmp_path):
    file = tmp_path / "homework.py"
    file.write_text(MODEL.format(**{"init": "", "before": "", "after": ""} | parts))
    with pytest.raises(LabError, match=cause) as raised:
        slgat_core.train("karate", f"{file}:Net", epochs=3)
    assert (f"line {line} of homework.py" in str(raised.value)) == (line is not None)
    assert not Store().runs()
    assert not list(Store().home.glob("runs/*"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("label * neighbour", r"shape \[190\], one score an edge, but it returned shape \[190, 32\]"),
        ("label @ neighbour", "RuntimeError"),
        ("neighbour.sum(1).log()", "this gives NaN"),
    ],
)
def test_a_mistake_in_a_score(body, cause, tmp_path):
    file = tmp_path / "homework.py"
    file.write_text(f"def score(label, centre, neighbour):\n    return {body}\n")
    with pytest.raises(LabError, match=f"line 2 of homework.py .*{cause}"):
        slgat_core.train("karate", attention=f"{file}:score", epochs=3)
    assert not Store().runs()


def test_what_is_no_model_is_refused_with_the_right_way(tmp_path):
    from tests.own.students import Sage, __file__, agreement

    for fields, cause in [
        ({"model": Sage(3, 2)}, "Give the class itself"),
        ({"model": 3}, "a name, a class or a function"),
        ({"model": lambda features, classes: 3}, "must be an nn.Module"),
        ({"model": __file__}, "Say which model"),
        ({"model": f"{__file__}:Gatt"}, "has no 'Gatt'. It has .*Gat, Gatv2"),
        ({"model": f"{tmp_path}/none.py:Net"}, "There is no file"),
        ({"model": "gcn", "attention": agreement}, "GCN has no setting attention"),
        ({"model": "slgat-plus", "attention": agreement}, "label-guided or uniform"),
    ]:
        with pytest.raises(LabError, match=cause):
            slgat_core.train("karate", **fields)

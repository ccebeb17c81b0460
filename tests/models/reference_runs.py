"""Short runs whose numbers are written down, so that a change to them cannot pass without a new ARITHMETIC.

After raising ARITHMETIC, or adding a case, write them again: `python -m tests.models.reference_runs`.
"""

import json
from pathlib import Path

import numpy as np

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Split
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import ARITHMETIC, RunSpec
from tests.helpers import random_graph

FILE = Path(__file__).with_name("reference-runs.json")
TOLERANCE = 2e-4  # processors round differently, and the runs are too short for that to grow
_SHORT = {"epochs": 6, "iterations": 10, "self_training": True}
CASES = {
    # torch's own dropout draws other masks on other processors, and ours does not.
    **{
        name: {"model": name, **_SHORT, **({"dropout": 0} if entry.is_stock else {})}
        for name, entry in NETWORKS.items()
    },
    **{f"slgat {kind}": {"attention": kind, **_SHORT} for kind in NETWORKS["slgat"].attentions[1:]},
    "slgat hard": {"guidance": "hard", "targets": "hard", "lam_schedule": "rising", "layers": 3, **_SHORT},
    "lp": {"model": "lp"},
    "manireg": {"model": "manireg"},
}


def numbers(case):
    """Validation losses at the start and at the end of each phase, then the mean confidence."""
    graph = random_graph(0, nodes=60, features=20)  # a fixed graph and split: a run's id covers the data
    split = Split(np.arange(15), np.arange(15, 35), np.arange(35, 60))
    spec = RunSpec.of("karate", **CASES[case])
    result = perform(spec, Dataset(graph, split, graph.labels[split.train]))
    losses = result.metrics.validation_loss[[0, 6, 16]].tolist() if spec.entry.is_network else []
    return [*losses, float(result.best.confidence.mean())]


if __name__ == "__main__":
    written = json.loads(FILE.read_text())
    kept = written["runs"] if written["arithmetic"] == ARITHMETIC else {}
    runs = {case: kept.get(case) or [round(number, 6) for number in numbers(case)] for case in CASES}
    lines = ",\n".join(f"  {json.dumps(case)}: {json.dumps(found)}" for case, found in runs.items())
    FILE.write_text(f'{{\n "arithmetic": {ARITHMETIC},\n "runs": {{\n{lines}\n }}\n}}\n')

"""Short runs whose numbers are written down, so that a change to them cannot pass without a new ARITHMETIC.

After raising it, or adding a case, write them again: `python -m tests.models.reference_runs`.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Split
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.perform import perform
from slgat_core.runs.spec import RunSpec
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
    "slgat dense": _SHORT,
    "lp": {"model": "lp"},
    "manireg": {"model": "manireg"},
}


def spec_and_data(case):
    graph = random_graph(0, nodes=60, features=20)  # a fixed graph and split: a run's id covers the data
    if case.endswith("dense"):
        values = np.random.default_rng(0).normal(scale=0.05, size=(60, 2000)).astype(np.float32)
        graph = replace(graph, features=sparse.csr_array(values))
    split = Split(np.arange(15), np.arange(15, 35), np.arange(35, 60))
    return RunSpec.of("karate", **CASES[case]), Dataset(graph, split, graph.labels[split.train])


def numbers(spec, dataset):
    """Validation losses at the start and at the end of each phase, then the mean confidence."""
    result = perform(spec, dataset)
    losses = result.metrics.validation_loss[[0, 6, 16]].tolist() if spec.entry.is_network else []
    return [*losses, float(result.best.confidence.mean())]


if __name__ == "__main__":
    written, lines = json.loads(FILE.read_text()), []
    for case in CASES:
        spec, dataset = spec_and_data(case)
        found = written.get(case, {})
        if found.get("arithmetic") != spec.arithmetic(dataset):
            rounded = [round(number, 6) for number in numbers(spec, dataset)]
            found = {"arithmetic": spec.arithmetic(dataset), "numbers": rounded}
        lines.append(f" {json.dumps(case)}: {json.dumps(found)}")
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")

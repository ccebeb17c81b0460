"""Training speed and memory. `python -m benchmarks.training [--quick] [PART ...]`

The parts are peers, dense, large, plus, released, scaling and cores. All but the last compare CPU times on
one thread. The contenders take turns, each in a process of its own. The product's time is that of a whole run
with its record written; a PyG peer's is its median iteration.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from benchmarks.report import own_graph, released_code, scratch_store, table

# Who trains ("ours", "two cores", "released", or the peers "tuned" and "plain"), on which graph, and how.
Job: TypeAlias = tuple[str, str, dict[str, Any]]
REPEATS = 1 if "--quick" in sys.argv else 3
ROOT = Path(__file__).parents[1]


def in_turns(*jobs: Job) -> list[dict[str, float]]:
    """The median of each job's measures, over rounds in which every job runs once."""
    with released_code() as released:
        rounds = [[_in_a_process(job, released) for job in jobs] for _ in range(REPEATS)]
    return [
        {name: statistics.median(one[name] for one in runs) for name in runs[0]}
        for runs in zip(*rounds, strict=True)
    ]


def against(others: tuple[str, ...], graph: str, **fields: Any) -> list[str]:
    """Our milliseconds an iteration, how many times faster that is than each of the `others`, and our MB."""
    ours, *theirs = in_turns(*((who, graph, fields) for who in ("ours", *others)))
    ratios = [f"{one['seconds'] / ours['seconds']:.2f}×" for one in theirs]
    return [f"{1000 * ours['seconds']:.1f}", *ratios, f"{ours['megabytes']:.0f}"]


def peers() -> None:
    rows = [
        [model, graph, *against(("plain", "tuned"), graph, model=model)]
        for graph, model in itertools.product(("cora", "citeseer"), ("slgat", "gcn", "gat"))
    ]
    table(["model", "graph", "ms an iteration", "against plain", "against hand-tuned", "peak MB"], rows)


def dense() -> None:
    graph = embeddings_graph()
    lengths = {"gcn": {}, "slgat": {"epochs": 25, "iterations": 75}}
    rows = [
        [model, *against(("plain",), graph, model=model, search=False, **fields)]
        for model, fields in lengths.items()
    ]
    table(["10,000 nodes × 768 dense features", "ms an iteration", "against plain", "peak MB"], rows)


def embeddings_graph(nodes: int = 10_000, width: int = 768, classes: int = 10) -> str:
    """Stores a graph whose features are like a text encoder's, and gives its name in the store."""
    import torch
    from torch_geometric.data import Data

    from slgat_core.api.graphs import graph_name

    rng = np.random.default_rng(0)
    labels = np.arange(nodes) % classes
    x = rng.normal(size=(nodes, width)) + 0.05 * rng.normal(size=(classes, width))[labels]
    source, target = rng.integers(nodes, size=(2, 5 * nodes))
    target = np.where(rng.random(len(target)) < 0.7, target - labels[target] + labels[source], target)
    edges = torch.as_tensor(np.stack([source, target]))
    return graph_name(Data(torch.as_tensor(x).float(), edges, y=torch.as_tensor(labels)))


def large() -> None:
    fields = {"labels_per_class": 20, "epochs": 50, "iterations": 150, "search": False}
    graphs = {name: own_graph(name) for name in ("amazon_photo", "coauthor_cs")}
    rows = [[name, *against(("tuned",), graph, **fields)] for name, graph in graphs.items() if graph]
    table(["SLGAT on", "ms an iteration", "against hand-tuned", "peak MB"], rows)


def plus() -> None:
    ours, theirs = in_turns(*(("ours", "cora", {"model": model}) for model in ("slgat-plus", "slgat")))
    seconds = [f"{one['run_seconds']:.1f} s" for one in (ours, theirs)]
    ratio = f"{ours['run_seconds'] / theirs['run_seconds']:.2f}×"
    table(["a run on Cora: SLGAT+", "SLGAT", "ratio"], [[*seconds, ratio]])


def released() -> None:
    rows = [[model, *against(("released",), "cora", model=model)] for model in ("slgat", "gcn", "gat")]
    table(["on Cora", "ms an iteration", "against the released commit", "peak MB"], rows)


def scaling() -> None:
    small, big = in_turns(*(_generated("ours", nodes) for nodes in (20_000, 200_000)))
    measures = ("ms an iteration", "seconds", 1000), ("MB above an idle worker", "above_idle", 1)
    rows = [
        [label, f"{scale * small[name]:.0f}", f"{scale * big[name]:.0f}", f"{big[name] / small[name]:.1f}×"]
        for label, name, scale in measures
    ]
    table(["SLGAT on a generated graph", "20,000 nodes", "200,000 nodes", "ratio"], rows)


def cores() -> None:
    """By the clock, so the machine must be doing nothing else."""
    names = {"released": "the released commit", "ours": "one core", "two cores": "two cores"}
    found = in_turns(*(_generated(who, 200_000) for who in names))
    rows = [
        [
            name,
            *(f"{1000 * one[clock]:.0f}" for clock in ("wall", "seconds")),
            f"{found[0]['wall'] / one['wall']:.2f}×",
            f"{one['megabytes']:.0f}",
        ]
        for name, one in zip(names.values(), found, strict=True)
    ]
    table(["SLGAT on 200,000 nodes", "ms an iteration", "of CPU", "speed", "peak MB"], rows)


def _generated(who: str, nodes: int) -> Job:
    return who, "self-training-lesson", {"nodes": nodes, "epochs": 10, "iterations": 30}


def _in_a_process(job: Job, released: Path) -> dict[str, float]:
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "OMP_NUM_THREADS": "1",
        "LOKY_MAX_CPU_COUNT": "2" if job[0] == "two cores" else "1",  # joblib counts the cores for us
    }
    if job[0] == "released":
        environment |= {"PYTHONPATH": str(released), "SLGAT_HOME": f"{os.environ['SLGAT_HOME']}-released"}
    command = [sys.executable, "-P", str(ROOT / "benchmarks" / "one_run.py"), json.dumps(job)]
    return json.loads(subprocess.check_output(command, env=environment))


@scratch_store()
def main() -> None:
    parts = {part.__name__: part for part in (peers, dense, large, plus, released, scaling, cores)}
    for name in [word for word in sys.argv[1:] if not word.startswith("-")] or parts:
        parts[name]()


if __name__ == "__main__":
    main()

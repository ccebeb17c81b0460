"""What our own pieces cost or save against stock ones. `python -m benchmarks.stand_ins [--quick]`

Each figure is a ratio of CPU times on one thread: the least of a few runs that take turns in one process.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from torch_geometric.nn.models import GAT

from benchmarks import peers
from benchmarks.report import scratch_store, table
from slgat_core.data.dataset import load_dataset
from slgat_core.models import plugins
from slgat_core.models.base import Model
from slgat_core.runs.perform import perform
from slgat_core.runs.record import Folder
from slgat_core.runs.spec import RunSpec
from slgat_core.training.machine import one_thread

REPEATS = 1 if "--quick" in sys.argv else 3
GRAPHS = ("attention-lesson", "cora")
USERS_MODEL = partial(GAT, hidden_channels=64, num_layers=2, heads=8, dropout=0.5)


class TorchAdam:
    def __init__(self, model: Model, learning_rate: float, weight_decay: float) -> None:
        self.adam = torch.optim.Adam(model.parameters(), learning_rate, weight_decay=weight_decay, fused=True)

    def step(self, loss: torch.Tensor) -> None:
        self.adam.zero_grad()
        loss.backward()
        self.adam.step()


def ratio(first: Callable[[], object], second: Callable[[], object]) -> str:
    def seconds(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    of_first, of_second = zip(*((seconds(first), seconds(second)) for _ in range(REPEATS)), strict=True)
    return f"{min(of_first) / min(of_second):.2f}×"


def with_stock(piece: str, stock: object, spec: RunSpec) -> str:
    """A run with `stock` in the place of our `piece`, against the run as it is."""
    dataset = load_dataset(spec.data)
    return ratio(patch(piece, stock)(lambda: perform(spec, dataset)), lambda: perform(spec, dataset))


def adapter(graph: str) -> str:
    """A user's model with its checks and its whole record, against that model in a bare PyG loop."""
    spec = RunSpec.of(graph, model=plugins.add(USERS_MODEL, "model"))
    dataset = load_dataset(spec.data)

    def adapted() -> None:
        with tempfile.TemporaryDirectory() as folder:
            perform(spec, dataset, Folder(Path(folder)))

    @one_thread()
    def bare() -> None:
        model = USERS_MODEL(dataset.graph.features.shape[1], out_channels=dataset.graph.class_count)
        list(peers.train(spec, dataset, tuned=False, model=model))

    return ratio(adapted, bare)


@scratch_store()
def main() -> None:
    adam, elu = (
        ("slgat_core.training.loop.Adam", TorchAdam),
        ("slgat_core.models.gat.elu", torch.nn.functional.elu),
    )
    rows = [
        [
            graph,
            with_stock(*adam, RunSpec.of(graph, iterations=0)),
            with_stock(*elu, RunSpec.of(graph, model="gat", epochs=100)),
            adapter(graph),
        ]
        for graph in GRAPHS
    ]
    table(
        ["graph", "SLGAT with torch’s Adam", "GAT with torch’s ELU", "the adapter, against a bare loop"], rows
    )


if __name__ == "__main__":
    main()

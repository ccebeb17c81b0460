"""Times one run for `benchmarks.training`. As a script, it can time the released code too."""

import itertools
import json
import statistics
import sys
import tempfile
import threading
import time
import warnings
from pathlib import Path
from typing import Any

import psutil

from slgat_core.data.dataset import Dataset, load_dataset
from slgat_core.runs.perform import perform
from slgat_core.runs.record import Folder
from slgat_core.runs.spec import RunSpec
from slgat_core.training.machine import one_thread

PEER_SECONDS = 2.0


def measure(who: str, graph: str, fields: dict[str, Any]) -> dict[str, float]:
    """CPU and wall-clock seconds an iteration, and the process's peak memory in MB."""
    spec = RunSpec.of(graph, **fields)
    megabytes = [psutil.Process().memory_info().rss / 1e6]
    threading.Thread(target=_watch_memory, args=(megabytes,), daemon=True).start()
    dataset = load_dataset(spec.data)
    if who in ("tuned", "plain"):
        times = {"seconds": _peer(spec, dataset, who == "tuned")}
    else:
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            summary = perform(spec, dataset, Folder(Path(folder))).summary
            both = {"seconds": time.process_time() - start, "wall": summary.train_seconds}
        times = {name: seconds / summary.last_iteration for name, seconds in both.items()}
    return {
        **times,
        "run_seconds": times["seconds"] * (spec.epochs + spec.iterations),
        "megabytes": max(megabytes),
        "above_idle": max(megabytes) - megabytes[0],
    }


@one_thread()  # the peers get the product's allocator settings too
def _peer(spec: RunSpec, dataset: Dataset, tuned: bool) -> float:
    from benchmarks import peers

    warnings.simplefilter("ignore")
    ticks: list[float] = []
    # Straight to self-training, which is most of a run.
    for _ in peers.train(spec.changed(epochs=2) if spec.iterations else spec, dataset, tuned):
        ticks.append(time.process_time())
        if len(ticks) > 5 and ticks[-1] - ticks[0] > PEER_SECONDS:
            break
    return statistics.median(after - before for before, after in itertools.pairwise(ticks))


def _watch_memory(megabytes: list[float]) -> None:
    while True:
        megabytes.append(psutil.Process().memory_info().rss / 1e6)
        time.sleep(0.05)


if __name__ == "__main__":
    print(json.dumps(measure(*json.loads(sys.argv[1]))))

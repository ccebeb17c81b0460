"""Reading large and wide tables, against `read_csv` or `numpy.load` alone. `python -m benchmarks.reading`"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.report import table

# Each is measured in a new process. The time leaves out the imports; the peak memory is the whole process's.
MEASURE = """
import contextlib, io, json, re, sys, time
{imports}
start = time.process_time()
with contextlib.redirect_stdout(io.StringIO()):
    {work}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([time.process_time() - start, int(peak) * 1024 / 1e6]))
"""
PEER = MEASURE.format(
    imports="import numpy, pandas",
    work="[dict(numpy.load(p)) if p.endswith('npz') else pandas.read_csv(p) for p in sys.argv[1:]]",
)
INSPECT = MEASURE.format(
    imports="import slgat_core.api.graphs; from slgat_core.cli import app\n"
    "from slgat_core.data.readers import assembly, formats\n"
    "if len(sys.argv) == 2 and sys.argv[1].endswith('csv'): import sklearn.neighbors  # for a plain table",
    work="app(['inspect', *sys.argv[1:]], standalone_mode=False)",
)


def write(folder: Path, name: str, features: pd.DataFrame, with_edges: bool) -> list[str]:
    """Saves `features` with ids and classes in `folder`, in no order, and random edges if `with_edges`."""
    rng, count = np.random.default_rng(0), len(features)
    nodes = pd.DataFrame({"id": rng.permutation(count), "label": rng.choice(list("abcd"), count)})
    paths = [folder / f"{name}-nodes.csv", folder / f"{name}-edges.csv"]
    nodes.join(features).to_csv(paths[0], index=False)
    pd.DataFrame(rng.integers(count, size=(5 * count, 2)), columns=["source", "target"]).to_csv(
        paths[1], index=False
    )
    return [str(path) for path in paths[: 1 + with_edges]]


def measured(script: str, paths: list[str]) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of `script` on `paths`. Linux only."""
    output = subprocess.run([sys.executable, "-c", script, *paths], check=True, stdout=subprocess.PIPE).stdout
    seconds, megabytes = json.loads(output)
    return seconds, megabytes


def cases(folder: Path) -> dict[str, list[str]]:
    """The files of each case, written in `folder`."""
    rng = np.random.default_rng(0)

    def numbers(rows: int, columns: int, decimals: int) -> pd.DataFrame:
        return pd.DataFrame(rng.normal(size=(rows, columns)).round(decimals)).add_prefix("f")

    towns = pd.DataFrame({"town": [f"town {number}" for number in rng.integers(50, size=12_500)]})
    counts = pd.DataFrame(rng.poisson(3, size=(200, 20_000))).add_prefix("gene ")
    np.savez(
        folder / "embeddings.npz",
        edges=rng.integers(20_000, size=(100_000, 2)),
        x=rng.standard_normal((20_000, 768), dtype=np.float32),
        y=rng.integers(4, size=20_000),
    )
    return {
        "20,000 nodes × 768 numbers, as npz": [str(folder / "embeddings.npz")],
        "20,000 nodes × 768 numbers, as CSV": write(folder, "embeddings", numbers(20_000, 768, 1), True),
        "200 nodes × 20,000 numbers": write(folder, "wide", numbers(200, 20_000, 3), True),
        "a plain table of 200 × 20,000 counts": write(folder, "genes", counts, False),
        "a plain table of 12,500 rows, with a 50-value category": write(
            folder, "towns", numbers(12_500, 2, 3).join(towns), False
        ),
    }


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, paths in cases(Path(folder)).items():
            (ours, our_peak), (theirs, their_peak) = measured(INSPECT, paths), measured(PEER, paths)
            size = sum(Path(path).stat().st_size for path in paths) / 1e6
            times = [f"{ours:.1f} s", f"{ours / theirs:.1f}×"]
            rows.append([name, f"{size:.1f} MB", *times, f"{our_peak:.0f} MB", f"{their_peak:.0f} MB"])
    table(
        [
            "`slgat inspect` on",
            "files",
            "CPU time",
            "against the library",
            "peak memory",
            "the library's",
        ],
        rows,
    )


if __name__ == "__main__":
    main()

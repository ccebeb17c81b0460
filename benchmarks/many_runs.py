"""Commands that train many runs, against the released commit. `python -m benchmarks.many_runs [PART ...]`

The parts are ablation and prepare. Each starts from an empty store and empty caches.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import released_code, table

ROOT = Path(__file__).parents[1]
# The ablation and the lecture have grown, so both sides train the runs of the released ones.
ABLATION = ",".join(
    f"slgat:attention={kind}:self_training={on}"
    for kind in ("label-guided", "features-only", "gat", "uniform", "none")
    for on in ("false", "true")
)
LIST_RUNS = """
import json
from slgat_core.experiments.lecture import COMPARISONS, RUNS
print(json.dumps([[spec.choices() for spec in specs] for specs in (RUNS, COMPARISONS)]))
"""
PREPARE = """
import json, sys
from slgat_core.jobs.prepare import prepare
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
prepare(Store(), *([RunSpec(**one) for one in specs] for specs in json.loads(sys.argv[1])), lambda done: None)
"""


def python(code: Path, *arguments: str) -> tuple[float, float, str]:
    """Wall-clock seconds, CPU seconds and the output of Python with `arguments`, in the folder `code`."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"PYTHONPATH": str(code), "SLGAT_HOME": home}
        environment.pop("NUMBA_CACHE_DIR", None)
        start, before = time.perf_counter(), os.times()
        output = subprocess.check_output([sys.executable, *arguments], cwd=code, env=environment, text=True)
        return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), output


def main() -> None:
    rows = []
    with released_code() as released:
        parts = {
            "ablation": (
                "-m",
                "slgat_core",
                "compare",
                "attention-lesson",
                "--seeds=5",
                f"--models={ABLATION}",
            ),
            "prepare": ("-c", PREPARE, python(released, "-c", LIST_RUNS)[2]),
        }
        for name in sys.argv[1:] or parts:
            then, now = (python(code, *parts[name])[:2] for code in (released, ROOT))
            cells = [(f"{then[k]:.0f} s", f"{now[k]:.0f} s", f"{then[k] / now[k]:.2f}×") for k in (0, 1)]
            rows.append([name, *cells[0], *cells[1]])
    table(["", "released", "now", "speed", "CPU: released", "now", "speed"], rows)


if __name__ == "__main__":
    main()

"""Every file of a run on 50,000 nodes, beside the released commit. `python -m benchmarks.export`"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.browser import ROOT
from benchmarks.report import released_code, table

TRAIN = ("train", "self-training-lesson", "--set=nodes=50000", "--set=epochs=10", "--set=iterations=10")


def export(code: Path) -> tuple[float, float, float]:
    """The seconds, CPU seconds and megabytes of `slgat export` from the checkout `code`, on a new store."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "SLGAT_HOME": f"{folder}/home", "PYTHONPATH": str(code)}

        def slgat(*arguments: str) -> bytes:
            command = [sys.executable, "-m", "slgat_core", *arguments]
            return subprocess.run(command, cwd=code, env=environment, check=True, capture_output=True).stdout

        run = json.loads(slgat(*TRAIN, "--json"))["run_id"]
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        slgat("export", run, f"--out={folder}/out")
        size = sum(path.stat().st_size for path in Path(folder, "out").iterdir())
        return time.perf_counter() - start, sum(os.times()[2:4]) - cpu, size / 1e6


def main() -> None:
    with released_code() as code:
        before, now = export(code), export(ROOT)
    rows = [
        [name, f"{seconds:.1f} s", f"{cpu:.1f} s", f"{size:.0f} MB"]
        for name, (seconds, cpu, size) in {"released": before, "now": now}.items()
    ]
    rows.append(["released / now", *(f"{old / new:.1f}×" for old, new in zip(before, now, strict=True))])
    table(["a full export of 50,000 nodes", "time", "CPU", "files"], rows)


if __name__ == "__main__":
    main()

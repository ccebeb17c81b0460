"""What the benchmarks share."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tabulate import tabulate

RELEASED = "1d2deae"  # version 0.1.0


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(tabulate(rows, header, tablefmt="github", disable_numparse=True), end="\n\n", flush=True)


@contextmanager
def scratch_store() -> Iterator[None]:
    """So that nothing is cached beforehand, and nobody's own runs are touched."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, SLGAT_HOME=f"{folder}/home"):
        yield


@contextmanager
def released_code() -> Iterator[Path]:
    """A folder with the released commit, from the git history. Run it there, with that as PYTHONPATH."""
    with tempfile.TemporaryDirectory() as folder:
        archive, code = Path(folder, "code.zip"), Path(folder, "code")
        subprocess.run(
            ["git", "archive", "--output", archive, RELEASED], cwd=Path(__file__).parents[1], check=True
        )
        shutil.unpack_archive(archive, code)
        yield code


def own_graph(name: str) -> str | None:
    """Stores one of the large test graphs, and gives its name in the store."""
    from slgat_core.api.graphs import graph_name

    path = Path(os.environ.get("SLGAT_TEST_DATA", "."), "graphs", f"{name}.npz")
    if path.exists():
        return graph_name(path)
    print(f"Left out {name}: SLGAT_TEST_DATA has no graphs/{name}.npz.")
    return None

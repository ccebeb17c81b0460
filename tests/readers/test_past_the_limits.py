"""Files far past the limits are refused by name, in a process that may use 2 GB."""

import gzip
import os
import subprocess
import sys

import pytest

from tests.readers.samples import zipped

pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does"),
]

CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2);"
    "import runpy; runpy.run_module('slgat_core', run_name='__main__')"
)
FILES = {
    "one line.csv": lambda: b"1," * 50_000_000,
    "one line of accents.csv": lambda: "é,".encode("cp1252") * 50_000_000,
    "two lines.csv": lambda: (b"1," * 25_000_000 + b"1\n") * 2,
    "one line under a header.csv": lambda: b"source,target\n" + b"1," * 50_000_000,
    "one line of spaces.txt": lambda: b"1 " * 50_000_000,
    "one line under many.csv": lambda: b"1,2\n" * 500 + b"1," * 50_000_000,
    "empty lines.csv": lambda: b"source,target\n" + b"\n" * 100_000_000 + b"1,2\n",
    "numbers.json.gz": lambda: gzip.compress(b'{"a":[' + b"0," * 200_000_000 + b"0]}", 1),
    "lists.json.gz": lambda: gzip.compress(b'{"a":[' + b"[]," * 60_000_000 + b"0]}", 1),
    "json.zip": lambda: zipped({"a.json": b'{"a":[' + b"0," * 200_000_000 + b"0]}"}),
}


@pytest.mark.parametrize("name", FILES)
def test_refused_with_the_limit(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name]())
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "inspect", tmp_path / name],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
    )
    assert "The limit is" in done.stderr
    assert "Traceback" not in done.stderr

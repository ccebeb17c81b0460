"""Workers and the memory check follow a container's limits, and the store runs on an old SQLite."""

import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import slgat_core
from slgat_core import memory
from slgat_core.jobs import batch
from slgat_core.runs.needs import bytes_needed
from slgat_core.runs.store import Store
from slgat_core.runs.workers import WORKER_BYTES, cores
from tests.jobs.helpers import quick

GROUPS = {
    "no control groups": ({}, 1000),
    "version 2 in a container": (
        {
            "proc/self/cgroup": "0::/\n",
            "sys/fs/cgroup/memory.max": "500\n",
            "sys/fs/cgroup/memory.current": "400\n",
            "sys/fs/cgroup/memory.stat": "anon 100\ninactive_file 250\n",
        },
        350,
    ),
    "version 2, with the limit on a group above": (
        {
            "proc/self/cgroup": "0::/job/step\n",
            "sys/fs/cgroup/job/step/memory.max": "max\n",
            "sys/fs/cgroup/job/memory.max": "300\n",
            "sys/fs/cgroup/job/memory.current": "100\n",
            "sys/fs/cgroup/job/memory.stat": "inactive_file 0\n",
        },
        200,
    ),
    "version 1, where the container's group is mounted as the root": (
        {
            "proc/self/cgroup": "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "600\n",
            "sys/fs/cgroup/memory/memory.usage_in_bytes": "200\n",
            "sys/fs/cgroup/memory/memory.stat": "total_inactive_file 50\n",
        },
        450,
    ),
}


@pytest.mark.parametrize(("system", "expected"), GROUPS.values(), ids=GROUPS)
def test_free_memory_is_the_least_of_the_machines_and_the_containers(system, expected, tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    for name, text in system.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.available_bytes(tmp_path) == expected


def test_cores_follow_a_containers_quota(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda machine: 1)
    assert cores() == 1


@pytest.mark.parametrize(("fit", "started"), [(0.5, 1), (2.9, 2), (100, 6)])
def test_a_comparison_starts_no_more_workers_than_its_largest_run_leaves_room_for(fit, started, monkeypatch):
    specs = [*map(quick, range(9)), quick(layers=16, hidden=1024)]
    largest = bytes_needed(specs[-1], Store().dataset(specs[-1]).task())
    monkeypatch.setattr(memory, "available_bytes", lambda: int(fit * (WORKER_BYTES + largest)))
    monkeypatch.setattr(batch, "Workers", workers := Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        batch.train_all(Store(), specs, workers=6)
    assert len(workers.call_args.args[0]) == started and largest > WORKER_BYTES


def test_no_statement_needs_more_than_sqlite_3_34():
    newer = re.compile(r"\bRETURNING\b|ON CONFLICT\s+DO|DROP COLUMN|\bSTRICT\b|->>|(RIGHT|FULL) JOIN")
    sources = Path(slgat_core.__file__).parent.rglob("*.py")
    assert [source.name for source in sources if newer.search(source.read_text(encoding="utf-8"))] == []

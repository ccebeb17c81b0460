"""Exports that take too long to make on a click. A worker writes them to a scratch folder."""

from pathlib import Path

from slgat_core import files
from slgat_core.jobs import scratch
from slgat_core.jobs.chores import Chore


def chore(run_id: str, name: str) -> Chore:
    return Chore("export", {"run": run_id, "name": name})


def path(run_id: str, name: str) -> Path:
    return scratch.folder(f"export-{run_id}") / name


def export(run: str, name: str) -> files.Arrays:
    from slgat_core.exports import bundle
    from slgat_core.jobs.tasks import stored_run

    bundle.save(stored_run(run), path(run, name).parent, [name], overwrite=True)
    return {}

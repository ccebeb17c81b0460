"""Does beforehand what the pages would ask for, so that nobody waits."""

import time
from collections.abc import Sequence

from slgat_core.errors import LabError
from slgat_core.jobs.chores import Chore
from slgat_core.jobs.execute import Progress
from slgat_core.jobs.pool import Workers, cores
from slgat_core.jobs.projections import can_umap, film_chore, layout_chore
from slgat_core.jobs.tasks import history_chore, picture_chore
from slgat_core.runs.queue import Lane
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store


def prepare(store: Store, shown: Sequence[RunSpec], compared: Sequence[RunSpec], progress: Progress) -> None:
    """Trains both lists, and makes every picture of the runs that are shown."""
    trainers: list[Lane] = ["train"] * cores()
    with Workers([*trainers, "analysis", "umap"]):
        runs = [store.submit(spec) for spec in shown]
        steps = 2 * len(shown) + len(compared)
        light = [store.submit(spec, record=False) for spec in compared]
        chores: list[list[Chore]] = []
        for done, run in enumerate([*runs, *light], 1):
            finished = _wait_for(store, run)
            if done <= len(runs):
                chores.append([chore for chore in pictures_of(finished) if chore.result() is None])
                for chore in chores[-1]:
                    chore.submit(store)
            progress(done / steps)
        for done, its_chores in enumerate(chores, len(runs) + len(light) + 1):
            for chore in its_chores:
                chore.wait(store)
            progress(done / steps)


def pictures_of(run: Run) -> list[Chore]:
    method = "umap" if can_umap(run) else "pca"
    return [
        picture_chore(run.spec.data, run.dataset.graph),
        history_chore(run),
        layout_chore(method, run, None),
        film_chore(method, run),
    ]


def _wait_for(store: Store, run: Run) -> Run:
    while (job := store.job_of(run)) and job.state != "failed":
        time.sleep(0.1)
    finished = store.get(run.id)
    if job or finished is None:
        raise LabError(f"{run.title} did not finish. {job.error if job else 'It was cancelled.'}")
    return finished

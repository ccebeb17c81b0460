"""Fills a store as a user of the released commit would. It runs on that commit, and prints JSON."""

import json
import sys
from dataclasses import replace

import numpy as np
from slgat_core.jobs.tasks import history_chore

import slgat_core
from slgat_core.data import catalogue
from slgat_core.jobs.execute import train_now
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store


def spec(graph="karate", **fields):
    return RunSpec.of(graph, **{"epochs": 6, "iterations": 6, "self_training": True} | fields)


def upload(store, shift):
    karate = catalogue.load_graph("karate")
    name = catalogue.keep(replace(karate, title="Your graph", labels=np.roll(karate.labels, shift)))
    store.add_upload(name, "Your graph")
    return name


store, student = Store(), Store("student")
store.is_first_visit()
graphs = [upload(store, shift) for shift in (1, 2)]
finished = [train_now(store, spec(model=model)) for model in ("slgat", "gcn", "gat", "slgat-plus")]
finished += [
    train_now(store, spec(graphs[1], noise_edges=0.5)),
    train_now(store, RunSpec.of("karate", model="lp")),
]
store.rename(finished[0].id, "My first")
student.adopt(finished[0].id)

failed = store.submit(spec(seed=1))
store.queue.fail(store.queue.take(failed.id), "The disk is full.")
running = store.submit(spec(seed=2))
store.queue.take(running.id)
compared = store.submit(spec(seed=3), record=False)
both = student.submit(spec(seed=4), record=False)
store.submit(spec(seed=4))  # so it has two jobs
history_chore(finished[0]).do()
history_chore(finished[1]).submit(store)

made = {
    "source": slgat_core.__file__,
    "graphs": graphs,
    "finished": {
        run.id: {"test": run.summary.test_accuracy, "classes": run.predictions().classes.tolist()}
        for run in finished
    },
    "attention": slgat_core.open_run(finished[0].id).attention()["layer_1"].tolist(),
    **{"failed": failed.id, "running": running.id, "compared": compared.id, "both": both.id},
}
json.dump(made, sys.stdout)

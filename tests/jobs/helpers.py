import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil

from slgat_core.data import catalogue
from slgat_core.jobs.execute import execute
from slgat_core.runs.queue import is_alive, process_name
from slgat_core.runs.spec import RunSpec

SLGAT = (sys.executable, "-m", "slgat_core")
APP = (*SLGAT, "app", "--no-browser", "--port")
SHARED_APP = (*SLGAT, "app", "--shared", "--address", "127.0.0.1", "--port")


def quick(seed=0, graph="karate", **fields):
    return RunSpec.of(graph, **{"seed": seed, "epochs": 3, "iterations": 3} | fields)


def work(store):
    """Do what a worker would, in this process, until the queue is empty. Gives the jobs in their order."""
    done = []
    while job := store.queue.take_next("train"):
        execute(store, job)
        done.append(job)
    return done


def upload(store, title="Private"):
    return store.graphs.add(replace(catalogue.load_graph("karate"), title=title, owner=store.visitor))


def is_whole(store, run):
    now = store.get(run.id)
    return now is not None and now.recorded and not now.is_damaged()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def finish(coroutine):
    """In a thread, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def family(process):
    """The names of a process and of all that it started."""
    parent = psutil.Process(process.pid)
    return [process_name(member.pid) for member in [parent, *parent.children(recursive=True)]]


def until_gone(names):
    until(lambda: not any(map(is_alive, names)), 30)

"""Thirty students follow the lecture on one shared server while runs train: python -m benchmarks.classroom

Starts its own server on 127.0.0.1 and an empty store. Downloads nothing: set SLGAT_DATA for Cora's links.
Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import os
import random
import re
import secrets
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from websockets.exceptions import WebSocketException

from benchmarks import browser
from benchmarks.client import Element, Tab, enter, open_tab
from slgat_core.lecture.reading import LECTURE
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import cores

SERVER = (sys.executable, "-m", "slgat_core", "app", "--shared", "--address", "127.0.0.1", "--port")
THINKING_SECONDS = (2, 8)
ARRIVING_SECONDS = 10  # over which the students open each link
TARGET_SECONDS, TARGET_BYTES, TARGET_GROWTH = 2.0, 4e9, 0.05


@dataclass
class Lecture:
    port: int
    links: list[str]
    seconds: float
    start: float = field(default_factory=time.monotonic)
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by page
    errors: Counter[str] = field(default_factory=Counter)
    memory: list[tuple[float, int]] = field(default_factory=list)
    server_seconds: float = 0  # of CPU, in the server's own process
    trained: int = 0

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.start


async def student(lecture: Lecture, cookie: str, rng: random.Random) -> None:
    """Opens each link in a new tab as the lecturer reaches it, and plays with that page until the next."""
    lag = rng.uniform(0, ARRIVING_SECONDS)
    await asyncio.sleep(lag)
    for k, link in enumerate(lecture.links, 1):
        leave = min(lag + k * lecture.seconds / len(lecture.links), lecture.seconds)
        if lecture.elapsed >= lecture.seconds:
            return
        try:
            await visit(lecture, link, cookie, leave, rng)
        except (OSError, WebSocketException) as error:
            lecture.errors[f"{link}: {error!r}"] += 1


async def visit(lecture: Lecture, link: str, cookie: str, leave: float, rng: random.Random) -> None:
    start = time.perf_counter()
    async with open_tab(lecture.port, link, cookie) as tab:
        await tab.run()
        waits = lecture.waits[f"/{tab.page}"]
        waits.append(time.perf_counter() - start)
        while (pause := rng.uniform(*THINKING_SECONDS)) < leave - lecture.elapsed:
            await tab.watch(pause)
            if move := next_move(tab, rng):
                waits.append(await tab.run(move[0], **move[1]))
        await tab.watch(leave - lecture.elapsed)
        lecture.errors.update(f"/{tab.page}: {error}" for error in tab.errors)


def next_move(tab: Tab, rng: random.Random) -> tuple[Element, dict[str, Any]] | None:
    """Train what the link offers to; else move the scrubber, change the view, or pick from a list."""
    for button in tab.find("button"):
        if re.fullmatch(r"Train it|Get \w+|Train the \d+ missing runs?", button.content.label):
            return button, {"trigger_value": True}
    widgets = tab.find("slider", "button_group", "radio", "selectbox")
    widgets = [w for w in widgets if w.content.options and not w.content.disabled]
    if not (widgets := [w for w in widgets if w.content.label != "Graph"]):  # the class stays on its graph
        return None
    widget = rng.choice(widgets)
    option = rng.choice(widget.content.options)
    if widget.kind in ("radio", "selectbox"):
        return widget, {"string_value": option}
    return widget, {"string_array_value": {"data": [option if widget.kind == "slider" else option.content]}}


async def keep_training(lecture: Lecture) -> None:
    """So that no training worker is ever idle."""
    store, seed = Store("lecturer"), 1000
    while lecture.elapsed < lecture.seconds:
        if len(store.queue.of(store.visitor)) <= cores():
            await asyncio.to_thread(store.submit, RunSpec.of("attention-lesson", seed=(seed := seed + 1)))
        await asyncio.sleep(0.5)
    lecture.trained = store.db.query("SELECT COUNT(summary) FROM runs")[0][0]
    failed = store.db.query("SELECT kind, error FROM jobs WHERE state = 'failed'")
    lecture.errors.update(f"A {job['kind']} job failed: {job['error']}" for job in failed)


async def measure_memory(lecture: Lecture, server: psutil.Process) -> None:
    """Resident sizes, added up, so a library that the processes share is counted in each."""
    while lecture.elapsed < lecture.seconds:
        with suppress(psutil.NoSuchProcess):
            processes = [server, *server.children(recursive=True)]
            lecture.memory.append((lecture.elapsed, sum(each.memory_info().rss for each in processes)))
            lecture.server_seconds = sum(server.cpu_times()[:2])
        await asyncio.sleep(1)


async def hold(lecture: Lecture, cookies: list[str], server: psutil.Process) -> None:
    students = [student(lecture, cookie, random.Random(k)) for k, cookie in enumerate(cookies)]
    await asyncio.gather(*students, keep_training(lecture), measure_memory(lecture, server))


def report(lecture: Lecture) -> bool:
    waits = {**lecture.waits, "all": [wait for page in lecture.waits.values() for wait in page]}
    print(f"{'page':<16}{'interactions':>13}{'median':>9}{'95%':>9}{'slowest':>9}")
    for page, seconds in waits.items():
        figures = "".join(f"{value:>7.2f} s" for value in np.percentile(seconds, [50, 95, 100]))
        print(f"{page:<16}{len(seconds):>13}{figures}")
    times, sizes = np.array(lecture.memory).T
    tenths = [part.max() for part in np.array_split(sizes, min(10, len(sizes)))]
    print(f"Peak GB in each tenth of {times[-1]:.0f} s:", *(f"{size / 1e9:.2f}" for size in tenths))
    print(f"{lecture.trained} runs finished. The server itself used {lecture.server_seconds:.0f} s of CPU.")
    for error, count in lecture.errors.most_common():
        print(f"{count} × {error}")

    slow, growth = np.percentile(waits["all"], 95), max(tenths[-2:]) / max(tenths[:-2]) - 1
    targets = {
        f"errors: {lecture.errors.total()}": not lecture.errors,
        f"95th percentile: {slow:.2f} s": slow < TARGET_SECONDS,
        f"peak memory: {sizes.max() / 1e9:.2f} GB": sizes.max() < TARGET_BYTES,
        f"its growth in the last fifth: {growth:+.1%}": growth < TARGET_GROWTH,
    }
    for figure, met in targets.items():
        print(f"{'met' if met else 'MISSED':<7}{figure}")
    return all(targets.values())


def links_in(document: Path) -> list[str]:
    links = re.findall(r"http://localhost:8501(/[^\s)>`#]*)", document.read_text(encoding="utf-8"))
    if not os.environ.get("SLGAT_DATA"):
        links = [link for link in links if not re.search("graph=(cora|citeseer|pubmed)", link)]
    return list(dict.fromkeys(links))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=5, help="from 0.25 to 60")
    parser.add_argument("--students", type=int, default=30, help="from 1 to 100")
    parser.add_argument("--head-start", type=float, default=0, help="seconds that the server has alone first")
    parser.add_argument("--lecture", type=Path, default=LECTURE)
    given = parser.parse_args()
    if not (0.25 <= given.minutes <= 60 and 1 <= given.students <= 100 and 0 <= given.head_start <= 600):
        parser.error("Give 0.25 to 60 minutes, 1 to 100 students, and a head start of up to 600 seconds.")
    if not (links := links_in(given.lecture)):
        parser.error(f"{given.lecture} has no links to http://localhost:8501/.")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home, passphrase = Path(folder, "home"), secrets.token_hex()
        os.environ.update(SLGAT_HOME=str(home), SLGAT_DOWNLOAD_URL="offline://")
        with browser.server(home, {"SLGAT_PASSPHRASE": passphrase}, SERVER) as server:
            port = int(server.url.rpartition(":")[2])
            cookies = [enter(port, passphrase) for _ in range(given.students)]
            time.sleep(given.head_start)
            print(
                f"{given.students} students, {len(links)} links, {given.minutes:g} minutes, {cores()} cores"
            )
            lecture = Lecture(port, links, given.minutes * 60)
            asyncio.run(hold(lecture, cookies, psutil.Process(server.process.pid)))
            if "Traceback" in (log := server.log.read_text(errors="replace")):
                lecture.errors[f"The server's log:\n{log[-6000:]}"] += 1
    sys.exit(0 if report(lecture) else 1)


if __name__ == "__main__":
    main()

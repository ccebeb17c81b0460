"""Files from a browser: put in a private folder, read by a worker, and removed once the graph is kept."""

import re
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from slgat_core import files
from slgat_core.data import catalogue
from slgat_core.data.graph import Graph
from slgat_core.data.readers import Choices, Column, ColumnError, UnclearClassError, read_files
from slgat_core.errors import InputError
from slgat_core.jobs import scratch
from slgat_core.jobs.chores import Chore
from slgat_core.runs.store import Store

LONGEST_NAME = 60  # characters, of up to four bytes each


class UploadResult(BaseModel):
    """What came of reading: a graph's report, or a refusal."""

    columns: tuple[Column, ...] = ()
    notes: tuple[str, ...] = ()
    size: int = 0  # of the graph, in bytes
    refusal: str = ""
    candidates: tuple[str, ...] | None = None  # for the class column, if that is what was unclear


@dataclass(frozen=True)
class Upload:
    token: str  # random, so that two people who send the same files share no folder, job or result

    @classmethod
    def receive(cls, sent: Iterable[tuple[str, bytes]]) -> "Upload":
        """From each file's name and content."""
        upload = cls(secrets.token_hex(16))
        upload.folder.mkdir(mode=0o700, parents=True)
        for place, (name, content) in enumerate(sent, 1):
            path = upload.folder / f"file {place}" / safe_name(name)  # two may have one name
            path.parent.mkdir()
            path.write_bytes(content)
        return upload

    @property
    def folder(self) -> Path:
        return scratch.folder(f"upload-{self.token}")

    def chore(self, choices: Choices, owner: str) -> Chore:
        return Chore("read-upload", {"token": self.token, "choices": choices.model_dump(), "owner": owner})

    def result(self, choices: Choices) -> UploadResult:
        """Once the chore is done."""
        return UploadResult.model_validate_json(self.path(choices, ".json").read_bytes())

    def keep(self, store: Store, choices: Choices) -> str:
        """Store the graph that was read, and give the name that a spec can ask for it by."""
        graph = Graph.load(self.path(choices, ".npz"))
        name = catalogue.keep(graph)
        store.add_upload(name, graph.title)
        self.discard(store)
        return name

    def discard(self, store: Store) -> None:
        for job in store.queue.of(store.visitor, "chores"):
            if job.payload.get("token") == self.token:
                store.queue.leave(store.visitor, job.id)
        shutil.rmtree(self.folder, ignore_errors=True)

    def path(self, choices: Choices, suffix: str) -> Path:
        return self.folder / (files.digest(choices.model_dump()) + suffix)


def safe_name(name: str) -> str:
    """A browser may send any text as a name. What is left of it is a plain file name on every system."""
    last = re.split(r"[/\\]", name)[-1]
    kept = re.sub(r"[^\w .,()+-]", "_", last)[-LONGEST_NAME:].strip(" .") or "file"
    return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", "_", kept)  # devices, on Windows


def read(token: str, choices: dict[str, Any], owner: str) -> files.Arrays:
    """The chore. All that it learns stays in the upload's folder, and goes when that does."""
    upload, chosen = Upload(token), Choices(**choices)
    try:
        reading = read_files(upload.folder.glob("file */*"), chosen)
    except InputError as error:
        result = UploadResult(
            columns=error.columns if isinstance(error, ColumnError) else (),
            refusal=str(error),
            candidates=error.candidates if isinstance(error, UnclearClassError) else None,
        )
    else:
        path = upload.path(chosen, ".npz")
        replace(reading.graph, owner=owner).save(path)
        result = UploadResult(columns=reading.columns, notes=reading.graph.notes, size=path.stat().st_size)
    if any(upload.folder.glob("file */*")):
        upload.path(chosen, ".json").write_text(result.model_dump_json(), encoding="utf-8")
    else:  # it was discarded meanwhile
        shutil.rmtree(upload.folder, ignore_errors=True)
    return {}

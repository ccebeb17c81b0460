"""Files from a browser: put in a private folder, read by a worker, and removed once the graph is kept."""

import re
import secrets
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from slgat_core import files
from slgat_core.data.graph import Graph
from slgat_core.data.readers import Choices, Column, ColumnError, UnclearError, UnusedChoiceError, read_files
from slgat_core.errors import InputError
from slgat_core.jobs import scratch
from slgat_core.runs.background import background
from slgat_core.runs.store import Store

LONGEST_NAME = 60  # characters, of up to four bytes each


@dataclass(frozen=True)
class Upload:
    """The files that one person has sent so far."""

    # Random, so that two people who send the same files share no folder, job or result.
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    names: dict[str, str] = field(default_factory=dict)  # by the id that the browser's upload gave each

    @property
    def folder(self) -> Path:
        return scratch.folder(f"upload-{self.token}")

    @property
    def answers_folder(self) -> Path:
        """What `read_upload` learns stays here, and goes when the files do."""
        return self.folder / "answers"

    def path(self, file_id: str) -> Path:
        """Where the file with this id is kept. Each has a folder, since two may have one name."""
        return self.folder / files.digest(file_id) / self.names[file_id]

    def with_file(self, file_id: str, name: str, content: bytes) -> "Upload":
        """This upload and one more file, of this id, `name` and `content`."""
        larger = replace(self, names=self.names | {file_id: safe_name(name)})
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        larger.path(file_id).parent.mkdir(exist_ok=True)
        larger.path(file_id).write_bytes(content)
        return larger

    def without_file(self, store: Store, file_id: str) -> "Upload":
        """This upload less the file with this id, which is deleted with all that was read from it."""
        names = {other: name for other, name in self.names.items() if other != file_id}
        store.queue.leave_calls(store.visitor)
        for folder in [self.path(file_id).parent, self.answers_folder] if names else [self.folder]:
            shutil.rmtree(folder, ignore_errors=True)
        return replace(self, names=names)


@dataclass(frozen=True)
class UploadResult:
    """What came of reading: a graph, a refusal, or a question."""

    columns: tuple[Column, ...] = ()
    graph: Graph | None = None
    message: str = ""
    answers: dict[str, dict] = field(default_factory=dict)  # if the message is a question


@background("Reading your files.")
def read_upload(upload: Upload, choices: Choices, owner: str) -> UploadResult:
    """Reads the files of `upload` as `choices` say, for the visitor `owner` of a shared server.

    A choice about a column or a file that has since been removed has no effect.
    """
    while True:
        try:
            reading = read_files(map(upload.path, upload.names), choices)
        except UnusedChoiceError as error:
            choices = choices.updated(error.undo)
        except UnclearError as error:
            return UploadResult(error.columns, message=error.question, answers=error.answers)
        except InputError as error:
            return UploadResult(error.columns if isinstance(error, ColumnError) else (), message=str(error))
        else:
            return UploadResult(reading.columns, replace(reading.graph, owner=owner))


def safe_name(name: str) -> str:
    """A browser may send any text as a name. What is left of it is a plain file name on every system."""
    last = re.split(r"[/\\]", name)[-1]
    kept = re.sub(r"[^\w .,()+-]", "_", last)[-LONGEST_NAME:].strip(" .") or "file"
    return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", "_", kept)  # devices, on Windows

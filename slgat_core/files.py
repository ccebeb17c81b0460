"""Where things are kept, and the one format that they are kept in: npz, written atomically."""

import errno
import hashlib
import io
import json
import os
import time
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import platformdirs
from filelock import FileLock

from slgat_core.errors import DamagedFileError, LabError

Arrays = dict[str, np.ndarray]
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_FULL = "The disk is full. Delete some runs, then try again."


class DiskFullError(LabError):
    def __init__(self, message: str = DISK_FULL) -> None:
        super().__init__(message)


def home() -> Path:
    """The folder of runs, uploads and caches."""
    return Path(os.environ.get("SLGAT_HOME") or platformdirs.user_data_dir("slgat-lab")).resolve()


def answers_folder(graph: str) -> Path:
    """Where the answers of background functions about the graph of this name are kept."""
    return home() / "cache" / "answers" / graph


def digest(*parts: np.ndarray | object) -> str:
    """A short content hash of arrays and JSON values."""
    sha = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            sha.update(f"{part.dtype}{part.shape}".encode())
            sha.update(np.ascontiguousarray(part).data)
        else:
            sha.update(json.dumps(part, sort_keys=True).encode())
    return sha.hexdigest()[:20]


@contextmanager
def explaining_full_disk(message: str = DISK_FULL) -> Iterator[None]:
    """Turns the system's error for a full disk into a DiskFullError with this `message`."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise DiskFullError(message) from error
        raise


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Opens a file that replaces `path` when the block ends, so that nobody ever reads half of it.

    If `durable`, it also outlasts a power cut.
    """
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        with explaining_full_disk():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    for _ in range(100):
        with suppress(PermissionError):  # Windows refuses for as long as someone is reading the old file
            draft.replace(path)
            return
        time.sleep(0.02)
    draft.replace(path)


def write_arrays(path: Path, arrays: Mapping[str, Any], durable: bool = True) -> None:
    """Writes named `arrays` to the npz file `path`. `durable` is as in `replacing`."""
    with replacing(path, durable) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, *names: str) -> Arrays:
    """The arrays with these `names` in the npz file `path`; by default, all.

    Unlike `np.load`, it checks each one's CRC before it trusts its header.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.comment for member in archive.infolist()):
                raise zipfile.BadZipFile  # we write none: a wrong length has swallowed the next entries
            return {
                name: np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
                for name in names or [name.removesuffix(".npy") for name in archive.namelist()]
            }
    except MemoryError:
        raise
    except Exception as error:  # a wrong byte can send zipfile to any of its decompressors
        raise DamagedFileError(f"The stored file {path.name} is missing or damaged.") from error


def is_damaged(path: Path) -> bool:
    """Whether `read_arrays` would fail on `path`."""
    try:
        read_arrays(path)
    except DamagedFileError:
        return True
    return False


def secret(name: str, new: str) -> str:
    """The text of the store's file `name`, which only its owner can read. At first, `new` is written."""
    path = home() / name
    with FileLock(home() / "secrets.lock"):
        if not path.exists():
            with replacing(path) as file:
                Path(file.name).chmod(0o600)
                file.write(new.encode())
    return path.read_text(encoding="utf-8").strip()


def size_of(path: Path) -> int:
    """The bytes of the file at `path`, or of all the files in that folder."""
    with suppress(FileNotFoundError):  # a draft may go while we count
        return sum(map(size_of, path.iterdir())) if path.is_dir() else path.stat().st_size
    return 0


def json_to_array(value: object) -> np.ndarray:
    """`value` as JSON in an array of bytes, which an npz file can hold."""
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def array_to_json(array: np.ndarray) -> Any:
    """The value that `json_to_array` put in `array`."""
    return json.loads(array.tobytes())

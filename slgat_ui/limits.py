"""What one visitor may ask of a shared server. A server that is not shared has none of these caps."""

import shutil
from collections.abc import Sequence

from slgat_core.errors import InputError
from slgat_core.runs.spec import RunSpec, setting_name
from slgat_core.runs.store import Store

SETTINGS = {
    "nodes": 20_000,
    "noise_edges": 2,
    "epochs": 1_000,
    "iterations": 2_000,
    "layers": 8,
    "hidden": 128,
    "label_width": 64,
    "heads": 8,
    "output_heads": 8,
}
SWEEP_RUNS = 200  # asked for at once, and waiting at any time
SINGLE_RUNS = 16  # waiting at any time
UPLOAD_MB = 20
DISK_BYTES = 10**9
FREE_BYTES = 10**9  # kept free on the server's disk, however many visitors there are


def check_spec(spec: RunSpec) -> None:
    """Raises an InputError if a setting of `spec` is over its cap."""
    for name, cap in SETTINGS.items():
        if (value := getattr(spec, name)) is not None and value > cap:
            raise InputError(f"On this shared server, {setting_name(name)} may be {cap:,} at most.")


def check_room(store: Store, extra_bytes: int = 0) -> None:
    """Raises an InputError unless the visitor of `store`, and the disk, have room for `extra_bytes`."""
    if (used := store.bytes_used()) + extra_bytes > DISK_BYTES:
        raise InputError(
            f"Your runs and graphs take {used / 1e6:,.0f} MB, and this shared server gives each person "
            f"{DISK_BYTES / 1e6:,.0f} MB. Delete some on the Runs page."
        )
    if shutil.disk_usage(store.home).free - extra_bytes < FREE_BYTES:
        raise InputError("The server’s disk is nearly full. Delete some runs on the Runs page.")


def check_request(specs: Sequence[RunSpec]) -> None:
    """Raises an InputError if the `specs` are too many for one request, or one is over a cap."""
    if len(specs) > SWEEP_RUNS:
        raise InputError(
            f"That is {len(specs):,} runs, and this shared server takes {SWEEP_RUNS} at a time. "
            "Choose fewer seeds, models or values."
        )
    for spec in specs:
        check_spec(spec)


def check_queue(store: Store, record: bool) -> None:
    """Raises an InputError if the visitor of `store` waits for too many runs, with `record` or without."""
    cap, kind = (SINGLE_RUNS, "single runs") if record else (SWEEP_RUNS, "runs of comparisons")
    jobs = [job for job in store.queue.of(store.visitor) if job.kind == "run" and not job.failed]
    if sum(job.payload["record"] == record for job in jobs) > cap:
        raise InputError(
            f"On this shared server each person may have {cap} {kind} in the queue. "
            "Wait for yours to finish, or cancel some."
        )

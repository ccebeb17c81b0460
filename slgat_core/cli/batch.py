"""What `slgat compare` and `slgat reproduce` share: their options, the training and the printing."""

import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from slgat_core.cli import options

if TYPE_CHECKING:
    from slgat_core.experiments.design import Arm
    from slgat_core.experiments.experiment import ResultTable
    from slgat_core.experiments.results import Results

FirstSeed = Annotated[int, Option(help="Seeds count up from this one.")]
Workers = Annotated[int | None, Option(min=1, help="Local worker processes; by default one for each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Train on this Dask cluster instead.")]
NoTrain = Annotated[bool, Option("--no-train", help="Show what has been run so far, and train nothing.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files in the folder that differ.")]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Write the tables here, as Markdown, CSV and LaTeX.")
]


def comma_separated(text: str | None) -> list[str] | None:
    """The items of an option's `text`, such as "slgat,gcn"."""
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


def results_of(
    arms: Sequence["Arm"], workers: int | None, scheduler: str | None, no_train: bool
) -> "Results":
    """Trains what `arms` lack, unless `no_train`, on local `workers` or at a Dask `scheduler`."""
    from slgat_core.experiments.design import plan
    from slgat_core.experiments.results import collect
    from slgat_core.jobs.batch import not_in_store, train_all
    from slgat_core.runs.store import Store

    store, failures = Store(), {}
    specs = list(not_in_store(store, plan(arms)).values())
    if specs and not no_train:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a cluster says that time is up
        logging.getLogger("distributed.client").disabled = True  # a lost scheduler gets one message, ours
        try:
            with options.progress_bar(f"{len(specs):,} runs to train") as progress:
                failures = train_all(store, specs, workers, scheduler, progress)
        except KeyboardInterrupt:
            say("Stopped. Finished runs are kept, and the same command goes on from there.")
            raise Exit(130) from None
    return collect(store, arms, failures)


def print_tables(tables: Sequence["ResultTable"]) -> None:
    """Prints `tables` as Markdown."""
    from slgat_core.exports.results import as_markdown

    print(as_markdown(tables), end="")


def write_tables(
    folder: Path, name: str, tables: Sequence["ResultTable"], results: "Results", overwrite: bool
) -> None:
    """Writes `tables` and `results` into `folder`. A file that differs is replaced only with `overwrite`."""
    from slgat_core.exports.results import as_files
    from slgat_core.exports.writing import write_files

    write_files(folder, contents := as_files(name, tables, results), overwrite)
    say(f"Wrote {', '.join(contents)} in {folder}.")


def exit_on_failures(results: "Results") -> None:
    """Gives the cause of each failure in `results`, and then exits with 1 if there was any."""
    for failure in results.failures():
        say(failure)
    if results.failures():
        raise Exit(1)


def say(message: str) -> None:
    """Prints `message` on standard error, so that it stays out of the tables."""
    print(f"slgat: {message}", file=sys.stderr)

"""The `slgat` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import os
import sys

import typer

from slgat_core.cli import app as serve
from slgat_core.cli import compare, explain, export, graphs, lectures, reproduce, runs, train
from slgat_core.errors import InputError, LabError

app = typer.Typer(
    help="Train SLGAT beside GCN and GAT, and see why they did what they did.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.app)
app.command()(train.train)
app.command()(compare.compare)
app.command()(reproduce.reproduce)
app.command()(graphs.inspect)
app.command()(explain.explain)
app.command()(export.export)
app.command()(lectures.prepare)
app.command()(lectures.publish)
app.add_typer(runs.commands, name="runs")


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file an old code page, which has no minus sign and no τ.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="backslashreplace")
    try:
        app(prog_name="slgat")
    except (LabError, OSError) as error:
        print(f"slgat: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)

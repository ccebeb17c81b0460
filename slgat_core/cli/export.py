"""slgat export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slgat_core.cli import batch, options


def export(
    run: Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")],
    out: Annotated[Path | None, Option(metavar="FOLDER", help="By default slgat-RUN.")] = None,
    only: Annotated[
        str | None,
        Option(
            metavar="NAME,...",
            help="predictions, attention, embeddings, metrics, graph, report, csv, xlsx or a file's name.",
        ),
    ] = None,
    overwrite: batch.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Write a run's tables (CSV and Excel), its graph (GraphML) and its report (HTML)."""
    from slgat_core.api.runs import open_run
    from slgat_core.exports.bundle import save

    trained = open_run(run)
    wanted = batch.comma_separated(only) or []
    written = save(trained.record, out or Path(f"slgat-{trained.id}"), wanted, overwrite)
    paths = [str(path) for path in written]
    if json:
        options.print_json(paths)
    else:
        print("\n".join(paths))

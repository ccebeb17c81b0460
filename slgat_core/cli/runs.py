"""slgat runs"""

from typing import TYPE_CHECKING, Annotated

import typer

from slgat_core.cli import options
from slgat_core.errors import InputError

if TYPE_CHECKING:
    from slgat_core.runs.store import Store

commands = typer.Typer(help="List, name and delete your runs and graphs, and see the disk used.")
WHICH = "A run's id or a graph's, or enough of its beginning."


@commands.callback(invoke_without_command=True)
def by_default(context: typer.Context, json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(json)


@commands.command("list")
def list_runs(json: options.Json = False) -> None:
    """Your runs, the newest first, then your graphs. This is the default."""
    from tabulate import tabulate

    from slgat_core import files
    from slgat_core.runs.listing import UNREADABLE, in_bytes, listing
    from slgat_core.runs.store import Store
    from slgat_core.runs.titles import describe

    store = Store()
    mine, cache = listing(store), files.size_of(store.home / "cache")
    if json:
        runs = [
            {
                "id": listed.run.id,
                "name": listed.run.name,
                "description": describe(listed.run),
                "state": listed.state,
                "error": listed.job.error if listed.job else "",
                "test_accuracy": listed.run.summary.test_accuracy if listed.run.summary else None,
                "bytes": listed.size,
            }
            for listed in mine.runs
        ]
        unreadable = {"name": "", "description": UNREADABLE, "state": "unreadable", "error": ""}
        for run_id, size in mine.unreadable.items():
            runs.append({"id": run_id, **unreadable, "test_accuracy": None, "bytes": size})
        graphs = [{"id": graph.name, "name": graph.title, "bytes": graph.size} for graph in mine.graphs]
        options.print_json(
            {
                "runs": runs,
                "graphs": graphs,
                "bytes": mine.total,
                "cache_bytes": cache,
                "home": str(store.home),
            }
        )
        return
    rows = []
    for listed in mine.runs:
        accuracy = f"{listed.run.summary.test_accuracy:.1%}" if listed.run.summary else ""
        rows.append([listed.run.id, listed.state, accuracy, in_bytes(listed.size), listed.title])
    rows += [
        [run_id, "unreadable", "", in_bytes(size), UNREADABLE] for run_id, size in mine.unreadable.items()
    ]
    rows += [[graph.name, "graph", "", in_bytes(graph.size), graph.title] for graph in mine.graphs]
    print(
        tabulate(rows, ["id", "state", "test", "disk", "name"], disable_numparse=True) if rows else "No runs."
    )
    for listed in mine.runs:
        if listed.failure:
            print(f"{listed.run.id} failed. {listed.failure}")
    print(f"Runs and graphs take {in_bytes(mine.total)}, and caches {in_bytes(cache)}, in {store.home}.")


@commands.command()
def rename(which: Annotated[str, typer.Argument(metavar="ID", help=WHICH)], name: str) -> None:
    """Name a run or a graph. An empty name gives a run its description back."""
    from slgat_core.runs.store import Store

    store = Store()
    [found] = _find(store, [which])
    (store.graphs.rename if found in store.graphs else store.rename)(found, name)


@commands.command()
def delete(which: Annotated[list[str], typer.Argument(metavar="ID...", help=WHICH)]) -> None:
    """Delete runs, or graphs with all their runs. A run that has not finished is cancelled."""
    from slgat_core.runs.store import Store

    store = Store()
    compared = store.ids(compared=True)
    for found in _find(store, which):
        if found in store.graphs:
            store.delete_graph(found)
        else:
            store.delete(found)
        note = (
            " A comparison used it, and will miss it until it is trained again." if found in compared else ""
        )
        print(f"Deleted {found}.{note}")


def _find(store: "Store", beginnings: list[str]) -> list[str]:
    ids, found = [*store.ids(), *store.graphs.own()], []
    for beginning in beginnings:
        matches = [known for known in ids if beginning and known.startswith(beginning)]
        if len(matches) != 1:
            how_many = f"{len(matches)} ids begin" if matches else "No id of yours begins"
            raise InputError(f"{how_many} with {beginning!r}. `slgat runs` lists them. Nothing was changed.")
        found += matches
    return found

"""slgat explain"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from slgat_core.cli import options

MOST_PRINTED = 8


def explain(
    run: Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")],
    node: Annotated[str, Argument(metavar="NODE", help="A node's id, or a part of its name.")],
    at: Annotated[
        str | None, Option(metavar="ITERATION", help="A number, pre-trained, last, or by default best.")
    ] = None,
    plugins: Annotated[
        list[Path] | None,
        Option(metavar="FILE.py", help="The file of your own model or score, if it has one."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Say why a run predicts what it does for one node, and which cuts would change that."""
    from slgat_core.api.own_code import load_plugins
    from slgat_core.api.runs import open_run

    for file in plugins or []:
        load_plugins(file)
    answer = open_run(run).explain(node, int(at) if at and at.isascii() and at.isdigit() else at)
    if json:
        options.print_json(answer)
    else:
        print(_as_text(answer))


def _as_text(answer: dict[str, Any]) -> str:
    from tabulate import tabulate

    def table(header: list[str], rows: list[list[str]]) -> str:
        return tabulate(rows, header, disable_numparse=True)

    def largest(kind: str) -> str:
        items = list(answer[f"by_{kind}"].items())
        rows = [[name, f"{value:+z.3f}"] for name, value in items[:MOST_PRINTED]]
        if rest := items[MOST_PRINTED:]:
            rows.append([f"{len(rest):,} more", f"{sum(value for _, value in rest):+z.3f}"])
        return table([kind, "contribution"], rows)

    edges = [
        [name, "none" if edge["weight"] is None else f"{edge['weight']:.3f}", f"{edge['effect']:+z.3f}"]
        for name, edge in answer["edges"].items()
    ]
    parts = [
        " ".join(filter(None, [answer["sentence"], answer["why_wrong"]])),
        f"Iteration {answer['iteration']}. The margin is {answer['margin']:+z.3f}, "
        f"and on blank features it is {answer['base']:+z.3f}.\n"
        f"Above zero pushes to {answer['predicted']}, and below zero to {answer['against']}.",
        largest("node"),
        largest("feature"),
        table(["neighbour", "weight", "effect of its edge"], edges) if edges else "",
        answer["attention"],
    ]
    return "\n\n".join(filter(None, parts))

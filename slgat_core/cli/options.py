"""The arguments that several commands share. Their values are checked by `RunSpec`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

from slgat_core.errors import InputError

Graph = Annotated[
    list[str],
    Argument(
        metavar="GRAPH",
        help="cora, citeseer, pubmed, digits, karate, pencil, attention-lesson, self-training-lesson, "
        "or your files.",
    ),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column of your files that holds the class.")]
Roles = Annotated[
    list[str] | None,
    Option(
        "--role",
        metavar="COLUMN=ROLE",
        help="A column's role, such as id, number, category, text or ignored. May be repeated.",
    ),
]
Split = Annotated[
    str | None, Option(metavar="standard|random|published", help="By default the graph's own, else random.")
]
LabelsPerClass = Annotated[int | None, Option(help="Training nodes for each class.")]
ValidationSize = Annotated[
    int | None, Option(metavar="N", help="Validation nodes. The test nodes stay the same.")
]
Attention = Annotated[
    str | None,
    Option(
        metavar="KIND",
        help="label-guided, features-only, dynamic, gat, uniform or none. Or your own: FILE.py:score.",
    ),
]
SelfTraining = Annotated[
    bool | None, Option("--self-training/--no-self-training", help="By default, as in the model's paper.")
]
NoiseEdges = Annotated[float | None, Option(metavar="R", help="Add R random edges for each real one.")]
Device = Annotated[str | None, Option(metavar="cpu|cuda", help="Where to train.")]
More = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Any other setting, such as tau=0.5. May be repeated."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON value.")]


def settings(more: list[str] | None, **named: Any) -> dict[str, Any]:
    """The options that were given, and those of --set, under `RunSpec`'s names."""
    given = {name: value for name, value in named.items() if value is not None}
    for item in more or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {item!r}.")
        given[name.strip().replace("-", "_")] = value.strip()
    return given


def print_json(value: object) -> None:
    print(json.dumps(value))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """On standard error. Gives a function that takes the share done."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda share_done: bar.update(task, completed=share_done)
        bar.update(task, completed=1)

"""The options that say how to read a person's own files."""

from typing import Annotated, Any

from typer import Option

from slgat_core.errors import InputError

Read = Annotated[
    list[str] | None,
    Option(
        "--read",
        metavar="CHOICE=VALUE",
        help="Answers a question about your files, such as unknown=NA, decimal=, or headers:edges.txt=true. "
        "May be repeated.",
    ),
]


def keywords(roles: list[str] | None, read: list[str] | None) -> dict[str, Any]:
    """The keywords of `load`, from the values of --role (`roles`) and of --read (`read`)."""
    if wrong := [item for item in roles or [] if "=" not in item]:
        raise InputError(f"--role takes COLUMN=ROLE, not {wrong[0]!r}.")
    chosen: dict[str, Any] = {"roles": dict(item.rsplit("=", 1) for item in roles)} if roles else {}
    for item in read or []:
        name, equals, value = item.partition("=")
        name = name.replace("-", "_")
        if not equals:
            raise InputError(f"--read takes CHOICE=VALUE, not {item!r}.")
        if name in ("label", "nodes", "roles", "headers", "holds"):
            raise InputError(
                f"--read cannot take {item!r}. Use --label, --role, or --read CHOICE:FILE=VALUE."
            )
        if ":" in name:  # a choice about one file
            name, _, about = item.partition(":")
            file, _, value = about.rpartition("=")
            chosen.setdefault(name, {})[file] = value
        elif name == "unknown":
            chosen.setdefault(name, []).extend([value] if value else [])
        else:
            chosen[name] = value
    return chosen

"""How large a graph may be. Each reader checks what it can count before it spends the memory."""

from slgat_core.errors import InputError

LIMITS = {
    "nodes": 500_000,
    "edges": 5_000_000,
    "feature values": 50_000_000,
    "classes": 100,
    "features": 1_000_000,
    "columns": 20_000,  # of a table; wider features go in a matrix or in long form
    "bytes": 500_000_000,
    "bytes of JSON": 200_000_000,  # once parsed, it takes several times its size
    "JSON values": 20_000_000,
    "bytes in a line": 5_000_000,
    "files": 100,
}


def check(what: str, count: int, where: str) -> None:
    """Refuses the file or graph `where` if its `count` of `what` is past the limit."""
    if count > LIMITS[what]:
        if what.startswith("bytes"):
            unit = what.removeprefix("bytes") or ", unpacked"
            raise InputError(f"{where} is too large. The limit is {LIMITS[what] / 1e6:g} MB{unit}.")
        raise InputError(f"{where} has too many {what} ({count:,}). The limit is {LIMITS[what]:,} {what}.")


def check_edge_rows(rows: int, where: str) -> None:
    """A file may list each edge in both directions, so only twice the limit is certainly too many."""
    if rows > 2 * LIMITS["edges"]:
        check("edges", rows, where)

"""What takes the room on the disk."""

from slgat_core.figures.disk import disk_used
from slgat_core.runs.listing import UNREADABLE, Listing, in_bytes
from slgat_core.views.view import View


def storage(listing: Listing, allowance: int | None = None) -> View:
    """The sizes of all in a visitor's `listing`. On a shared server, `allowance` is each person's bytes."""
    parts = [(listed.title, listed.size) for listed in listing.singles]
    for group in listing.scores_only.values():
        parts.append((f"Comparisons · {group[0].run.graph_title}", sum(listed.size for listed in group)))
    parts += [(f"Graph · {graph.title}", graph.size) for graph in listing.graphs]
    parts += [(UNREADABLE, size) for size in listing.unreadable.values()]
    if listing.copies:
        parts.append(("Copies of the runs’ graphs", listing.copies))
    share = f" of the {in_bytes(allowance)} that each person has here" if allowance else ""
    return View(disk_used(parts), f"Your runs and graphs take {in_bytes(listing.total)}{share}.")

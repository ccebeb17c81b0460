"""Downloads that take too long for a click: of a benchmark graph to the server, and of an export from it."""

from slgat_core.data import catalogue
from slgat_core.errors import InputError, LabError
from slgat_core.runs.background import background
from slgat_core.runs.record import Run


@background("Fetching and reading the graph.", lane="train")
def fetch_graph(name: str) -> str:
    """Loads the built-in graph of this name, which is quick from then on, and returns its fingerprint."""
    try:
        return catalogue.load_graph(name).fingerprint
    except InputError as error:  # a broken download is a failure, which is worth trying again
        raise LabError(str(error)) from error


@background("Making the file.", lane="train")
def export(run: Run, name: str, beside: list[str]) -> bytes:
    """The content of a run's file of this `name`. The report is made again if the runs `beside` it change."""
    from slgat_core.exports import bundle

    return bundle.as_bytes(run, name)

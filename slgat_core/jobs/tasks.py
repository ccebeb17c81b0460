"""How to ask for each kind of chore, and what it does. The projections have a file of their own."""

from typing import Any

from slgat_core import files
from slgat_core.analysis import attention, picture
from slgat_core.data.dataset import KNOBS, DataSpec, load_graph_of
from slgat_core.data.graph import Graph
from slgat_core.errors import LabError
from slgat_core.jobs.chores import Chore
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store


def stored_run(run_id: str) -> Run:
    if (run := Store().get_anyones(run_id)) is None:
        raise LabError("The run has been deleted.")
    return run


def picture_chore(spec: DataSpec, graph: Graph) -> Chore:
    # The split does not move a node. The fingerprint tells the cache if the same words give another graph.
    data = spec.model_dump(include={"graph", "graph_seed", "noise_edges", *KNOBS})
    return Chore("graph-picture", {"data": data, "fingerprint": graph.fingerprint})


def graph_picture(data: dict[str, Any], fingerprint: str) -> files.Arrays:
    return picture.layout(load_graph_of(DataSpec(**data)))


def history_chore(run: Run) -> Chore:
    return Chore("attention-history", {"run": run.id})


def attention_history(run: str) -> files.Arrays:
    return attention.history(stored_run(run))

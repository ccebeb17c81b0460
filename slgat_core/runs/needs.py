"""How much memory a run will need. Imports no torch."""

from slgat_core.baselines import catalogue as baselines
from slgat_core.data.dataset import Task
from slgat_core.runs.spec import RunSpec


def bytes_needed(spec: RunSpec, task: Task) -> int:
    """The estimated peak memory of training `spec` on `task`, over that of the libraries and the task."""
    if not spec.entry.is_network:
        return baselines.bytes_needed(spec.model, task)
    # Activations and their gradients, a few numbers an edge, and four copies of the weights.
    nodes, features = task.features.shape
    heads = spec.heads if "heads" in spec.entry.settings else 1
    width, edges = spec.hidden * heads + task.class_count, task.adjacency.nnz + nodes
    numbers = spec.layers * (6 * nodes * width + 10 * edges * heads) + 6 * task.features.nnz
    if spec.entry.is_stock:  # dense features with their dropout, and a row for each edge
        numbers += 4 * nodes * features + 6 * edges * width
    return 4 * (numbers + 12 * width * (features + spec.layers * width))

"""The baselines by name, the figures that their papers give, and the one way to run them."""

import pkgutil

import numpy as np

from slgat_core.baselines import memory
from slgat_core.data.dataset import Task
from slgat_core.errors import InputError
from slgat_core.models.entry import ModelEntry

BASELINES: dict[str, ModelEntry] = {
    title.lower(): ModelEntry(title, about, f"slgat_core.baselines.{title.lower()}:fit")
    for title, about in {
        "ManiReg": "A linear classifier on features, penalised where its scores differ across an edge.",
        "SemiEmb": "An MLP whose hidden layer pulls neighbours together and pushes other pairs apart.",
        "LP": "Label propagation: labels spread along edges, with the known ones clamped. No features.",
        "DeepWalk": "Skip-gram embeddings of random walks, then logistic regression. No features.",
        "ICA": "Logistic regression on features and on the neighbours' predicted classes, iterated.",
        "Planetoid": "Embeddings trained to predict both a node's class and its context in the graph.",
        "ChebyNet": "Graph convolution with Chebyshev polynomials of the Laplacian as its filters.",
        "MoNet": "Neighbours weighted by learned Gaussian kernels over the degrees of an edge's two ends.",
        "GWNN": "A learned diagonal filter between two sparse bases of heat-kernel wavelets.",
        "SPAGAN": "Attention over shortest paths, with edge costs from first-order attention.",
        "GraphHeat": "A node's own features plus those that heat diffusion brings to it.",
    }.items()
}
BASELINES["mlp"] = ModelEntry(
    "MLP",
    "Two layers on features alone: the floor that any use of the graph should beat.",
    "slgat_core.baselines.mlp:fit",
    settings=("learning_rate", "weight_decay"),
    defaults={"learning_rate": 0.01},
)

# Test accuracy on the standard split. docs/baselines.md says where each figure comes from.
PUBLISHED: dict[str, dict[str, float]] = {
    "manireg": {"cora": 0.595, "citeseer": 0.601, "pubmed": 0.707},
    "semiemb": {"cora": 0.590, "citeseer": 0.596, "pubmed": 0.711},
    "lp": {"cora": 0.680, "citeseer": 0.453, "pubmed": 0.630},
    "deepwalk": {"cora": 0.672, "citeseer": 0.432, "pubmed": 0.653},
    "ica": {"cora": 0.751, "citeseer": 0.691, "pubmed": 0.739},
    "planetoid": {"cora": 0.757, "citeseer": 0.647, "pubmed": 0.772},
    "chebynet": {"cora": 0.812, "citeseer": 0.698, "pubmed": 0.744},
    "monet": {"cora": 0.817, "pubmed": 0.788},
    "gcn": {"cora": 0.815, "citeseer": 0.703, "pubmed": 0.790},
    "gat": {"cora": 0.830, "citeseer": 0.725, "pubmed": 0.790},
    "gwnn": {"cora": 0.828, "citeseer": 0.717, "pubmed": 0.791},
    "spagan": {"pubmed": 0.796},
    "graphheat": {"cora": 0.837},
    "mlp": {"cora": 0.551, "citeseer": 0.465, "pubmed": 0.714},
    "slgat": {"cora": 0.840, "citeseer": 0.748, "pubmed": 0.822},
}


def bytes_needed(name: str, task: Task) -> int:
    """The estimated peak memory of the baseline `name` on `task`, over that of libraries and data."""
    _baseline(name)
    return memory.estimate(name, task)


def fit_baseline(name: str, task: Task, seed: int, **settings: float) -> np.ndarray:
    """Class probabilities [N, C] from the baseline `name`. They depend on `task`, `seed` and `settings`."""
    from slgat_core.training.machine import one_thread  # slow to import

    fit = pkgutil.resolve_name(_baseline(name).source)
    with one_thread():
        return fit(task, seed, **settings).astype(np.float32)


def _baseline(name: str) -> ModelEntry:
    if name not in BASELINES:
        raise InputError(f"There is no baseline {name!r}. Choose from {', '.join(BASELINES)}.")
    return BASELINES[name]

"""A finished run as tables, under the user's own ids.

Where a table takes `at`, that is an iteration or one of MOMENTS, and by default the best iteration.
"""

import numpy as np
import pandas as pd

from slgat_core.analysis.attention import centres, edge_weights, uniform
from slgat_core.data.graph import Graph
from slgat_core.runs.record import FATES, Run

At = int | str | None


def predictions(run: Run, at: At = None) -> pd.DataFrame:
    """A row for every node. An unknown class is blank."""
    graph, checkpoint = run.dataset.graph, None if at in (None, "best") else run.checkpoint_at(at)
    best = run.predictions(checkpoint)
    class_names = pd.Index([*graph.class_names, ""])  # UNKNOWN is -1, the last
    return pd.DataFrame(
        {
            "id": ids(graph),
            **({"name": graph.names} if graph.names else {}),
            "role": run.dataset.roles,
            "class": class_names[graph.labels],
            "predicted": class_names[best.classes],
            "confidence": best.confidence,
            **_probabilities(run, checkpoint),
        }
    )


def _probabilities(run: Run, checkpoint: int | None) -> dict[str, np.ndarray]:
    """A column for each class, unless the run kept neither these nor checkpoints."""
    probabilities = run.kept_probabilities() if checkpoint is None else None
    if probabilities is None:
        if not run.recorded:
            return {}
        from slgat_core.analysis.traces import trace  # brings in torch

        probabilities = trace(run, run.checkpoint_at(checkpoint)).logits.softmax(dim=1).numpy()
    names = [f"probability_{name}" for name in run.dataset.graph.class_names]
    return dict(zip(names, probabilities.T, strict=True))


def attention(run: Run, at: At = None) -> pd.DataFrame:
    """The weight that each centre gives each neighbour, and itself. A layer's is the mean of its heads."""
    graph = run.dataset.graph
    columns = {"uniform": uniform(graph).astype(np.float32)}
    for layer, heads in enumerate(edge_weights(run, run.checkpoint_at(at)), 1):
        columns[f"layer_{layer}"] = heads.mean(axis=0)
        if len(heads) > 1:
            columns |= {f"layer_{layer}_head_{head}": weights for head, weights in enumerate(heads, 1)}
    names = ids(graph)
    return pd.DataFrame(
        {"centre": names[centres(graph)], "neighbour": names[graph.looped.indices], **columns}
    )


def embeddings(run: Run, at: At = None) -> pd.DataFrame:
    """The last hidden layer."""
    from slgat_core.analysis.traces import trace  # brings in torch

    hidden = trace(run, run.checkpoint_at(at)).embedding.numpy()
    columns = {f"dimension_{k}": values for k, values in enumerate(hidden.T, 1)}
    return pd.DataFrame({"id": ids(run.dataset.graph), **columns})


def metrics(run: Run) -> pd.DataFrame:
    """A row for every iteration. The fates count held-out nodes."""
    recorded = run.metrics
    assert recorded is not None and run.summary is not None
    later = "self-training" if run.spec.self_training else "training on labels"
    return pd.DataFrame(
        {
            "iteration": np.arange(recorded.last_iteration + 1),
            "phase": np.where(recorded.pre_training, "pre-training", later),
            **{
                name: column
                for name, column in vars(recorded).items()
                if name.endswith(("_loss", "_accuracy"))
            },
            **({"validation_balanced_accuracy": recorded.validation_score} if run.summary.balanced else {}),
            "held_out_accuracy": recorded.held_out_accuracy,
            **{fate.replace(" ", "_"): counts for fate, counts in zip(FATES, recorded.fates.T, strict=True)},
        }
    )


def ids(graph: Graph) -> pd.Index:
    return pd.Index(graph.ids) if graph.ids else pd.RangeIndex(graph.node_count).astype(str)

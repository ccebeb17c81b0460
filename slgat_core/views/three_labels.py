"""Two things that are easily confused: a soft label steers attention, and a pseudo-label is a target."""

from typing import Annotated

from pydantic import Field

from slgat_core.analysis.pseudo_labels import node_labels
from slgat_core.figures.predictions import Label, labels_side_by_side
from slgat_core.runs.record import Run
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import At, View

Temperature = Annotated[float, Field(gt=0)]


@register("node-labels", needs=[CHECKPOINTS])
def three_labels(run: Run, node: int, at: At = None, tau: Temperature | None = None) -> View:
    """The soft label, prediction and pseudo-label of `node` under `run`, at iteration `at`.

    `tau` makes the pseudo-label with that temperature, in place of the run's own.
    """
    graph, spec, checkpoint = run.dataset.graph, run.spec, run.checkpoint_at(at)
    g, p, q = node_labels(run, checkpoint, node, tau)
    steers = bool(spec.weighting and spec.weighting.uses_labels)
    hard = tau is None and spec.targets == "hard"
    labels = [
        Label(
            "Prediction",
            "p",
            p,
            step="steers attention" if steers else "then",
            source="From the whole model.",
            role="The answer",
            use="Its largest share is the model’s confidence. Accuracy is measured on this.",
        ),
        Label(
            "Pseudo-label",
            "q",
            q,
            step="keep the largest" if hard else f"sharpen, τ\u00a0=\u00a0{tau or spec.tau:g}",
            source="The prediction, made more extreme (sharpened).",
            role="A training target",
            use=_use_of_target(run, node, checkpoint),
        ),
    ]
    if g is not None:
        use = (
            "In every forward pass, it helps to weigh the neighbours. It is never a target."
            if steers
            else "But this run’s attention does not read it. It is never a target."
        )
        source = f"A first guess, from {spec.entry.soft_labels_from}."
        labels.insert(0, Label("Soft label", "g", g, "", source, "An input to attention", use))

    said, truth = int(p.argmax()), graph.labels[node]
    finding = (
        f"At iteration {checkpoint} the model predicts “{graph.class_name(said)}” for node "
        f"{graph.node_id(node)}, with {p.max():.0%} confidence. The pseudo-label makes that {q.max():.0%}."
    )
    if run.dataset.roles[node] not in ("unknown", "training"):
        finding += (
            " That class is right. A wrong one would be sharpened just as much."
            if said == truth
            else f" That class is wrong: the node is “{graph.class_name(truth)}”. "
            "The target repeats the mistake."
        )
    if g is not None and g.argmax() != said:
        finding += f" The soft label prefers another class, “{graph.class_name(int(g.argmax()))}”."
    return View(labels_side_by_side(graph, labels), finding)


def _use_of_target(run: Run, node: int, checkpoint: int) -> str:
    end = run.metrics.pre_training_end if run.metrics else None
    if not run.spec.self_training:
        return "But this run does no self-training, so it is never used."
    if run.dataset.roles[node] == "training":
        return "But this node has a real label, and is trained on that."
    when = "Not used yet. In self-training" if end is None or checkpoint < end else "In self-training"
    return f"{when}, the model is trained to predict it, as if it were a real label."

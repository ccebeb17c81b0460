"""The stages that every model has: the features, the prediction and the pseudo-label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from slgat_core.data.graph import UNKNOWN
from slgat_core.training.losses import log_probabilities, pseudo_labels
from slgat_core.walkthrough.notation import Quantity, largest, number, vector
from slgat_core.walkthrough.operations import one_hot, softmax
from slgat_core.walkthrough.step import Bars, Step, Working, table
from slgat_core.walkthrough.walk import MOST_BARS, AnyWalk, numbers


def features(walk: AnyWalk, layer: int = 0) -> Step:
    """The node's input. Like every stage, it takes the `walk` and a `layer`, from 0."""
    x, columns, names = walk.features()
    count, width = np.count_nonzero(x.values), walk.graph.features.shape[1]
    idea = f"Everything starts from the node’s <b>features</b>: {width:,} numbers."
    if count > 1 and np.allclose(x.values[x.values != 0], 1 / count):
        idea += f" It has {count:,} of them, and each gets an equal share: 1 / {count} = {number(1 / count)}."
    finding = f"{walk.title} has {count:,} of the {width:,} features. The zeros add nothing to any sum."
    if not count:
        finding = f"{walk.title} has no features, so all that the model says of it comes from its neighbours."
    elif count == width:
        finding = f"{walk.title} has a value for each of the {width:,} features."
    caption = "All of them" if len(columns) == width else "Without the zeros"
    shown = largest(x.values, MOST_BARS)
    return Step(
        idea,
        replace(x, values=numbers(walk.graph.features[[walk.node]].toarray()[0])),
        [Working(caption, vector(x), tables=[table(names, x)])],
        finding,
        picture=Bars([names[k] for k in shown], [replace(x, values=x.values[shown])]) if count else None,
    )


def logits_of(walk: AnyWalk) -> Quantity:
    """The logits of the node of `walk`."""
    return Quantity("ℓ_i", "logits ℓ", "prediction", numbers(walk.trace.logits[walk.node]))


def prediction(
    walk: AnyWalk, layer: int = 0, how: str = "", workings: Sequence[Working] = (), finding: str = ""
) -> Step:
    """From logits to probabilities. `how`, `workings` and `finding` say where the logits came from."""
    logits, p, choice = (
        logits_of(walk),
        _probabilities(walk),
        walk.choose("class", walk.class_names, walk.predicted),
    )
    return Step(
        f"{how or 'The last layer’s numbers are the <b>logits</b>, one for each class.'} A softmax turns "
        "them into probabilities, and the largest is the <b>prediction</b>.",
        p.own,
        [*workings, softmax(logits, p.own, choice.worked, walk.class_names)],
        f"{finding} The model predicts {walk.verdict(p.own.values)}.".strip(),
        [choice],
        walk.by_class(logits),
        at_nodes=p,
    )


def pseudo_label(walk: AnyWalk, layer: int = 0, soft_label: Quantity | None = None, more: str = "") -> Step:
    """The sharpened prediction, beside the `soft_label` if the model has one. `more` is added to the idea."""
    spec, logits, p = walk.run.spec, logits_of(walk), _probabilities(walk).own
    targets = pseudo_labels(log_probabilities(walk.trace.logits[walk.around]), spec)
    q = Quantity("q_j", "pseudo-label q", "pseudo-label", numbers(targets.T))
    choice = walk.choose("class", walk.class_names, walk.predicted)
    if spec.targets == "hard":
        how, working = "all on its likeliest class", one_hot(logits, q.own, walk.class_names)
    else:
        how = f"made sharper by dividing the logits by τ = {spec.tau:g}"
        working = softmax(logits, q.own, choice.worked, walk.class_names, spec.tau)
    return Step(
        f"The <b>pseudo-label</b> is the model’s own prediction, {how}. <b>Self-training</b> uses it as the "
        f"target for a node that has no label. It is never an input. {more}",
        q.own,
        [working],
        f"The model predicts {walk.verdict(p.values)}. The pseudo-label gives that class "
        f"{q.own.values.max():.1%}. {_use_of_target(walk)}".strip(),
        [choice],
        walk.by_class(*([soft_label] if soft_label else []), p, q.own),
        at_nodes=q,
    )


def _probabilities(walk: AnyWalk) -> Quantity:
    return Quantity(
        "p_j", "prediction p", "prediction", special.softmax(numbers(walk.trace.logits[walk.around]), axis=1)
    )


def _use_of_target(walk: AnyWalk) -> str:
    end = walk.run.metrics.pre_training_end if walk.run.metrics else None
    if walk.run.dataset.roles[walk.node] == "training":
        return "A training node learns from its given class instead."
    if end is None or walk.checkpoint < end:
        return "It is not used yet: at this iteration, the model trains on the given labels only."
    if walk.graph.labels[walk.node] not in (UNKNOWN, walk.predicted):
        return "Training on it makes the mistake stronger."
    return ""


STAGES = {"features": features, "prediction": prediction, "pseudo-label": pseudo_label}

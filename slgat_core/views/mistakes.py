"""Where a model goes wrong at one iteration, and whether it knows. Scored on held-out nodes."""

import numpy as np

from slgat_core.analysis.pseudo_labels import Mistakes, mistakes
from slgat_core.figures import predictions
from slgat_core.runs.record import Run
from slgat_core.views.registry import register
from slgat_core.views.view import At, View


@register("mistakes")
def confusion(run: Run, at: At = None, narrow: bool = False) -> View:
    """Which classes `run` takes for which, at iteration `at`."""
    when, found = _mistakes_at(run, at)
    names, wrong = run.dataset.graph.class_names, found.confusion - np.diag(found.confusion.diagonal())
    true, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
    sizes, predicted_sizes = found.confusion.sum(axis=1), found.confusion.sum(axis=0)
    grown = (predicted_sizes - sizes).argmax()
    finding = (
        f"{when}the commonest mistake is to call “{names[true]}” nodes “{names[predicted]}”: "
        f"{wrong.max():,} of {wrong.sum():,} mistakes. The model predicts “{names[grown]}” for "
        f"{predicted_sizes[grown]:,} held-out nodes. The true number is {sizes[grown]:,}."
        if wrong.any()
        else f"{when}the model is right on every held-out node."
    )
    note = "Off the diagonal are mistakes. A bar past its tick is a class that is predicted too often."
    return View(predictions.confusion(run.dataset.graph, found, narrow), finding, [note])


def wrong_nodes(run: Run, at: At = None) -> np.ndarray:
    """The held-out nodes that `run` gets wrong at iteration `at`, those that it is surest of first."""
    held_out, predicted = run.dataset.held_out, run.predictions(run.checkpoint_at(at))
    wrong = held_out[predicted.classes[held_out] != run.dataset.graph.labels[held_out]]
    return wrong[np.argsort(-predicted.confidence[wrong], kind="stable")]


@register("confidence")
def confidence(run: Run, at: At = None, narrow: bool = False) -> View:
    """Whether `run` is as often right as it is confident, at iteration `at`."""
    when, found = _mistakes_at(run, at)
    nodes = found.bin_nodes.sum()
    accuracy, mean = (
        found.confusion.trace() / nodes,
        np.nansum(found.bin_confidence * found.bin_nodes) / nodes,
    )
    kind = "too confident" if mean > accuracy else "not confident enough"
    if abs(mean - accuracy) < 0.05:
        kind = "about as confident as it should be"
    return View(
        predictions.calibration(found, narrow),
        f"{when}the model is {kind}. "
        f"Its mean confidence is {mean:.0%}, and it is right on {accuracy:.0%} of {nodes:,} held-out nodes.",
        [
            "Confidence is the probability that the model gives to the class that it predicts. On the dotted "
            "line it equals accuracy. Below the line, the model is too confident. The numbers count nodes."
        ],
    )


def _mistakes_at(run: Run, at: At) -> tuple[str, Mistakes]:
    """The words that start a sentence about that iteration, and its mistakes."""
    if not run.checkpoints:  # a baseline, or a run in a comparison, keeps its best predictions only
        return "At its best, ", mistakes(run.dataset, run.predictions())
    checkpoint = run.checkpoint_at(at)
    return f"At iteration {checkpoint}, ", mistakes(run.dataset, run.predictions(checkpoint))

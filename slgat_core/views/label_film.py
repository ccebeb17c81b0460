"""The whole graph through training: how colour spreads from the labelled nodes, and where it goes wrong."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from slgat_core.analysis import pseudo_labels
from slgat_core.data.dataset import Dataset
from slgat_core.figures.film import Frames, Mark, Timeline, film
from slgat_core.runs.record import FATES, Predictions, Run
from slgat_core.runs.scoring import fate_numbers
from slgat_core.views.data import Layout, laid_out
from slgat_core.views.pseudo_labels import HELD_OUT, verdict
from slgat_core.views.registry import CHECKPOINTS, register
from slgat_core.views.view import At, View

MARKS = np.array([Mark.NONE, Mark.FIXED, Mark.BROKEN, Mark.WRONG])  # for each of FATES


@register("film", needs=[CHECKPOINTS])
def label_film(
    run: Run,
    node: int,
    at: At = None,
    labels: Literal["pseudo", "soft"] = "pseudo",
    layout: Layout | None = None,
    narrow: bool = False,
) -> View:
    """A film of the predictions of `run`, which are what its pseudo-labels are made from.

    It opens at iteration `at`, and marks `node`. With `labels="soft"` it shows the soft labels instead.
    `layout` places the nodes by their true "classes" or by their "edges" alone.
    """
    if labels == "soft" and not run.spec.entry.has_soft_labels:
        return View(None, f"{run.title} makes no soft labels.")
    dataset, stops, metrics = run.dataset, run.checkpoints, run.metrics
    assert metrics is not None
    picture, layout_notes = laid_out(dataset, layout, narrow)
    shown = pseudo_labels.soft_labels(run, stops) if labels == "soft" else [run.predictions(k) for k in stops]
    classes, strengths = _colours(dataset, shown)

    # Until pre-training ends nothing is fixed or broken: each frame is compared with itself.
    right = (classes == dataset.graph.labels)[:, dataset.held_out]
    counts_fates = labels == "pseudo" and metrics.pre_training_end is not None
    end = stops.index(run.checkpoint_at("pre-trained")) if counts_fates else len(stops)
    fates = fate_numbers(right[np.minimum(np.arange(len(stops)), end)], right)
    marks = np.zeros_like(classes)
    marks[:, dataset.held_out] = MARKS[fates]
    captions = [{"accuracy": f"{share:.1%}"} for share in right.mean(axis=1)]
    for k, caption in enumerate(captions if counts_fates else []):
        caption["since"] = f"{'Since' if k > end else 'Counted after'} iteration {stops[end]}:"
        for fate, count in zip(FATES, np.bincount(fates[k], minlength=len(FATES)), strict=True):
            caption[fate] = f"{count:,}" if k > end else "–"

    if labels == "soft":
        timeline = Timeline("accuracy", np.array(stops), right.mean(axis=1))
        finding = _soft_against_whole(run, run.checkpoint_at(at), right[stops.index(run.checkpoint_at(at))])
        colour = "A node’s colour is the likeliest class in its soft label."
    else:
        timeline = Timeline("accuracy", np.arange(metrics.last_iteration + 1), metrics.held_out_accuracy)
        finding = f"{_spread(run, shown)} {verdict(run)}"
        colour = "A node’s colour is the class that the whole model predicts: the class of its pseudo-label."
    drawn = classes[:, picture.nodes], strengths[:, picture.nodes], marks[:, picture.nodes]
    frames = Frames(picture.nodes, picture.positions[None], 1, *drawn, picture.edges, picture.circles)
    blend = f"The film blends from one saved iteration to the next; there are {len(stops)}."
    return View(
        film("labels", run, frames, captions, timeline, at, node, "film_of_labels.html"),
        finding,
        [" ".join([colour, *layout_notes]), f"{HELD_OUT} {blend}"],
    )


def _colours(dataset: Dataset, shown: Sequence[Predictions]) -> tuple[np.ndarray, np.ndarray]:
    """Each node's class and strength in each frame. A training node shows the label that it was given."""
    guess = 1 / dataset.graph.class_count
    classes = np.array([frame.classes for frame in shown])
    strengths = (np.array([frame.confidence for frame in shown]) - guess) / (1 - guess)
    classes[:, dataset.split.train], strengths[:, dataset.split.train] = dataset.train_labels, 1
    return classes, strengths


def _spread(run: Run, shown: Sequence[Predictions]) -> str:
    """Whether confidence grows first near the labels, judged when half of its growth is done."""
    dataset = run.dataset
    hops = pseudo_labels.hops_from_a_label(dataset.graph, dataset.split)[dataset.held_out]
    confidence, near = np.array([frame.confidence[dataset.held_out] for frame in shown]), hops == hops.min()
    mean = confidence.mean(axis=1)
    k = int(np.argmax(mean >= (mean[0] + mean.max()) / 2))
    if near.all() or k == 0:
        return ""
    close, far = confidence[k, near], confidence[k, ~near]
    error = confidence[k].std() * np.sqrt(1 / len(close) + 1 / len(far))
    pattern = "deepens first" if close.mean() - far.mean() > max(2 * error, 0.02) else "is not clearly deeper"
    return (
        f"Colour {pattern} near the labels: at iteration {run.checkpoints[k]}, mean confidence is "
        f"{close.mean():.0%} for the nodes nearest to a label, and {far.mean():.0%} for the rest."
    )


def _soft_against_whole(run: Run, checkpoint: int, soft_is_right: np.ndarray) -> str:
    assert run.metrics is not None
    return (
        f"The soft labels come from {run.spec.entry.soft_labels_from}. At iteration {checkpoint} they are "
        f"right on {soft_is_right.mean():.1%} of the held-out nodes. The whole model, which makes the "
        f"pseudo-labels, is right on {run.metrics.held_out_accuracy[checkpoint]:.1%}."
    )

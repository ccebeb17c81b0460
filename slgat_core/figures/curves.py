"""Curves over training: loss, accuracy, and one node's predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis import pseudo_labels
from slgat_core.analysis.self_training import effect
from slgat_core.data.graph import UNKNOWN
from slgat_core.errors import LabError
from slgat_core.figures import theme
from slgat_core.figures.theme import PERCENT, Part, class_colour, text
from slgat_core.runs.record import Metrics, Run

MEAN_OF = 15
MOST_TOGETHER = 4  # curves in one panel
MOST_LETTERS = 30  # in the names of those curves


def fit_together(runs: Sequence[Run]) -> bool:
    """Whether the curves of `runs` can be told apart in one panel."""
    letters = sum(len(run.title) for run in runs)
    return len(runs) == 1 or (len(runs) <= MOST_TOGETHER and letters <= MOST_LETTERS)


def learning_curves(run: Run, beside: Sequence[Run] = (), narrow: bool = False) -> Figure:
    """The losses of `run`, and the validation accuracy of it and of those `beside` it.

    A few runs share a panel. Many get a small panel each, on the same axes, with `run` behind for comparison.
    """
    runs = [run, *(other for other in beside if other != run and other.metrics)]
    titles = [shown.title for shown in runs]
    if together := fit_together(runs):
        colours = theme.model_colours([shown.spec.model for shown in runs])
        key = "  ".join(map(_key, theme.labels(titles, 40), colours))
        headings = [f"<b>Validation accuracy</b> (★ best)<br>{key}"]
    else:  # the titles tell them apart, so a variant keeps its model's colour
        colours = [theme.model_colours([shown.spec.model])[0] for shown in runs]
        headings = [
            f"<b>{theme.wrapped(name, 22 if narrow else 26)}</b><br>{_best(shown)}"
            for shown, name in zip(runs, theme.shortened(titles, 40), strict=True)
        ]

    traces: list[Part] = []
    for k, (shown, colour) in enumerate(zip(runs, colours, strict=True)):
        panel = theme.panel(0 if together else k)
        if k and not together:
            behind = _running_mean(_metrics(run).validation_accuracy)
            traces.append(_line(behind, "", theme.FAINT, 1.5, "dot", hoverinfo="skip", **panel))
        accuracy, best = _metrics(shown).validation_accuracy, _metrics(shown).best_iteration
        star = {"symbol": "star", "size": 15, "color": colour, "line": {"color": "white", "width": 1}}
        traces += _curve(accuracy, text(shown.title), colour, **panel)
        traces.append({"x": [best], "y": [accuracy[best]], "name": "best", "marker": star, **panel})

    metrics, panel = _metrics(run), theme.panel(len(headings))
    used = np.flatnonzero(np.isfinite(metrics.unlabelled_loss))
    traces += [
        *_curve(metrics.labelled_loss, "labels", theme.INK, 1.5, **panel),
        *_curve(metrics.unlabelled_loss[used], "pseudo-labels", theme.FAINT, x=used, **panel),
        *_curve(metrics.validation_loss, "validation", theme.MUTED, dash="dot", **panel),
    ]
    between = "  " if together else "<br>"
    keys = [_key("labels", theme.INK), _key("validation", theme.MUTED, "⋯")]
    key = "  ".join(keys) + between + _key("pseudo-labels", theme.FAINT) * bool(len(used))
    subject = text(run.title, 30) if together else "the first run"

    accuracies = _close_up(*(_metrics(shown).validation_accuracy for shown in runs))
    lengths = [max(map(_planned, runs))] if together else [max(_planned(one), _planned(run)) for one in runs]
    x_axis = theme.axis("iteration") if together else {"nticks": 4}
    layout = theme.panels(
        [*headings, f"<b>Loss of {subject}</b><br>{key}"],
        [x_axis | {"range": [0, length]} for length in [*lengths, _planned(run)]],
        [*[accuracies] * len(headings), {"rangemode": "tozero"}],
        gap=0.14 if narrow else 0.055,
        columns=(1 if narrow else 2) if together else (2 if narrow else 4),
        row_gap=0.5 if together else 0.75,
    )
    for k, shown in enumerate([run, run] if together else [*runs, run]):
        _mark_phases(layout, shown, None, k, named=together and k == 0)
    margin = theme.margins(45, 12, 45, 45) if together else theme.margins(42, 12, 62, 25)
    return theme.figure(traces, 320 if together else 217, showlegend=False, margin=margin, **layout)


def pseudo_label_curves(run: Run, checkpoint: int | None = None, narrow: bool = False) -> Figure:
    """The accuracy of `run`, overall and by class, and confidence. `checkpoint` is marked."""
    metrics, graph = _metrics(run), run.dataset.graph
    found, colour = pseudo_labels.curves(metrics), theme.model_colours([run.spec.model])[0]
    traces, key = _curve(found.accuracy, "accuracy", colour, 3), ""
    if change := effect(metrics):
        level = _line(np.full(2, change.before), "end of pre-training", theme.INK, 2, "dash")
        traces.append(level | {"x": [metrics.pre_training_end, _planned(run)]})
        key = _key(f"end of pre-training, {change.before:.1%}", theme.INK, "╌╌")
    for label in range(graph.class_count):
        name, own = theme.class_label(graph, label), class_colour(label)
        traces += _curve(found.class_accuracy[:, label], name, own, 2, **theme.panel(1))
        sureness = _running_mean(found.class_confidence[:, label])
        traces.append(_line(sureness, name, own, 1, **theme.panel(2)))
    traces += _curve(found.confidence, "all nodes", theme.INK, **theme.panel(2))
    traces += _curve(found.confidence_when_wrong, "when wrong", theme.WRONG, dash="dot", **theme.panel(2))
    whole = {"range": [0, 1.02], **PERCENT}
    layout = theme.panels(
        [
            f"<b>Accuracy on held-out nodes</b><br>{key} ",
            "<b>Accuracy by true class</b><br> ",
            f"<b>Mean confidence</b><br>{_key('all', theme.INK)}  {_key('when wrong', theme.WRONG, '⋯')}",
        ],
        theme.axis("iteration", range=[0, _planned(run)]),
        [_close_up(found.accuracy), whole, whole],
        gap=0.06,
        columns=1 if narrow else None,
    )
    for k in range(3):
        _mark_phases(layout, run, checkpoint, k, named=k == 0)
    keys = theme.class_keys(graph, range(graph.class_count))
    return theme.figure(
        [*(trace | {"showlegend": False} for trace in traces), *keys],
        390,
        legend=theme.legend_below() | {"itemclick": False, "itemdoubleclick": False},
        margin=theme.margins(50, top=45, bottom=105),
        **layout,
    )


def node_history(run: Run, node: int, checkpoint: int | None = None) -> Figure:
    """The class that `run` predicts for `node` at each checkpoint, and how confidently. One is marked."""
    graph, history = run.dataset.graph, pseudo_labels.node_history(run, node)
    stops, truth = np.array(run.checkpoints), graph.labels[node]
    traces = [_line(history.confidence, "", theme.FAINT, 1, x=stops, showlegend=False, hoverinfo="skip")]
    for label in np.unique(history.classes):
        own, wrong = history.classes == label, truth not in (label, UNKNOWN)
        marker = {"color": class_colour(label), "size": 11, "symbol": "x" if wrong else "circle"}
        name = theme.class_label(graph, label) + (
            " (wrong)" if wrong else " (right)" if label == truth else ""
        )
        traces.append(
            {"x": stops[own], "y": history.confidence[own], "mode": "markers", "marker": marker, "name": name}
        )
    layout: Part = {"annotations": []}
    _mark_phases(layout, run, checkpoint, 0, named=True)
    confidence = theme.axis("confidence in the predicted class", range=[0, 1.05], **PERCENT)
    return theme.figure(
        traces, 330, xaxis=theme.axis("iteration"), yaxis=confidence, showlegend=True, **layout
    )


def _metrics(run: Run) -> Metrics:
    if run.metrics is None:
        raise LabError("This run has not started yet.")
    return run.metrics


def _planned(run: Run) -> int:
    return run.summary.last_iteration if run.summary else run.spec.epochs + run.spec.iterations


def _best(run: Run) -> str:
    metrics = _metrics(run)
    return f"★ {metrics.validation_accuracy[metrics.best_iteration]:.1%} at {metrics.best_iteration}"


def _key(name: str, colour: str, stroke: str = "━") -> str:
    """A legend entry that can stand in a title."""
    return f'<span style="color:{colour}"><b>{stroke}</b></span> {name}'


def _line(y: np.ndarray, name: str, colour: str, width: float, dash: str = "solid", **more: Any) -> Part:
    line = {"color": colour, "width": width, "dash": dash}
    return {"y": y.astype(np.float32), "name": name, "mode": "lines", "line": line, **more}


def _close_up(*accuracies: np.ndarray) -> Part:
    """An axis on which a gain of a point or two can be seen. Only the first, steep climb may run off it."""
    highest = float(max(curve.max() for curve in accuracies))
    lowest = float(
        min(highest - 0.08, *(_running_mean(curve)[len(curve) // 10 :].min() for curve in accuracies))
    )
    return {"range": [max(lowest - 0.02, 0), highest + (highest - lowest) / 6], **PERCENT}


def _running_mean(y: np.ndarray) -> np.ndarray:
    window = 2 * min(MEAN_OF // 2, len(y) // 20) + 1
    return (
        np.convolve(np.pad(y, window // 2, mode="edge"), np.ones(window) / window, "valid") if len(y) else y
    )


def _curve(
    y: np.ndarray, name: str, colour: str, width: float = 2, dash: str = "solid", **more: Any
) -> list[Part]:
    """Every iteration, faintly, under a running mean: at the paper's learning rate they jump about."""
    return [
        _line(y, name, colour, 0.8, opacity=0.3, **more),
        _line(_running_mean(y), name, colour, width, dash, hoverinfo="skip", **more),
    ]


def _mark_phases(layout: Part, run: Run, checkpoint: int | None, panel: int, named: bool) -> None:
    """In one panel, a dotted line where self-training starts, and a solid one at the checkpoint."""
    shapes, end = layout.setdefault("shapes", []), _metrics(run).pre_training_end
    if checkpoint is not None:
        shapes.append(theme.vertical_line(checkpoint, theme.CURSOR, "solid", panel))
    if end is None or not run.spec.self_training:
        return
    shapes.append(theme.vertical_line(end, k=panel))
    if named:
        late = end > 0.6 * _planned(run)  # then the words fit only to the left of the line
        words = "← pre-training" if late else "self-training →"
        position = {
            "x": end,
            "xanchor": "right" if late else "left",
            "y": 0,
            "yref": "y domain",
            "yanchor": "bottom",
        }
        layout["annotations"].append({"text": words, "font": {"color": theme.MUTED, "size": 13}, **position})

"""Curves over training: loss, accuracy, pseudo-labels and fates."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from slgat_core.analysis import pseudo_labels
from slgat_core.data.graph import UNKNOWN
from slgat_core.errors import LabError
from slgat_core.figures import theme
from slgat_core.figures.theme import PERCENT, Part, class_colour, text
from slgat_core.runs.record import FATES, Metrics, Run

FATE_COLOURS = ("#DCE6F5", theme.RIGHT, theme.WRONG, "#B9BEC9")
FATE_MARKS = ("✓", "✗→✓", "✓→✗", "✗")
MEAN_OF = 15
ITERATIONS = "iteration (bold: running mean)"


def learning_curves(run: Run, beside: Sequence[Run] = (), narrow: bool = False) -> Figure:
    """One run's losses, and the validation accuracy of it and those beside it."""
    metrics = _metrics(run)
    used = np.flatnonzero(np.isfinite(metrics.unlabelled_loss))
    traces = [
        *_curve(metrics.labelled_loss, "labelled", "#009E73", legend="legend2"),
        *_curve(metrics.unlabelled_loss[used], "unlabelled", theme.WRONG, x=used, legend="legend2"),
        *_curve(metrics.validation_loss, "validation", theme.INK, legend="legend2"),
    ]
    runs = [run, *(other for other in beside if other != run and other.metrics)]
    for shown, colour in zip(runs, theme.model_colours([shown.spec.model for shown in runs]), strict=True):
        accuracy, best = _metrics(shown).validation_accuracy, _metrics(shown).best_iteration
        name = text(shown.title, 36)
        star = {"symbol": "star", "size": 16, "color": colour, "line": {"color": "white", "width": 1}}
        marked = {
            "x": [best],
            "y": [accuracy[best]],
            "mode": "markers",
            "marker": star,
            "name": f"{name}: best",
        }
        traces += _curve(accuracy, name, colour, **theme.panel(1))
        traces.append(marked | {"legendgroup": name, "showlegend": False, **theme.panel(1)})
    longest = max(_planned(shown) for shown in runs)
    accuracies = np.concatenate([_metrics(shown).validation_accuracy for shown in runs])
    layout = theme.panels(
        [f"<b>Loss of {text(run.title, 40)}</b>", "<b>Validation accuracy</b> (★ best iteration)"],
        [theme.axis(ITERATIONS, range=[0, _planned(run)]), theme.axis("iteration", range=[0, longest])],
        [theme.axis("cross-entropy", rangemode="tozero"), _close_up(accuracies)],
        gap=0.07,
        columns=1 if narrow else None,
    )
    _mark_phases(layout, run, None, panels=2)
    below = {"orientation": "h", "y": -0.22, "yanchor": "top", "tracegroupgap": 0}
    return theme.figure(
        traces,
        340,
        legend=below | {"x": 0.53},
        legend2=below | {"x": 0},
        margin=theme.margins(bottom=80),
        **layout,
    )


def pseudo_label_curves(run: Run, checkpoint: int | None = None, narrow: bool = False) -> Figure:
    """Accuracy against the end of pre-training, accuracy by class, and confidence."""
    metrics, graph = _metrics(run), run.dataset.graph
    found = pseudo_labels.curves(metrics)
    traces = _curve(found.accuracy, "accuracy", theme.MODEL_COLOURS["slgat"], 3)
    if (end := metrics.pre_training_end) is not None:
        before = _line(
            found.accuracy[[end, end]], f"after pre-training, {found.accuracy[end]:.1%}", theme.INK, 2
        )
        traces.append(before | {"x": [end, _planned(run)], "line": before["line"] | {"dash": "dash"}})
    for label, name in enumerate(map(text, graph.class_names)):
        traces += _curve(found.class_accuracy[:, label], name, class_colour(label), 1.5, **theme.panel(1))
        sureness = _line(found.class_confidence[:, label], name, class_colour(label), 0.8, opacity=0.45)
        traces.append(sureness | {"legendgroup": name, "showlegend": False, **theme.panel(2)})
    mistaken = _line(found.confidence_when_wrong, "confidence when wrong", theme.INK, 1.5)
    traces.append(_line(found.confidence, "confidence", theme.INK, 2, **theme.panel(2)))
    traces.append(mistaken | {"line": mistaken["line"] | {"dash": "dot"}, **theme.panel(2)})
    whole = {"range": [0, 1.02], **PERCENT}
    layout = theme.panels(
        [
            f"<b>Accuracy</b> on {len(run.dataset.held_out):,} held-out nodes",
            "<b>By true class</b>",
            "<b>Confidence</b>, overall and by class",
        ],
        [theme.axis(title, range=[0, _planned(run)]) for title in (ITERATIONS, "iteration", "iteration")],
        [_close_up(found.accuracy), whole, whole],
        gap=0.06,
        columns=1 if narrow else None,
    )
    _mark_phases(layout, run, checkpoint, panels=3)
    legend = theme.legend_below() | {"tracegroupgap": 0}
    return theme.figure(traces, 410, legend=legend, margin=theme.margins(bottom=115), **layout)


def fate_bands(run: Run, checkpoint: int | None = None) -> Figure:
    """Each band carries its fate in `customdata`."""
    metrics = _metrics(run)
    first = metrics.pre_training_end or 0
    fates, iterations = metrics.fates[first:], np.arange(first, metrics.last_iteration + 1)
    spots = np.unique(np.linspace(0, len(fates) - 1, 60).astype(int))
    middles = (fates.cumsum(axis=1) - fates / 2)[spots]
    traces: list[Part] = []
    for k, (fate, colour) in enumerate(zip(FATES, FATE_COLOURS, strict=True)):
        band = {
            "stackgroup": "fates",
            "fillcolor": colour,
            "line": {"width": 0},
            "hoverinfo": "skip",
            "mode": "lines",
        }
        traces.append({"x": iterations, "y": fates[:, k], "name": f"{fate} {FATE_MARKS[k]}", **band})
        # Plotly cannot select an area, so unseen points along its middle stand in for it.
        handles = {
            "mode": "markers",
            "marker": {"opacity": 0, "color": colour},
            "showlegend": False,
            "hoverinfo": "text",
        }
        hover = [f"{fates[spot, k]:,} {fate} at iteration {iterations[spot]}" for spot in spots]
        traces.append(
            {
                "x": iterations[spots],
                "y": middles[:, k],
                "customdata": [fate] * len(spots),
                "hovertext": hover,
                **handles,
            }
        )
    total = int(fates[0].sum())
    floor = max(0, int(fates[:, 0].min() - 0.1 * total))
    layout: Part = {"annotations": []}
    _mark_phases(layout, run, checkpoint, panels=1)
    return theme.figure(
        traces,
        330,
        xaxis=theme.axis("iteration", range=[first, max(_planned(run), first + 1)]),
        yaxis=theme.axis(
            f"held-out nodes (axis from {floor:,})" if floor else "held-out nodes", range=[floor, total]
        ),
        legend={"traceorder": "normal"},
        hoverdistance=200,
        shapes=layout["shapes"],
    )


def node_history(run: Run, node: int, checkpoint: int | None = None) -> Figure:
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
    _mark_phases(layout, run, checkpoint, panels=1)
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


def _line(y: np.ndarray, name: str, colour: str, width: float = 1.5, **more: object) -> Part:
    return {
        "y": y.astype(np.float32),
        "name": name,
        "mode": "lines",
        "line": {"color": colour, "width": width},
        **more,
    }


def _close_up(accuracies: np.ndarray) -> Part:
    """An axis on which a gain of a point or two can be seen. The first, steep climb may run off it."""
    highest = float(accuracies.max())
    lowest = min(float(np.quantile(accuracies, 0.08)), highest - 0.08)
    return {"range": [max(lowest - 0.02, 0), highest + (highest - lowest) / 6], **PERCENT}


def _curve(y: np.ndarray, name: str, colour: str, width: float = 2, **more: object) -> list[Part]:
    """Every iteration, faintly, under a running mean: at the paper's learning rate they jump about."""
    window = 2 * min(MEAN_OF // 2, len(y) // 20) + 1
    smooth = (
        np.convolve(np.pad(y, window // 2, mode="edge"), np.ones(window) / window, "valid") if len(y) else y
    )
    return [
        _line(y, name, colour, 0.8, opacity=0.3, showlegend=False, legendgroup=name, **more),
        _line(smooth, name, colour, width, hoverinfo="skip", legendgroup=name, **more),
    ]


def _mark_phases(layout: Part, run: Run, checkpoint: int | None, panels: int) -> None:
    """A dotted line where self-training starts, and a solid one where the scrubber stands."""
    layout["shapes"] = []
    end = _metrics(run).pre_training_end
    for k in range(panels):
        if end is not None and run.spec.self_training:
            layout["shapes"].append(theme.vertical_line(end, k=k))
        if checkpoint is not None:
            layout["shapes"].append(theme.vertical_line(checkpoint, "rgba(43,76,155,0.45)", "solid", k))
    if end is not None and run.spec.self_training:
        place = {"x": end, "xanchor": "left", "y": 1, "yref": "y domain", "yanchor": "top"}
        layout["annotations"].append(
            {"text": "self-training →", "font": {"color": theme.MUTED, "size": 13}, **place}
        )

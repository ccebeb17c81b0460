"""An experiment's results: each run a dot, each mean with its interval, and the paired differences."""

import textwrap
from collections.abc import Sequence

from plotly.graph_objects import Figure

from slgat_core.analysis.statistics import Estimate, Repeat
from slgat_core.baselines.catalogue import PUBLISHED
from slgat_core.data.catalogue import GRAPHS
from slgat_core.experiments.ablation import KINDS, OFF_AND_ON, Ablation, SoftOrHard
from slgat_core.experiments.comparison import MAIN_MODELS
from slgat_core.experiments.experiment import PAPER_GRAPHS, Experiment, Gap
from slgat_core.experiments.paper import StandardSplit
from slgat_core.experiments.results import ArmResults, Results
from slgat_core.experiments.sweep import Sweep, value_text
from slgat_core.figures import theme
from slgat_core.figures.compare_dots import clickable_dots
from slgat_core.figures.theme import Part, text
from slgat_core.runs.spec import METHODS

HEIGHT = 400
# The interval of two or three runs can reach past 100%.
ACCURACY = {"tickformat": ".1~%", "autorangeoptions": {"clipmin": 0, "clipmax": 1.01}}
GOLDEN_RATIO = 0.618034  # its multiples spread dots evenly, the same way every time


def experiment_figure(experiment: Experiment, results: Results, opened: str | None = None) -> Figure:
    """Each dot carries its run's id in `customdata`. That of the run `opened` is drawn larger."""
    if isinstance(experiment, Sweep):
        return _sweep(experiment, results, opened)
    if isinstance(experiment, Ablation):
        return _ablation(experiment, results, opened)
    arms, gaps = experiment.arms, experiment.gaps(results)
    colours = theme.model_colours([arm.base.model for arm in arms])
    traces = [
        trace
        for row, (arm, colour) in enumerate(zip(arms, colours, strict=True))
        for trace in _strip(results[arm], experiment.measure, row, colour, opened)
    ]
    if isinstance(experiment, SoftOrHard):
        gaps += experiment.stability(results)
        return _beside_gaps(traces, list(experiment.names.values()), gaps, "Above zero favours soft labels")
    if isinstance(experiment, StandardSplit):
        traces.append(_published([experiment.published(arm) for arm in arms]))
    titles = [arm.title for arm in arms]
    return _beside_gaps(traces, titles, gaps, f"{titles[0]} minus each other model", in_rows=True)


def published_figure() -> Figure:
    """What the papers report. Nothing in it was measured here."""
    bars = [
        {
            "type": "bar",
            "name": METHODS[model].title,
            "x": [GRAPHS[graph].title for graph in PAPER_GRAPHS],
            "y": [PUBLISHED[model][graph] for graph in PAPER_GRAPHS],
            "texttemplate": "%{y:.1%}",
            "marker": {"color": colour},
        }
        for model, colour in zip(MAIN_MODELS, theme.model_colours(MAIN_MODELS), strict=True)
    ]
    accuracy = theme.axis("published test accuracy, not measured here", range=[0, 1], **theme.PERCENT)
    return theme.figure(bars, HEIGHT, yaxis=accuracy)


def _ablation(ablation: Ablation, results: Results, opened: str | None) -> Figure:
    traces = []
    looks = {False: (-0.18, theme.MUTED, "square"), True: (0.18, theme.MODEL_COLOURS["slgat"], "circle")}
    for on, (shift, colour, symbol) in looks.items():
        traces.append(theme.key(OFF_AND_ON[on], colour, symbol))
        for row, kind in enumerate(KINDS):
            outcome = results[ablation.grid[kind, on]]
            traces += _strip(outcome, ablation.measure, row + shift, colour, opened, symbol, spread=0.2)
    return _beside_gaps(traces, KINDS, ablation.gaps(results), "What each part adds")


def _sweep(sweep: Sweep, results: Results, opened: str | None) -> Figure:
    """Values are evenly spaced, since most sweeps multiply."""
    traces: list[Part] = []
    lines = list(zip(*sweep.grid.values(), strict=True))
    colours = theme.model_colours([arms[0].base.model for arms in lines])
    for k, (title, arms, colour) in enumerate(zip(sweep.titles, lines, colours, strict=True)):
        means = [results[arm].estimate(sweep.measure) for arm in arms]
        yardstick = len(set(arms)) < len(arms)
        band = [(x, mean.interval) for x, mean in enumerate(means) if mean and mean.interval]
        outline = [(x, low) for x, (low, _) in band] + [(x, high) for x, (_, high) in reversed(band)]
        shared = {"legendgroup": title, "showlegend": False}
        traces += [
            {
                "x": [x for x, _ in outline],
                "y": [min(max(y, 0), 1) for _, y in outline],
                "mode": "none",
                "fill": "toself",
                "fillcolor": colour,
                "opacity": 0.15,
                "hoverinfo": "skip",
                **shared,
            },
            {
                "name": text(f"{title} (does not use it)" if yardstick else title),
                "y": [mean and mean.mean for mean in means],
                "mode": "lines",
                "line": {"color": colour, "width": 2.5, "dash": "dash" if yardstick else "solid"},
                "hovertext": [_summed_up(title, mean) if mean else "" for mean in means],
                "hoverinfo": "text",
                "legendgroup": title,
            },
        ]
        shift = 0.2 * ((k + 0.5) / len(lines) - 0.5)
        for x, arm in enumerate([] if yardstick else arms):
            dots = _dots(results[arm], sweep.measure, x + shift, colour, opened, "circle", 0.02)
            traces.append(dots | shared | {"x": dots["y"], "y": dots["x"]})
    ticks = theme.named_ticks(
        [value_text(value) for value in sweep.grid], range=[-0.3, len(sweep.grid) - 0.7]
    )
    return theme.figure(
        traces,
        HEIGHT,
        xaxis=theme.axis(text(sweep.words), **ticks),
        yaxis=theme.axis(text(sweep.measure_title), **ACCURACY),
        showlegend=True,
    )


def _beside_gaps(
    strips: list[Part], names: Sequence[str], gaps: Sequence[Gap], gaps_title: str, in_rows: bool = False
) -> Figure:
    """With `in_rows`, each gap stands in the row of the model that it is taken from."""
    height = max(HEIGHT, 100 + 26 * len(names))
    accuracy = theme.axis("accuracy on test nodes", **ACCURACY)
    rows = _rows([_wrapped(name) for name in names])
    around: Part = {
        "margin": theme.margins(top=28, bottom=75),
        "legend": theme.legend_below(),
        "showlegend": True,
    }
    runs_title = "Each run, the mean and its 95% interval"
    if not any(gap.estimate for gap in gaps):
        return theme.figure(strips, height, **theme.panels([runs_title], accuracy, rows), **around)

    first = int(in_rows)
    labels = [""] * first
    for gap in gaps:
        points = gap.estimate.in_points(signed=True) if gap.estimate else "–"
        points = f"<b>{points}</b>" if gap.sign else points
        labels.append(points if in_rows else f"{_wrapped(gap.title, 34)}<br>{points}")
        if gap.estimate:
            hover = f"{text(gap.title, 160)}<br>{points} points: {text(gap.verdict, 160)}"
            marker = {"symbol": "diamond" if gap.sign else "diamond-open", "size": 11, "color": theme.INK}
            strips.append(_mean(gap.estimate, len(labels) - 1, hover, marker, scale=100) | theme.panel(1))
    strips += [
        theme.key("clear difference", theme.INK, "diamond"),
        theme.key("not clear", theme.INK, "diamond-open"),
    ]
    difference = theme.axis(
        "paired difference, in points", rangemode="tozero", zeroline=True, zerolinecolor=theme.MUTED
    )
    gap_rows = _rows(labels) | {"side": "right", "tickfont": {"size": 14 if in_rows else 13}}
    layout = theme.panels(
        [runs_title, text(gaps_title, 60)], [accuracy, difference], [rows, gap_rows], gap=0.05
    )
    return theme.figure(strips, height, **layout, **around)


def _strip(
    outcome: ArmResults,
    measure: str,
    row: float,
    colour: str,
    opened: str | None,
    symbol: str = "circle",
    spread: float = 0.4,
) -> list[Part]:
    if (mean := outcome.estimate(measure)) is None:
        return []
    tick = {"symbol": "line-ns-open", "size": 18, "color": colour, "line": {"width": 3}}
    # The mean takes no hover, or it would hide the dots under it from a click.
    marked = _mean(mean, row, "", tick) | {"hoverinfo": "skip"}
    return [marked, _dots(outcome, measure, row, colour, opened, symbol, spread)]


def _dots(
    outcome: ArmResults, measure: str, row: float, colour: str, opened: str | None, symbol: str, spread: float
) -> Part:
    scores, mean = outcome.scores(measure), outcome.estimate(measure)
    together = _summed_up(outcome.arm.title, mean) if mean else ""
    several = mean is not None and mean.splits > 1

    def hover(repeat: Repeat) -> str:
        split = f", split {repeat.split}" if several else ""
        return f"seed {repeat.seed}{split}: <b>{scores[repeat]:.1%}</b><br>{together}"

    ids, hovers = [run.id for run in outcome.runs.values()], [hover(repeat) for repeat in scores]
    size = 9 if len(scores) <= 30 else 6
    return {
        "name": text(outcome.arm.title),
        "x": list(scores.values()),
        "y": [row + spread * ((0.5 + k * GOLDEN_RATIO) % 1 - 0.5) for k in range(len(scores))],
        **clickable_dots(ids, opened, hovers, size, color=colour, symbol=symbol, opacity=0.6),
    }


def _mean(mean: Estimate, row: float, hover: str, marker: Part, scale: int = 1) -> Part:
    bar = {
        "array": [scale * (mean.margin or 0)],
        "visible": mean.margin is not None,
        "thickness": 2,
        "width": 0,
    }
    return {
        "name": "mean",
        "x": [scale * mean.mean],
        "y": [row],
        "error_x": bar | {"color": marker["color"]},
        "mode": "markers",
        "marker": marker,
        "hovertext": [hover],
        "hoverinfo": "text",
        "showlegend": False,
    }


def _published(figures: Sequence[float | None]) -> Part:
    return {
        "name": "published, not measured here",
        "x": list(figures),
        "y": list(range(len(figures))),
        "mode": "markers",
        "marker": {"symbol": "star-open", "size": 12, "color": theme.INK},
        "hovertemplate": "published: %{x:.1%}<extra></extra>",
    }


def _summed_up(title: str, mean: Estimate) -> str:
    return f"{text(title)}: mean {mean.in_points()}, runs: {mean.runs}"


def _rows(labels: Sequence[str]) -> Part:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "ticklabelstandoff": 6}
    return {**ticks, "range": [len(labels) - 0.5, -0.5], "fixedrange": True}


def _wrapped(name: str, width: int = 26) -> str:
    return "<br>".join(text(line) for line in textwrap.wrap(name, width))

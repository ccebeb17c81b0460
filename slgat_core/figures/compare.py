"""An experiment's results: each run a dot, each mean with its interval, and the paired differences."""

import textwrap
from collections.abc import Mapping, Sequence

from plotly.graph_objects import Figure

from slgat_core.analysis.statistics import Estimate
from slgat_core.baselines.catalogue import PUBLISHED
from slgat_core.data.catalogue import GRAPHS
from slgat_core.experiments.ablation import KINDS, OFF_AND_ON, OTHER_KINDS, Ablation, SoftOrHard, kind_title
from slgat_core.experiments.comparison import MAIN_MODELS
from slgat_core.experiments.experiment import PAPER_GRAPHS, Experiment, Gap
from slgat_core.experiments.paper import StandardSplit
from slgat_core.experiments.results import ArmResults, Results
from slgat_core.experiments.sweep import Sweep, value_text
from slgat_core.figures import theme
from slgat_core.figures.compare_dots import clickable_dots
from slgat_core.figures.theme import Part, text
from slgat_core.runs.spec import entry_of

HEIGHT = 360
LINE_HEIGHT = 18  # of a row's name, in pixels
# The interval of two or three runs can reach past 100%.
ACCURACY = {"tickformat": ".1~%", "autorangeoptions": {"clipmin": 0, "clipmax": 1.01}}
GOLDEN_RATIO = 0.618034  # its multiples spread dots evenly, the same way every time


def experiment_figure(
    experiment: Experiment, results: Results, opened: str | None = None, narrow: bool = False
) -> Figure:
    """The `results` of `experiment`. Each dot carries its run's id in `customdata`.

    The dot of the run `opened` is drawn larger. With `narrow`, the panels are stacked.
    """
    if isinstance(experiment, Sweep):
        return _sweep(experiment, results, opened)
    if isinstance(experiment, Ablation):
        return _ablation(experiment, results, opened, narrow)
    arms, gaps = experiment.arms, experiment.gaps(results)
    colours = theme.model_colours([arm.base.model for arm in arms])
    traces = [
        trace
        for row, (arm, colour) in enumerate(zip(arms, colours, strict=True))
        for trace in _strip(results[arm], experiment.measure, row, colour, opened)
    ]
    if isinstance(experiment, SoftOrHard):
        steadiness = experiment.stability(results)
        columns = {
            "Soft minus this": [None, *gaps],
            "Scatter: this minus soft": [None, *steadiness[:2]],
            "Fall: this minus soft": [None, *steadiness[2:]],
        }
        return _in_rows(experiment, traces, list(experiment.names.values()), columns, narrow)
    if isinstance(experiment, StandardSplit):
        traces.append(_published([experiment.published(arm) for arm in arms]))
    first = arms[0].title if len(arms[0].title) <= 12 else "The first model"
    titles = [arm.title for arm in arms]
    return _in_rows(experiment, traces, titles, {f"{first} minus this model": [None, *gaps]}, narrow)


def published_figure() -> Figure:
    """The accuracies that the papers report. None of them was measured here."""
    bars = [
        {
            "type": "bar",
            "name": entry_of(model).title,
            "x": [GRAPHS[graph].title for graph in PAPER_GRAPHS],
            "y": [PUBLISHED[model][graph] for graph in PAPER_GRAPHS],
            "texttemplate": "%{y:.1%}",
            "marker": {"color": colour},
        }
        for model, colour in zip(MAIN_MODELS, theme.model_colours(MAIN_MODELS), strict=True)
    ]
    accuracy = theme.axis("published, not measured here", range=[0, 1], **theme.PERCENT)
    return theme.figure(bars, HEIGHT, yaxis=accuracy)


def _ablation(ablation: Ablation, results: Results, opened: str | None, narrow: bool) -> Figure:
    traces, colour = [], theme.model_colours([ablation.arms[0].base.model])[0]
    looks = {False: (-0.18, theme.FAINT, "square"), True: (0.18, colour, "circle")}
    for on, (shift, colour, symbol) in looks.items():
        traces.append(theme.key(OFF_AND_ON[on], colour, symbol))
        for row, kind in enumerate(KINDS):
            outcome = results[ablation.grid[kind, on]]
            traces += _strip(outcome, ablation.measure, row + shift, colour, opened, symbol, spread=0.2)
    columns: dict[str, Sequence[Gap | None]] = {
        "Self-training: on minus off": [ablation.self_training_effect(results, [kind]) for kind in KINDS],
        "Label-guided minus this": [
            None,
            *(ablation.attention_effect(results, kind) for kind in OTHER_KINDS),
        ],
    }
    return _in_rows(ablation, traces, [kind_title(kind) for kind in KINDS], columns, narrow)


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


def _in_rows(
    experiment: Experiment,
    strips: list[Part],
    names: Sequence[str],
    columns: Mapping[str, Sequence[Gap | None]],
    narrow: bool,
) -> Figure:
    """A panel of runs, then a panel for each of `columns`. A row is about one of `names` in every panel."""
    columns = {title: gaps for title, gaps in columns.items() if any(gap and gap.estimate for gap in gaps)}
    traces, x_axes = list(strips), [theme.axis(text(experiment.measure_title, 40), **ACCURACY)]
    labels: list[Part] = []
    for k, gaps in enumerate(columns.values(), 1):
        known = {row: (gap, gap.estimate) for row, gap in enumerate(gaps) if gap and gap.estimate}
        traces += [_difference(gap, points, row) | theme.panel(k) for row, (gap, points) in known.items()]
        labels += [_label(gap, points, row, k) for row, (gap, points) in known.items()]
        ends = [100 * end for _, points in known.values() for end in points.interval or [points.mean]]
        low, high = min(0, *ends), max(0, *ends)
        room = 0.22 * (high - low) or 1  # for the numbers over the marks
        zero = {"zeroline": True, "zerolinecolor": theme.MUTED}
        x_axes.append(theme.axis("difference, in points", range=[low - room, high + room], **zero))
    if columns:
        traces.append(theme.key("clear difference", theme.INK, "diamond"))
        traces.append(theme.key("no clear difference", theme.INK, "diamond-open"))

    lines = [textwrap.wrap(name, 14 if narrow else 26) for name in names]
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": ["<br>".join(map(text, name)) for name in lines],
        "ticklabelstandoff": 6,
        "range": [len(names) - 0.5, -0.7],
        "fixedrange": True,
    }
    plot_height = max(len(names) * max(42, LINE_HEIGHT * max(map(len, lines)) + 6), 150 if narrow else 240)
    layout = theme.panels(
        ["Each run, and the mean", *map(text, columns)],
        x_axes,
        [rows, *[rows | {"showticklabels": narrow}] * len(columns)],
        columns=1 if narrow else None,
        row_gap=100 / plot_height,
    )
    layout["annotations"] += labels
    margin = theme.margins(top=28, bottom=135 if narrow else 80)
    height = plot_height + margin["t"] + margin["b"]
    return theme.figure(traces, height, margin=margin, legend=theme.legend_below(), showlegend=True, **layout)


def _difference(gap: Gap, points: Estimate, row: int) -> Part:
    marker = {"symbol": "diamond" if gap.sign else "diamond-open", "size": 11, "color": theme.INK}
    return _mean(points, row, marker, scale=100) | {
        "hovertext": [text(gap.sentence, 300)],
        "hoverinfo": "text",
    }


def _label(gap: Gap, points: Estimate, row: int, panel: int) -> Part:
    """The number over a difference. Its white ground keeps the zero line out of it."""
    x_axis, y_axis = theme.panel(panel).values()
    position = {"xref": x_axis, "yref": y_axis, "x": 100 * points.mean, "y": row, "yshift": 16}
    font = {"size": 13, "weight": "bold" if gap.sign else "normal"}
    return {
        "text": points.in_points(signed=True),
        "font": font,
        "bgcolor": "white",
        "borderpad": 0,
        **position,
    }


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
    return [_mean(mean, row, tick), _dots(outcome, measure, row, colour, opened, symbol, spread)]


def _dots(
    outcome: ArmResults, measure: str, row: float, colour: str, opened: str | None, symbol: str, spread: float
) -> Part:
    scores = outcome.scores(measure)
    ids = [outcome.runs[repeat].id for repeat in scores]
    hovers = [
        f"{text(outcome.arm.run_title(repeat))}: <b>{score:.1%}</b>" for repeat, score in scores.items()
    ]
    size = 9 if len(scores) <= 30 else 6
    return {
        "name": text(outcome.arm.title),
        "x": list(scores.values()),
        "y": [row + spread * ((0.5 + k * GOLDEN_RATIO) % 1 - 0.5) for k in range(len(scores))],
        **clickable_dots(ids, opened, hovers, size, color=colour, symbol=symbol, opacity=0.6),
    }


def _mean(mean: Estimate, row: float, marker: Part, scale: int = 1) -> Part:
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
        "hoverinfo": "skip",  # or it would hide the dots under it from a click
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

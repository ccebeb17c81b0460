"""One stage of the forward pass, under the model's diagram: its equations, a small picture and the graph."""

import re
from html import escape
from pathlib import Path

import numpy as np

from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.figures.diagram import diagram
from slgat_core.figures.drawing import Drawing
from slgat_core.figures.stage_graph import stage_graph
from slgat_core.walkthrough.notation import number
from slgat_core.walkthrough.plans import Block, Plan
from slgat_core.walkthrough.stages import WorkedOut
from slgat_core.walkthrough.step import Bars, Choice, Curve, Step, Working

STYLE = Path(__file__).with_name("walkthrough.css").read_text(encoding="utf-8")
SHORT_LINE = 42  # in characters; two such lines fit side by side
MOST_BUTTONS = 4  # a longer choice has arrows


def styled(html: str) -> Drawing:
    """A drawing of `html`, with the style of diagrams and stages."""
    return Drawing(f'<style>{STYLE}</style><div class="walk">{html}</div>')


def stage(graph: Graph, worked: WorkedOut, block: Block) -> Drawing:
    """The diagram with `block` open, and under it that stage of `worked`, on a node of `graph`."""
    plan, step, layer = worked.plan, worked.step, worked.layers.get(block.name, 0)
    choices = list(step.choices) if step else []
    if step and block.loop:
        choices.insert(0, Choice("layer", [str(k + 1) for k in range(plan.layers)], layer))
    heading = (
        f'<header class="{block.tone}"><h3>{block.title}</h3>{"".join(map(_choice, choices))}'
        f"<nav>{_back_and_next(plan, block, layer)}</nav></header>"
    )
    words = _words(step) if step else f'<p class="idea" data-reveal>{escape(block.absent)}</p>'
    return styled(
        f'{diagram(plan, graph, worked.results, worked.layers, block.name)}<section class="stage">'
        f"<div>{heading}{words}</div>{stage_graph(graph, worked.drawn, step)}</section>"
    )


def _words(step: Step) -> str:
    picture = ""
    if step.picture:
        picture = _bars(step.picture) if isinstance(step.picture, Bars) else _curve(step.picture)
    *first, last = map(_working, step.workings)
    return (
        f'<p class="idea" data-reveal>{step.idea}</p>{"".join(first)}'
        f'<div class="beside">{last}{picture}</div>'
        f'<p class="said">{escape(step.finding)}</p>'
    )


def _working(working: Working) -> str:
    lines = "".join(
        f'<p class="line{" long" * (len(re.sub("<.*?>", "", line)) > SHORT_LINE)}">{line}</p>'
        for line in working.lines
    )
    return (
        f'<div class="working"><p class="equation"><b>{working.caption}</b> {working.equation}</p>'
        f'<div class="lines">{lines}</div></div>'
    )


def _choice(choice: Choice) -> str:
    count, chosen = len(choice.names), choice.chosen
    if count < 2 or (choice.kind in ("class", "entry") and len(choice.worked) == count):
        return ""

    def button(k: int, text: str) -> str:
        what = f'data-pick="{choice.kind}={k + 1}" aria-label="{choice.kind} {k + 1}"'
        return f'<a class="{"chosen" * (k == chosen)}" {what}>{text}</a>'

    if count <= MOST_BUTTONS:
        buttons = "".join(button(k, str(k + 1)) for k in range(count))
    else:
        back, on = button((chosen - 1) % count, "‹"), button((chosen + 1) % count, "›")
        buttons = f"{back}<span>{chosen + 1} of {count}</span>{on}"
    return f'<span class="choice">{choice.kind} {buttons}</span>'


def _back_and_next(plan: Plan, block: Block, layer: int) -> str:
    """They go where the model goes: after a layer's last block comes the next layer's first."""
    route, order = plan.route, [one.name for one in plan.blocks]
    if block.absent:
        after = next(
            (k for k, stop in enumerate(route) if order.index(stop[0]) > order.index(block.name)), len(route)
        )
        before = after - 1
    else:
        before, after = (route.index((block.name, layer)) + offset for offset in (-1, 1))
    picks = [f"view={name}:{its_layer + 1}" for name, its_layer in route] + ["view=what-if"]
    back = f'<a data-pick="{picks[before]}" data-role="back">‹ Back</a>' * (before >= 0)
    return f'{back}<a class="chosen" data-pick="{picks[after]}" data-role="next">Next ›</a>'


def _bars(bars: Bars) -> str:
    values = np.array([panel.values for panel in bars.panels])
    low, span = min(values.min(), 0), np.ptp([0, *values.flat]) or 1
    rows = [f"<tr><td></td>{''.join(f'<th>{panel.name}</th>' for panel in bars.panels)}</tr>"]
    for k, name in enumerate(theme.labels(bars.rows, 20)):
        colour = theme.class_colour(bars.classes[k]) if bars.classes else theme.FAINT
        cells = (
            f'<td data-part="{panel.source}"><i><i style="left:{(min(value, 0) - low) / span:.1%};'
            f'width:{abs(value) / span:.1%};background:{colour}"></i></i>{number(value)}</td>'
            for panel, value in zip(bars.panels, values[:, k], strict=True)
        )
        rows.append(f"<tr><th>{name}</th>{''.join(cells)}</tr>")
    return f'<table class="bars">{"".join(rows)}</table>'


def _curve(curve: Curve) -> str:
    """Each neighbour's score on the function. A ring shows where it would be without the term u."""
    width, height = 220, 128

    def at(x: float, y: float) -> tuple[float, float]:
        across, up = (
            np.interp(x, curve.x[[0, -1]], [6, width - 6]),
            np.interp(y, curve.y[[0, -1]], [height - 26, 8]),
        )
        return round(float(across), 1), round(float(up), 1)

    slides, (x0, y0) = abs(curve.shift) >= 0.005, at(0, 0)
    line = " ".join("{},{}".format(*at(x, y)) for x, y in zip(curve.x, curve.y, strict=True))
    parts = [f'<path d="M0 {y0}H{width}M{x0} 2V{height - 20}"/><polyline points="{line}"/>']
    for k, (v, e) in enumerate(zip(curve.terms, curve.scores, strict=True)):
        ring = '<circle class="ring" cx="{}" cy="{}" r="3.5"/>'.format(*at(v, np.interp(v, curve.x, curve.y)))
        dot = '<circle cx="{}" cy="{}" r="4.5"/>'.format(*at(curve.shift + v, e))
        parts.append(f'<g data-part="node-{k} score" data-lights="node-{k}">{ring * slides}{dot}</g>')
    key = "● at u + v &emsp; ○ at v alone" if slides else "● at v"
    parts.append(f'<text x="2" y="14">{curve.function}</text>')
    parts.append(f'<text class="key" x="{width / 2}" y="{height - 4}">{key}</text>')
    return f'<svg class="curve" viewBox="0 0 {width} {height}">{"".join(parts)}</svg>'

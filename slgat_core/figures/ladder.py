"""The ladder: the same two centres and their shared neighbours under several models, one column each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from slgat_core.analysis.pairs import Pair
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.figures import theme
from slgat_core.figures.drawing import Drawing
from slgat_core.figures.icons import called, icon, node_svg, verdict_of
from slgat_core.models.entry import Weighting

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
WIDTH, MIDDLE = 170, 122  # of a column's picture, and the height of its row of neighbours
REACH = 84  # from that row to each centre
FULL_EDGE = 24  # the width of an edge that has all of the weight
SYMBOLS = {  # the part of the picture that each one stands for, and its meaning
    "g′ᵢ": ("soft-label", "soft labels at and around the centre"),
    "h′ᵢ": ("centre", "the centre’s features"),
    "h′ⱼ": ("neighbour", "the neighbour’s features"),
    "dᵢ dⱼ": ("centre neighbour", "how many neighbours each has"),
}


@dataclass(frozen=True)
class Rung:
    """One column."""

    title: str
    subtitle: str
    weighting: Weighting | None
    shares: np.ndarray | None  # [centres, K]; None if the model puts no weights on edges
    predicted: Sequence[int]  # for each centre; empty before training
    verdict: str  # on the order of the neighbours
    accuracy: str
    accuracies: Sequence[float]  # one for each seed
    soft_labels: np.ndarray | None = None  # [centres, C], if they go into the score
    label_off: bool = False
    chosen: bool = False


def ladder(graph: Graph, pair: Pair, rungs: Sequence[Rung]) -> Drawing:
    """A column for each of `rungs`. Columns wrap on a narrow screen, and a click on a node picks it."""
    lowest = min([0.5, *(np.floor(10 * score) / 10 for rung in rungs for score in rung.accuracies)])
    titles = theme.labels([rung.title for rung in rungs], 60)
    columns = "".join(_column(graph, pair, *titled, lowest) for titled in zip(rungs, titles, strict=True))
    formulas = "".join(rung.weighting.formula for rung in rungs if rung.weighting)
    symbols = "".join(
        f"<span>{_equation(symbol)} {meaning}</span>"
        for symbol, (_, meaning) in SYMBOLS.items()
        if symbol in formulas
    )
    symbols += "<span><var>a, W</var> learned numbers</span>" * ("a·" in formulas)
    guessed = {
        int(label)
        for rung in rungs
        if rung.soft_labels is not None
        for label in np.nonzero(rung.soft_labels > 0.1)[1]
    }
    symbols += "".join(
        f'<span><i class="swatch" style="background: {theme.class_colour(label)}"></i> '
        f"{theme.class_label(graph, label)}</span>"
        for label in sorted(guessed)
    )
    scale = f"linear-gradient(90deg, {', '.join(colour for _, colour in theme.WEIGHT_SCALE)})"
    return Drawing(
        f'<style>{STYLE}</style><div class="ladder">{_cast(graph, pair)}'
        f'<div class="rungs" style="--rungs: {len(rungs)}">{columns}</div><div class="key">'
        f'<span>less weight <i class="scale" style="background: {scale}"></i> more</span>'
        f"{symbols}</div></div>"
    )


def _cast(graph: Graph, pair: Pair) -> str:
    """Who is in the picture. Critics who look alike and say the same share one entry."""

    everyone = [*pair.centres, *pair.neighbours]
    names = dict(zip(everyone, theme.labels([called(graph, node) for node in everyone]), strict=True))

    def entry(nodes: Sequence[int]) -> str:
        node, label = nodes[0], int(graph.labels[nodes[0]])
        name = names[node] if len(nodes) == 1 else f"{len(nodes)} {graph.names[node]}s"
        about = f"true class: {theme.class_label(graph, label)}" if label != UNKNOWN else ""
        if verdict := verdict_of(graph, node):
            about = f"say{'s' * (len(nodes) == 1)} “{verdict}”"
        return (
            f'<span data-part="{" ".join(f"node-{one}" for one in nodes)}" data-pick="node={node}">'
            f'<svg viewBox="-15 -15 30 30">{node_svg(graph, node, 0, 0, 14)}</svg>'
            f"{name} <small>{about}</small></span>"
        )

    alike = defaultdict(list)
    for node in pair.neighbours:
        alike[icon(graph, node) if verdict_of(graph, node) else str(node)].append(node)
    titles = ("Centres", "Shared neighbours") if len(pair.centres) == 2 else ("Centre", "Neighbours")
    rows = zip(titles, ([[centre] for centre in pair.centres], alike.values()), strict=True)
    return "".join(
        f'<div class="cast"><b>{title}</b>{"".join(map(entry, groups))}</div>' for title, groups in rows
    )


def _column(graph: Graph, pair: Pair, rung: Rung, title: str, lowest: float) -> str:
    equation = ""
    if rung.weighting:
        before, new, after = rung.weighting.formula.partition(rung.weighting.new_part or "\n")
        equation = f"{_equation(before)}{f'<mark>{_equation(new)}</mark>' * bool(new)}{_equation(after)}"
    classes = " ".join(["rung", "chosen" * rung.chosen, "off" * rung.label_off])
    return (
        f'<section class="{classes}">'
        f"<header><b>{title}</b>{escape(rung.subtitle)}</header>"
        f'<div class="equation">{equation}</div>{_picture(graph, pair, rung)}'
        f'<div class="verdict">{escape(rung.verdict)}</div>'
        f"<footer>{_dots(rung.accuracies, lowest) * bool(rung.accuracies)}"
        f"{escape(rung.accuracy)}</footer></section>"
    )


def _equation(formula: str) -> str:
    """Pointing at a symbol lights up what it stands for."""

    def term(found: re.Match[str]) -> str:
        return f'<var data-part="{SYMBOLS[found[0]][0]}">{found[0]}</var>'

    marked = re.sub("|".join(SYMBOLS), term, escape(formula))
    return re.sub("[ᵢⱼₜ]", lambda found: f"<sub>{'ijt'['ᵢⱼₜ'.index(found[0])]}</sub>", marked)


def _picture(graph: Graph, pair: Pair, rung: Rung) -> str:
    count = len(pair.neighbours)
    across = WIDTH * (np.arange(count) + 0.5) / max(count, 1)
    edges, numbers, nodes = [], [], []
    for row, centre in enumerate(pair.centres):
        side = (-1, 1)[row]  # above the neighbours, or below
        x, y = WIDTH / 2, MIDDLE + side * REACH
        for k, neighbour in enumerate(pair.neighbours):
            share = 1 / count if rung.shares is None else float(rung.shares[row, k])
            width = 1 if rung.shares is None else max(FULL_EDGE * share, 1)
            end, bend = MIDDLE + side * 15, MIDDLE + side * 52
            edges.append(
                f'<path d="M{x} {y}C{x} {bend} {across[k]:.1f} {bend + side * 8} {across[k]:.1f} {end}" '
                f'fill="none" stroke="{theme.weight_colour(share * count)}" stroke-width="{width:.1f}" '
                f'data-centre="{centre}" data-neighbour="{neighbour}" data-share="{share:.4f}"/>'
            )
            if rung.shares is not None:
                numbers.append(_number(across[k], MIDDLE + side * 30, share))
        nodes.append(_node(graph, centre, "centre", x, y, 17))
        if rung.predicted:
            nodes.append(_prediction(graph, centre, rung.predicted[row], y + side * 27 + 4))
        if rung.soft_labels is not None:
            nodes.append(_soft_label(graph, rung.soft_labels[row], y, side))
    radius = min(17, WIDTH / max(count, 1) / 2 - 3)
    nodes += [
        _node(graph, neighbour, "neighbour", x, MIDDLE, radius)
        for neighbour, x in zip(pair.neighbours, across, strict=True)
    ]
    height = 2 * MIDDLE if len(pair.centres) == 2 else MIDDLE + 24
    return f'<svg class="pair" viewBox="0 0 {WIDTH} {height}">{"".join([*edges, *numbers, *nodes])}</svg>'


def _number(x: float, y: float, share: float) -> str:
    return (
        f'<rect x="{x - 15:.1f}" y="{y - 8}" width="30" height="16" rx="8" fill="white" opacity=".92"/>'
        f'<text x="{x:.1f}" y="{y + 4.5}" class="share">{share:.0%}</text>'
    )


def _node(graph: Graph, node: int, role: str, x: float, y: float, radius: float) -> str:
    about = f"Node {graph.node_title(node)}: {graph.class_name(int(graph.labels[node]))}"
    return (
        f'<g data-pick="node={node}" data-part="node-{node} {role}" data-lights="node-{node}">'
        f"<title>{theme.text(about)}</title>{node_svg(graph, node, x, y, radius)}</g>"
    )


def _prediction(graph: Graph, centre: int, predicted: int, y: float) -> str:
    truth = graph.labels[centre]
    mark, look = ("", "") if truth == UNKNOWN else (" ✓", "right") if predicted == truth else (" ✗", "wrong")
    name = theme.labels(graph.class_names, 16)[predicted]
    return f'<text x="{WIDTH / 2}" y="{y}" class="predicts {look}">predicts {name}{mark}</text>'


def _soft_label(graph: Graph, soft_label: np.ndarray, y: float, side: int) -> str:
    """A bar of class colours, with an arrow into the centre."""
    left, length = 4, 48
    starts = left + length * (np.cumsum(soft_label) - soft_label)
    bar = "".join(
        f'<rect x="{start:.1f}" y="{y - 5}" width="{length * share:.1f}" height="10" '
        f'fill="{theme.class_colour(label)}">'
        f"<title>{theme.class_label(graph, label)} {share:.0%}</title></rect>"
        for label, (start, share) in enumerate(zip(starts, soft_label, strict=True))
        if share > 0.005
    )
    return (
        f'<g class="soft-label" data-part="soft-label">{bar}'
        f'<path d="M{left + length + 2} {y}h11m-4-4l4 4-4 4" '
        f'fill="none" stroke="{theme.INK}" stroke-width="1.4"/>'
        f'<text x="{left + length / 2}" y="{y + 4 - side * 14}">soft label</text></g>'
    )


def _dots(accuracies: Sequence[float], lowest: float) -> str:
    """Each seed's accuracy, on a line that all the columns share."""
    dots = "".join(
        f'<circle cx="{32 + 100 * (score - lowest) / (1 - lowest):.1f}" cy="8" r="4"/>'
        for score in accuracies
    )
    return (
        f'<svg class="seeds" viewBox="0 0 {WIDTH} 16"><path d="M32 8h100"/>{dots}'
        f'<text x="13" y="12">{lowest:.0%}</text><text x="154" y="12">100%</text></svg>'
    )

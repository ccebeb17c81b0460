"""The picture of a whole model. Blocks are HTML, so that their text keeps its size; wires are SVG.

On a narrow screen, `walkthrough.css` swaps the columns and the rows, and shows the second set of wires.
"""

from collections.abc import Mapping
from html import escape

import numpy as np

from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.walkthrough.notation import LETTERS, Quantity, math, number
from slgat_core.walkthrough.plans import Block, Plan, Point, Wire

GRID = np.array([7, 3])  # columns and rows
BLOCK_SIZES = {"wide": (0.82, 0.72), "tall": (0.76, 0.88)}  # in cells, as in walkthrough.css
MOST_CELLS = 48


def diagram(
    plan: Plan,
    graph: Graph | None = None,
    results: Mapping[str, Quantity] = {},
    layers: Mapping[str, int] = {},
    opened: str = "",
) -> str:
    """The HTML of a model's diagram.

    Args:
        plan: Its blocks and wires.
        graph: Names the classes of `results`.
        results: One node's values, by the name of the block. Without them, the strips are empty.
        layers: The layer of each result, from 0.
        opened: The name of the block to mark as open.
    """
    parts = [_branch(plan, row, title, layers) for row, title in plan.branches.items()]
    for shape in BLOCK_SIZES:
        wires = sorted(plan.wires, key=lambda wire: plan.has(wire.source) and plan.has(wire.target))
        parts.append(
            f'<svg class="wires {shape}">{"".join(_wire(plan, wire, shape) for wire in wires)}</svg>'
        )
    parts += _notes(plan)
    parts += [_block(block, graph, results.get(block.name), block.name == opened) for block in plan.blocks]
    return f'<div class="diagram">{"".join(parts)}</div>'


def class_strip(graph: Graph, shares: np.ndarray) -> str:
    """A bar that is divided between the classes of `graph` by their `shares`."""
    cells = (
        f'<i style="width:{share:.2%};background:{theme.class_colour(k)}" data-value="{share:.5f}" '
        f'title="{escape(graph.class_name(k))}: {share:.1%}"></i>'
        for k, share in enumerate(shares)
    )
    return f'<span class="strip classes">{"".join(cells)}</span>'


def _block(block: Block, graph: Graph | None, result: Quantity | None, is_open: bool) -> str:
    title, about, strip = block.title, block.about, '<span class="strip"></span>'
    if block.absent:
        about, strip = "not in this run", ""
    elif graph and result:
        title += f" {math(result.symbol.split('_')[0].split('^')[0])}"
        if block.holds == "classes":
            likeliest = theme.text(graph.class_name(int(result.values.argmax())), 15)
            about, strip = f"{result.values.max():.0%} {likeliest}", class_strip(graph, result.values)
        else:
            strip = _number_strip(block, result)
    look = f"{block.tone}{' absent' * bool(block.absent)}{' open' * is_open}{' looped' * bool(block.loop)}"
    return (
        f'<div class="block {look}" style="--x:{block.at[0]};--y:{block.at[1]}" '
        f'data-pick="view={block.name}" data-part="{block.name} block-{block.name}" '
        f'data-lights="{block.name}"><b>{title}</b>{strip}<small>{about}</small></div>'
    )


def _number_strip(block: Block, result: Quantity) -> str:
    """A small bar for each number, up or down by its sign. Of many, each bar is the largest of a few."""
    values, over_edges = result.values, block.holds != "numbers"
    if over_edges:
        values = values[: len(LETTERS)]
    groups = np.array_split(np.arange(len(values)), min(len(values), MOST_CELLS))
    low, high = min(values.min(), 0), max(values.max(), 0)
    span, cells = high - low or 1, []
    for group in groups:
        k = group[np.abs(values[group]).argmax()]
        style = f"bottom:{(min(values[k], 0) - low) / span:.0%};height:{abs(values[k]) / span:.0%}"
        if block.holds == "weights":
            style += f";background:{theme.weight_colour(values[k] / (result.values.mean() or 1))}"
        name, link = (LETTERS[k], f' data-part="node-{k}"') if over_edges else (f"[{k + 1}]", "")
        bar = f'<i class="{"below" * bool(values[k] < 0)}" style="{style}"></i>'
        cells.append(f'<i data-value="{values[k]:.5f}" title="{name}: {number(values[k])}"{link}>{bar}</i>')
    return f'<span class="strip">{"".join(cells)}</span>'


def _wire(plan: Plan, wire: Wire, shape: str) -> str:
    source, target = plan.get(wire.source), plan.get(wire.target)
    assert source and target
    points = np.array([source.at, *wire.corners, wire.ends_at or target.at], dtype=float)
    direction = np.sign(points[-1] - points[-2])
    points[-1] -= direction * BLOCK_SIZES[shape] / 2  # it ends at the block's border
    points = 100 * (points + 0.5) / GRID
    if shape == "tall":
        points, direction = points[:, ::-1], direction[::-1]
    tip, angle = points[-1], np.degrees(np.arctan2(direction[1], direction[0]))
    line = " ".join(f"{x:.2f},{y:.2f}" for x, y in [*points[:-1], tip - 0.8 * direction])
    tone = "absent" if source.absent or target.absent else source.tone
    head = f'<path d="M0 0l-9-5v10z" transform="rotate({angle:.0f})"/>'
    return (
        f'<g class="{tone}" data-part="{source.name} block-{source.name}">'
        f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="{line}"/></svg>'
        f'<svg x="{tip[0]:.2f}%" y="{tip[1]:.2f}%">{head}</svg></g>'
    )


def _branch(plan: Plan, row: int, title: str, layers: Mapping[str, int]) -> str:
    blocks = [block for block in plan.blocks if block.at[1] == row]
    first, about = blocks[0], ""
    if first.loop and not first.absent:
        about = f"layer {layers[first.name] + 1} of {plan.layers}" if layers else f"{plan.layers} layers"
    look = f"{first.tone}{' absent' * bool(first.absent)}"
    heading = f"<b>{escape(title)}</b><span>{about}</span>"
    return _area(
        f"branch {look}", (-0.5, row - 0.46), (4.5, row + 0.46), f'<p class="row-{row}">{heading}</p>'
    )


def _notes(plan: Plan) -> list[str]:
    """What the two kinds of label are for. They are easily confused."""
    notes = []
    if plan.has("soft-label") and not plan.get("votes"):  # that block stands where the note would
        words = (
            "<b>The soft label is an input.</b> It is the GCN’s first guess at the class. It enters "
            "the score, and so steers attention."
        )
        notes.append(_area("note label", (2.46, 0.55), (4.5, 1.45), words))
    if plan.has("gcn") and plan.has("weighted-sum"):
        words = "The prediction is the mean of the two branches."
        notes.append(_area("note gcn on-wire", (2.46, -0.45), (4.5, -0.02), words))
    if plan.has("layers"):
        words = "This model does not name its inner steps, so only some can be shown."
        notes.append(_area("note plain", (0.6, 0), (2.5, 0.95), words))
    if plan.has("pseudo-label"):
        words = (
            "<b>The pseudo-label is a target.</b> It is the final prediction, made sharper. The model "
            "is trained to match it."
        )
        notes.append(_area("note target", (4.92, 1.45), (6.5, 2.5), words))
        notes.append(_area("note target loop", (5, -0.5), (6.2, 0.16), "<b>training target</b>"))
    return notes


def _area(look: str, start: Point, end: Point, html: str) -> str:
    (x, y), (along, across) = np.add(start, end) / 2, np.subtract(end, start)
    style = f"--x:{x:g};--y:{y:g};--along:{along:g};--across:{across:g}"
    return f'<div class="{look}" style="{style}"><div>{html}</div></div>'

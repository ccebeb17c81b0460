"""The centre and its neighbours, with the numbers of one stage on the nodes and the edges."""

from collections.abc import Sequence
from html import escape

import numpy as np

from slgat_core.analysis.nodes import words_of
from slgat_core.data.graph import Graph
from slgat_core.figures import theme
from slgat_core.walkthrough.notation import LETTERS, Quantity, math, number
from slgat_core.walkthrough.step import Step

BOX = "-190 -146 380 292"
RADII = np.array([136, 96])
NODE_RADIUS = 15


def stage_graph(graph: Graph, drawn: Sequence[int], step: Step | None) -> str:
    """HTML for the nodes `drawn` of `graph`, the centre first, with what `step` puts on them."""
    weights, scores, at_nodes = (step.weights, step.scores, step.at_nodes) if step else (None, None, None)
    on_edges = weights or scores
    # The top is kept for the centre's own loop, and the neighbours go round from there.
    angles = 2 * np.pi * np.arange(len(drawn)) / max(len(drawn), 3)
    points = (RADII * np.column_stack([np.sin(angles), -np.cos(angles)])).round()
    parts = [_edge(k, point, weights, on_edges) for k, point in enumerate(points)]
    for k, (node, point) in enumerate(zip(drawn, points, strict=True)):
        words = f"node-{k} {'centre' * (k == 0)} {at_nodes.source if at_nodes else ''}".split()
        links = f'data-part="{" ".join(words)}" data-lights="node-{k}"'
        links += f' data-pick="node={node}"' * (k > 0)
        mark = _node(graph, node, k, point * (k > 0))
        label = _words(graph, node, k, point, at_nodes, with_features=not on_edges)
        parts.append(f'<g class="node" {links}>{mark}{label}</g>')

    key = [f"{math('i')} is node {theme.text(graph.node_title(drawn[0]), 30)}"]
    if (degree := graph.degrees[drawn[0]]) >= len(drawn):
        key[0] += f", with {len(drawn) - 1} of its {degree:,} neighbours"
    key.append(
        " ".join(f"{on}: {its.name}." for on, its in (("Edges", on_edges), ("Nodes", at_nodes)) if its)
    )
    picture = f'<svg viewBox="{BOX}">{"".join(parts)}</svg>'
    return f'<figure class="graph"><figcaption><b>{key[0]}</b><br>{key[1]}</figcaption>{picture}</figure>'


def _edge(k: int, point: np.ndarray, weights: Quantity | None, on_edges: Quantity | None) -> str:
    width, colour, label, source = 1.5, theme.EVEN, "", ""
    if weights:
        ratio = weights.values[k] / (weights.values.mean() or 1)
        width, colour = min(1 + 3.5 * ratio, 13), theme.weight_colour(ratio)
    if on_edges:
        (x, y), written = 0.56 * point if k else (0, -68), number(on_edges.values[k])
        half, source = 3.3 * len(written) + 3, on_edges.source
        label = (
            f'<rect x="{x - half:.0f}" y="{y - 8:.0f}" width="{2 * half:.0f}" height="16" rx="8"/>'
            f'<text x="{x:.0f}" y="{y + 4:.0f}">{written}</text>'
        )
    path = f"M{point[0]} {point[1]}L0 0" if k else "M0 0C-48-90 48-90 0 0"
    return (
        f'<g class="edge" data-part="node-{k} edges {source}" data-lights="node-{k} block-{source}">'
        f'<path d="{path}" stroke="{colour}" stroke-width="{width:.1f}"/>{label}</g>'
    )


def _node(graph: Graph, node: int, k: int, point: np.ndarray) -> str:
    label, radius = int(graph.labels[node]), NODE_RADIUS + 4 * (k == 0)
    hint = escape(f"Node {graph.node_title(node)}, {graph.class_name(label)}")
    return (
        f'<g transform="translate({point[0]} {point[1]})"><title>{hint}</title>'
        f'<circle r="{radius}" stroke="{theme.class_colour(label)}"/>'
        f'<text class="letter" y="5">{LETTERS[k]}</text></g>'
    )


def _words(
    graph: Graph, node: int, k: int, point: np.ndarray, at_nodes: Quantity | None, with_features: bool
) -> str:
    """Two lines on the outer side of a node: what it is, and its value or else its features."""
    x, y = point
    y = -84 if k == 0 else y - NODE_RADIUS - 7 if y < -30 else y + NODE_RADIUS + 31
    name = (graph.names and graph.names[node]) or graph.class_name(int(graph.labels[node]))
    words = f'<text x="{x}" y="{y - 15}">{theme.text(name, 16) if k else "itself"}</text>'
    if at_nodes is None:
        features = theme.text(", ".join(words_of(graph, node, 4)), 16) * with_features
        return f'{words}<text class="features" x="{x}" y="{y}">{features}</text>'
    if at_nodes.values.ndim == 1:
        return f'{words}<text class="value" x="{x}" y="{y}">{number(at_nodes.values[k])}</text>'
    shares = at_nodes.values[k]
    return words + "".join(
        f'<rect x="{x - 28 + 56 * (end - share):.1f}" y="{y - 9}" width="{56 * share:.1f}" height="9" '
        f'fill="{theme.class_colour(label)}"/>'
        for label, (share, end) in enumerate(zip(shares, shares.cumsum(), strict=True))
    )

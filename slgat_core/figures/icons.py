"""Small pictures of the label lesson's nodes, as SVG. A node gets one if its name is a key of ICONS."""

from urllib.parse import quote

from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.figures.theme import FAINT, INK, class_colour

# Each is drawn around (0, 0), and reaches 12 units at most.
_FACE = '<circle cy="2" r="9"/>'
_MOUTHS = {"good": '<path d="M-4.5 5q4.5 5.5 9 0z"/>', "bad": '<path d="M-4 8q4-5 8 0" fill="none"/>'}
ICONS = {
    "film": '<path d="M-7.5-2h15v9.5h-15zM-7.5-2l-.8-3.4 14.6-3.4.8 3.4z"/>'
    '<path d="M-4.5-6.2l2.3 2.9M-.3-7.2l2.3 2.9M3.7-8.1l2.2 2.8"/>',
    "restaurant": '<path d="M-7.5-8.5v5.5l2 2.5v9h3v-9l2-2.5v-5.5zM6.5-8.5q-5.5 3-4.5 10.5h1.5v6.5h3z"/>'
    '<path d="M-5.2-8.5v4.5M-2.8-8.5v4.5"/>',
    "cinema": '<path d="M-9-5h18v3a2 2 0 0 0 0 4v3h-18v-3a2 2 0 0 0 0-4z"/>'
    '<path d="M3-3v1.5M3-.7v1.5M3 1.7v1.5"/>',
    "street": '<path d="M-9 7v-9l4.5-4.5 4.5 4.5 4.5-4.5 4.5 4.5v9zM0-2v9M-6 7v-4h3v4M3 7v-4h3v4"/>',
    "film critic": f'{_FACE}<path d="M-9.5-3h19v1.5l-1.5 4h-6l-2-3-2 3h-6l-1.5-4z" fill="{INK}"/>',
    "food critic": f'{_FACE}<path d="M-3.5.2v1.2M3.5.2v1.2" stroke-width="2"/>'
    '<path d="M-6.5-3v-3.5a3.3 3.3 0 1 1 2.5-4.2a4.8 4.8 0 0 1 8 0a3.3 3.3 0 1 1 2.5 4.2v3.5z"/>',
}


def has_icon(graph: Graph, node: int) -> bool:
    """Whether there is a picture for `node`."""
    return bool(graph.names) and graph.names[node] in ICONS


def called(graph: Graph, node: int) -> str:
    """A short name for `node` in a sentence, such as "film 12" or "node 12"."""
    return f"{graph.names[node] if has_icon(graph, node) else 'node'} {graph.node_id(node)}"


def verdict_of(graph: Graph, node: int) -> str:
    """What a critic says, "good" or "bad"; "" for any other node."""
    if not (has_icon(graph, node) and _FACE in ICONS[graph.names[node]]):
        return ""
    return "bad" if graph.features[[node]].min() < 0 else "good"  # no other feature is below zero


def icon(graph: Graph, node: int) -> str:
    """The picture of `node` as an SVG group, or "" if there is none. A critic smiles or frowns."""
    if not has_icon(graph, node):
        return ""
    shapes = ICONS[graph.names[node]] + _MOUTHS.get(verdict_of(graph, node), "")
    look = f'fill="white" stroke="{INK}" stroke-width="1.1" stroke-linejoin="round" stroke-linecap="round"'
    return f"<g {look}>{shapes}</g>"


def icon_url(graph: Graph, node: int) -> str:
    """The same picture as a data URL, for an image in a Plotly figure."""
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-14 -14 28 28">{icon(graph, node)}</svg>'
    return f"data:image/svg+xml,{quote(svg)}"


def node_svg(graph: Graph, node: int, x: float, y: float, radius: float) -> str:
    """`node` as SVG at (`x`, `y`): a disc in the colour of its true class, with its picture if it has one."""
    label, picture = int(graph.labels[node]), icon(graph, node)
    if label != UNKNOWN:
        disc = f'<circle r="13" fill="{class_colour(label)}"/>'
    else:
        disc = "" if picture else f'<circle r="11" fill="white" stroke="{FAINT}" stroke-width="3"/>'
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({radius / 13:.2f})">{disc}{picture}</g>'

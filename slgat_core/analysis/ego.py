"""A node's neighbourhood, laid out once for all the models that are set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slgat_core.data.graph import Graph

MOST_NEIGHBOURS = {1: 14, 2: 8}  # of the centre, by the number of hops
MOST_OUTER = 4  # of each neighbour


@dataclass(frozen=True)
class Link:
    centre: int
    neighbour: int
    edge: int  # its position in a vector over edges


@dataclass(frozen=True)
class Ego:
    centre: int
    positions: dict[int, np.ndarray]
    links: list[Link]  # the centre's own come first, its self-loop first of all
    left_out: int  # of the centre's neighbours
    outer_left_out: int  # of the shown neighbours' edges

    @property
    def own_links(self) -> list[Link]:
        return [link for link in self.links if link.centre == self.centre]


def ego_network(graph: Graph, centre: int, weights: Sequence[np.ndarray], hops: int = 1) -> Ego:
    """A hub keeps the neighbours to which any of the `weights` [E] gives the largest share."""
    import networkx as nx

    def strongest(node: int, most: int) -> tuple[list[Link], int]:
        edges = np.arange(*graph.looped.indptr[node : node + 2])
        share = np.max([values[edges] / values[edges].sum() for values in weights], axis=0)
        ranked = edges[np.argsort(-share, kind="stable")]
        others = ranked[~np.isin(graph.looped.indices[ranked], [node, centre])]
        links = [Link(node, int(graph.looped.indices[edge]), int(edge)) for edge in others[:most]]
        return sorted(links, key=lambda link: (graph.labels[link.neighbour], link.neighbour)), len(
            others
        ) - len(links)

    loop = graph.looped.indptr[centre] + int((graph.neighbours(centre) < centre).sum())
    inner, left_out = strongest(centre, MOST_NEIGHBOURS[hops])
    links, outer_left_out = [Link(centre, centre, int(loop)), *inner], 0

    # The self-loop takes the place at the top of the ring.
    ring = nx.shell_layout(
        nx.Graph([(centre, link.neighbour) for link in links]),
        [[link.neighbour for link in links]],
        rotate=np.pi / 2,
    )
    positions = {node: place / max(np.hypot(*place), 1e-9) / hops**0.8 for node, place in ring.items()} | {
        centre: np.zeros(2)
    }
    for link in inner if hops == 2 else []:
        outer, more = strongest(link.neighbour, MOST_OUTER)
        links += outer
        outer_left_out += more
        new = [far.neighbour for far in outer if far.neighbour not in positions]
        towards = np.arctan2(*positions[link.neighbour][::-1])
        step = min(2 * np.pi / (len(inner) + 1) / MOST_OUTER, 0.35)
        for k, node in enumerate(new):
            angle = towards + step * (k - (len(new) - 1) / 2)
            positions[node] = 1.08 * np.array([np.cos(angle), np.sin(angle)])
    return Ego(centre, positions, links, left_out, outer_left_out)


@dataclass(frozen=True)
class Weights:
    """One model's weights on an ego-network's links."""

    raw: np.ndarray  # as the model used them
    shares: np.ndarray  # of each link's centre's whole weight, left-out neighbours included
    uniform: np.ndarray  # 1 / |N(i)|
    total: float  # of the centre's raw weights: one for attention, not for GCN


def weigh(graph: Graph, ego: Ego, weights: np.ndarray) -> Weights:
    """Picks the weights of `ego`'s links out of a model's `weights` [E]."""
    starts = graph.looped.indptr
    totals = np.array([weights[starts[link.centre] : starts[link.centre + 1]].sum() for link in ego.links])
    raw = weights[[link.edge for link in ego.links]]
    uniform = 1 / (graph.degrees[[link.centre for link in ego.links]] + 1)
    return Weights(raw, raw / totals, uniform, float(totals[0]))

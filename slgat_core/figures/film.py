"""A film of nodes through training. This module writes its frames, and film_player.js plays them."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from slgat_core.analysis.picture import Circle
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures import theme
from slgat_core.figures.drawing import Drawing
from slgat_core.figures.templating import drawing
from slgat_core.runs.record import Run

MOST_NAMED = 12  # circles that carry their own names; more have a legend
GRID = 60_000  # positions travel as whole numbers up to this


class Mark(IntEnum):
    """What is drawn over a node. film_painter.js has the same numbers."""

    NONE = 0
    WRONG = 1
    FIXED = 2
    BROKEN = 3


@dataclass(frozen=True)
class Frames:
    """What a film draws. An array with one row, in place of a row for each frame, holds for all frames."""

    nodes: np.ndarray  # [S] ascending
    positions: np.ndarray  # [frames, S, 2]
    radius: float  # of a node at full strength, in the units of `positions`
    classes: np.ndarray  # [frames, S] a node's colour
    strengths: np.ndarray  # [frames, S] from 0, small and grey, to 1, large and in full colour
    marks: np.ndarray  # [frames, S] each a Mark
    edges: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), int))  # as positions in `nodes`
    circles: Sequence[Circle] = ()


@dataclass(frozen=True)
class Timeline:
    """The curve under the film."""

    name: str
    iterations: np.ndarray
    values: np.ndarray
    style: str = ".0%"  # how a value is written


def film(
    name: str,
    run: Run,
    drawn: Frames,
    captions: Sequence[Mapping[str, str]],
    timeline: Timeline,
    at: int | str | None,
    node: int,
    template: str = "film.html",
) -> Drawing:
    """A film with a frame for each checkpoint of `run`.

    A click reports `node=ITERATION NODE`, and a pause reports `at=ITERATION`.

    Args:
        name: Tells it from the run's other films.
        run: The run that it shows.
        drawn: What is drawn in each frame.
        captions: For each frame, the texts that the template shows, by name.
        timeline: The curve under it.
        at: Where it opens. If None, it opens at the best iteration, and Play starts from the beginning.
        node: The node to mark.
        template: A file beside this one: film.html, or one that extends it.
    """
    dataset, graph, stops = run.dataset, run.dataset.graph, run.checkpoints
    start = stops.index(run.checkpoint_at(at))
    low, size = _bounds(drawn)
    scale = GRID / size.max()
    near = np.flatnonzero(np.isin(drawn.nodes, graph.neighbours(node)))
    labels = [*theme.shortened(graph.class_names, 20), "class unknown"]  # UNKNOWN is the last
    frames = [
        {"iteration": str(stop), "moment": run.moment(stop), **caption}
        for stop, caption in zip(stops, captions, strict=True)
    ]
    named = 0 < len(drawn.circles) <= MOST_NAMED
    data = {
        "id": f"{name} {run.id}",
        "start": start,
        "rewind": at is None,
        "frames": frames,
        "size": (size * scale).tolist(),
        "radius": drawn.radius * scale,
        "nodes": _encoded(drawn.nodes),
        "positions": _encoded(np.clip((drawn.positions - low) * scale, 0, size * scale)),
        "classes": _encoded(drawn.classes % len(labels)),
        "strengths": _encoded(255 * drawn.strengths.clip(0, 1)),
        "marks": _encoded(drawn.marks),
        "truth": _encoded(graph.labels[drawn.nodes] % len(labels)),
        "labelled": _encoded(dataset.roles[drawn.nodes] == "training"),
        "edges": _encoded(drawn.edges),
        "titles": [graph.node_title(k)[:60] for k in drawn.nodes] if graph.ids or graph.names else None,
        "chosen": int(drawn.nodes.searchsorted(node)) if node in drawn.nodes else None,
        "neighbours": near.tolist(),
        "circles": [
            [label % len(labels), *((np.array([x, y]) - low) * scale).tolist(), radius * scale]
            for label, x, y, radius in drawn.circles
        ],
        "named": named,
        "names": labels,
        "colours": [theme.class_colour(label) for label in [*range(graph.class_count), UNKNOWN]],
        "inks": {"ink": theme.INK, "faint": theme.FAINT, "right": theme.RIGHT, "wrong": theme.WRONG},
    }
    return drawing(
        template,
        data=json.dumps(data, separators=(",", ":")),
        frame=frames[start],
        start=start,
        last=len(stops) - 1,
        aspect=size[0] / size[1],
        class_keys=[
            (labels[label], theme.class_colour(label)) for label in np.unique(drawn.classes) if not named
        ],
        has_circles=bool(drawn.circles),
        has_unknown=bool((graph.labels[drawn.nodes] == UNKNOWN).any()),
        node=graph.node_id(node)[:20] if node in drawn.nodes else None,
        theme=theme,
        **_timeline(run, timeline),
    )


def _bounds(drawn: Frames) -> tuple[np.ndarray, np.ndarray]:
    """The corner and the size of the picture."""
    points = drawn.positions.reshape(-1, 2).astype(float)
    low, high = points.min(axis=0) - 3 * drawn.radius, points.max(axis=0) + 3 * drawn.radius
    if drawn.circles:
        names = np.array([0, 0.05]) * (high - low)  # room above and below
        low, high = low - names, high + names
    return low, high - low


def _timeline(run: Run, timeline: Timeline) -> dict[str, object]:
    """Checkpoints are evenly spaced along it, so the start of each phase, when most happens, is stretched."""
    stops = run.checkpoints

    def across(iterations: np.ndarray | int) -> np.ndarray:
        return np.asarray(np.interp(iterations, stops, np.linspace(0, 100, len(stops))))

    shown = np.flatnonzero(timeline.iterations <= stops[-1])
    shown = shown[:: 1 + len(shown) // 1000]
    values = timeline.values[shown]
    down = 95 - 90 * (values - values.min()) / max(np.ptp(values), 1e-9)
    points = zip(across(timeline.iterations[shown]), down, strict=True)
    end = run.metrics.pre_training_end if run.metrics and run.spec.self_training else None
    return {
        "curve_name": f"{timeline.name}, {values.min():{timeline.style}} to {values.max():{timeline.style}}",
        "curve": " ".join(f"{x:.2f},{y:.1f}" for x, y in points),
        "pre_training_end": end,
        "phase_split": 100 if end is None else float(across(end)),
        "last_iteration": stops[-1],
    }


def _encoded(array: np.ndarray) -> list[object]:
    """The width in bytes of its whole numbers, and their bytes in base 64."""
    whole = np.rint(array).astype(np.int64)
    small = whole.astype(np.min_scalar_type(whole.max(initial=0)).newbyteorder("<"))
    return [small.itemsize, b64encode(small.tobytes()).decode()]

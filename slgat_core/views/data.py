"""What is in a graph, and which of its nodes are labelled."""

from typing import Literal

from slgat_core.analysis import overview
from slgat_core.analysis.class_circles import by_class
from slgat_core.analysis.picture import Picture
from slgat_core.analysis.picture import layout as by_edges
from slgat_core.data.catalogue import GRAPHS
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures import overview as figures
from slgat_core.runs.spec import RunSpec, setting_name
from slgat_core.views.registry import register
from slgat_core.views.view import Answer, Question, View

Layout = Literal["classes", "edges"]
SMALL = 100  # so few nodes are clear enough when only their edges place them


def about(spec: RunSpec) -> str:
    """What the graph of `spec` is, in a line."""
    source = GRAPHS.get(spec.graph)
    changes = [
        f"{setting_name(name)} {value:g}"
        for name, value in spec.choices().items()
        if name in ("labels_per_class", "noise_edges", "wrong_labels")
        or (source and source.knobs.get(name, value) != value)
    ]
    if changes:  # the usual description may no longer be true
        return f"{source.title if source else 'Your own graph'}, changed: {', '.join(changes)}."
    return source.about if source else "Your own graph."


def counts(dataset: Dataset) -> dict[str, int]:
    """The sizes of `dataset`, by the words that follow each number."""
    graph, split = dataset.graph, dataset.split
    return {
        "nodes": graph.node_count,
        "edges": len(graph.edges),
        "features": graph.features.shape[1],
        "classes": graph.class_count,
        "training nodes": len(split.train),
        "validation nodes": len(split.validation),
        "test nodes": len(split.test),
        "of unknown class": int((graph.labels == UNKNOWN).sum()),
    }


def describe(dataset: Dataset) -> str:
    """How many nodes of `dataset` are labelled, and how often an edge stays inside a class."""
    graph, train = dataset.graph, dataset.split.train
    share = len(train) / graph.node_count
    sentence = f"The model is told the class of {len(train):,} of {graph.node_count:,} nodes ({share:.1%})."
    if wrong := int((dataset.train_labels != graph.labels[train]).sum()):
        sentence += f" {wrong:,} of those labels are wrong."
    if (same := overview.edge_homophily(graph)) is None:
        return f"{sentence} No edge joins two nodes of known class."
    chance = overview.chance_homophily(graph)
    outlook = (
        "So a node’s neighbours say a lot about its class."
        if same > chance + 0.2
        else "So averaging over neighbours may help little."
    )
    return (
        f"{sentence} Of the edges between nodes of known class, {same:.0%} stay within a class. "
        f"With random edges, {chance:.0%} would. {outlook}"
    )


def usual_layout(dataset: Dataset) -> Layout:
    """The layout in which the graph of `dataset` is easiest to read."""
    return "edges" if dataset.graph.node_count <= SMALL else "classes"


def laid_out(dataset: Dataset, layout: Layout | None, narrow: bool) -> tuple[Picture, list[str]]:
    """The graph of `dataset` in a `layout`, or in its usual one, with sentences on how to read it."""
    graph = dataset.graph
    if (layout or usual_layout(dataset)) == "edges":
        picture, notes = (
            by_edges(graph),
            ["Only the edges place the nodes: joined nodes are pulled together."],
        )
    else:
        picture = by_class(dataset, 0.8 if narrow else 2.2)
        notes = [
            "Each circle is one true class. Its labelled nodes are in the middle, and the nodes that are "
            "best connected to them come next. The model never sees these places."
        ]
        if (graph.labels == UNKNOWN).any():
            notes.append("A node of unknown class joins a circle if most of its neighbours are there.")
    if len(picture.nodes) < graph.node_count:
        notes.append(f"A sample of {len(picture.nodes):,} of the {graph.node_count:,} nodes is drawn.")
    if len(picture.edges) < picture.edge_count:
        notes.append(f"{len(picture.edges):,} of their {picture.edge_count:,} edges are drawn.")
    return picture, notes


@register("graph")
def graph_picture(dataset: Dataset, layout: Layout | None = None, narrow: bool = False) -> View:
    """The graph of `dataset`, coloured by true class. `layout` places nodes by "classes" or by "edges"."""
    picture, notes = laid_out(dataset, layout, narrow)
    return View(figures.graph_picture(dataset, picture, narrow), describe(dataset), [" ".join(notes)])


@register("classes")
def classes(dataset: Dataset) -> View:
    """The size of each class of `dataset`, and how it is split."""
    sizes, names = overview.class_sizes(dataset.graph), dataset.graph.class_names
    finding = (
        f"Every class has {sizes[0]:,} nodes."
        if sizes.min() == sizes.max()
        else f"The largest class is “{names[sizes.argmax()]}”, with {sizes.max():,} nodes. "
        f"The smallest is “{names[sizes.argmin()]}”, with {sizes.min():,}."
    )
    roles = "The model learns from training nodes. Validation nodes choose its best iteration. "
    roles += "Test nodes give its final score."
    return View(figures.class_balance(dataset), finding, [roles, *dataset.graph.notes])


@register("neighbourhoods")
def neighbourhoods(dataset: Dataset, narrow: bool = False) -> View:
    """How many neighbours the nodes of `dataset` have, and how many of them share their class."""
    degrees = dataset.graph.degrees
    finding = f"A node has {degrees.mean():.1f} neighbours on average, and {degrees.max():,} at most."
    if alone := int((degrees == 0).sum()):
        finding += f" Nodes with no neighbour: {alone:,}."
    return View(figures.neighbourhoods(dataset, narrow), finding)


def beside_a_label(dataset: Dataset) -> Question:
    """Asks how far the labels of `dataset` reach in one hop."""

    def answer() -> Answer:
        share = overview.share_beside_a_label(dataset)
        return Answer(
            min(int(share * 3), 2),
            f"{share:.0%} of the {len(dataset.held_out):,} other nodes of known class do. "
            "For the rest, the model must use longer paths, or the features.",
        )

    return Question(
        "Leave out the training nodes. How many of the other nodes have a training node as a neighbour?",
        ["Under a third", "One to two thirds", "More"],
        answer,
    )

"""What is in a graph, and which of its nodes are labelled."""

from slgat_core.analysis import overview, picture
from slgat_core.data.catalogue import GRAPHS
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN
from slgat_core.figures import overview as figures
from slgat_core.runs.spec import RunSpec
from slgat_core.views.registry import register
from slgat_core.views.view import Answer, Question, View


def about(spec: RunSpec) -> str:
    """What the graph of `spec` is, in a line."""
    return GRAPHS[spec.graph].about if spec.graph in GRAPHS else "Your own graph."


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


@register("graph")
def graph_picture(dataset: Dataset) -> View:
    """The graph of `dataset`, coloured by true class."""
    layout = picture.layout(dataset.graph)
    note = "Squares are training nodes: the model is told their class."
    if len(layout["nodes"]) < dataset.graph.node_count:
        note += f" A sample of {len(layout['nodes']):,} of the {dataset.graph.node_count:,} nodes is drawn."
    return View(figures.graph_picture(dataset, layout), describe(dataset), [note])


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

"""The sentences of an explanation. Each is computed, and says no more than its numbers show."""

from collections.abc import Sequence

import numpy as np

from slgat_core.analysis.explaining import causes
from slgat_core.analysis.explaining.attention_check import (
    FEWEST_NEIGHBOURS,
    Agreement,
    are_equal,
    rank_correlation,
)
from slgat_core.analysis.explaining.explanation import Explanation
from slgat_core.analysis.explaining.feature_names import feature_groups
from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import UNKNOWN, Graph
from slgat_core.data.readers.wording import counted, listed, quoted
from slgat_core.figures.explanation import node_name, signed
from slgat_core.figures.icons import called
from slgat_core.runs.record import Run

STRONG, WEAK = 0.7, 0.3  # rank correlations
NEARBY = 2  # hops


def one_sentence(graph: Graph, found: Explanation) -> str:
    """What was predicted, through what, and which cut changes it."""
    predicted, against = graph.class_name(found.predicted), graph.class_name(found.against)
    support = found.by_node.clip(min=0)
    main = int(found.nodes[support.argmax()]) if support.sum() > max(found.base, 0) else None
    if main is None:
        reason = "mostly because the model says so even when all features are blank"
    else:
        source = "the node itself" if main == found.node else node_name(graph, main)
        features = [quoted(feature_groups(graph)[0][group]) for group in found.main_features(main)]
        source = f"{listed(features)} in {source}" if features else source
        is_most = support.max() > (support.sum() + max(found.base, 0)) / 2
        reason = f"mostly through {source}" if is_most else f"through several nodes, above all {source}"
    return f"Predicted {predicted}, not {against}, {reason}; {_what_flips(graph, found, main)}."


def _what_flips(graph: Graph, found: Explanation, main: int | None) -> str:
    if not graph.degrees[found.node]:
        return "it has no edges to cut"
    if found.flips_to is None:
        if found.alone == found.predicted:
            return "no cut was found that changes it, not even cutting all its edges"
        return (
            f"no small cut was found that changes it, but with no edges it is {graph.class_name(found.alone)}"
        )
    edges = "that edge" if found.flip == (main,) else _edges_to(graph, found.flip)
    return f"cutting {edges} makes it {graph.class_name(found.flips_to)}"


def _edges_to(graph: Graph, neighbours: Sequence[int]) -> str:
    """Such as "its edges to node 3 and node 7"."""
    return f"its edge{'s' * (len(neighbours) > 1)} to {listed([called(graph, one) for one in neighbours])}"


def why_wrong(dataset: Dataset, found: Explanation) -> str:
    """Which group of nodes misled the model most, and what labels it had. Empty unless it is wrong."""
    graph = dataset.graph
    if graph.labels[found.node] != found.against:
        return ""
    predicted, truth = graph.class_name(found.predicted), graph.class_name(found.against)
    parts, neighbours = causes.by_source(graph, found), graph.neighbours(found.node)
    alike = int((graph.labels[neighbours] == found.against).sum())
    others, is_known = len(neighbours) - alike, UNKNOWN not in graph.labels[neighbours]
    source = max(parts, key=parts.__getitem__)
    looks = f"look {predicted} to the model"
    cause = {
        "itself": f"its own features, which {looks}",
        "alike": f"its {counted(alike, f'{truth} neighbour')}, whose features {looks}",
        "other": f"its {counted(others, 'neighbour')} of another{'' if is_known else ' or no known'} class",
        "further": "the nodes two or more hops away",
        "base": f"the model itself, which prefers {predicted} on blank features",
    }[source]
    near, in_all = causes.labels_nearby(dataset, found.node, NEARBY), dataset.train_labels
    labels = [
        f"{near[label]:,} of the {(in_all == label).sum():,} labelled {graph.class_name(label)}"
        for label in (found.against, found.predicted)
    ]
    return (
        f"Why it is wrong: of all groups, the largest push ({signed(parts[source], parts[source])}) comes "
        f"from {cause}. Training nodes within {NEARBY} hops: {labels[0]}, and {labels[1]}."
    )


def attention_here(run: Run, found: Explanation) -> str:
    """Whether this node's weights point at the edges that matter."""
    graph, weights = run.dataset.graph, found.weights
    if not len(found.neighbours):
        return "This node has no neighbours, so attention has nothing to choose from."
    sizes = np.abs(found.effects)
    if not sizes.any():
        return "Cutting an edge of this node does not change its margin."
    main = called(graph, int(found.neighbours[sizes.argmax()]))
    if weights is None:
        return f"{run.title} uses no weights on edges. The edge to {main} matters most."
    if len(weights) == 1:
        return f"Its one neighbour has a weight of {weights[0]:.3f}, so there is no order to compare."
    if are_equal(weights):
        effects = "the effects are equal too"
        if not are_equal(sizes):
            low, high = (signed(end, sizes.max()) for end in (found.effects.min(), found.effects.max()))
            effects = f"the effects are not: from {low} to {high}"
            effects += f". So the weights cannot tell you that the edge to {main} matters most"
        return f"The weights are equal ({weights.min():.3f} to {weights.max():.3f}), and {effects}."
    words = f"The edge to {main} has the most weight, and it also matters most."
    if weights[sizes.argmax()] < weights.max() * (1 - 1e-5):
        heaviest = called(graph, int(found.neighbours[weights.argmax()]))
        words = f"The edge to {heaviest} has the most weight, but the edge to {main} matters most."
    if len(weights) >= FEWEST_NEIGHBOURS:
        words += f" The rank correlation here is {signed(rank_correlation(weights, found.effects))}."
    return words


def verdict(found: Agreement) -> str:
    """In a word or two: do the weights explain the predictions?"""
    if (mean := found.mean) is None or mean.margin is None:
        return "cannot tell"
    if mean.sign > 0:
        return "yes" if mean.mean >= STRONG else "partly" if mean.mean >= WEAK else "hardly"
    return "cannot tell" if mean.mean + mean.margin >= STRONG else "no"


def attention_overall(checked: Sequence[tuple[Run, Agreement]]) -> str:
    """The `verdict` on each of the `checked` runs, and for the last one its reason."""
    titles: dict[str, list[str]] = {}
    for run, found in checked:
        titles.setdefault(verdict(found), []).append(run.title)
    verdicts = " ".join(f"{listed(names)}: {word}." for word, names in titles.items())
    count, even = len(found.nodes), int(found.is_even.sum())
    subject = f"In {run.title}, the" if len(checked) > 1 else "The"
    reason = (
        f"{subject} heaviest edge matters most in {found.top_found:.0f} of {count} nodes. "
        f"A guess would be right in {found.top_by_chance:.0f}."
    )
    if even > count / 2:
        reason = f"{subject} weights are all equal in {even} of {count} nodes."
    return f"Do the weights explain the predictions? {verdicts} {reason}"

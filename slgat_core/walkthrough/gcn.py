"""The stages of a GCN, alone or as SLGAT's first branch."""

from dataclasses import dataclass

from torch import Tensor

from slgat_core.models.gcn import GCN, ConvolutionTrace, GCNTrace
from slgat_core.walkthrough import operations
from slgat_core.walkthrough.notation import LEARNED, Quantity, math
from slgat_core.walkthrough.step import Choice, Step, Working, table
from slgat_core.walkthrough.walk import AnyWalk, Walk, numbers

GCNWalk = Walk[GCNTrace, GCN]
AROUND = f"{math('N')}({math('i')}), which is its neighbours and itself"


@dataclass(frozen=True)
class Layer:
    """One graph convolution at one node."""

    choice: Choice
    messages: Quantity  # over N(i)
    projecting: Working
    adding: Working
    result: Quantity
    ending: str  # says what becomes of the result


def convolve(
    walk: AnyWalk, traced: list[ConvolutionTrace], layer: int, w: Tensor, a_hat: Quantity, source: str
) -> Layer:
    """Works out `layer` of `traced`, whose matrix is `w`. `source` is the block that projects."""
    last, output = layer == len(traced) - 1, numbers(traced[layer].output[walk.node])
    choice, given = walk.choose_entry(output, are_classes=last), None
    if layer:
        before = numbers(traced[layer - 1].output[walk.node].relu())
        given = Quantity(f"f^({layer})_i", f"f of layer {layer}", "gcn", before)
    messages = Quantity("m_j", "message m", source, numbers(traced[layer].projected[walk.around]))
    projecting = operations.projection(
        walk, given, Quantity("W_f", "W_f", LEARNED, numbers(w)), messages.own, choice
    )
    symbol, name = ("z_i", "GCN’s z") if last else (f"f^({layer + 1})_i", f"f of layer {layer + 1}")
    total = Quantity(symbol, name, "gcn", output)
    adding, result = operations.aggregation(walk, a_hat, messages, total, choice, "" if last else "relu")
    ending = operations.ONE_FOR_EACH_CLASS if last else operations.TO_THE_NEXT_LAYER
    return Layer(choice, messages, projecting, adding, result, ending)


def fixed_weights(walk: AnyWalk, normalised: Tensor, source: str = "gcn") -> Quantity:
    """Â over N(i), from `normalised`, a vector over all edges. `source` is the block that shows it."""
    return Quantity("Â_ij", "fixed weight Â", source, numbers(normalised[walk.edges]))


def weighing(walk: AnyWalk, a_hat: Quantity, worked: range) -> Working:
    """Where `a_hat` comes from, for the positions `worked` of N(i)."""
    d = Quantity("d_j", "edges d", a_hat.source, numbers(walk.graph.degrees[walk.around] + 1))
    return Working(
        "Weigh",
        f"{a_hat} = 1 / √({d.own} {d}), where {math('d')} counts a node and its neighbours",
        [f"{a_hat.symbol_at(k)} = 1 / √({d.at(0)}×{d.at(k)}) = {a_hat.at(k)}" for k in worked],
        [table(walk.names, d, a_hat)],
    )


def _layer(walk: GCNWalk, layer: int) -> Layer:
    w = (walk.model.w1, walk.model.w2)[layer]
    return convolve(walk, walk.trace.convolutions, layer, w, _a_hat(walk), "gcn-project")


def _a_hat(walk: GCNWalk) -> Quantity:
    return fixed_weights(walk, walk.trace.normalised, "gcn-weights")


def _project(walk: GCNWalk, layer: int) -> Step:
    worked = _layer(walk, layer)
    return operations.project_step(walk, worked.projecting, worked.messages, [worked.choice])


def _weights(walk: GCNWalk, layer: int) -> Step:
    a_hat = _a_hat(walk)
    return Step(
        "A GCN does not learn its <b>edge weights</b>. The graph fixes them: a neighbour with many edges "
        "counts for less, whatever its features are. Attention replaces this step.",
        a_hat,
        [weighing(walk, a_hat, walk.drawn)],
        operations.against_uniform(walk, a_hat.values),
        weights=a_hat,
    )


def _weighted_sum(walk: GCNWalk, layer: int) -> Step:
    worked = _layer(walk, layer)
    idea = f"Node {math('i')} adds up the messages from {AROUND}. {worked.ending}"
    return operations.sum_step(
        walk, idea, [worked.adding], worked.result, _a_hat(walk), worked.messages, [worked.choice]
    )


STAGES = {"gcn-project": _project, "gcn-weights": _weights, "gcn": _weighted_sum}

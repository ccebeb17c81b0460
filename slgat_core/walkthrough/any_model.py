"""The stages of a model that does not name its inner steps, such as a stock PyG model or a user's own."""

from slgat_core.walkthrough import operations
from slgat_core.walkthrough.notation import Quantity, vector
from slgat_core.walkthrough.step import Step, Working, table
from slgat_core.walkthrough.walk import AnyWalk, entry_names, numbers


def _weights(walk: AnyWalk, layer: int) -> Step:
    layers = walk.trace.edge_weights
    in_layer = walk.choose("layer", [str(k + 1) for k in range(len(layers))])
    heads = layers[in_layer.chosen]
    head = walk.choose("head", [str(k + 1) for k in range(len(heads))])
    alpha = Quantity("α_ij", "attention α", "softmax", numbers(heads[head.chosen, walk.edges]))
    lines = [f"{alpha.symbol_at(k)} = {alpha.at(k)}" for k in walk.drawn]
    return Step(
        "An <b>attention weight</b> says how much the node listens to a neighbour. These are the weights "
        "that the model’s layer reports. The scores behind them stay inside the layer, and cannot be shown.",
        alpha,
        [Working("As reported", str(alpha), lines, [table(walk.names, alpha)])],
        operations.against_uniform(walk, alpha.values)
        if alpha.values.any()
        else "This layer gave it no weights.",
        [in_layer, head],
        weights=alpha,
    )


def _layers(walk: AnyWalk, layer: int) -> Step:
    h = Quantity("h_i", "hidden vector h", "layers", numbers(walk.trace.embedding[walk.node]))
    return Step(
        "This model is ordinary PyTorch code, which does not name its inner steps, so their arithmetic "
        "cannot be shown. We can read the node’s <b>embedding</b>: the vector that goes into the last layer.",
        h,
        [Working("As computed", vector(h), tables=[table(entry_names(len(h.values)), h)])],
        f"{walk.title} has {len(h.values):,} numbers here, of which {(h.values != 0).sum():,} are not zero.",
    )


STAGES = {"softmax": _weights, "layers": _layers}

"""Sees inside one forward pass of a stock PyG model: its attention weights, and its last layer's input."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from slgat_core.models.kernels.sparse import Edges


class Seen:
    """What the hooks have seen so far."""

    def __init__(self, graph: Edges) -> None:
        self.graph, self.node_count = graph, graph.pattern.shape[0]
        self.attention: list[Tensor] = []  # for each attention layer that has run, [heads, E]
        self.embedding: Tensor | None = None  # the input of the latest layer with weights  [N, H]
        self.edge_index: Any = None  # as the running layer has it, so with any self-loops that it added
        self.softmax: Tensor | None = None  # what PyG's softmax has given since that layer began to send

    def before_layer(self, layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        x = next(iter([*args, *kwargs.values()]), None)
        x = x[0] if isinstance(x, tuple) else x
        if isinstance(x, Tensor) and x.dim() == 2 and len(x) == self.node_count and x.is_floating_point():
            self.embedding = x.detach().to_dense().float()

    def before_propagate(self, layer: MessagePassing, arguments: tuple[Any, ...]) -> None:
        self.edge_index = arguments[0]

    def after_message(self, layer: MessagePassing, arguments: tuple[dict[str, Any]], output: Any) -> None:
        """PyG's layers pass their weights to `message` as alpha, or keep them in `_alpha`. Its
        AttentionExplainer looks in the same two places. A layer that does neither still calls softmax."""
        places = arguments[0].get("alpha"), getattr(layer, "_alpha", None), self.softmax
        alpha, self.softmax = next((found for found in places if isinstance(found, Tensor)), None), None
        edge_index = self.edge_index
        if alpha is not None and isinstance(edge_index, Tensor) and edge_index.shape == (2, *alpha.shape[:1]):
            neighbour, centre = edge_index if layer.flow == "source_to_target" else edge_index.flip(0)
            self._place(alpha.detach().reshape(len(alpha), -1).float(), centre, neighbour)

    def after_any_function(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and frame.f_code is softmax.__code__:
            self.softmax = result

    def _place(self, alpha: Tensor, centre: Tensor, neighbour: Tensor) -> None:
        """Moves the weights [the layer's edges, heads] to our order of edges. An edge that the layer does
        not use, such as a self-loop, gets 0. A layer that runs on edges of its own making is left out."""
        ours = self.graph.centre.long() * self.node_count + self.graph.neighbour  # sorted
        theirs = centre * self.node_count + neighbour
        index = torch.searchsorted(ours, theirs).clamp(max=len(ours) - 1)
        if torch.equal(ours[index], theirs):
            self.attention.append(alpha.new_zeros(alpha.shape[1], len(ours)).index_add_(1, index, alpha.T))


@contextmanager
def watching(net: nn.Module, graph: Edges) -> Iterator[Seen]:
    """Watches the passes of `net` on `graph` inside this block, and leaves no hook behind."""
    seen = Seen(graph)
    with ExitStack() as hooks:
        for layer in _layers(net):
            hooks.enter_context(layer.register_forward_pre_hook(seen.before_layer, with_kwargs=True))
        for layer in net.modules():
            if isinstance(layer, MessagePassing):
                hooks.enter_context(layer.register_propagate_forward_pre_hook(seen.before_propagate))
                hooks.enter_context(layer.register_message_forward_hook(seen.after_message))
        hooks.callback(sys.setprofile, sys.getprofile())
        sys.setprofile(seen.after_any_function)  # a plain function has no hooks; this sees it return
        yield seen


def _layers(module: nn.Module) -> Iterator[nn.Module]:
    """The graph layers and the plain layers that have weights. A graph layer's parts do not count."""
    is_layer = isinstance(module, MessagePassing) or not any(True for _ in module.children())
    if is_layer and any(True for _ in module.parameters()):
        yield module
    elif not is_layer:
        for child in module.children():
            yield from _layers(child)

"""Random walks and the skip-gram loss, which DeepWalk and Planetoid share."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import softplus

NOISE_NODES = 64  # one draw of these serves every centre, so that their scores are one matrix product


def random_walks(
    adjacency: sparse.csr_array, per_node: int, length: int, rng: np.random.Generator
) -> np.ndarray:
    """[`length`, walks]: `per_node` walks over `adjacency` from each node, drawn by `rng`.

    A walk from an isolated node stays there.
    """
    isolated = np.diff(adjacency.indptr) == 0
    ways = sparse.csr_array(adjacency + sparse.diags_array(isolated.astype(np.float32)))
    degrees = np.diff(ways.indptr)
    walks = np.empty((length, per_node * len(degrees)), dtype=np.int32)
    walks[0] = np.tile(np.arange(len(degrees)), per_node)
    for step in range(1, length):
        here = walks[step - 1]
        walks[step] = ways.indices[ways.indptr[here] + rng.integers(degrees[here])]
    return walks


def walk_pairs(walks: np.ndarray, window: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """[2, `count`] centres and contexts, at most `window` steps apart on one of `walks`, drawn by `rng`."""
    gap = rng.integers(1, window + 1, size=count)
    first, walk = rng.integers(len(walks) - gap), rng.integers(walks.shape[1], size=count)
    pairs = np.stack([walks[first, walk], walks[first + gap, walk]])
    pairs[:, ::2] = pairs[::-1, ::2]  # a context lies on either side
    return pairs


def skipgram_loss(embeddings: Tensor, contexts: Tensor, pairs: np.ndarray, noise: np.ndarray) -> Tensor:
    """Negative sampling: the mean of −log σ(centre · context) − log σ(−centre · noise).

    `pairs` [2, P] index `embeddings` and `contexts`, and `noise` indexes `contexts`.
    """
    centre, context = torch.from_numpy(pairs).long()
    true = (embeddings.index_select(0, centre) * contexts.index_select(0, context)).sum(dim=1)
    false = embeddings @ contexts.index_select(0, torch.from_numpy(noise).long()).T  # [N, noise]
    return (softplus(-true) + softplus(false).mean(dim=1).index_select(0, centre)).mean()

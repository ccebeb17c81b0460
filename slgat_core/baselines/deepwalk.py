"""DeepWalk (Perozzi, Al-Rfou and Skiena, 2014): word2vec on random walks, then logistic regression."""

import numpy as np
import torch
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from slgat_core.baselines.common import best_on_validation
from slgat_core.baselines.logistic import logistic_regression
from slgat_core.baselines.skipgram import NOISE_NODES, random_walks, skipgram_loss, walk_pairs
from slgat_core.data.dataset import Task

WALKS_PER_NODE, WALK_LENGTH, WINDOW, WIDTH = 10, 40, 10, 64
STEPS, PAIRS_PER_NODE, LEARNING_RATE = 200, 4, 0.005
PENALTIES = (0.1, 1.0, 10.0)


def fit(task: Task, seed: int) -> np.ndarray:
    """Class probabilities [N, C] for `task`, from this `seed`."""
    embeddings = normalize(embed(task.adjacency, np.random.default_rng(seed)))
    logits = (logistic_regression(task, embeddings, penalty).logits(embeddings) for penalty in PENALTIES)
    return softmax(best_on_validation(task, logits), axis=1)


def embed(adjacency: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """An embedding of each node, learned from random walks over `adjacency` that `rng` draws."""
    nodes = adjacency.shape[0]
    walks = random_walks(adjacency, WALKS_PER_NODE, WALK_LENGTH, rng)
    frequency = np.bincount(walks.ravel()) ** 0.75  # word2vec's noise distribution
    start = rng.uniform(-0.5, 0.5, (nodes, WIDTH)) / WIDTH
    embeddings = torch.tensor(start, dtype=torch.float32, requires_grad=True)
    contexts = torch.zeros(nodes, WIDTH, requires_grad=True)
    optimiser = torch.optim.Adam([embeddings, contexts], fused=True)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        pairs = walk_pairs(walks, WINDOW, PAIRS_PER_NODE * nodes, rng)
        noise = rng.choice(nodes, NOISE_NODES, p=frequency / frequency.sum())
        optimiser.zero_grad()
        skipgram_loss(embeddings, contexts, pairs, noise).backward()
        optimiser.step()
    return embeddings.detach().numpy()

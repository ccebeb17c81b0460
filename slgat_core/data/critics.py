"""The label lesson: trust a film critic on films, and a food critic on restaurants.

Each film is paired with a restaurant, and the two are linked to the very same critics. Where the critics
disagree, one set of weights cannot follow the right critic for both. Whom to trust depends on what the centre
is, and its soft label knows that. docs/method.md says how the design was chosen.
"""

from itertools import combinations

import numpy as np
from scipy import sparse

from slgat_core.data.graph import UNKNOWN, Graph, simple_edges

CLASSES = ("good film", "bad film", "good restaurant", "bad restaurant")
FEATURES = ("about films", "about food", "verdict", "is a critic")
PAIRS = 120
LABELS_PER_CLASS = 30
FILM_CRITICS, FOOD_CRITICS = 6, 12  # those with an even number say "good", and the others "bad"
FOOD_REVIEWS = (4, 3, 2)  # of a pair, in turn, against one film review
PLACES = 15  # cinemas, and as many streets. They let a GCN tell a film from a restaurant.
# The sizes of the features. A small verdict makes attention depend on a critic's field, not on its verdict.
ITEM_SIZE, CRITIC_SIZE, VERDICT_SIZE = 0.2, 0.3, 0.07


def critics(title: str, graph_seed: int) -> Graph:
    """Nodes in order: film, restaurant, film, ...; film critics; food critics; cinemas; streets."""
    rng = np.random.default_rng(graph_seed)
    pair = np.arange(PAIRS)
    films, restaurants = 2 * pair, 2 * pair + 1
    film_is_bad = pair % 2
    restaurant_is_bad = np.where(pair < PAIRS // 2, 1 - film_is_bad, film_is_bad)  # the hard pairs come first
    counts = {"film critic": FILM_CRITICS, "food critic": FOOD_CRITICS, "cinema": PLACES, "street": PLACES}
    names = np.array(["film", "restaurant"] * PAIRS + np.repeat(list(counts), list(counts.values())).tolist())
    film_critics, food_critics, cinemas, streets = (np.flatnonzero(names == name) for name in counts)

    def reviewers(critics: np.ndarray, is_bad: np.ndarray, count: int) -> np.ndarray:
        """For each pair, `count` of the `critics` whose verdict is the right one."""
        chosen = rng.random((PAIRS, len(critics) // 2)).argsort(axis=1)[:, :count]
        return critics[2 * chosen + is_bad[:, None]]

    shared = np.hstack(
        [
            reviewers(film_critics, film_is_bad, 1),
            reviewers(food_critics, restaurant_is_bad, max(FOOD_REVIEWS)),
        ]
    )
    reviews = 1 + np.array(FOOD_REVIEWS)[pair // 2 % len(FOOD_REVIEWS)]
    is_kept = np.arange(shared.shape[1]) < reviews[:, None]
    edges = [np.column_stack([items.repeat(reviews), shared[is_kept]]) for items in (films, restaurants)]
    # Critics of one field all know each other. That blurs their verdicts after one layer, so an item has to
    # choose among them at once.
    edges += [np.array(list(combinations(group, 2))) for group in (film_critics, food_critics)]
    for items, places in (films, cinemas), (restaurants, streets):
        edges.append(np.column_stack([items, places[rng.permutation(PAIRS) % PLACES]]))

    features = np.zeros((len(names), len(FEATURES)), dtype=np.float32)
    features[[*films, *cinemas], 0] = features[[*restaurants, *streets], 1] = ITEM_SIZE
    features[film_critics, 0] = features[food_critics, 1] = CRITIC_SIZE
    for group in film_critics, food_critics:
        features[group, 2] = VERDICT_SIZE * (-1) ** np.arange(len(group))
        features[group, 3] = CRITIC_SIZE

    labels = np.full(len(names), UNKNOWN)
    labels[films], labels[restaurants] = film_is_bad, 2 + restaurant_is_bad
    return Graph(
        title=title,
        edges=simple_edges(np.concatenate(edges)),
        features=sparse.csr_array(features),
        labels=labels,
        class_names=CLASSES,
        names=tuple(names.tolist()),
        feature_names=FEATURES,
        labels_per_class=LABELS_PER_CLASS,
    )

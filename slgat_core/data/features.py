"""The two ways of making features ready for a model, and edges for a table that has none."""

import numpy as np
from scipy import sparse

from slgat_core.data.graph import simple_edges


def bag_of_words(counts: np.ndarray | sparse.sparray) -> sparse.csr_array:
    """Turns word `counts` into 0 or 1, then divides each row by its sum. An empty row stays zero."""
    words = sparse.csr_array(counts, dtype=np.float32, copy=True)
    words.sum_duplicates()
    words.eliminate_zeros()
    lengths = np.diff(words.indptr)
    words.data = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    return words


def standardised(table: np.ndarray) -> sparse.csr_array:
    """`table`, with mean 0 and deviation 1 in each column. A constant column becomes zero."""
    table = np.asarray(table, dtype=np.float64)
    varies = np.ptp(table, axis=0) > 0
    scaled = (table - table.mean(axis=0)) / np.where(varies, table.std(axis=0), np.inf)
    return sparse.csr_array(scaled.astype(np.float32))


def nearest_neighbour_edges(points: np.ndarray | sparse.csr_array, neighbours: int) -> np.ndarray:
    """Join each row of `points` to its nearest `neighbours`. Ties are broken by the order of the rows."""
    from sklearn import config_context  # slow to import
    from sklearn.neighbors import kneighbors_graph

    with config_context(working_memory=16):  # MB of distances at a time; the default is a gigabyte
        nearest = kneighbors_graph(points, min(neighbours, points.shape[0] - 1))
    return simple_edges(np.column_stack(nearest.nonzero()))

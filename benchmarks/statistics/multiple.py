"""Many comparisons at once."""

import numpy as np
from numpy.typing import ArrayLike


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjusted p-values, in the shape given. NaN is no test, and stays NaN."""
    given = np.asarray(p_values, dtype=np.float64)
    tests = np.count_nonzero(~np.isnan(given))
    order = np.argsort(given, axis=None)[:tests]
    adjusted = np.full(given.size, np.nan)
    adjusted[order] = np.maximum.accumulate(given.ravel()[order] * np.arange(tests, 0, -1)).clip(max=1)
    return adjusted.reshape(given.shape)


def rank_clusters(beats: np.ndarray) -> list[int]:
    """Ranks for items ordered best first, where `beats[i, j]` says that i is significantly better than j.

    As at WMT, a new cluster starts with the first item that some member of the current one beats.
    """
    ranks: list[int] = []
    rank, first = 1, 0
    for item in range(len(beats)):
        if beats[first:item, item].any():
            rank, first = rank + 1, item
        ranks.append(rank)
    return ranks

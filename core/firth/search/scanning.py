"""Rank every word by a score that no index can serve."""

from collections.abc import Callable

import numpy as np

from firth.arrays import Array, Floats, Mask, slices


def scan(vectors: Floats, queries: Floats, score: Callable[[Array], Array]) -> Array:
    """Score each vector, by a function of its cosines with the queries (a row for each query)."""
    scores = np.empty(len(vectors))
    columns = queries.T.copy()
    for part in slices(len(vectors), 16384 if len(queries) == 1 else 2048):
        cosines = (vectors[part] @ columns).T.astype(np.float64, order="C")
        scores[part] = score(cosines.clip(-1, 1, out=cosines))
    return scores


def best_ids(scores: Array, k: int, allowed: Mask) -> list[int]:
    """Return the `k` allowed ids of the highest scores, best first and ties by id."""
    ids = np.flatnonzero(allowed)
    if k < len(ids):
        among = scores[ids]
        ids = ids[among >= np.partition(among, -k)[-k]]
    best: list[int] = ids[np.argsort(-scores[ids], kind="stable")[:k]].tolist()
    return best

"""Pass over all the vectors: for an exact search, or for a score that no index can serve."""

from collections.abc import Callable, Iterator

import numpy as np

from firth.arrays import Array, Floats, Ids, Mask, slices


def products(vectors: Floats, queries: Floats, subset: Ids | None = None) -> Iterator[Floats]:
    """Yield queries @ vectors.T, from left to right, in the blocks that BLAS takes fastest."""
    count, dim = queries.shape

    def blocks(step: int) -> Iterator[Floats]:
        for part in slices(len(vectors if subset is None else subset), step):
            yield vectors[part if subset is None else subset[part]]

    if count <= 3:  # Each query alone, while the block is in the cache: gemm would copy it first.
        step = max((1 << 21 if count == 1 else 1 << 19) // dim, 1)
        return ((block @ queries[:, :, None])[:, :, 0] for block in blocks(step))
    if count <= 32:  # Small blocks, on the left.
        columns = queries.T.copy()
        return ((block @ columns).T.copy() for block in blocks(min(8192 // count, 1024)))
    return (queries @ block.T for block in blocks(1024))


def scan(vectors: Floats, queries: Floats, score: Callable[[Array], Array]) -> Array:
    """Score each vector, by a function of its cosines with the queries (a row for each query)."""
    blocks = (cosines.astype(np.float64) for cosines in products(vectors, queries))
    return np.concatenate([score(cosines.clip(-1, 1, out=cosines)) for cosines in blocks])


def best_ids(scores: Array, k: int, allowed: Mask) -> list[int]:
    """Return the `k` allowed ids of the highest scores, best first and ties by id."""
    ids = np.flatnonzero(allowed)
    if k < len(ids):
        among = scores[ids]
        ids = ids[among >= np.partition(among, -k)[-k]]
    best: list[int] = ids[np.argsort(-scores[ids], kind="stable")[:k]].tolist()
    return best

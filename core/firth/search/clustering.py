"""Deal the vectors into the index's lists, and code them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from firth.arrays import Array, Bytes, Floats, Ids, slices, unit
from firth.parallel import matrix_map, ordered_map
from firth.search.index import Index

ROUNDS = 6
SAMPLES_PER_LIST = 48
BLOCK = 512
SPILLED_SHARE = 0.5
SPILL_PENALTY = 2.0


@dataclass(frozen=True)
class Clustering:
    """Centroids, and each vector's two lists. The two are the same for a vector in one list."""

    centroids: Floats
    homes: Ids


def cluster(vectors: Floats, rng: np.random.Generator, threads: int) -> Clustering:
    """Run spherical k-means, and give the vectors that fit their list worst a second list."""
    count = min(round(1.75 * len(vectors) ** 0.5), 2048, len(vectors))
    size = min(len(vectors), count * SAMPLES_PER_LIST)
    sample = vectors[rng.choice(len(vectors), size, replace=False)]
    centroids = sample[:count]
    for _ in range(ROUNDS):
        centroids = _means(sample, _nearest(sample, centroids, threads)[0])
    first, fit = _nearest(vectors, centroids, threads)
    homes = np.stack([first, first], axis=1)
    spilled = np.argsort(fit)[: int(SPILLED_SHARE * len(vectors))]

    def spill(part: slice) -> Ids:
        return _second_list(vectors[spilled[part]], first[spilled[part]], centroids)

    homes[spilled, 1] = np.concatenate([*matrix_map(spill, slices(len(spilled), BLOCK), threads)])
    return Clustering(centroids, homes)


def _nearest(vectors: Floats, centroids: Floats, threads: int) -> tuple[Ids, Floats]:
    directions = unit(centroids).T.copy()

    def assign(part: slice) -> tuple[Ids, Floats]:
        scores = vectors[part] @ directions
        best = scores.argmax(axis=1)
        return best, scores[np.arange(len(best)), best]

    lists, fits = zip(*matrix_map(assign, slices(len(vectors), BLOCK), threads), strict=True)
    return np.concatenate(lists), np.concatenate(fits)


def _groups(lists: Ids, count: int = 0) -> list[Ids]:
    """Return, for each list, the positions that name it."""
    ends = np.cumsum(np.bincount(lists, minlength=count))
    return np.split(np.argsort(lists.astype(np.int16), kind="stable"), ends[:-1])


def _means(vectors: Floats, lists: Ids) -> Floats:
    return np.stack([vectors[group].mean(axis=0) for group in _groups(lists) if group.size])


def _second_list(vectors: Floats, first: Ids, centroids: Floats) -> Ids:
    """Choose by SOAR (Sun et al., 2023): the least |x - c|² + λ (r · (x - c))².

    A query misses x's first list when it points along r, the unit residual there. The penalty
    picks a centroid c that does not fail for the same queries.
    """
    residuals = unit(vectors - centroids[first]) * np.float32(SPILL_PENALTY**0.5)
    loss = residuals @ centroids.T
    loss -= np.einsum("ij,ij->i", residuals, vectors)[:, None]
    loss *= loss
    loss -= (2 * vectors) @ centroids.T
    loss += np.einsum("ij,ij->i", centroids, centroids)
    loss[np.arange(len(first)), first] = np.inf
    second: Ids = loss.argmin(axis=1)
    return second


def build_index(vectors: Floats, clustering: Clustering, threads: int) -> Index:
    """Code each vector, in each of its lists, by its residual from that list's centroid."""
    centroids, (first, second) = clustering.centroids, clustering.homes.T
    stride = max(len(vectors) // 20_000, 1)
    residuals = vectors[::stride] - centroids[first[::stride]]
    # Residuals are measured on a grid of 256 steps that spans ±5 deviations of each dimension.
    step = np.maximum(residuals.std(axis=0), 1e-9) * np.float32(10 / 256)

    def on_grid(values: Floats) -> Bytes:
        values /= step
        values += 128
        return np.clip(values, 0, 255, out=values).astype(np.uint8)

    levels, code_of = _lloyd(np.bincount(on_grid(residuals).ravel(), minlength=256))
    spilled = np.flatnonzero(first != second)
    ids = np.concatenate([np.arange(len(vectors)), spilled])
    groups = _groups(np.concatenate([first, second[spilled]]), len(centroids))

    def code(part: slice) -> list[tuple[Ids, Bytes]]:
        return [
            (ids[group], code_of.take(on_grid(vectors[ids[group]] - centroid)))
            for group, centroid in zip(groups[part], centroids[part], strict=True)
        ]

    def lists() -> Iterator[tuple[Ids, Bytes]]:
        for coded in ordered_map(code, slices(len(groups), 16), threads):
            yield from coded

    return Index.of(centroids, np.outer(step, levels - 128).astype(np.float32), lists())


def _lloyd(histogram: Ids) -> tuple[Array, Bytes]:
    """Return the 16 levels of least squared error on the grid, and each step's nearest level."""
    grid = np.arange(256) + 0.5
    weights = histogram + 1e-6
    levels = np.linspace(48, 208, 16)
    for _ in range(40):
        nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, grid)
        mass = np.bincount(nearest, weights, 16)
        levels = np.bincount(nearest, weights * grid, 16) / mass
    return levels, nearest.astype(np.uint8)

"""Build a model's index, and measure it against exhaustive search until it is good enough."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from pydantic import BaseModel

from firth.arrays import Array, Floats, Ids, slices, unit
from firth.memory import release_freed_memory
from firth.parallel import matrix_map
from firth.search.clustering import Clustering, build_index, cluster
from firth.search.index import difficulty
from firth.search.searcher import BATCH, DEEP_K, TUNED_K, Probes, Searcher

EXHAUSTIVE_UP_TO = 5_000_000  # Numbers in the matrix: 20 MB is scanned in under a millisecond.
# The promise is 0.999 on any queries, so the bar on a sample of them stands higher.
SAMPLE_RECALL = 0.9995
LEAST_RECALL = 0.9993  # The codes may lose a little more than the choice of lists does.
MARGIN = 1.1
AT_ONCE = 125
WORD_SAMPLE = 2000
ANALOGY_SAMPLE = 750
DEEP_SAMPLE = 250
KNOWN_WORDS = 20_000
COMMON_WORDS = 30_000


class IndexReport(BaseModel, frozen=True):
    """The index's settings, and its recall on each kind of query (at 10, unless named)."""

    lists: int
    probes: Probes
    recall: dict[str, float]


@dataclass(frozen=True)
class _Sample:
    """Queries of one kind, with their true neighbours."""

    queries: Floats
    inputs: Ids
    truth: Ids
    least_score: Floats


def tune(vectors: Floats, threads: int) -> tuple[dict[str, Array], IndexReport] | None:
    """Return the arrays of an index that keeps the promise on recall, or None to go without."""
    if vectors.size <= EXHAUSTIVE_UP_TO or len(vectors) < 10_000:
        return None
    rng = np.random.default_rng(0)
    clustering = cluster(vectors, rng, threads)
    total, common = len(vectors), min(len(vectors), COMMON_WORDS)
    kinds = {
        "words": (rng.integers(total, size=(WORD_SAMPLE, 1)), TUNED_K),
        "common_analogies": (rng.integers(common, size=(ANALOGY_SAMPLE, 3)), TUNED_K),
        "rare_analogies": (rng.integers(total, size=(ANALOGY_SAMPLE, 3)), TUNED_K),
        "words_at_100": (rng.integers(total, size=(DEEP_SAMPLE, 1)), DEEP_K),
    }
    samples = {name: _sample(vectors, *kind, threads) for name, kind in kinds.items()}
    needs = np.maximum.accumulate([_lists_needed(clustering, s) for s in samples.values()])
    release_freed_memory()
    index = build_index(vectors, clustering, threads)
    release_freed_memory()
    for effort in (1, 1.5, len(index)):
        word, _, vector, deep = (min(ceil(need * effort), len(index)) for need in needs)
        probes = Probes(word=word, vector=vector, deep=deep)
        searcher = Searcher(vectors, index, probes)
        if recall := _recall_if_enough(searcher, samples, threads):
            arrays = {"index": index.to_bytes(), "neighbors": _known_neighbors(searcher, threads)}
            return arrays, IndexReport(lists=len(index), probes=probes, recall=recall)
    return None


def _known_neighbors(searcher: Searcher, threads: int) -> Array:
    """Search ahead for the commonest words, which are most of real traffic."""

    def search(part: slice) -> Ids:
        return searcher.search(searcher.vectors[part], TUNED_K + 1).ids

    parts = slices(min(len(searcher.vectors) // 16, KNOWN_WORDS), BATCH)
    return np.concatenate([*matrix_map(search, parts, threads)], dtype=np.int32)


def _search(
    searcher: Searcher, queries: Floats, inputs: Ids, k: int, threads: int
) -> Iterator[tuple[Ids, Floats]]:
    """Yield some queries' `k` neighbours at a time, less the words that each was made of."""

    def search(part: slice) -> tuple[Ids, Floats]:
        hits = searcher.search(queries[part], k + inputs.shape[1], of_words=inputs.shape[1] == 1)
        is_input = (hits.ids[:, :, None] == inputs[part, None, :]).any(axis=2)
        kept = is_input.argsort(axis=1, kind="stable")[:, :k]
        return np.take_along_axis(hits.ids, kept, 1), np.take_along_axis(hits.scores, kept, 1)

    return matrix_map(search, slices(len(queries), AT_ONCE), threads)


def _sample(vectors: Floats, inputs: Ids, k: int, threads: int) -> _Sample:
    signs = np.array([1, -1, 1], np.float32)[: inputs.shape[1]]
    queries = unit(signs @ vectors[inputs])
    truth, scores = zip(*_search(Searcher(vectors), queries, inputs, k, threads), strict=True)
    return _Sample(queries, inputs, np.concatenate(truth), np.concatenate(scores)[:, -1:])


def _lists_needed(clustering: Clustering, sample: _Sample) -> float:
    """Return the number of probes that reaches nearly all of the true neighbours."""
    closeness = sample.queries @ unit(clustering.centroids).T
    rows = np.arange(len(closeness))[:, None, None]
    nearer_home = closeness[rows, clustering.homes[sample.truth]].max(axis=2)
    ranks: Array = np.stack([(closeness >= home[:, None]).sum(axis=1) for home in nearer_home.T])
    return max(
        MARGIN * float(np.quantile(ranks / difficulty(closeness.max(axis=1)), SAMPLE_RECALL)),
        len(clustering.centroids) / 64,
    )


def _recall_if_enough(
    searcher: Searcher, samples: dict[str, _Sample], threads: int
) -> dict[str, float] | None:
    """Measure each sample's recall, and give up as soon as one of them has missed too many."""
    recall = {}
    for kind, sample in samples.items():
        found = _search(searcher, sample.queries, sample.inputs, sample.truth.shape[1], threads)
        missed = 0
        for part, (_, scores) in zip(slices(len(sample.truth), AT_ONCE), found, strict=True):
            # By score, so that a tie with the last neighbour is no miss.
            missed += int((scores < sample.least_score[part]).sum())
            recall[kind] = round(1 - missed / sample.truth.size, 5)
            if recall[kind] < LEAST_RECALL:
                return None
    return recall

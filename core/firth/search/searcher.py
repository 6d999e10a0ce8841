"""Find the nearest vectors to many queries at once."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from firth.arrays import Array, Floats, Ids, Mask, slices
from firth.parallel import cores, matrix_map
from firth.search.index import Index, best_columns, cosines, one_thread
from firth.search.scanning import products

TUNED_K = 10
DEEP_K = 100
SIFTED_K = 64
BATCH = 256
# A search through the index is trusted when a word that just missed the candidates would need an
# error of this many deviations in its rough score to be among the best k.
SAFE_DEVIATIONS = 3


class Probes(BaseModel, frozen=True):
    """The lists that an easy query scans: for a word's ten nearest, any vector's, and 100."""

    word: int
    vector: int
    deep: int


@dataclass(frozen=True)
class Hits:
    """A row for each query, best first and ties by id. Short rows end in id -1."""

    ids: Ids
    scores: Floats
    exact: bool


@dataclass(frozen=True)
class Searcher:
    """Search over unit vectors. Scores are exact even when the index chose the candidates."""

    vectors: Floats
    index: Index | None = None
    probes: Probes | None = None
    known: Array | None = None
    """The commonest words' nearest ids, their own included, as publishing found them."""

    def known_hits(self, word_ids: list[int]) -> Hits:
        assert self.known is not None
        ids = self.known[word_ids].astype(np.int64)
        return Hits(ids, cosines(self.vectors, self.vectors[word_ids], ids), exact=False)

    def knows(self, word_id: int, k: int) -> bool:
        return (
            self.known is not None and 0 <= word_id < len(self.known) and k <= self.known.shape[1]
        )

    def search(
        self,
        queries: Floats,
        k: int,
        *,
        exact: bool = False,
        of_words: bool = False,
        allowed: Mask | None = None,
    ) -> Hits:
        """Return the best `k` among the `allowed` vectors for each unit query."""
        total = len(self.vectors)
        among = total if allowed is None else int(np.count_nonzero(allowed))
        k = max(min(k, among), 1)
        # Scoring a vector exactly costs some 30 times a scan of its code.
        exact = exact or self.index is None or among < total / 30 or k > among / 200

        def search(part: slice) -> tuple[Ids, Floats]:
            with one_thread():
                if exact:
                    return self._exhaustive(queries[part], k, allowed)
                if allowed is not None and k <= SIFTED_K * among / total / 2:
                    return self._sifted(queries[part], k, allowed)
                probes = self._probes(k, of_words, allowed is not None)
                return self._indexed(queries[part], k, probes, allowed)

        if len(queries) <= BATCH:
            return Hits(*search(slice(None)), exact)
        parts = matrix_map(search, slices(len(queries), BATCH), cores())
        ids, scores = map(np.concatenate, zip(*parts, strict=True))
        return Hits(ids, scores, exact)

    def _probes(self, k: int, of_words: bool, filtered: bool) -> int:
        """Use what was tuned for such a query, or else scan every list."""
        assert self.index is not None
        assert self.probes is not None
        if filtered or k > DEEP_K + 3:
            return len(self.index)
        if of_words and k <= TUNED_K + 1:  # The query's own words take up places too.
            return self.probes.word
        return self.probes.vector if k <= TUNED_K + 3 else self.probes.deep

    def _exhaustive(self, queries: Floats, k: int, allowed: Mask | None) -> tuple[Ids, Floats]:
        subset = None if allowed is None else np.flatnonzero(allowed)
        ids = best_columns(products(self.vectors, queries, subset), len(queries), k)
        if subset is not None:
            ids = np.append(subset, -1)[ids]
        return _ranked(ids, cosines(self.vectors, queries, ids), k)

    def _sifted(self, queries: Floats, k: int, allowed: Mask) -> tuple[Ids, Floats]:
        """Take what a mild filter leaves of the nearest words. If too few, scan every list."""
        ids, scores = self._indexed(queries, SIFTED_K, self._probes(DEEP_K, False, False), None)
        ids, scores = _ranked(np.where(allowed[ids], ids, -1), scores, k)
        if (short := np.flatnonzero(ids[:, -1] < 0)).size:
            probes = self._probes(k, False, True)
            ids[short], scores[short] = self._indexed(queries[short], k, probes, allowed)
        return ids, scores

    def _indexed(
        self, queries: Floats, k: int, probes: int, allowed: Mask | None, count: int = 0
    ) -> tuple[Ids, Floats]:
        """Re-score the index's candidates, and ask for more where a better word may hide."""
        assert self.index is not None
        count = count or 3 * k + 48
        if count > len(self.vectors) / 16:
            return self._exhaustive(queries, k, allowed)
        candidates, rough = self.index.candidates(queries, count, probes, allowed)
        true = cosines(self.vectors, queries, candidates)
        ids, scores = _ranked(candidates, true, k)
        errors = true - np.maximum(rough, -2)
        # Near-duplicates all err alike, and perhaps hardly at all, so the estimate has a floor.
        variance = np.einsum("ij,ij->i", errors, errors) / count
        reach = rough[:, -1] + SAFE_DEVIATIONS * np.maximum(
            np.sqrt(variance), self.index.least_error
        )
        unsure = np.flatnonzero(reach > scores[:, -1])
        if unsure.size:
            more = self._indexed(queries[unsure], k, probes, allowed, 6 * count)
            ids[unsure], scores[unsure] = more
        short = np.flatnonzero(ids[:, -1] < 0)
        if short.size:
            ids[short], scores[short] = self._exhaustive(queries[short], k, allowed)
        return ids, scores


def _ranked(ids: Ids, scores: Floats, k: int) -> tuple[Ids, Floats]:
    """Keep each row's best `k` distinct ids."""
    rows = np.arange(len(ids))[:, None]
    order = ids.argsort(axis=1)
    ids, scores = ids[rows, order], scores[rows, order]
    ids[:, 1:][ids[:, 1:] == ids[:, :-1]] = -1
    scores[ids < 0] = -np.inf
    order = (-scores).argsort(axis=1, kind="stable")[:, :k]
    return ids[rows, order], scores[rows, order]

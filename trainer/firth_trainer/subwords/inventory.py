"""The n-grams of a vocabulary."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.arrays import Array, Floats, Ids, slices
from firth.subwords import Ngrams, Subwords
from firth_trainer.jit import kernel
from firth_trainer.settings import TrainingSettings

# Only the buckets in use get a row, so there can be so many that n-grams all but never collide.
BUCKETS = 2**31 - 1
MOST_NGRAMS = 2_000_000


@dataclass(frozen=True)
class Inventory:
    """Word w has the n-grams buckets[rows[starts[w] : starts[w + 1]]]."""

    ngrams: Ngrams
    buckets: Array
    starts: Ids
    rows: Array

    @classmethod
    def of(cls, words: list[str], settings: TrainingSettings, earlier: Subwords | None) -> Self:
        """Past the limit, keep the n-grams that most words share."""
        own = Ngrams(min_n=settings.min_n, max_n=settings.max_n, buckets=BUCKETS)
        ngrams = earlier.ngrams if earlier else own
        parts = [
            ngrams.hashed([w.encode() for w in words[part]]) for part in slices(len(words), 50_000)
        ]
        starts = np.append(0, np.concatenate([np.diff(starts) for starts, _ in parts]).cumsum())
        hashed = np.concatenate([buckets for _, buckets in parts])
        buckets, rows, uses = np.unique(hashed, return_inverse=True, return_counts=True)
        if len(buckets) > MOST_NGRAMS:
            kept = np.zeros(len(buckets), np.bool_)
            kept[np.argsort(-uses, kind="stable")[:MOST_NGRAMS]] = True
            starts = np.append(0, kept[rows].cumsum())[starts]
            buckets, rows = buckets[kept], (kept.cumsum() - 1)[rows[kept[rows]]]
        return cls(ngrams, buckets, starts, rows.astype(np.uint32))

    def overlap(self, shares: Array) -> float:
        """Return the mean share of their rows that two words have in common."""
        each_row = np.repeat(shares, np.diff(self.starts))
        having = np.bincount(self.rows, each_row)
        return float(having @ having / (shares @ self._sizes[:, 0]))

    def compose(self, own: Floats, parts: Floats) -> Floats:
        """Return the words' vectors, from their own rows and the n-grams'."""
        return np.asarray((own + self._sums(parts)) / self._sizes, np.float32)

    def own_rows(self, vectors: Floats, parts: Floats) -> Floats:
        """Return the own rows with which the words come out as these vectors."""
        return np.asarray(vectors * self._sizes - self._sums(parts), np.float32)

    @property
    def _sizes(self) -> Floats:
        return (1 + np.diff(self.starts)).astype(np.float32)[:, None]

    def _sums(self, parts: Floats) -> Floats:
        sums = np.zeros((len(self.starts) - 1, parts.shape[1]), np.float32)
        _add_parts(self.starts, self.rows, parts, sums)
        return sums


@kernel
def _add_parts(starts: Ids, rows: Array, parts: Floats, sums: Floats) -> None:
    for word in range(len(sums)):
        for part in range(starts[word], starts[word + 1]):
            for column in range(sums.shape[1]):
                sums[word, column] += parts[rows[part], column]

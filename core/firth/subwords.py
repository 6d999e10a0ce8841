"""Vectors for unseen words, from their character n-grams (Bojanowski et al., 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from firth.arrays import Array, Arrays, Floats, Ids

LONGEST_WORD = 256
LONGEST_NGRAM = 64
_FNV_OFFSET, _FNV_PRIME = 2166136261, np.uint32(16777619)


class Ngrams(BaseModel, frozen=True):
    """Which n-grams a word has, and into how many buckets they are hashed."""

    min_n: int
    max_n: int
    buckets: int

    def hashed(self, words: Sequence[bytes]) -> tuple[Ids, NDArray[np.int32]]:
        """Return `starts` and `buckets`: word i has the buckets[starts[i] : starts[i + 1]].

        As in fastText, the n-grams are those of `<word>`, counted in UTF-8 characters, without
        the bare brackets. Their hash is FNV-1a over bytes that are widened with their sign.
        """
        text = np.frombuffer(b"".join(b"<%b>" % word for word in words), np.int8)
        edges = np.cumsum([0, *(len(word) + 2 for word in words)])
        begins_character = np.append(text.view(np.uint8) & 0xC0 != 0x80, True)
        # One hash starts at each character, and all of them take a character more in each round.
        at = np.flatnonzero(begins_character[:-1])
        owner = np.searchsorted(edges, at, "right") - 1
        hashes = np.full(len(at), _FNV_OFFSET, np.uint32)
        owners, found = [owner[:0]], [hashes[:0]]
        for n in range(1, self.max_n + 1):
            inside = np.arange(len(at))
            while inside.size:
                hashes[inside] = (hashes[inside] ^ text[at[inside]].astype(np.uint32)) * _FNV_PRIME
                at[inside] += 1
                inside = inside[~begins_character[at[inside]]]
            unfinished = at < edges[owner + 1]
            if n >= self.min_n:
                wanted = unfinished & (at > edges[owner] + 1) if n == 1 else slice(None)
                owners.append(owner[wanted])
                found.append(hashes[wanted] % np.uint32(self.buckets))
            at, owner, hashes = at[unfinished], owner[unfinished], hashes[unfinished]
        owner = np.concatenate(owners)
        starts = np.append(0, np.bincount(owner, minlength=len(words)).cumsum())
        return starts, np.concatenate(found)[owner.argsort(kind="stable")].astype(np.int32)


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of the buckets `ids`, which are sorted. Any other bucket counts as zero."""

    ngrams: Ngrams
    ids: NDArray[np.int32]
    vectors: Array

    @classmethod
    def from_arrays(cls, ngrams: Ngrams, arrays: Arrays) -> Self:
        return cls(ngrams, arrays["subword_ids"], arrays["subword_vectors"])

    def arrays(self) -> dict[str, Array]:
        return {"subword_ids": self.ids, "subword_vectors": self.vectors}

    def sums(self, words: Sequence[bytes]) -> tuple[Floats, Ids]:
        """Return the sum of each word's n-gram vectors, and the number of its n-grams."""
        starts, buckets = self.ngrams.hashed(words)
        rows = self.ids.searchsorted(buckets)
        stored = rows < len(self.ids)
        stored[stored] = self.ids[rows[stored]] == buckets[stored]
        rows, bounds = rows[stored], np.append(0, stored.cumsum())[starts].tolist()
        sums = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        for total, start, end in zip(sums, bounds, bounds[1:], strict=False):
            for first in range(start, end, 4096):  # However long the word, few rows are gathered.
                total += self.vectors[rows[first : min(first + 4096, end)]].sum(0, np.float32)
        return sums, np.diff(starts)

    def vector(self, word: str) -> Floats:
        """Return the mean of a word's n-gram vectors: zeros if it has none, or is too long."""
        if not 0 < len(word) <= LONGEST_WORD or any("\ud800" <= c <= "\udfff" for c in word):
            return np.zeros(self.vectors.shape[1], np.float32)
        sums, counts = self.sums([word.encode()])
        mean: Floats = sums[0] / max(counts.item(), 1)
        return mean

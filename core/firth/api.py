"""The query methods of the Python API."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from firth.arrays import Floats
from firth.queries.base import Answer, Query
from firth.queries.lookups import SimilarityQuery, VectorQuery
from firth.queries.neighbors import AnalogyQuery, NeighborsQuery
from firth.queries.searching import Scored


class Neighbor(NamedTuple):
    word: str
    score: float


class Queries(ABC):
    """Each method builds a query, has it answered, and returns the heart of the reply."""

    @abstractmethod
    def ask(self, query: Query) -> Answer:
        """Return a query's whole reply, as the service would send it."""

    def vector(self, word: str) -> Floats:
        """Return a word's vector at unit length."""
        return np.array(self._ask(VectorQuery, word=word)["vector"], np.float32)

    def norm(self, word: str) -> float:
        """Return the length that a word's vector had before it was normalised."""
        return float(self._ask(VectorQuery, word=word)["norm"])

    def similarity(self, a: str, b: str) -> float:
        """Return the cosine of two words."""
        return float(self._ask(SimilarityQuery, a=a, b=b)["similarity"])

    def neighbors(self, word: str, k: int = 10, *, exact: bool = False) -> list[Neighbor]:
        """Return the `k` words nearest to a word, best first."""
        return _scored(self._ask(NeighborsQuery, word=word, k=k, exact=exact)["neighbors"])

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, exact: bool = False
    ) -> list[Neighbor]:
        """Return the `k` words nearest to a - b + c, as in king - man + woman."""
        return _scored(self._ask(AnalogyQuery, a=a, b=b, c=c, k=k, exact=exact)["neighbors"])

    def _ask(self, kind: type[Query], **fields: Any) -> Answer:
        return self.ask(kind.of(fields))


def _scored(entries: list[Scored]) -> list[Neighbor]:
    return [Neighbor(entry["word"], entry["score"]) for entry in entries]

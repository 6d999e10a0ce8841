"""The query methods of the Python API, shared by a loaded model and the HTTP client."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from firth import queries
from firth.arrays import Array, Floats
from firth.errors import FirthError, error_from
from firth.queries.base import Answer, Query
from firth.queries.searching import Scored

T = TypeVar("T")

Words: TypeAlias = Iterable[str]
Part: TypeAlias = str | Array | tuple[str | Array, float]
"""A word or a vector, alone or with its weight."""
Filter: TypeAlias = Mapping[str, Any] | None
"""Any of `only`, `exclude`, `list`, `most_frequent` and `min_score`."""


class Neighbor(NamedTuple):
    word: str
    score: float


class Queries(ABC):
    """Each method builds a query, has it answered, and returns the heart of the reply."""

    @abstractmethod
    def ask(self, query: Query) -> Answer:
        """Return a query's whole reply."""

    @property
    @abstractmethod
    def info(self) -> dict[str, Any]:
        """The size, settings and measured figures, as /v1/models gives them."""

    def __len__(self) -> int:
        return int(self.info["words"])

    def __contains__(self, word: str) -> bool:
        """Say whether a word is in the vocabulary. One that is made from subwords is not."""
        (result,) = self._ask(queries.VectorBatchQuery, words=[word])["results"]
        return not ("error" in result or result.get("subwords"))

    def vector(self, word: str) -> Floats:
        """Return a word's vector at unit length."""
        return _floats(self._ask(queries.VectorQuery, word=word)["vector"])

    def norm(self, word: str) -> float:
        """Return the length that a word's vector had before it was normalised."""
        return float(self._ask(queries.VectorQuery, word=word)["norm"])

    def similarity(self, a: str, b: str) -> float:
        """Return the cosine of two words."""
        return float(self._ask(queries.SimilarityQuery, a=a, b=b)["similarity"])

    def explain(self, a: str, b: str, k: int = 10) -> list[Neighbor]:
        """Return the contexts that add most to two words' cosine, in a model of counts."""
        contexts = self._ask(queries.ExplanationQuery, a=a, b=b, k=k)["contexts"]
        return [Neighbor(entry["context"], entry["contribution"]) for entry in contexts]

    def neighbors(
        self, word: str, k: int = 10, *, filter: Filter = None, exact: bool = False
    ) -> list[Neighbor]:
        """Return the `k` words nearest to a word, best first."""
        if filter:
            return self.search([word], k=k, filter=filter, exact=exact)
        return _scored(self._ask(queries.NeighborsQuery, word=word, k=k, exact=exact)["neighbors"])

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, filter: Filter = None, exact: bool = False
    ) -> list[Neighbor]:
        """Return the `k` words nearest to a - b + c, as in king - man + woman."""
        if filter:
            return self.search([a, c], [b], k=k, filter=filter, exact=exact)
        reply = self._ask(queries.AnalogyQuery, a=a, b=b, c=c, k=k, exact=exact)
        return _scored(reply["neighbors"])

    def search(
        self,
        positive: Iterable[Part] = (),
        negative: Iterable[Part] = (),
        *,
        vector: ArrayLike | None = None,
        k: int = 10,
        method: Literal["add", "cosmul"] = "add",
        filter: Filter = None,
        exact: bool = False,
        without_axis: Iterable[tuple[str, str]] | None = None,
    ) -> list[Neighbor]:
        """Return the `k` words nearest to a weighted sum of words and vectors."""
        reply = self._ask(
            queries.CombinationQuery,
            positive=_parts(positive),
            negative=_parts(negative),
            vector=vector,
            k=k,
            method=method,
            filter=filter or {},
            exact=exact,
            without_axis=without_axis,
        )
        return _scored(reply["neighbors"])

    def neighbors_batch(
        self, words: Words, k: int = 10, *, filter: Filter = None, exact: bool = False
    ) -> list[list[Neighbor] | FirthError]:
        """Return each word's neighbours or, for an unknown word, its error."""
        reply = self._ask(
            queries.NeighborsBatchQuery, words=words, k=k, filter=filter or {}, exact=exact
        )
        return _each(reply, "neighbors", _scored)

    def vector_batch(self, words: Words) -> list[Floats | FirthError]:
        """Return each word's unit vector or, for an unknown word, its error."""
        return _each(self._ask(queries.VectorBatchQuery, words=words), "vector", _floats)

    def similarity_matrix(self, words: Words) -> Floats:
        """Return the cosine of every word with every other."""
        return _floats(self._ask(queries.MatrixQuery, words=words)["matrix"])

    def set_similarity(self, a: Words, b: Words) -> float:
        """Return the cosine of the means of two sets of words."""
        return float(self._ask(queries.SetSimilarityQuery, a=a, b=b)["similarity"])

    def odd_one_out(self, words: Words) -> str:
        """Return the word that is least like the others."""
        return str(self._ask(queries.OddOneOutQuery, words=words)["word"])

    def rank(self, a: str, b: str) -> int:
        """Return the place of b among the neighbours of a; the nearest is 1."""
        return int(self._ask(queries.RankQuery, a=a, b=b)["rank"])

    def axis(self, words: Words, pairs: Iterable[tuple[str, str]]) -> list[Neighbor]:
        """Place words on the axis of some pairs, such as [("he", "she")]; "he" is positive."""
        return _scored(self._ask(queries.AxisQuery, words=words, pairs=pairs)["scores"])

    def weat(self, x: Words, y: Words, a: Words, b: Words) -> float:
        """Return the WEAT effect size: how much more x leans to a, and not b, than y does."""
        return float(self._ask(queries.WeatQuery, x=x, y=y, a=a, b=b)["effect_size"])

    def project(self, words: Words) -> Floats:
        """Return each word's place on the words' first two principal components."""
        points = self._ask(queries.ProjectionQuery, words=words)["points"]
        return _floats([(point["x"], point["y"]) for point in points])

    def complete(self, prefix: str, k: int = 10) -> list[str]:
        """Return the commonest words that start with a prefix."""
        return list(self._ask(queries.CompletionQuery, prefix=prefix, k=k)["words"])

    def suggest(self, word: str, k: int = 10) -> list[str]:
        """Return words that are spelt nearly like a word."""
        return list(self._ask(queries.SuggestionQuery, word=word, k=k)["words"])

    def embed(self, texts: str | Iterable[str]) -> Floats:
        """Return a text's unit vector, or a row for each of several texts."""
        data = self._ask(queries.EmbeddingsQuery, input=texts)["data"]
        vectors = [entry["embedding"] for entry in data]
        return _floats(vectors[0] if isinstance(texts, str) else vectors)

    def _ask(self, kind: type[Query], **fields: Any) -> Answer:
        return self.ask(kind.of(fields))


def _floats(values: Any) -> Floats:
    return np.array(values, np.float32)


def _scored(entries: list[Scored]) -> list[Neighbor]:
    return [Neighbor(entry["word"], entry["score"]) for entry in entries]


def _each(reply: Answer, field: str, convert: Callable[[Any], T]) -> list[T | FirthError]:
    return [convert(r[field]) if field in r else error_from(r["error"]) for r in reply["results"]]


def _parts(parts: Iterable[Part]) -> list[Any]:
    def described(part: Any) -> Any:
        thing, weight = part if isinstance(part, tuple) and len(part) == 2 else (part, 1)
        return {"word" if isinstance(thing, str) else "vector": thing, "weight": weight}

    alone = isinstance(parts, str) or (
        isinstance(parts, np.ndarray) and parts.dtype.kind == "f" and parts.ndim == 1
    )
    return [described(part) for part in ([parts] if alone else parts)]

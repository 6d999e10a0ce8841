"""Many words at once, with a result or an error for each."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from firth.embeddings import Term
from firth.errors import UnknownWordError
from firth.queries.base import Answer, Context, Query, Reply, Words, example, origin
from firth.queries.filters import Filter
from firth.queries.searching import Exact, K, Scored, Search, run_searches


class WordError(TypedDict):
    word: str
    error: dict[str, Any]


class WordVector(TypedDict):
    word: str
    vector: list[float]
    norm: float
    subwords: NotRequired[bool]


class WordNeighbors(TypedDict):
    word: str
    neighbors: list[Scored]
    subwords: NotRequired[bool]


class VectorBatchReply(Reply):
    results: list[WordVector | WordError]


class NeighborsBatchReply(Reply):
    results: list[WordNeighbors | WordError]
    exact: bool


def _terms(context: Context, words: list[str]) -> dict[str, Term]:
    terms = {word: context.embeddings.known_term(word) for word in dict.fromkeys(words)}
    return {word: term for word, term in terms.items() if term}


def _error(word: str) -> WordError:
    """Suggestions cost more than a search, so a batch goes without."""
    return {"word": word, "error": UnknownWordError.of(word, []).problem()}


class VectorBatchQuery(Query):
    """The unit vector and former length of each word, in order."""

    route, reply = ("POST", "/v1/vectors"), VectorBatchReply
    model_config = example(words=["cat", "dog"])

    words: Words

    def sizes(self) -> dict[str, int]:
        return {"max_batch": len(self.words)}

    def answer(self, context: Context) -> Answer:
        found = {
            word: {"word": term.word, "vector": term.vector, "norm": term.norm, **origin([term])}
            for word, term in _terms(context, self.words).items()
        }
        return context.reply(results=[found.get(word) or _error(word) for word in self.words])


class NeighborsBatchQuery(Query):
    """The neighbours of each word, in order."""

    route, reply = ("POST", "/v1/neighbors/batch"), NeighborsBatchReply
    model_config = example(words=["cat", "king"], k=5, filter={"most_frequent": 20_000})

    words: Words
    k: K = 10
    filter: Filter = Filter()
    exact: Exact = False

    def sizes(self) -> dict[str, int]:
        words = len(self.words)
        return {"max_k": self.k, "max_batch": words, "max_results": self.k * words}

    def answer(self, context: Context) -> Answer:
        terms = _terms(context, self.words)
        wanted = self.k, self.exact, self.filter.allowed(context), self.filter.min_score
        hits = run_searches(context, [Search(t.vector, [t], *wanted) for t in terms.values()])
        found = {
            word: {"word": term.word, "neighbors": hit.neighbors, **origin([term])}
            for (word, term), hit in zip(terms.items(), hits, strict=True)
        }
        results = [found.get(word) or _error(word) for word in self.words]
        return context.reply(results=results, exact=all(hit.exact for hit in hits))

"""Queries that compare a few given words."""

import numpy as np
from pydantic import Field

from firth.queries.base import Answer, Context, Query, Reply, SomeWords, Word, example
from firth.queries.searching import Scored, direction, scored
from firth.search.index import cosine, cosines
from firth.search.scanning import scan


class MatrixReply(Reply):
    words: list[str]
    matrix: list[list[float]]


class MatrixQuery(Query):
    """The cosine of every word with every other."""

    route, reply = ("POST", "/v1/similarity/matrix"), MatrixReply
    model_config = example(words=["cat", "dog", "car"])

    words: SomeWords

    def sizes(self) -> dict[str, int]:
        return {"max_matrix": len(self.words)}

    def answer(self, context: Context) -> Answer:
        terms, vectors = context.vectors_of(self.words)
        words = [term.word for term in terms]
        matrix = (vectors @ vectors.T).clip(-1, 1)
        same = np.unique(np.array(words, object), return_inverse=True)[1]
        matrix[same[:, None] == same] = 1
        return context.reply(terms, words=words, matrix=matrix)


class SetSimilarityReply(Reply):
    a: list[str]
    b: list[str]
    similarity: float


class SetSimilarityQuery(Query):
    """The cosine of two sets of words, each the mean of its vectors at their former length."""

    route, reply = ("POST", "/v1/similarity/sets"), SetSimilarityReply
    model_config = example(a=["king", "man"], b=["queen"])

    a: SomeWords = Field(description="the first set")
    b: SomeWords = Field(description="the second set")

    def sizes(self) -> dict[str, int]:
        return {"max_batch": len(self.a) + len(self.b)}

    def answer(self, context: Context) -> Answer:
        terms = context.embeddings.terms(self.a + self.b)
        a, b = terms[: len(self.a)], terms[len(self.a) :]
        means = (direction(np.array([t.vector for t in ts]), [t.norm for t in ts]) for ts in (a, b))
        return context.reply(
            terms,
            a=[term.word for term in a],
            b=[term.word for term in b],
            similarity=cosine(*means),
        )


class OddOneOutReply(Reply):
    word: str
    scores: list[Scored]


class OddOneOutQuery(Query):
    """The word furthest from the mean of the unit vectors, and each word's cosine with it."""

    route, reply = ("POST", "/v1/odd-one-out"), OddOneOutReply
    model_config = example(words=["cat", "dog", "car"])

    words: SomeWords = Field(min_length=3)

    def sizes(self) -> dict[str, int]:
        return {"max_batch": len(self.words)}

    def answer(self, context: Context) -> Answer:
        terms, vectors = context.vectors_of(self.words)
        scores = scored(terms, vectors, direction(vectors, [1] * len(terms)))
        return context.reply(
            terms, word=min(scores, key=lambda s: s["score"])["word"], scores=scores
        )


class RankReply(Reply):
    a: str
    b: str
    rank: int


class RankQuery(Query):
    """The place of b among the neighbours of a; the nearest is 1."""

    route, reply = ("GET", "/v1/rank"), RankReply

    a: Word = Field(examples=["cat"])
    b: Word = Field(examples=["dog"])

    def answer(self, context: Context) -> Answer:
        a, b = context.embeddings.terms([self.a, self.b])
        vectors, query = context.embeddings.vectors, a.vector[None]
        score = cosine(a.vector, b.vector)
        # Close calls are scored as neighbours are, so that the rank is the place in their list.
        rough = scan(vectors, query, lambda cosines: cosines[0])
        rough[[term.id for term in (a, b) if term.id >= 0]] = -2
        close = np.flatnonzero(np.abs(rough - score) <= 1e-5)
        exact = cosines(vectors, query, close[None])[0]
        ahead = (rough > score + 1e-5).sum() + (
            (exact > score) | (exact == score) & (close < b.id)
        ).sum()
        return context.reply([a, b], a=a.word, b=b.word, rank=1 + int(ahead))

"""Queries that read vectors, and search nothing."""

import numpy as np
from pydantic import Field

from firth.queries.base import Answer, Context, Query, Reply, Word
from firth.search.index import cosines


class VectorReply(Reply):
    word: str
    vector: list[float]
    norm: float


class VectorQuery(Query):
    """A word's vector at unit length, and the length that it had before."""

    route, reply, effort = ("GET", "/v1/vector"), VectorReply, "lookup"

    word: Word = Field(examples=["cat"])

    def answer(self, context: Context) -> Answer:
        term = context.embeddings.term(self.word)
        return context.reply(word=term.word, vector=term.vector, norm=term.norm)


class SimilarityReply(Reply):
    a: str
    b: str
    similarity: float


class SimilarityQuery(Query):
    """The cosine of two words."""

    route, reply, effort = ("GET", "/v1/similarity"), SimilarityReply, "lookup"

    a: Word = Field(examples=["cat"])
    b: Word = Field(examples=["dog"])

    def answer(self, context: Context) -> Answer:
        a, b = context.embeddings.term(self.a), context.embeddings.term(self.b)
        score = cosines(b.vector[None], a.vector[None], np.zeros((1, 1), np.int64)).item()
        return context.reply(a=a.word, b=b.word, similarity=1.0 if a.word == b.word else score)

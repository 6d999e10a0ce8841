"""Queries that read vectors, and search nothing."""

from typing import ClassVar

from pydantic import Field

from firth.queries.base import Answer, Context, LookupQuery, Reply, Word
from firth.search.index import cosine


class VectorReply(Reply):
    word: str
    vector: list[float]
    norm: float


class VectorQuery(LookupQuery):
    """A word's vector at unit length, and the length that it had before."""

    route, reply = ("GET", "/v1/vector"), VectorReply

    word: Word = Field(examples=["cat"])

    def answer(self, context: Context) -> Answer:
        term = context.embeddings.term(self.word)
        return context.reply([term], word=term.word, vector=term.vector, norm=term.norm)


class SimilarityReply(Reply):
    a: str
    b: str
    similarity: float


class SimilarityQuery(LookupQuery):
    """The cosine of two words."""

    route = "GET", "/v1/similarity"
    reply: ClassVar[type] = SimilarityReply

    a: Word = Field(examples=["cat"])
    b: Word = Field(examples=["dog"])

    def answer(self, context: Context) -> Answer:
        a, b = context.embeddings.terms([self.a, self.b])
        score = cosine(a.vector, b.vector)
        return context.reply(
            [a, b], a=a.word, b=b.word, similarity=1.0 if a.word == b.word else score
        )

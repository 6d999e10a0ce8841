"""The nearest words to a word, or to an analogy."""

import numpy as np
from pydantic import Field

from firth.queries.base import Answer, Context, Reply, Word
from firth.queries.filters import Bounds
from firth.queries.searching import Exact, K, Scored, Search, SearchQuery, direction


class SearchReply(Reply):
    neighbors: list[Scored]
    exact: bool


class NeighborsReply(SearchReply):
    word: str


class NeighborsQuery(Bounds, SearchQuery):
    """The words nearest to a word, best first. A word is not its own neighbour."""

    route, reply = ("GET", "/v1/neighbors"), NeighborsReply

    word: Word = Field(examples=["cat"])
    k: K = 10
    exact: Exact = False

    def search(self, context: Context) -> Search:
        term = context.embeddings.term(self.word)
        allowed = self.allowed(context)
        return Search(term.vector, [term], self.k, self.exact, allowed, self.min_score)

    def heading(self, search: Search) -> Answer:
        return {"word": search.terms[0].word}

    def sizes(self) -> dict[str, int]:
        return {"max_k": self.k}


class AnalogyReply(SearchReply):
    expression: str


class AnalogyQuery(Bounds, SearchQuery):
    """The words nearest to a - b + c, as in king - man + woman, without those three."""

    route, reply = ("GET", "/v1/analogy"), AnalogyReply

    a: Word = Field(examples=["king"])
    b: Word = Field(examples=["man"])
    c: Word = Field(examples=["woman"])
    k: K = 10
    exact: Exact = False

    def search(self, context: Context) -> Search:
        terms = context.embeddings.terms([self.a, self.b, self.c])
        vector = direction(np.array([term.vector for term in terms]), [1, -1, 1])
        return Search(vector, terms, self.k, self.exact, self.allowed(context), self.min_score)

    def heading(self, search: Search) -> Answer:
        a, b, c = search.terms
        return {"expression": f"{a.word} - {b.word} + {c.word}"}

    def sizes(self) -> dict[str, int]:
        return {"max_k": self.k}

"""Run many queries' searches together, so that they share each pass over the vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from typing_extensions import TypedDict

from firth.arrays import Array, Floats, Mask
from firth.embeddings import Term
from firth.errors import FirthError, InvalidInputError
from firth.queries.base import Answer, Context, Effort, Query
from firth.search.index import cosines

K = Annotated[int, Field(ge=1, description="how many words to return")]
Exact = Annotated[bool, Field(description="score every word, and not the index's candidates")]


class Scored(TypedDict):
    word: str
    score: float


class Search(NamedTuple):
    """A unit vector whose `k` nearest words are wanted, less the words that it was made of."""

    vector: Floats
    terms: Sequence[Term]
    k: int
    exact: bool
    allowed: Mask | None
    min_score: float | None

    @property
    def of_word(self) -> bool:
        """Whether the vector is a stored word's own, whose neighbours take less finding."""
        terms = self.terms
        return len(terms) == 1 and terms[0].id >= 0 and self.vector is terms[0].vector


class Found(NamedTuple):
    neighbors: list[Scored]
    exact: bool


def direction(vectors: Array, weights: ArrayLike) -> Floats:
    """Return the weighted sum of some rows, at unit length."""
    summed = np.asarray(weights, float) @ vectors
    largest = np.abs(summed).max()
    if not largest > 1e-6 * (np.abs(weights) * np.abs(vectors).max(axis=1)).max():
        raise InvalidInputError("The sum cancels to nothing, so it has no direction.")
    summed /= largest
    return np.asarray(summed / np.sqrt(summed @ summed), np.float32)


def scored(terms: list[Term], vectors: Floats, toward: Floats) -> list[Scored]:
    """Pair each word with the cosine of its vector and a unit vector."""
    scores = cosines(vectors, toward[None], np.arange(len(terms))[None])[0].tolist()
    return [{"word": t.word, "score": score} for t, score in zip(terms, scores, strict=True)]


def run_searches(context: Context, searches: Sequence[Search]) -> list[Found]:
    vocabulary, searcher = context.embeddings.vocabulary, context.snapshot.searcher
    alike = defaultdict(list)
    for place, s in enumerate(searches):
        depth, of_word = s.k + len(s.terms), s.of_word
        plain = of_word and not s.exact and s.allowed is None
        known = plain and searcher.knows(s.terms[0].id, depth)
        alike[known, depth, s.exact, of_word, id(s.allowed)].append(place)
    found = {}
    for (known, depth, exact, of_words, _), places in alike.items():
        if known:
            hits = searcher.known_hits([searches[place].terms[0].id for place in places])
        else:
            queries = np.array([searches[place].vector for place in places])
            allowed = searches[places[0]].allowed
            hits = searcher.search(queries, depth, exact=exact, of_words=of_words, allowed=allowed)
        for place, ids, scores in zip(places, hits.ids, hits.scores, strict=True):
            search = searches[place]
            left_out = {-1, *[term.id for term in search.terms]}
            least = -1 if search.min_score is None else search.min_score
            neighbors: list[Scored] = [
                {"word": vocabulary[word_id], "score": score}
                for word_id, score in zip(ids.tolist(), scores.tolist(), strict=True)
                if word_id not in left_out and score >= least
            ]
            found[place] = Found(neighbors[: search.k], hits.exact)
    return [found[place] for place in range(len(searches))]


class SearchQuery(Query):
    """A query that is one search."""

    @property
    def effort(self) -> Effort:
        return "search"

    def search(self, context: Context) -> Search:
        raise NotImplementedError

    def heading(self, search: Search) -> Answer:
        """Return what the reply says besides the neighbours."""
        return {}

    def answer(self, context: Context) -> Answer:
        (outcome,) = answer_together(context, [self])
        if isinstance(outcome, FirthError):
            raise outcome
        return outcome


def answer_together(context: Context, queries: Sequence[SearchQuery]) -> list[Answer | FirthError]:
    """Return an answer or an error for each query, in order."""
    outcomes: dict[int, Answer | FirthError] = {}
    searches = {}
    for place, query in enumerate(queries):
        try:
            searches[place] = query.search(context)
        except FirthError as error:
            outcomes[place] = error.with_traceback(None)
    results = run_searches(context, [*searches.values()])
    for (place, search), found in zip(searches.items(), results, strict=True):
        heading = queries[place].heading(search)
        outcomes[place] = context.reply(
            search.terms, **heading, neighbors=found.neighbors, exact=found.exact
        )
    return [outcomes[place] for place in range(len(queries))]

"""Run many queries' searches together, so that they share each pass over the vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from firth.arrays import Floats, unit
from firth.embeddings import Term
from firth.errors import FirthError, InvalidInputError
from firth.queries.base import Answer, Context, Query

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


class Found(NamedTuple):
    neighbors: list[Scored]
    exact: bool


def direction(vectors: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """Return the weighted sum of unit vectors, at unit length."""
    scale = max(map(abs, weights)) or 1
    summed = np.array([weight / scale for weight in weights]) @ np.array(vectors)
    if summed @ summed < 1e-12:
        raise InvalidInputError("The sum cancels to nothing, so it has no direction to search in.")
    vector: Floats = unit(summed[None])[0]
    return vector


def run_searches(context: Context, searches: Sequence[Search]) -> list[Found]:
    vocabulary = context.embeddings.vocabulary
    alike = defaultdict(list)
    for place, search in enumerate(searches):
        alike[search.k, len(search.terms), search.exact].append(place)
    found = {}
    for (k, inputs, exact), places in alike.items():
        queries = np.array([searches[place].vector for place in places])
        hits = context.snapshot.searcher.search(
            queries, k + inputs, exact=exact, of_words=inputs == 1
        )
        for place, ids, scores in zip(places, hits.ids.tolist(), hits.scores.tolist(), strict=True):
            left_out = {-1, *(term.id for term in searches[place].terms)}
            neighbors: list[Scored] = [
                {"word": vocabulary[word_id], "score": score}
                for word_id, score in zip(ids, scores, strict=True)
                if word_id not in left_out
            ]
            found[place] = Found(neighbors[:k], hits.exact)
    return [found[place] for place in range(len(searches))]


class SearchQuery(Query):
    """A query that is one search."""

    effort = "search"

    def search(self, context: Context) -> Search:
        raise NotImplementedError

    def heading(self, search: Search) -> Answer:
        """Return what the reply says besides the neighbours."""
        raise NotImplementedError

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
        outcomes[place] = context.reply(**heading, neighbors=found.neighbors, exact=found.exact)
    return [outcomes[place] for place in range(len(queries))]

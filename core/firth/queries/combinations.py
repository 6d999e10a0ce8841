"""The nearest words to any mixture of words and vectors."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from firth.arrays import Array, Floats, Mask, unit
from firth.embeddings import Term
from firth.errors import InvalidInputError
from firth.queries.base import Answer, Context, Effort, Word, example
from firth.queries.directions import Pairs, axis_of, words_of
from firth.queries.filters import Filter
from firth.queries.neighbors import SearchReply
from firth.queries.searching import Exact, K, Scored, Search, SearchQuery, direction
from firth.search.scanning import best_ids, scan
from firth.settings import Settings

Number = Annotated[float, Field(ge=-1e38, le=1e38)]
Vector = Annotated[list[Number], Field(fail_fast=True)]


class Weighted(Settings):
    """A word or a raw vector, and its weight."""

    word: Word | None = None
    vector: Vector | None = None
    weight: Number = 1

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.word is None) == (self.vector is None):
            raise ValueError("give either `word` or `vector`")
        return self


Parts = Annotated[list[Word | Weighted], Field(fail_fast=True)]


class CombinationQuery(SearchQuery):
    """The words nearest to a weighted sum of words and vectors, without those words.

    A word counts at unit length, and a raw vector at its own. `cosmul` ranks by 3CosMul (Levy and
    Goldberg, 2014), whose scores are not cosines.
    """

    route, reply = ("POST", "/v1/neighbors"), SearchReply
    model_config = example(
        positive=["king", {"word": "woman", "weight": 1.5}], negative=["man"], k=5
    )

    positive: Parts = Field([], description="words to add")
    negative: Parts = Field([], description="words to subtract")
    vector: Vector | None = Field(None, description="a raw vector to add")
    k: K = 10
    method: Literal["add", "cosmul"] = Field("add", description="how to combine the words")
    filter: Filter = Filter()
    exact: Exact = False
    without_axis: Pairs | None = Field(
        None, description="word pairs, whose axis is projected out of every vector first"
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.positive or self.negative or self.vector is not None):
            raise ValueError("give `positive`, `negative` or `vector`")
        weighted = any(abs(part.weight) != 1 for part in self._parts())
        if self.method == "cosmul" and (weighted or self.without_axis):
            raise ValueError("`cosmul` takes no weights and no axis; use the method `add`")
        return self

    @property
    def effort(self) -> Effort:
        small = len(self.positive) + len(self.negative) + self.filter.size <= 100
        return "search" if small and not self._scans else "bulk"

    @property
    def _scans(self) -> bool:
        return self.method == "cosmul" or self.without_axis is not None

    def sizes(self) -> dict[str, int]:
        words = len(self.positive) + len(self.negative) + 2 * len(self.without_axis or ())
        return {"max_k": self.k, "max_matrix": words}

    def search(self, context: Context) -> Search:
        terms, vectors, weights = self._resolved(context)
        of_word = weights == [1] and len(terms) == 1
        vector = terms[0].vector if of_word else direction(vectors, weights)
        allowed = self.filter.allowed(context)
        return Search(vector, terms, self.k, self.exact, allowed, self.filter.min_score)

    def answer(self, context: Context) -> Answer:
        if not self._scans:
            return super().answer(context)
        terms, vectors, weights = self._resolved(context)
        if self.without_axis is None:
            columns = unit(vectors / np.abs(vectors).max(axis=1, keepdims=True))
            score = _cosmul(weights)
        else:
            axis = axis_of(context.vectors_of(words_of(self.without_axis))[1])
            query = direction(vectors, weights)
            query = direction(np.array([query, axis]), [1, -float(query @ axis)])
            columns, score = np.array([query, axis]), _cosine_off_axis
        scores = scan(context.embeddings.vectors, columns, score)
        return context.reply(terms, neighbors=self._best(context, scores, terms), exact=True)

    def _best(self, context: Context, scores: Array, terms: list[Term]) -> list[Scored]:
        allowed: Mask = np.isfinite(scores)
        allowed[[term.id for term in terms if term.id >= 0]] = False
        if (mask := self.filter.allowed(context)) is not None:
            allowed &= mask
        if self.filter.min_score is not None:
            allowed &= scores >= self.filter.min_score
        words = context.embeddings.vocabulary
        return [
            {"word": words[i], "score": scores.item(i)} for i in best_ids(scores, self.k, allowed)
        ]

    def _parts(self) -> list[Weighted]:
        """Return all the parts, the negative ones with their weights turned round."""
        parts = [] if self.vector is None else [Weighted(vector=self.vector)]
        for sign, given in ((1, self.positive), (-1, self.negative)):
            for part in given:
                weighted = Weighted(word=part) if isinstance(part, str) else part
                parts.append(weighted.model_copy(update={"weight": sign * weighted.weight}))
        return parts

    def _resolved(self, context: Context) -> tuple[list[Term], Array, list[float]]:
        parts, dim = self._parts(), context.embeddings.dim
        terms = context.embeddings.terms([part.word for part in parts if part.word is not None])
        vectors: list[Floats | list[float]] = []
        in_turn = iter(terms)
        for part in parts:
            if part.word is not None:
                vectors.append(next(in_turn).vector)
            elif len(vector := part.vector or []) != dim:
                raise InvalidInputError(
                    f"The vector has {len(vector)} numbers, but this model's have {dim}."
                )
            elif not any(vector):
                raise InvalidInputError("The vector is all zeros, so it has no direction.")
            else:
                vectors.append(vector)
        return terms, np.array(vectors, np.float64), [part.weight for part in parts]


def _cosmul(weights: list[float]) -> Callable[[Array], Array]:
    """As in gensim: the product of (1 + cos) / 2 over the positives, over that of the negatives."""
    positive = np.array(weights) > 0

    def score(cosines: Array) -> Array:
        shifted = (1 + cosines) / 2
        return np.asarray(shifted[positive].prod(axis=0) / (shifted[~positive].prod(axis=0) + 1e-6))

    return score


def _cosine_off_axis(cosines: Array) -> Array:
    """With q ⊥ a, the cosine of q and x - (x·a)a is q·x / sqrt(1 - (x·a)²)."""
    rest = 1 - cosines[1] ** 2
    # A word that lies on the axis has no direction left.
    return np.where(
        rest > 1e-6, np.clip(cosines[0] / np.sqrt(np.maximum(rest, 1e-6)), -1, 1), np.nan
    )

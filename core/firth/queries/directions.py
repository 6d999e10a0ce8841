"""Directions in the space: axes, bias along them, and a flat map."""

from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from firth.arrays import Floats
from firth.errors import InvalidInputError
from firth.queries.base import Answer, Context, Query, Reply, SomeWords, Word, example
from firth.queries.searching import Scored, direction, scored

Pairs = Annotated[list[tuple[Word, Word]], Field(min_length=1, fail_fast=True)]


def words_of(pairs: list[tuple[str, str]]) -> list[str]:
    return [word for pair in pairs for word in pair]


def axis_of(paired: Floats) -> Floats:
    """Return the mean difference within pairs of rows, at unit length. It points to the first."""
    return direction(paired, [1, -1] * (len(paired) // 2))


class AxisReply(Reply):
    scores: list[Scored]


class AxisQuery(Query):
    """Each word's cosine with an axis of word pairs; positive is toward their first words."""

    route, reply = ("POST", "/v1/axis"), AxisReply
    model_config = example(pairs=[["he", "she"], ["man", "woman"]], words=["king", "queen", "car"])

    words: SomeWords
    pairs: Pairs = Field(description="word pairs that define the axis")

    def sizes(self) -> dict[str, int]:
        return {"max_batch": len(self.words), "max_matrix": 2 * len(self.pairs)}

    def answer(self, context: Context) -> Answer:
        terms, vectors = context.vectors_of(self.words + words_of(self.pairs))
        axis = axis_of(vectors[len(self.words) :])
        return context.reply(terms, scores=scored(terms[: len(self.words)], vectors, axis))


class WeatReply(Reply):
    effect_size: float
    x: list[Scored]
    y: list[Scored]


class WeatQuery(Query):
    """The WEAT effect size: how much more the words x lean to a, and not b, than y do.

    A word's score is its mean cosine with a, less that with b. The effect size is the mean score
    of x less that of y, over the sample standard deviation of all (Caliskan et al., 2017).
    """

    route, reply = ("POST", "/v1/weat"), WeatReply
    model_config = example(
        x=["king", "car"], y=["queen", "cat"], a=["he", "man"], b=["she", "woman"]
    )

    x: SomeWords = Field(description="the first target words")
    y: SomeWords = Field(description="the second target words")
    a: SomeWords = Field(description="the first attribute words")
    b: SomeWords = Field(description="the second attribute words")

    def sizes(self) -> dict[str, int]:
        return {"max_batch": sum(map(len, (self.x, self.y, self.a, self.b)))}

    def answer(self, context: Context) -> Answer:
        terms, vectors = context.vectors_of(self.x + self.y + self.a + self.b)
        split, end = len(self.x), len(self.x) + len(self.y)
        a, b = vectors[end : -len(self.b)], vectors[-len(self.b) :]
        scores = vectors[:end] @ (a.mean(axis=0, dtype=float) - b.mean(axis=0, dtype=float))
        if (deviation := scores.std(ddof=1)) < 1e-9:
            raise InvalidInputError(
                "All the target words score the same, so there is no effect size."
            )
        entries = [{"word": terms[n].word, "score": s} for n, s in enumerate(scores.tolist())]
        effect = float((scores[:split].mean() - scores[split:].mean()) / deviation)
        return context.reply(terms, effect_size=effect, x=entries[:split], y=entries[split:])


class Point(TypedDict):
    word: str
    x: float
    y: float


class ProjectionReply(Reply):
    points: list[Point]
    explained: float


class ProjectionQuery(Query):
    """The words on their first two principal components, and the share of variance that those keep.

    The map is linear, so a - b + c lands at the same sum of the three points.
    """

    route, reply = ("POST", "/v1/projection"), ProjectionReply
    model_config = example(words=["king", "queen", "man", "woman"])

    words: SomeWords

    def sizes(self) -> dict[str, int]:
        return {"max_matrix": len(self.words)}

    def answer(self, context: Context) -> Answer:
        terms, vectors = context.vectors_of(self.words)
        centred = vectors - vectors.mean(axis=0, dtype=float)
        left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
        flat = np.zeros((len(terms), 2))
        flat[:, : len(strengths)] = left[:, :2] * strengths[:2]
        flat *= np.where(flat[0] > 0, -1, 1)  # The signs are free: put the first word lower left.
        variance = float((strengths**2).sum())
        return context.reply(
            terms,
            points=[
                {"word": t.word, "x": x, "y": y}
                for t, (x, y) in zip(terms, flat.tolist(), strict=True)
            ],
            explained=min(float((flat**2).sum()) / variance, 1.0) if variance > 1e-12 else 1.0,
        )

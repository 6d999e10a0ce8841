"""Why two words are alike, in a model whose dimensions have names."""

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from firth.errors import InvalidInputError
from firth.queries.base import Answer, Context
from firth.queries.lookups import SimilarityQuery, SimilarityReply


class Contribution(TypedDict):
    context: str
    contribution: float
    a: float
    b: float


class ExplanationReply(SimilarityReply):
    contexts: list[Contribution]


class ExplanationQuery(SimilarityQuery):
    """The contexts that contribute most to the cosine of two words.

    It needs a table of counts, or another model whose dimensions have names. Each context comes
    with the two words' values in it. The contributions of all contexts add up to the similarity,
    and those of zero are left out.
    """

    route, reply = ("GET", "/v1/similarity/explain"), ExplanationReply

    k: int = Field(10, ge=1, description="how many contexts")

    def sizes(self) -> dict[str, int]:
        return {"max_k": self.k}

    def answer(self, context: Context) -> Answer:
        names = context.embeddings.dimensions
        if names is None:
            raise InvalidInputError(
                "This model's dimensions have no names, so no context can explain a similarity. "
                "Train a model with --method counts, or import a table with named columns."
            )
        a, b = context.embeddings.terms([self.a, self.b])
        shares = a.vector * b.vector
        shared = np.flatnonzero(shares)
        contexts = [
            Contribution(
                context=names[i],
                contribution=shares.item(i),
                a=_rounded(a.vector.item(i) * a.norm),
                b=_rounded(b.vector.item(i) * b.norm),
            )
            for i in shared[np.argsort(-shares[shared], kind="stable")[: self.k]].tolist()
        ]
        return super().answer(context) | {"contexts": contexts}


def _rounded(value: float) -> float:
    """Keep the digits that survive scaling to unit length and back, so that a count is whole."""
    return float(f"{value:.6g}")

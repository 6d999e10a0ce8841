"""Which words a search may return."""

from typing import Annotated

import numpy as np
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from firth.arrays import Mask
from firth.queries.base import Context, Words
from firth.settings import Settings


class Bounds(Settings):
    """The parts of a filter that fit in a query string."""

    list: str | SkipJsonSchema[None] = Field(None, description="only the words of this named list")
    most_frequent: Annotated[int, Field(ge=1)] | SkipJsonSchema[None] = Field(
        None, description="only the commonest words, this many"
    )
    min_score: float | SkipJsonSchema[None] = Field(
        None, description="only scores of at least this"
    )

    def allowed(self, context: Context) -> Mask | None:
        mask = None if self.list is None else context.word_list(self.list).mask(context.embeddings)
        if self.most_frequent is not None:
            mask = _own_copy(mask, context)
            mask[self.most_frequent :] = False
        return mask


class Filter(Bounds):
    """A word must pass every part. Words that the model lacks are passed over."""

    only: Words | None = Field(None, description="only these words")
    exclude: Words = Field([], description="not these words")

    def allowed(self, context: Context) -> Mask | None:
        mask = super().allowed(context)
        if self.only is not None:
            mask = _own_copy(mask, context) & context.embeddings.mask(self.only)
        if self.exclude:
            mask = _own_copy(mask, context) & ~context.embeddings.mask(self.exclude)
        return mask

    @property
    def size(self) -> int:
        return len(self.only or ()) + len(self.exclude)


def _own_copy(mask: Mask | None, context: Context) -> Mask:
    return np.ones(len(context.embeddings.vocabulary), np.bool_) if mask is None else mask.copy()

"""What all queries have in common."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NotRequired, TypeAlias

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from firth.arrays import Floats
from firth.embeddings import Embeddings, Term
from firth.settings import Settings
from firth.snapshot import Snapshot
from firth.word_lists import WordList

Word = Annotated[str, Field(min_length=1)]
Words = Annotated[list[str], Field(fail_fast=True)]
SomeWords = Annotated[list[Word], Field(min_length=1, fail_fast=True)]
Answer: TypeAlias = dict[str, Any]
Effort: TypeAlias = Literal["lookup", "search", "bulk"]
"""Microseconds; one search, which can share a scan with others; or as long as it is large."""


def example(**fields: Any) -> ConfigDict:
    """Give a query's body an example, for the OpenAPI page."""
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Reply(TypedDict):
    """Every answer comes wholly from the version that it names."""

    model: str
    version: str
    subwords: NotRequired[bool]
    """Present, and true, if the vector of an unseen word was made from its n-grams."""


def origin(terms: Iterable[Term]) -> Answer:
    return {"subwords": True} if -1 in [term.id for term in terms] else {}


@dataclass(frozen=True)
class Context:
    """All that an answer may depend on."""

    snapshot: Snapshot
    word_list: Callable[[str], WordList]

    @property
    def embeddings(self) -> Embeddings:
        return self.snapshot.embeddings

    def vectors_of(self, words: list[str]) -> tuple[list[Term], Floats]:
        """Return the words as the model knows them, and their unit vectors as one matrix."""
        terms = self.embeddings.terms(words)
        return terms, np.array([term.vector for term in terms])

    def reply(self, terms: Iterable[Term] = (), /, **fields: Any) -> Answer:
        """Name the version, and say if any of the words that were used came from subwords."""
        manifest = self.snapshot.manifest
        return {"model": manifest.name, "version": manifest.version, **fields, **origin(terms)}


class Query(Settings):
    route: ClassVar[tuple[Literal["GET", "POST"], str]]
    reply: ClassVar[type]

    model: str | SkipJsonSchema[None] = Field(
        None, description="`name`, `name@version` or `name@alias`; left out, the default model"
    )

    @property
    def effort(self) -> Effort:
        return "bulk"

    def answer(self, context: Context) -> Answer:
        raise NotImplementedError

    def sizes(self) -> dict[str, int]:
        """Measure the query, by the names of the service's limits."""
        return {}


class LookupQuery(Query):
    """A query that is answered sooner than it could be handed to another thread."""

    @property
    def effort(self) -> Effort:
        return "lookup"

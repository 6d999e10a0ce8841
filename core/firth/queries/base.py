"""What all queries have in common."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from firth.embeddings import Embeddings
from firth.settings import Settings
from firth.snapshot import Snapshot

Word = Annotated[str, Field(min_length=1)]
Answer: TypeAlias = dict[str, Any]


class Reply(TypedDict):
    """Every answer comes wholly from the version that it names."""

    model: str
    version: str


@dataclass(frozen=True, eq=False)
class Context:
    """All that an answer may depend on."""

    snapshot: Snapshot

    @property
    def embeddings(self) -> Embeddings:
        return self.snapshot.embeddings

    def reply(self, **fields: Any) -> Answer:
        manifest = self.snapshot.manifest
        return {"model": manifest.name, "version": manifest.version, **fields}


class Query(Settings):
    route: ClassVar[tuple[Literal["GET", "POST"], str]]
    reply: ClassVar[type]
    effort: ClassVar[Literal["lookup", "search", "bulk"]] = "bulk"
    """Microseconds; one search, which can share a scan with others; or as long as it is large."""

    model: str | SkipJsonSchema[None] = Field(
        None, description="`name`, `name@version` or `name@alias`; left out, the default model"
    )

    def answer(self, context: Context) -> Answer:
        raise NotImplementedError

    def sizes(self) -> dict[str, int]:
        """Measure the query, by the names of the service's limits."""
        return {}

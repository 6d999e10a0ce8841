"""The one mutable file of a model, which says what to serve."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel

from firth.errors import InvalidInputError
from firth.store.names import is_version

HISTORY = 1000


def _checked(text: str) -> str:
    if not is_version(text):
        raise ValueError("not a version")
    return text


Version = Annotated[str, AfterValidator(_checked)]


class Pointer(BaseModel, frozen=True):
    promoted: list[Version]
    """The current version, and then those that were current before it."""
    aliases: dict[str, Version] = {}
    deleted: list[Version] = []
    """Noted before their files go, so that nobody promotes one of them meanwhile."""

    @property
    def current(self) -> str | None:
        return self.promoted[0] if self.promoted else None

    @property
    def targets(self) -> dict[str, str]:
        """The version of `current`, if there is one, and of each alias."""
        return ({"current": self.current} if self.current else {}) | self.aliases

    def promoting(self, version: str, alias: str | None = None) -> Self:
        if version in self.deleted:
            raise InvalidInputError(f"The version {version} is being deleted. Promote another.")
        if alias is not None:
            return self.model_copy(update={"aliases": {**self.aliases, alias: version}})
        earlier = [other for other in self.promoted if other != version]
        return self.model_copy(update={"promoted": [version, *earlier][:HISTORY]})

    def deleting(self, versions: Collection[str]) -> Self:
        return self.model_copy(
            update={
                "promoted": [version for version in self.promoted if version not in versions],
                "aliases": {name: v for name, v in self.aliases.items() if v not in versions},
                "deleted": list(dict.fromkeys([*versions, *self.deleted]))[:HISTORY],
            }
        )

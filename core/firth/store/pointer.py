"""The one mutable file of a model, which says what to serve."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel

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

    @property
    def current(self) -> str | None:
        return self.promoted[0] if self.promoted else None

    def promoting(self, version: str) -> Self:
        earlier = [other for other in self.promoted if other != version]
        return self.model_copy(update={"promoted": [version, *earlier][:HISTORY]})

"""What the service serves at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from firth.errors import UnavailableError, UnknownModelError, quoted, unknown_model
from firth.queries.base import Context
from firth.snapshot import Snapshot
from firth.store.names import Reference, is_version
from firth.word_lists import WordList, unknown_list
from firth_service.cache import ReplyCache
from firth_service.loading import Pinned


@dataclass(frozen=True, eq=False)
class Catalog:
    """It never changes: the reloader makes a new one, and requests under way keep the old."""

    cache_size: int
    pinned: Pinned
    served: Mapping[Reference, Snapshot] = field(default_factory=dict)
    """By name, and by name and alias."""
    versions: Mapping[str, list[str]] = field(default_factory=dict)
    lists: Mapping[str, WordList] = field(default_factory=dict)
    failing: frozenset[str] = frozenset()
    all_tried: bool = False

    @cached_property
    def replies(self) -> ReplyCache:
        return ReplyCache(self.cache_size)

    @cached_property
    def names(self) -> list[str]:
        """The models that have a current version in service."""
        return sorted(name for name, alias in self.served if alias is None)

    @cached_property
    def _word_list(self) -> "partial[WordList]":
        # No method of the catalog: a cycle through it would keep old versions in memory.
        return partial(_find_list, self.lists)

    @cached_property
    def _contexts(self) -> dict[str, Context]:
        return {
            str(reference): Context(snapshot, self._word_list)
            for key, snapshot in self.served.items()
            for reference in (key, snapshot.reference)
        }

    async def context(self, model: str) -> Context:
        """Find `name`, `name@alias` or `name@version`. Only a pinned version may have to load."""
        if context := self._contexts.get(model) or self._contexts.get(
            model.removesuffix("@current")
        ):
            return context
        name, tag = reference = Reference.parse(model)
        if tag is not None and is_version(tag):
            return Context(await self.pinned.get(reference), self._word_list)
        if str(reference) in self.failing:
            raise UnavailableError(f"The model {quoted(model)} is not loaded; the log says why.")
        self.check_ready()
        if tag is None or name not in self.names:
            raise unknown_model(model, self.names)
        raise UnknownModelError(f"The model {name} has no version or alias {quoted(tag)}.")

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        name = snapshot.manifest.name
        served = self.served.items()
        aliases = {key.tag: s.manifest.version for key, s in served if key.name == name and key.tag}
        versions = self.versions.get(name, [])
        return snapshot.manifest.description() | {"aliases": aliases, "versions": versions}

    def check_ready(self) -> None:
        if not self.all_tried:
            raise UnavailableError("The service is still loading its models.")
        if not self.served:
            raise UnavailableError(
                "The store holds no usable model. Publish one with `firth train`."
            )


def _find_list(lists: Mapping[str, WordList], name: str) -> WordList:
    if name not in lists:
        raise unknown_list(name, lists)
    return lists[name]

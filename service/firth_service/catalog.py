"""What the service serves at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from firth.errors import UnavailableError, UnknownModelError, quoted, unknown_model
from firth.queries.base import Context
from firth.snapshot import Snapshot
from firth.store.names import Reference
from firth.word_lists import WordList, unknown_list
from firth_service.cache import ReplyCache


@dataclass(frozen=True, eq=False)
class Catalog:
    """It never changes: the reloader makes a new one, and requests under way keep the old."""

    cache_size: int
    current: Mapping[str, Snapshot] = field(default_factory=dict)
    lists: Mapping[str, WordList] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    """All the models in the store, with those that could not be loaded."""
    all_tried: bool = False

    @cached_property
    def replies(self) -> ReplyCache:
        return ReplyCache(self.cache_size)

    @cached_property
    def _contexts(self) -> dict[str, Context]:
        # Nothing here refers back to the catalog: a cycle would keep old versions in memory.
        word_list = partial(_word_list, self.lists)
        return {name: Context(snapshot, word_list) for name, snapshot in self.current.items()}

    def context(self, model: str) -> Context:
        if context := self._contexts.get(model):
            return context
        name, tag = Reference.parse(model)
        if name not in self.current:
            if name in self.names and self.all_tried:
                raise UnavailableError(f"The model {name} is not loaded; the log says why.")
            self.check_ready()
            raise unknown_model(name, sorted(self.current))
        if tag not in (None, self.current[name].manifest.version):
            raise UnknownModelError(f"The model {name} is not served at {quoted(tag)}.")
        return self._contexts[name]

    def check_ready(self) -> None:
        if not self.all_tried:
            raise UnavailableError("The service is still loading its models.")
        if not self.current:
            raise UnavailableError(
                "The store holds no usable model. Publish one with `firth train`."
            )


def _word_list(lists: Mapping[str, WordList], name: str) -> WordList:
    if name not in lists:
        raise unknown_list(name, lists)
    return lists[name]

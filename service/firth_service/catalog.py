"""What the service serves at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from firth.errors import UnavailableError, UnknownModelError, quoted, unknown_model
from firth.queries.base import Context
from firth.store.names import Reference


@dataclass(frozen=True, eq=False)
class Catalog:
    """It never changes: the reloader makes a new one, and requests under way keep the old."""

    current: Mapping[str, Context] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    """All the models in the store, with those that could not be loaded."""
    all_tried: bool = False

    @property
    def ready(self) -> bool:
        return self.all_tried and bool(self.current)

    def context(self, model: str) -> Context:
        if context := self.current.get(model):
            return context
        name, tag = Reference.parse(model)
        if name not in self.current:
            if name in self.names and self.all_tried:
                raise UnavailableError(f"The model {name} is not loaded; the log says why.")
            self.check_ready()
            raise unknown_model(name, sorted(self.current))
        context = self.current[name]
        if tag not in (None, context.snapshot.manifest.version):
            raise UnknownModelError(f"The model {name} is not served at {quoted(tag)}.")
        return context

    def check_ready(self) -> None:
        if not self.all_tried:
            raise UnavailableError("The service is still loading its models.")
        if not self.current:
            raise UnavailableError(
                "The store holds no usable model. Publish one with `firth train`."
            )

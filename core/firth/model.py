"""A model in this process."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from firth.api import Queries
from firth.arrays import Floats
from firth.embeddings import Embeddings
from firth.errors import InvalidInputError, StoreError, UnknownModelError, quoted
from firth.publishing import Release, publish_embeddings
from firth.queries.base import Answer, Context, Query
from firth.snapshot import Snapshot, load_vocabulary
from firth.store.manifest import Provenance
from firth.store.names import DEFAULT_NAME, Reference
from firth.store.store import STARTER, Location, Store
from firth.text import TextRules
from firth.word_lists import WordList, checked_words, read_list, write_list


class Model(Queries):
    """One version of a model. It never changes, and may be shared among threads."""

    def __init__(self, store: Store, reference: Reference) -> None:
        self.store = store
        self.snapshot = Snapshot.load(store, reference)
        self.name = self.snapshot.manifest.name
        self.version = self.snapshot.manifest.version
        self.dim = self.snapshot.manifest.dim
        self._context = Context(self.snapshot, self._word_list)
        self._lists: dict[str, WordList] = {}

    def __repr__(self) -> str:
        return f"<firth.Model {self.name}@{self.version}: {len(self):,} words × {self.dim}>"

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, commonest first."""
        return list(self.snapshot.embeddings.vocabulary)

    @property
    def vectors(self) -> Floats:
        """The unit vectors of `words`, read-only."""
        return self.snapshot.embeddings.vectors

    @property
    def info(self) -> dict[str, Any]:
        return self.snapshot.manifest.description()

    def ask(self, query: Query) -> Answer:
        return query.answer(self._context)

    def _word_list(self, name: str) -> WordList:
        """Return a list as it is now. The starter model uses those of ./models."""
        store = Store.at() if self.store is STARTER else self.store
        self._lists[name] = read_list(store, name, self._lists.get(name))
        return self._lists[name]


def load(model: str = DEFAULT_NAME, store: Location = None) -> Model:
    """Open `name`, `name@version` or `name@alias`.

    The store is FIRTH_STORE unless named here, or else ./models, or, if that is empty, the
    starter model inside the package.
    """
    return Model(Store.at(store).for_reading(), Reference.parse(model))


def publish(
    words: Sequence[str], vectors: ArrayLike, *, store: Location = None, **release: Any
) -> Model:
    """Publish vectors that are already in memory, one row for each word, commonest first.

    `release` takes `name`, `promote` and the gates.
    """
    target = Store.at(store)
    embeddings = Embeddings.of(words, vectors, TextRules.guessed_from(words))
    provenance = Provenance(settings={"method": "import"})
    return Model(target, publish_embeddings(embeddings, provenance, target, Release.of(release)))


def set_list(name: str, words: Iterable[str], store: Location = None) -> dict[str, int]:
    """Make or replace a named list of words, for the filter `{"list": name}`.

    Return how many of them each model knows. A list that would let nothing through is refused.
    """
    target, listed = Store.at(store), checked_words(words)
    known = {}
    for model in target.promoted_models():
        with suppress(StoreError, UnknownModelError):
            manifest = target.manifest(target.resolve(Reference(model)))
            known[model] = int(load_vocabulary(target, manifest).mask(listed, manifest.text).sum())
    if known and not any(known.values()):
        raise InvalidInputError(
            f"No model in the store knows any of these words, such as {quoted(listed[0])}, so the "
            "list was not changed. A file needs one word on each line, and nothing else."
        )
    write_list(target, name, listed)
    return known

"""Named lists of words, kept in the store, to which a search can be confined."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import orjson
from pydantic import TypeAdapter, ValidationError

from firth.arrays import Mask
from firth.embeddings import Embeddings
from firth.errors import InvalidInputError, StoreError, UnknownListError, quoted
from firth.store.names import checked_name, is_name
from firth.store.store import Store

FOLDER = "_lists"  # No model can have this name.


@dataclass(frozen=True, eq=False)
class WordList:
    """One state of a list."""

    words: list[str]
    stamp: str
    _masks: WeakKeyDictionary[Embeddings, Mask] = field(default_factory=WeakKeyDictionary)

    def mask(self, embeddings: Embeddings) -> Mask:
        if embeddings not in self._masks:
            self._masks[embeddings] = embeddings.mask(self.words)
        return self._masks[embeddings]


def list_stamps(store: Store) -> dict[str, str]:
    """Name the store's lists, each with a value that changes when the list does."""
    with store.failing_to("list the word lists"):
        stamps = store.storage.stamps(FOLDER)
    return {name: stamps[name] for name in sorted(stamps) if is_name(name)}


def read_list(store: Store, name: str, known: WordList | None = None) -> WordList:
    """Read a list, unless the `known` state of it is still the present one."""
    stamps = list_stamps(store)
    if known and known.stamp == stamps.get(name):
        return known
    content = store.read(f"{FOLDER}/{name}") if name in stamps else None
    if content is None:
        raise unknown_list(name, stamps)
    try:
        return WordList(TypeAdapter(list[str]).validate_json(content), stamps[name])
    except ValidationError:
        raise StoreError(f"The list {name} is damaged. Set it again: firth lists set") from None


def checked_words(words: Iterable[str]) -> list[str]:
    """Return each word once."""
    try:
        checked = list(dict.fromkeys(TypeAdapter(list[str]).validate_python(words)))
        orjson.dumps(checked)
    except (ValidationError, TypeError):
        raise InvalidInputError("A list must be a collection of Unicode strings.") from None
    if not checked:
        raise InvalidInputError(
            "There are no words, so the list was not changed. To remove it: firth lists delete"
        )
    return checked


def write_list(store: Store, name: str, words: list[str]) -> None:
    """Replace a list atomically."""
    store.write(f"{FOLDER}/{checked_name(name)}", orjson.dumps(words))


def delete_list(store: Store, name: str) -> None:
    if name not in (stamps := list_stamps(store)):
        raise unknown_list(name, stamps)
    store.remove(f"{FOLDER}/{name}")


def unknown_list(name: str, lists: Mapping[str, object]) -> UnknownListError:
    advice = f"Choose one of: {', '.join(lists)}." if lists else "Make one with `firth lists set`."
    return UnknownListError(f"There is no word list {quoted(name)}. {advice}", lists=list(lists))

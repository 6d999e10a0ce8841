"""Follow the store: load each new version in the background, and only then swap it in."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from firth.errors import FirthError, StoreError
from firth.memory import release_freed_memory
from firth.store.names import Reference
from firth.store.store import STARTER, STARTER_NOTICE, Store
from firth.word_lists import list_stamps, read_list
from firth_service.catalog import Catalog
from firth_service.loading import Loader, Pinned
from firth_service.metrics import Metrics
from firth_service.settings import ServiceSettings

log = logging.getLogger("firth")


class Reloader:
    """It polls, since file events do not cross network mounts."""

    def __init__(self, settings: ServiceSettings, metrics: Metrics) -> None:
        self._store = Store.at(settings.store)
        self._loader = Loader(settings.cache_dir)
        self._pinned = Pinned(self._store, self._loader, settings.pinned_bytes)
        self.catalog = Catalog(settings.reply_cache, self._pinned)
        self._interval = settings.poll_interval
        self._metrics = metrics
        self._lock = threading.Lock()
        self._from_starter: set[str] = set()
        self._problems: dict[str, str] = {}
        self._earlier_problems: dict[str, str] = {}
        # Unmapping gigabytes takes a while, so it is left to the polling thread, within a second,
        # and not to the last request on the old version.
        self._retired: list[Catalog] = []

    @contextmanager
    def polling(self) -> Iterator[None]:
        stop = threading.Event()

        def poll() -> None:
            while not stop.is_set():
                self.check()
                due = time.monotonic() + self._interval
                while (left := due - time.monotonic()) > 0 and not stop.wait(min(left, 1)):
                    self._free_retired()

        threading.Thread(target=poll, name="firth-reloader", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def check(self, *, insist: bool = False) -> list[str]:
        """Bring the catalog up to date, and name whatever could not be."""
        with self._lock:
            self._free_retired()
            self._loader.forget_refusals(all_of_them=insist)
            self._earlier_problems, self._problems = self._problems, {}
            with self._noting("the store"):
                self._follow_store()
            if not self.catalog.all_tried and not self.catalog.served:
                log.warning("Not ready: waiting for a model in %s.", self._store.storage)
            self._swap(all_tried=True, failing=frozenset(self._problems))
            self._metrics.failing.set(len(self._problems))
            return sorted(self._problems)

    def _free_retired(self) -> None:
        current = set(self.catalog.served.values())
        unloads = any(not current.issuperset(old.served.values()) for old in self._retired[:])
        self._retired.clear()
        if unloads:
            release_freed_memory()

    def _follow_store(self) -> None:
        store = self._store.for_reading()
        names = store.promoted_models()
        if store is not STARTER:  # From now on, an empty ./models means that it is away.
            self._store = replace(store, named=True)
        if names:
            with self._noting("the word lists"):
                self._follow_lists()
        for name in names:
            with self._noting(name):
                self._follow_model(store, name)
        if self._from_starter and set(self.catalog.names) - self._from_starter:
            own = {k: s for k, s in self.catalog.served.items() if k.name not in self._from_starter}
            self._from_starter.clear()
            self._swap(served=own)
        # Deleting a model leaves an empty pointer. One that has merely vanished is still served.
        for name in set(self.catalog.names) - set(names) - self._from_starter:
            with self._noting(name):
                raise _gone(name)

    def _follow_lists(self) -> None:
        stamps = list_stamps(self._store)
        if self.catalog.lists.keys() - stamps.keys() and not self._store.promoted_models():
            return  # They have not been deleted: the whole store has just gone away.
        lists = {name: words for name, words in self.catalog.lists.items() if name in stamps}
        for name, stamp in stamps.items():
            if name not in lists or lists[name].stamp != stamp:
                with self._noting(f"the list {name}"):
                    lists[name] = words = read_list(self._store, name)
                    for snapshot in self.catalog.served.values():
                        words.mask(snapshot.embeddings)
        self._swap(lists=lists)

    def _follow_model(self, store: Store, name: str) -> None:
        try:
            pointer = store.find_pointer(name)
        except StoreError:
            backup = store.backup_pointer(name)
            self._serve_last_good(store, Reference(name), backup.promoted)
            for alias, version in backup.aliases.items():
                self._serve_last_good(store, Reference(name, alias), [version])
            raise
        if pointer is None:
            raise _gone(name)
        wanted = {Reference.parse(f"{name}@{label}"): v for label, v in pointer.targets.items()}
        for key, version in wanted.items():
            with self._noting(str(key)):
                self._serve(store, key, version)
        if pointer.current and name not in self.catalog.names:
            # The damage may be to the id in the pointer, and then its copy has the right one.
            copied = store.backup_pointer(name).promoted[:1]
            self._serve_last_good(store, Reference(name), copied + pointer.promoted)
        versions = [version for version in store.versions(name) if version not in pointer.deleted]
        served = {k: s for k, s in self.catalog.served.items() if k.name != name or k in wanted}
        # First, so that the new catalog remembers no reply from a deleted version.
        self._pinned.drop(lambda key: key.name == name and key.tag in pointer.deleted)
        self._swap(served=served, versions={**self.catalog.versions, name: versions})

    def _serve_last_good(self, store: Store, key: Reference, versions: list[str]) -> None:
        for version in versions if key not in self.catalog.served else ():
            with suppress(StoreError):
                self._serve(store, key, version)
                log.warning("%s is the last good version of %s, and stands in.", version, key)
                return

    def _serve(self, store: Store, key: Reference, version: str) -> None:
        reference, served = Reference(key.name, version), self.catalog.served
        if key in served and served[key].reference == reference:
            return
        loaded = next((s for s in served.values() if s.reference == reference), None)
        snapshot = loaded or self._pinned.find(reference) or self._loader.load(store, reference)
        for words in self.catalog.lists.values():
            words.mask(snapshot.embeddings)
        self._swap(served={**served, key: snapshot})
        self._metrics.reloads.labels("success").inc()
        log.info("Serving %s as %s (%s words).", version, key, f"{snapshot.manifest.words:,}")
        self._from_starter.discard(key.name)
        if store is STARTER:
            self._from_starter.add(key.name)
            log.info(STARTER_NOTICE)

    def _swap(self, **changes: Any) -> None:
        if any(getattr(self.catalog, name) != value for name, value in changes.items()):
            self._retired.append(self.catalog)
            self.catalog = replace(self.catalog, **changes)
            served = self.catalog.served.items()
            self._metrics.show_versions({str(key): snapshot.manifest for key, snapshot in served})

    @contextmanager
    def _noting(self, subject: str) -> Iterator[None]:
        """Let no failure stop the polling. Log and count each once, for as long as it lasts."""
        try:
            yield
        except Exception as error:
            self._problems[subject] = message = str(error)
            if self._earlier_problems.get(subject) != message:
                self._metrics.reloads.labels("failure").inc()
                unexpected = not isinstance(error, FirthError)
                log.error("Cannot reload %s: %s", subject, message, exc_info=unexpected)


def _gone(name: str) -> StoreError:
    return StoreError(f"{name} is gone from the store. Whatever was loaded is still served.")

"""Follow the store: load each new version in the background, and only then swap it in."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

from firth.errors import FirthError, StoreError
from firth.snapshot import Snapshot
from firth.store.names import Reference
from firth.store.store import STARTER, STARTER_NOTICE, Store
from firth.word_lists import list_stamps, read_list
from firth_service.catalog import Catalog
from firth_service.metrics import Metrics
from firth_service.settings import ServiceSettings

log = logging.getLogger("firth")

RETRY_SECONDS = 30


class Reloader:
    """It polls, since file events do not cross network mounts."""

    def __init__(self, settings: ServiceSettings, metrics: Metrics) -> None:
        self.catalog = Catalog(settings.reply_cache)
        self._store = Store.at(settings.store)
        self._cache = settings.cache_dir or Path(gettempdir())
        self._interval = settings.poll_interval
        self._metrics = metrics
        self._from_starter: set[str] = set()
        self._lock = threading.Lock()
        self._problems: dict[str, str] = {}
        self._earlier_problems: dict[str, str] = {}
        self._refused: dict[Reference, tuple[dict[str, str], float, str]] = {}
        # Unmapping gigabytes takes a while, so it is left to this thread's next round, and not to
        # the last request on the old version.
        self._retired: list[Catalog] = []

    @contextmanager
    def polling(self) -> Iterator[None]:
        stop = threading.Event()

        def poll() -> None:
            while not stop.is_set():
                self.check()
                stop.wait(self._interval)

        threading.Thread(target=poll, name="firth-reloader", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def check(self, *, insist: bool = False) -> list[str]:
        """Bring the catalog up to date, and return the names of the models that could not be."""
        with self._lock:
            self._retired.clear()
            recent = time.monotonic() - (0 if insist else RETRY_SECONDS)
            self._refused = {key: why for key, why in self._refused.items() if why[1] > recent}
            self._earlier_problems, self._problems = self._problems, {}
            with self._noting("the store"):
                store = self._store.for_reading()
                names = store.names()
                if store is not STARTER:  # From now on, an empty ./models means that it is away.
                    self._store = replace(store, named=True)
                self._swap(names=frozenset(names))
                if names:  # With no model in view, the lists have not been deleted: all is away.
                    self._follow_lists()
                for name in names:
                    with self._noting(name):
                        self._follow(store, name)
                # A model that has merely vanished goes on being served: a mount may be away.
                for name in self.catalog.current.keys() - names - self._from_starter:
                    with self._noting(name):
                        raise StoreError(f"{name} is gone from the store, but is still served.")
            if not self.catalog.all_tried and not self.catalog.current:
                log.warning("Not ready: waiting for a model in %s.", self._store.storage)
            self._swap(all_tried=True)
            self._metrics.failing.set(len(self._problems))
            return sorted(self._problems)

    def _follow_lists(self) -> None:
        with self._noting("the word lists"):
            stamps = list_stamps(self._store)
            lists = {name: words for name, words in self.catalog.lists.items() if name in stamps}
            for name, stamp in stamps.items():
                if name not in lists or lists[name].stamp != stamp:
                    with self._noting(f"the list {name}"):
                        lists[name] = words = read_list(self._store, name)
                        for snapshot in self.catalog.current.values():
                            words.mask(snapshot.embeddings)
            self._swap(lists=lists)

    def _follow(self, store: Store, name: str) -> None:
        try:
            version = store.pointer(name).current
            if version is None:
                current = {key: value for key, value in self.catalog.current.items() if key != name}
                self._swap(current=current)
            else:
                self._serve(store, Reference(name, version))
        except StoreError:
            if name not in self.catalog.current:
                self._serve_last_good(store, name)
            raise

    def _serve_last_good(self, store: Store, name: str) -> None:
        try:
            pointer = store.pointer(name)
        except StoreError:
            pointer = store.backup_pointer(name)
        for version in pointer.promoted:
            try:
                self._serve(store, Reference(name, version))
            except StoreError:
                continue
            log.warning("%s@%s is the last good version, and stands in for current.", name, version)
            return

    def _serve(self, store: Store, reference: Reference) -> None:
        served = self.catalog.current.get(reference.name)
        if served and served.reference == reference:
            return
        snapshot = self._load(store, reference)
        self._swap(current={**self.catalog.current, reference.name: snapshot})
        self._metrics.reloads.labels("success").inc()
        words = snapshot.manifest.words
        log.info("Serving %s (%s words).", reference, f"{words:,}")
        self._from_starter.discard(reference.name)
        if store is STARTER:
            self._from_starter.add(reference.name)
            log.info(STARTER_NOTICE)

    def _load(self, store: Store, reference: Reference) -> Snapshot:
        """Copy, check, map and warm a version. A bad one is tried again once its files change."""
        with store.failing_to(f"list {reference}"):
            stamps = store.storage.stamps(f"{reference.name}/{reference.tag}")
        if reference in self._refused and self._refused[reference][0] == stamps:
            raise StoreError(self._refused[reference][2])
        try:
            snapshot = Snapshot.load(store, reference, self._cache)
        except FirthError as error:
            self._refused[reference] = (stamps, time.monotonic(), str(error))
            raise StoreError(str(error)) from error
        snapshot.warm()
        for words in self.catalog.lists.values():
            words.mask(snapshot.embeddings)
        return snapshot

    def _swap(self, **changes: object) -> None:
        if any(getattr(self.catalog, name) != value for name, value in changes.items()):
            self._retired.append(self.catalog)
            self.catalog = replace(self.catalog, **changes)  # type: ignore[arg-type]
            self._metrics.show_versions(s.manifest for s in self.catalog.current.values())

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
